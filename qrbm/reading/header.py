"""Which row names the columns, and which columns are nodes."""

import re
from collections import Counter
from collections.abc import Sequence

from qrbm.errors import InputError
from qrbm.reading.grid import Grid
from qrbm.reading.labels import (
    KNOWN_LABELS,
    MISSING,
    is_broken,
    is_known_pair,
    is_number,
    label_of,
    may_be_missing,
)
from qrbm.reading.layout import counts_up

_ID_NAME = re.compile(
    r"(?i:|#|unnamed: \d+|\.\.\.1|(.*[ _.-])?(id|index|idx)|row[ _.]?(names?|id|number)?"
    r"|(sample|subject|respondent|participant|case|record)(id)?)|.*[a-z]I[Dd]"
)


def settle_header(grid: Grid, header: bool | None) -> None:
    """Make the grid's first row either its names or one of its samples."""
    if grid.first_row is None:
        return
    if _is_header(grid, grid.first_row) if header is None else header:
        grid.names, grid.first_row = grid.first_row, None
    else:
        grid.take_first_row_as_sample()


def node_columns(grid: Grid, wanted: Sequence[str] | None) -> dict[str, int]:
    """The name and position of each column to keep."""
    given: Sequence[str | None] = grid.names or [None] * grid.codes.shape[1]
    ids = {column for column, name in enumerate(given) if _holds_ids(grid, column, name)}
    kept = [column for column in range(len(given)) if column not in ids]
    named = [(given[column] or str(node), column) for node, column in enumerate(kept)]
    if wanted is None:
        for column in sorted(ids):
            name = repr(given[column]) if given[column] else f"{column + 1} (counting from 1)"
            grid.notes.append(f"Column {name} holds row ids and was left out.")
    else:
        named += [(given[column] or "", column) for column in ids if given[column]]
        named = [named[position] for position in positions_of(wanted, [name for name, _ in named])]
    if not named:
        raise InputError("there is no column of samples; give one column for each node")
    refuse_repeats([name for name, _ in named])
    return dict(named)


def positions_of(wanted: Sequence[str], names: Sequence[str]) -> list[int]:
    positions = {name: position for position, name in enumerate(names)}
    if not wanted:
        raise InputError("no column was chosen; name at least one")
    for name, count in Counter(wanted).items():
        if name not in positions:
            shown = ", ".join(map(repr, names[:8])) + (", ..." if len(names) > 8 else "")
            raise InputError(f"there is no column {name!r}; the columns are {shown}")
        if count > 1:
            raise InputError(f"column {name!r} was chosen twice; name it once")
    chosen = set(wanted)
    refuse_repeats([name for name in names if name in chosen])
    return [positions[name] for name in wanted]


def refuse_repeats(names: Sequence[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{count} columns are named {name!r}; give each its own name")


def _holds_ids(grid: Grid, column: int, name: str | None) -> bool:
    distinct, rows = len(grid.column_labels[column]), len(grid.codes)
    if distinct < min(rows, 4):
        return False
    if name == "":
        return distinct > 2 or column == 0
    if name is not None and _ID_NAME.fullmatch(name):
        return distinct > max(2, rows / 2)
    return column == 0 and distinct == rows >= 4


def _is_header(grid: Grid, row: list[str]) -> bool:
    held = grid.column_labels
    rows = len(grid.codes)
    in_body = set(grid.vocabulary.labels)
    # A cell above ids or measurements differs from those below it, whether or not it is a name.
    binary = [column for column, labels in enumerate(held) if len(labels) <= 2]
    if len(held[0]) == rows > 2 and _ID_NAME.fullmatch(row[0]):
        return True
    if not binary and all(is_number(label_of(cell)) for cell in row) and not counts_up(row):
        return False
    binary = binary or list(range(len(row)))
    fitting: list[int] = []
    foreign: list[int] = []
    unclear: list[int] = []
    for column in binary:
        label, labels = label_of(row[column]), held[column]
        if not row[column] and (column == 0 or not labels):
            continue
        if (
            not label
            or may_be_missing(label)
            or is_broken(label)
            or label.casefold() in map(str.casefold, labels)
        ):
            fitting.append(column)
        elif len(labels) >= 2:
            foreign.append(column)
        elif label in in_body or is_known_pair((label, *labels)) or (not labels and label in KNOWN_LABELS):
            fitting.append(column)
        elif not is_number(label) and all(is_number(other) or other in KNOWN_LABELS for other in labels):
            (foreign if labels or not rows else unclear).append(column)
        else:
            unclear.append(column)

    if counts_up(row):
        # Names such as 0, 1, 2, ... show themselves by a value that no sample has.
        brings_a_third = not in_body.issuperset(row) and len(in_body.union(row) - {MISSING}) > 2
        if len(row) > 2 or foreign or brings_a_third:
            return True
    elif len(binary) == len(row) - 1 > 2 and counts_up(row[1:]):
        return True
    elif not foreign and not unclear:
        return False
    elif len(foreign) > len(fitting):
        return True
    elif len({row[column] for column in fitting}) < len(fitting):  # names do not repeat
        return False
    shown = ", ".join(repr(cell[:20]) for cell in row[:6]) + (", ..." if len(row) > 6 else "")
    raise InputError(
        f"row {grid.first_row_name} ({shown}) could be the column names or a sample; "
        "say which with --header or --no-header (in Python, read_samples has `header`)"
    )
