"""What the classical controller learns from the columns of u and S (Lemmas 1 and 4)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit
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
    labels, count = _label(samples.columns, np.array(given, dtype=np.intp))
    rows, sizes = _sort(labels, count, samples.columns[node])
    return Strata(rows, sizes[sizes.any(axis=1)], (len(given) + 1) * len(samples))


def all_plus(samples: Samples, node: int, given: Sequence[int]) -> Strata:
    """Lemma 1: the single stratum M_S, whose second group is M_{S∪{u}}."""
    outside = (samples.columns[list(given)] <= 0).any(axis=0)
    rows, sizes = _sort(np.asarray(outside, dtype=np.uint32), 1, samples.columns[node])
    return Strata(rows, sizes[sizes.any(axis=1)], (len(given) + 1) * len(samples))


def cross_tables(samples: Samples, node: int, other: int, given: Sequence[int]) -> NDArray[np.int64]:
    """The 2 × 2 table of two nodes in each stratum, with −1 first, on the samples that lack none of them."""
    labels, count = _label(samples.columns, np.array(given, dtype=np.intp))
    tables = _cross(labels, count, samples.columns[node], samples.columns[other])
    return tables[tables.any(axis=(1, 2))]


@njit(cache=True)
def _label(columns: NDArray[np.int8], given: NDArray[np.intp]) -> tuple[NDArray[np.uint32], int]:
    """Number the configurations in lexicographic order, with gaps. An incomplete sample gets their count."""
    length = columns.shape[1]
    labels = np.zeros(length, dtype=np.uint32)
    observed = np.ones(length, dtype=np.int8)
    count = 1
    for member in given:
        column = columns[member]
        for row in range(length):
            labels[row] = 2 * labels[row] + (column[row] > 0)
        for row in range(length):
            observed[row] &= column[row]
        count *= 2
        if count > length:
            # Close the gaps, so that the labels stay below 2M however large S is.
            ranks = np.zeros(count, dtype=np.uint32)
            for row in range(length):
                ranks[labels[row]] = 1
            count = 0
            for label in range(len(ranks)):
                occurs = ranks[label]
                ranks[label] = count
                count += occurs
            for row in range(length):
                labels[row] = ranks[labels[row]]
    for row in range(length):
        labels[row] = labels[row] if observed[row] else count
    return labels, count


@njit(cache=True)
def _sort(
    labels: NDArray[np.uint32], count: int, column: NDArray[np.int8]
) -> tuple[NDArray[np.intp], NDArray[np.int64]]:
    """A stable counting sort by label, then by x_u, with the samples to leave out in a last group."""
    groups = np.empty_like(labels)
    for row in range(len(labels)):
        groups[row] = min(2 * labels[row] + (column[row] > 0), 2 * count) if column[row] else 2 * count
    sizes = np.zeros(2 * count + 1, dtype=np.int64)
    for group in groups:
        sizes[group] += 1
    places = (np.cumsum(sizes) - sizes).astype(np.uint64)
    rows = np.empty(len(labels), dtype=np.intp)
    for row, group in enumerate(groups):
        rows[places[group]] = row
        places[group] += 1
    return rows[: len(rows) - sizes[-1]], sizes[:-1].reshape(count, 2)


@njit(cache=True)
def _cross(
    labels: NDArray[np.uint32], count: int, first: NDArray[np.int8], second: NDArray[np.int8]
) -> NDArray[np.int64]:
    cells = np.empty_like(labels)
    for row in range(len(labels)):
        cell = 4 * labels[row] + 2 * (first[row] > 0) + (second[row] > 0)
        cells[row] = cell if first[row] & second[row] else 4 * count
    sizes = np.zeros(4 * count + 4, dtype=np.int64)
    for cell in cells:
        sizes[cell] += 1
    return sizes[:-4].reshape(count, 2, 2)
