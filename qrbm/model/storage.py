"""The files that hold a model and its samples."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import coo_array

from qrbm.errors import InputError, TooLargeError
from qrbm.files import StrPath
from qrbm.model.layer import Layer
from qrbm.samples import Samples

FORMAT = "qrbm-model"
VERSION = 1
MAX_BYTES = 1 << 29
SAMPLE_SUFFIXES = (".csv", ".npy")


def to_json(visible: Layer, hidden: Layer) -> str:
    links = visible.couplings.tocoo()
    triples = list(zip(links.row.tolist(), links.col.tolist(), links.data.tolist(), strict=True))
    fields = {"f": visible.fields.tolist(), "g": hidden.fields.tolist()}
    return json.dumps({"format": FORMAT, "version": VERSION, **fields, "J": triples}) + "\n"


def read(path: StrPath) -> tuple[coo_array, Any, Any]:
    """J, f and g, whose values are still to be checked."""
    try:
        with Path(path).open("rb") as file:
            if file.seek(0, 2) > MAX_BYTES:
                raise TooLargeError(f"{path} is past the limit of {MAX_BYTES >> 20} MiB for a model file")
            file.seek(0)
            content = file.read(MAX_BYTES)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
    try:
        document = json.loads(content)
    except (ValueError, RecursionError):
        document = None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f"{path} is not a model file; `qrbm sample --visible N --model FILE` writes one")
    if document.get("version") != VERSION:
        raise InputError(f"{path} is not in version {VERSION} of the model format, which this qrbm reads")
    try:
        f, g, triples = document["f"], document["g"], document["J"]
        table = np.array(triples, dtype=float).reshape(len(triples), 3)
        places = table[:, :2]
        if not np.isin(places, np.arange(max(len(f), len(g)))).all():
            raise ValueError("an index is no unit")
        if len(np.unique(places, axis=0)) < len(places):
            raise ValueError("a weight is given twice")
        return coo_array((table[:, 2], places.T.astype(np.int64)), shape=(len(f), len(g))), f, g
    except (KeyError, OverflowError, TypeError, ValueError) as error:
        raise InputError(
            f"{path} is damaged: it needs lists f and g, and J as distinct [visible, hidden, weight] triples"
        ) from error


def write_samples(samples: Samples, path: Path) -> None:
    """Write samples as 1 and -1: an int8 array for .npy, else CSV under a header of node numbers."""
    with path.open("wb") as file:
        if path.suffix.lower() == ".npy":
            np.save(file, samples.values)
        else:
            np.savetxt(
                file, samples.values, fmt="%d", delimiter=",", header=",".join(samples.names), comments=""
            )
