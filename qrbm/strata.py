"""What the classical controller learns from the columns of u and S (Lemmas 1 and 4)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qrbm.samples import Samples


@dataclass(frozen=True, eq=False)
class Strata:
    """Samples sorted into strata by x_S, and within a stratum into two groups: x_u = −1, then x_u = +1.

    Samples that lack u or a member of S are left out.
    """

    rows: NDArray[np.intp]
    """The samples' positions, group after group."""
    sizes: NDArray[np.int64]
    """The groups' sizes, with shape (strata, 2). No stratum is empty."""
    queries: int
    """The Definition 3 queries that reading u and S takes."""

    @property
    def total(self) -> int:
        return int(self.sizes.sum())

    def index_sets(self) -> list[NDArray[np.intp]]:
        """F(x_S) of Eq. 17 for each configuration in L_S, or M_S of Eq. 9 alone."""
        return [np.sort(rows) for rows in np.split(self.rows, np.cumsum(self.sizes.sum(axis=1)))[:-1]]


def configurations(samples: Samples, node: int, given: Sequence[int]) -> Strata:
    """Lemma 4: one stratum for each configuration of S that occurs."""
    columns = samples.columns[[*given, node]]
    rows = np.flatnonzero(columns.all(axis=0))
    rows = rows[np.lexsort(columns[::-1, rows])]
    ordered = columns[:, rows]
    opens_stratum = np.ones(len(rows), dtype=bool)
    opens_stratum[1:] = (ordered[:-1, 1:] != ordered[:-1, :-1]).any(axis=0)
    group = 2 * (np.cumsum(opens_stratum) - 1) + (ordered[-1] > 0)
    sizes = np.bincount(group, minlength=2 * int(opens_stratum.sum())).reshape(-1, 2)
    return Strata(rows, sizes, columns.size)


def all_plus(samples: Samples, node: int, given: Sequence[int]) -> Strata:
    """Lemma 1: the single stratum M_S, whose second group is M_{S∪{u}}."""
    columns = samples.columns[[*given, node]]
    inside = (columns[:-1] > 0).all(axis=0)
    minus, plus = (np.flatnonzero(inside & (columns[-1] == value)) for value in (-1, 1))
    sizes = np.array([[len(minus), len(plus)]], dtype=np.int64)
    return Strata(np.concatenate([minus, plus]), sizes[sizes.any(axis=1)], columns.size)
