"""Named columns of ±1 samples."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from qrbm.errors import InputError


@dataclass(frozen=True, eq=False)
class Samples:
    """A table with one row per sample and one column per node. `qrbm.read_samples` makes and checks it."""

    values: NDArray[np.int8]
    """+1, −1, or 0 for a missing cell."""
    names: tuple[str, ...]
    positive: Mapping[str, str] = field(default_factory=dict)
    """For each column, the label in the source that became +1."""
    notes: tuple[str, ...] = ()
    """What the reader left out or decided."""

    def __len__(self) -> int:
        return len(self.values)

    @property
    def nodes(self) -> int:
        return len(self.names)

    @cached_property
    def complete(self) -> bool:
        return bool(self.values.all())

    @cached_property
    def columns(self) -> NDArray[np.int8]:
        """The transpose, so that reading one node's samples is contiguous."""
        return np.ascontiguousarray(self.values.T)

    def index(self, name: str | int) -> int:
        """The position of the node with this name."""
        try:
            return self.names.index(str(name))
        except ValueError:
            shown = ", ".join(map(repr, self.names[:8])) + (", ..." if self.nodes > 8 else "")
            raise InputError(f"there is no node {str(name)!r}; the nodes are {shown}") from None

    def select(self, nodes: Sequence[int]) -> "Samples":
        """The same samples on these columns only."""
        names = tuple(self.names[node] for node in nodes)
        positive = {name: self.positive[name] for name in names if name in self.positive}
        return Samples(np.ascontiguousarray(self.values[:, nodes]), names, positive, self.notes)
