"""The FILE argument, and the options for reading it, that commands share."""

import csv
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from qrbm.samples import Samples

Command = TypeVar("Command", bound=Callable[..., Any])

_PARAMETERS = (
    click.argument("file", type=click.Path()),
    click.option(
        "--columns",
        metavar="A,B,...",
        multiple=True,
        help='Use only these columns. Put a name that has a comma in "double quotes".',
    ),
    click.option(
        "--positive",
        metavar="[NAME=]LABEL",
        multiple=True,
        help="The value that becomes +1, in every column that has it or in column NAME. May be repeated.",
    ),
    click.option(
        "--header/--no-header",
        default=None,
        help="Whether the first row names the columns. Needed only if the file leaves it in doubt.",
    ),
)


def data_options(command: Command) -> Command:
    """Give a command the parameters `file`, `columns`, `positive` and `header`, for `load_samples`."""
    for parameter in reversed(_PARAMETERS):
        command = parameter(command)
    return command


def load_samples(
    file: str, columns: Sequence[str], positive: Sequence[str], header: bool | None
) -> "Samples":
    from qrbm.reading import read_samples

    names = split_names(columns, "--columns") if columns else None
    return read_samples(file, columns=names, positive=positive or None, header=header)


def split_names(lists: Sequence[str], option: str) -> list[str]:
    try:
        return [name.strip() for row in csv.reader(lists, skipinitialspace=True) for name in row]
    except csv.Error as error:
        raise click.BadParameter("separate the names with commas", param_hint=option) from error
