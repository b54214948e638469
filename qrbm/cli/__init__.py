"""The `qrbm` command: parsing and printing only.

Each command imports what it runs inside its function, so that help answers at once.
"""

import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

import click

from qrbm.errors import QrbmError

_COMMANDS = ("demo", "sample", "learn", "circuit", "estimate", "bounds")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"qrbm.cli.{cmd_name}").command if cmd_name in _COMMANDS else None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="qrbm")
def cli() -> None:
    """Learn the graph of a Restricted Boltzmann Machine by greedy quantum search."""


def _stop(message: str, status: int) -> NoReturn:
    # Messages quote users' text, which must not reach the terminal as control codes.
    line = "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in message)
    click.echo(f"qrbm: {line}", err=True)
    sys.exit(status)


def main(arguments: Sequence[str] | None = None) -> None:
    try:
        cli.main(arguments, prog_name="qrbm", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.ClickException as error:
        _stop(" ".join(error.format_message().split()), 2)
    except QrbmError as error:
        _stop(str(error), 2)
    except click.Abort as error:
        _stop("; ".join(["interrupted", *getattr(error.__cause__, "__notes__", [])]), 130)
