"""DataFrames."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from qrbm.errors import InputError
from qrbm.reading import limits
from qrbm.reading.arrays import encode_array
from qrbm.reading.grid import Codes, Grid, Vocabulary
from qrbm.reading.header import positions_of
from qrbm.reading.labels import label_of


def read_frame(source: Any, wanted: Sequence[str] | None) -> Grid:
    """Read a DataFrame, without its index, or a dict of columns, records or a structured array."""
    try:
        frame = source if isinstance(source, pd.DataFrame) else pd.DataFrame(source)
    except (TypeError, ValueError) as error:
        raise InputError(f"these columns do not make a table: {error}") from error
    names = [".".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    if wanted is not None:
        frame, names = frame.iloc[:, positions_of(wanted, names)], list(wanted)
    limits.check_shape(*frame.shape)
    if frame.empty:
        raise InputError("there are no samples")

    vocabulary = Vocabulary()
    numeric: dict[np.dtype[Any], list[int]] = defaultdict(list)
    parts: list[tuple[Any, Codes]] = []
    preferred = {}
    for column, dtype in enumerate(frame.dtypes):
        if isinstance(dtype, np.dtype) and dtype.kind in "biuf":
            numeric[dtype].append(column)
        else:
            parts.append((column, _encode_column(frame.iloc[:, column], names[column], vocabulary)))
            if isinstance(dtype, pd.CategoricalDtype) and dtype.ordered and len(dtype.categories):
                present = frame.iloc[:, column].dropna()
                top = present.max() if present.nunique() > 1 else dtype.categories[-1]
                preferred[column] = label_of(top)
    for columns in numeric.values():
        block = frame if len(columns) == len(names) else frame.iloc[:, columns]
        where = slice(None) if block is frame else columns
        parts.append((where, encode_array(block.to_numpy(), vocabulary, stop_early=wanted is None)))

    rows = min(len(part) for _, part in parts)
    codes = np.zeros((rows, len(names)), np.min_scalar_type(len(vocabulary.labels)))
    for where, part in parts:
        codes[:, where] = part[:rows]
    return Grid(codes, vocabulary, frame.index, names, preferred=preferred, cut_short=rows < len(frame))


def _encode_column(column: pd.Series, name: str, vocabulary: Vocabulary) -> Codes:
    try:
        indices, cells = pd.factorize(column)
    except (TypeError, NotImplementedError) as error:
        raise InputError(
            f"column {name!r} holds lists or records; each cell must be a single value"
        ) from error
    return vocabulary.encode([*cells, ""]).take(indices)
