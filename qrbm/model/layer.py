"""One layer of an RBM, as the other layer drives it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array


class Layer(NamedTuple):
    couplings: csr_array
    """One row per unit of this layer, one column per unit of the other."""
    fields: NDArray[np.float64]

    @property
    def size(self) -> int:
        return len(self.fields)

    @property
    def strength(self) -> float:
        """The largest Σ|J| + |field| of a unit."""
        return float((abs(self.couplings).sum(axis=1) + abs(self.fields)).max(initial=0))

    def links(self, unit: int) -> tuple[NDArray[np.integer], NDArray[np.float64]]:
        """The units of the other layer that this one touches, and the weights."""
        span = slice(*self.couplings.indptr[unit : unit + 2])
        return self.couplings.indices[span], self.couplings.data[span]


def log_2cosh(field: NDArray[np.float64]) -> NDArray[np.float64]:
    """The log weight that a unit leaves behind when it is summed out."""
    return np.logaddexp(field, -field)


def every_sum(start: float, weights: NDArray[np.float64]) -> NDArray[np.float64]:
    """start + weights · s for every s in {−1, +1}^k, flat, with the first sign varying slowest."""
    sums = np.array([start], dtype=float)
    for weight in weights[::-1]:
        sums = np.concatenate([sums - weight, sums + weight])
    return sums
