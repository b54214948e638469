"""Files, by their suffix. Any suffix that is not listed here is read as text."""

import csv
import io
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from qrbm.errors import InputError, QrbmError, require
from qrbm.reading import limits
from qrbm.reading.arrays import read_array
from qrbm.reading.frames import read_frame
from qrbm.reading.grid import Grid
from qrbm.reading.header import positions_of
from qrbm.reading.text import read_text

_UNREAD = {
    ".xls",
    ".ods",
    ".json",
    ".jsonl",
    ".npz",
    ".mat",
    ".pkl",
    ".rds",
    ".sav",
    ".dta",
    ".h5",
    ".feather",
}
_PACKED = {".gz", ".bz2", ".xz", ".zip", ".zst"}


def read_file(path: Path, wanted: Sequence[str] | None, header: bool | None) -> Grid:
    suffix = path.suffix.lower()
    try:
        size = path.stat().st_size
        if suffix in _UNREAD:
            raise InputError(f"{suffix} files are not read; save the table as CSV, .xlsx, .npy or Parquet")
        if suffix in _PACKED:
            raise InputError("the file is compressed; unpack it first")
        if suffix == ".npy":
            with _parsing("a .npy file of numbers or text"):
                array = np.lib.format.open_memmap(path, mode="r")
            return (
                read_frame(array, wanted) if array.dtype.names else read_array(array, header, wanted is None)
            )
        if suffix in (".parquet", ".pq"):
            return read_frame(_load_parquet(path, wanted), wanted)
        if suffix in (".xlsx", ".xlsm"):
            return _read_workbook(path, wanted is None)
        with path.open(encoding="utf-8-sig") as stream:
            return read_text(stream, size, stop_early=wanted is None)
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror or error}") from error
    except UnicodeDecodeError as error:
        raise InputError("this is not UTF-8 text; save it as CSV UTF-8") from error


@contextmanager
def _parsing(kind: str) -> Iterator[None]:
    """The libraries raise many kinds of error on a damaged file."""
    try:
        yield
    except QrbmError:
        raise
    except Exception as error:
        raise InputError(
            f"this is not {kind}, or it is damaged ({' '.join(str(error).split())[:200]})"
        ) from error


def _load_parquet(path: Path, wanted: Sequence[str] | None) -> Any:
    parquet = require("pyarrow.parquet", "files")
    with _parsing("a Parquet file"), parquet.ParquetFile(path) as file:
        names = file.schema_arrow.names
        if wanted is not None:
            positions_of(wanted, names)
        limits.check_shape(file.metadata.num_rows, len(wanted or names))
        return file.read(columns=wanted, use_pandas_metadata=True).to_pandas()


def _read_workbook(path: Path, stop_early: bool) -> Grid:
    """One sheet, read as text is, since it too may have titles and margins."""
    openpyxl = require("openpyxl", "files")
    with _parsing("an Excel workbook"), warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # about styles and extensions, which hold no data
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        limits.check_limit(unpacked, limits.MAX_WORKBOOK_BYTES, "bytes in an unpacked workbook")
        with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            title, rows = _choose_sheet(sheets)
    width = max(map(len, rows), default=0)
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(row and row + [None] * (width - len(row)) for row in rows)
    text.seek(0)
    # One column may be bit strings, which the text reader finds for itself.
    grid = read_text(text, separator="," if width > 1 else None, stop_early=stop_early)
    if len(sheets) > 1:
        grid.notes.append(f"Of the workbook's {len(sheets)} sheets, only {title!r} was read.")
    return grid


def _choose_sheet(sheets: Sequence[Any]) -> tuple[str, list[list[Any]]]:
    """The first sheet whose cells repeat, as those of a cover do not. Else the first with any cells."""
    chosen: tuple[str, list[list[Any]]] = ("", [])
    for sheet in sheets:
        rows = _sheet_rows(sheet)
        cells = Counter(cell for row in rows for cell in row if cell is not None)
        if 2 * sum(count for count in cells.values() if count > 2) > cells.total():
            return sheet.title, rows
        if cells and not chosen[1]:
            chosen = sheet.title, rows
    return chosen


def _sheet_rows(sheet: Any) -> list[list[Any]]:
    sheet.reset_dimensions()  # the stated size is often wrong
    rows, width = [], 1
    for cells in sheet.iter_rows(values_only=True):
        row = list(cells)
        while row and row[-1] is None:
            row.pop()
        rows.append(row)
        width = max(width, len(row))
        limits.check_limit(len(rows) * width, limits.MAX_WORKBOOK_CELLS, "cells in a sheet")
    return rows
