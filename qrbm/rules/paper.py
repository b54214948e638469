"""The paper's rule: fixed thresholds on the signed scores, compared as exact fractions."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from qrbm.rules.base import Neighborhood, Rule, Verdict, without
from qrbm.rules.pairs import pairs_in, pool
from qrbm.samples import Samples
from qrbm.scores import Covariance, Influence, Score
from qrbm.strata import all_plus, cross_tables


def influence(samples: Samples, node: int, given: Sequence[int]) -> Fraction | None:
    """Î_u(S) of Eq. 6, or None if no sample has X_S all +1."""
    strata = all_plus(samples, node, given)
    return Fraction(2 * int(strata.sizes[0, 1]), strata.total) - 1 if strata.total else None


def covariance(samples: Samples, node: int, other: int, given: Sequence[int]) -> Fraction:
    """The average conditional covariance of Eq. 19, on the samples that are complete for its nodes."""
    tables = cross_tables(samples, node, other, given)
    determinants = tables[:, 0, 0] * tables[:, 1, 1] - tables[:, 0, 1] * tables[:, 1, 0]
    # Few sizes are distinct, and adding fractions is slow.
    by_size: Counter[int] = Counter()
    for size, determinant in zip(tables.sum(axis=(1, 2)).tolist(), determinants.tolist(), strict=True):
        by_size[size] += determinant
    total = sum((Fraction(4 * determinant, size) for size, determinant in by_size.items()), Fraction())
    return total / max(int(tables.sum()), 1)


@dataclass(frozen=True, eq=False)
class PaperRule(Rule):
    name = "paper"

    threshold: Fraction

    @abstractmethod
    def gain(self, node: int, other: int, given: Sequence[int]) -> Fraction:
        """What the threshold is compared with."""

    def prune(self, node: int, grown: Sequence[int]) -> list[int]:
        return [other for other in grown if self.gain(node, other, without(grown, other)) >= self.threshold]

    def judge(self, found: Mapping[int, Neighborhood]) -> Verdict:
        members = {node: neighborhood.members for node, neighborhood in found.items()}
        links, queries = pool(self.samples, pairs_in(members), members)
        return Verdict(links, members, [], queries)


class PaperInfluence(PaperRule):
    """Algorithms 1 and 2."""

    def score(self, node: int, given: Sequence[int]) -> Score:
        return Influence.read(self.samples, node, given)

    def admits(self, node: int, winner: int, given: Sequence[int]) -> bool:
        return True

    def gain(self, node: int, other: int, given: Sequence[int]) -> Fraction:
        after, before = influence(self.samples, node, [*given, other]), influence(self.samples, node, given)
        return Fraction() if after is None or before is None else after - before


class PaperCovariance(PaperRule):
    """Algorithms 3 and 4."""

    def score(self, node: int, given: Sequence[int]) -> Score:
        return Covariance.read(self.samples, node, given)

    def admits(self, node: int, winner: int, given: Sequence[int]) -> bool:
        return self.gain(node, winner, given) >= self.threshold

    def gain(self, node: int, other: int, given: Sequence[int]) -> Fraction:
        return covariance(self.samples, node, other, given)
