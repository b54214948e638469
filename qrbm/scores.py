"""The scores that a search maximises, each defined once as an integer.

A score sees a candidate only through a few sums of its samples, weighted by constants that follow from u
and S. The scan and both circuit constructions compute those sums and match `Score.value` bit for bit.
Ties go to the lower index.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from qrbm.samples import Samples
from qrbm.strata import Strata, all_plus, configurations

Sums = tuple[int, ...]


def ceil_log2(count: int) -> int:
    return max(count - 1, 0).bit_length()


@dataclass(frozen=True, eq=False)
class Score(ABC):
    """The score of every candidate for one node u and one set S. It holds no candidate's samples."""

    name: ClassVar[str]

    nodes: int
    sample_count: int
    node: int
    given: tuple[int, ...]
    strata: Strata
    complete: bool = True
    """Whether the table has no missing cell."""
    skipped: tuple[int, ...] = field(default=(), kw_only=True)
    """Nodes outside S that are no candidates either."""

    @classmethod
    def read(cls, samples: Samples, node: int, given: Sequence[int] = (), **options: Any) -> Self:
        """Set the score up from the columns of u and S."""
        strata = cls.stratify(samples, node, given)
        return cls(samples.nodes, len(samples), node, tuple(given), strata, samples.complete, **options)

    @staticmethod
    def stratify(samples: Samples, node: int, given: Sequence[int]) -> Strata:
        return configurations(samples, node, given)

    @property
    def excluded(self) -> tuple[int, ...]:
        return (self.node, *self.given, *self.skipped)

    @property
    @abstractmethod
    def weights(self) -> NDArray[np.int64]:
        """What one sample adds to each sum, with shape (sums, groups, 2).

        The last axis is the weight of "the candidate is +1", then of "the candidate is observed".
        """

    @property
    @abstractmethod
    def fraction_bits(self) -> int:
        """`value` is the real score times 2 to this power."""

    @abstractmethod
    def value(self, sums: Sums) -> int | None:
        """The score of a candidate with these sums, or None where it is undefined."""

    def sums(self, column: NDArray[np.int8]) -> Sums:
        """Evaluate one candidate's sums, which takes one query per sample of the strata."""
        cells = column[self.strata.rows]
        sizes = self.strata.sizes.ravel()
        used = sizes > 0
        starts = (np.cumsum(sizes) - sizes)[used]
        counts = [np.add.reduceat(bits, starts, dtype=np.int64) for bits in (cells > 0, cells != 0)]
        return tuple(np.einsum("sgk,kg->s", self.weights[:, used], counts).tolist())


@dataclass(frozen=True, eq=False)
class Influence(Score):
    """Î_u(S ∪ {j}) = 2b/a − 1 of Eq. 6, rounded down. The sums are a = |M_{S∪{j}}| and b = |M_{S∪{u,j}}|.

    With 2⌈log₂ M⌉ fraction bits the values sort as the exact fractions do.
    """

    name = "influence"

    support: int = 1
    """The least a for which the score is defined."""

    @staticmethod
    def stratify(samples: Samples, node: int, given: Sequence[int]) -> Strata:
        return all_plus(samples, node, given)

    @cached_property
    def weights(self) -> NDArray[np.int64]:
        return np.tile([[[1, 0], [1, 0]], [[0, 0], [1, 0]]], (1, len(self.strata.sizes), 1))

    @property
    def fraction_bits(self) -> int:
        return 2 * ceil_log2(self.sample_count)

    def value(self, sums: Sums) -> int | None:
        a, b = sums
        one = 1 << self.fraction_bits
        return 2 * b * one // a - one if a >= self.support else None


@dataclass(frozen=True, eq=False)
class Covariance(Score):
    """The average conditional covariance of Eq. 19, to within 2^−p + 2^−2p, with p = ⌈log₂ H⌉.

    Its one sum is T = 2^p (Σ z − Σ_l w_l a_{v,l}), where w_l = a_{u,l} / |F_l| is rounded toward zero to p
    bits. The value is T / H, rounded toward zero to 2p fraction bits, which sorts as T does.
    A candidate's missing cell counts as 0.
    """

    name = "covariance"

    @property
    def precision(self) -> int:
        return ceil_log2(self.strata.total)

    @cached_property
    def residuals(self) -> NDArray[np.int64]:
        """2^p (x_u − w_l) for each group."""
        minus, plus = self.strata.sizes.T
        mean = np.sign(plus - minus) * ((np.abs(plus - minus) << self.precision) // (plus + minus))
        return ((np.array([-1, 1]) << self.precision) - mean[:, None]).ravel()

    @cached_property
    def weights(self) -> NDArray[np.int64]:
        # x = 2·[x is +1] − [x is observed]
        return self.residuals[None, :, None] * np.array([2, -1])

    @property
    def fraction_bits(self) -> int:
        return 2 * self.precision

    def value(self, sums: Sums) -> int | None:
        if not self.strata.total:
            return None
        size = (abs(sums[0]) << self.precision) // self.strata.total
        return -size if sums[0] < 0 else size


class Magnitude(Covariance):
    """|Cov|, which also finds negative dependence."""

    name = "magnitude"

    def value(self, sums: Sums) -> int | None:
        return super().value((abs(sums[0]),))


class Standardized(Covariance):
    """Cov² over the candidate's variance, so that a rare neighbour outscores a common variable's noise.

    The sums are T, a = Σ x_v and o = Σ x_v². The value is N / D, with N = (|T| >> `dropped_bits`)² and
    D = oH − a² + `damping`, to enough fraction bits that it sorts as the exact fractions do.
    """

    name = "standardized"

    @cached_property
    def weights(self) -> NDArray[np.int64]:
        ones = np.ones_like(self.residuals)[:, None]
        return np.stack([self.residuals[:, None] * [2, -1], ones * [2, -1], ones * [0, 1]])

    @property
    def dropped_bits(self) -> int:
        """Four fraction bits of T are ample, and keep the squarer narrow."""
        return max(self.precision - 4, 0)

    @cached_property
    def damping(self) -> int:
        """Adds 1/4 to the variance of the number of samples that u and v share.

        Without it, one chance coincidence of two rare variables would outscore a real neighbour.
        """
        minus, plus = self.strata.sizes.T
        spread_of_u = int((4 * minus * plus // (minus + plus)).sum())
        return 4 * self.strata.total**2 // max(spread_of_u, 1)

    @property
    def denominator_bits(self) -> int:
        return (self.strata.total**2 + self.damping).bit_length()

    @property
    def fraction_bits(self) -> int:
        return 2 * self.denominator_bits

    def ratio(self, sums: Sums) -> tuple[int, int]:
        """N and D."""
        weighted, total, observed = sums
        numerator = (abs(weighted) >> self.dropped_bits) ** 2
        return numerator, observed * self.strata.total - total**2 + self.damping

    def value(self, sums: Sums) -> int | None:
        if not self.strata.total:
            return None
        numerator, denominator = self.ratio(sums)
        return (numerator << self.fraction_bits) // denominator


SCORES: dict[str, type[Score]] = {
    score.name: score for score in (Influence, Covariance, Magnitude, Standardized)
}
