"""The calibrated rule: thresholds that an exact test reads from the data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from qrbm.rules.base import Neighborhood, Rule, Verdict, without
from qrbm.rules.pairs import pairs_in, pool
from qrbm.rules.significance import evidence, p_value
from qrbm.scores import Influence, Magnitude, Score, Standardized

LEVEL = 0.05
TOY_SAMPLES = 32


@dataclass(frozen=True, eq=False)
class CalibratedRule(Rule):
    name = "calibrated"

    def score(self, node: int, given: Sequence[int]) -> Score:
        kind = Magnitude if len(self.samples) <= TOY_SAMPLES else Standardized
        return kind.read(self.samples, node, given)

    def admits(self, node: int, winner: int, given: Sequence[int]) -> bool:
        return p_value(evidence(self.samples, node, winner, given).z) <= 2 * LEVEL / self.samples.nodes

    def prune(self, node: int, grown: Sequence[int]) -> list[int]:
        members = list(grown)
        while members:
            weakest = min(members, key=lambda v: abs(evidence(self.samples, node, v, without(members, v)).z))
            if self.admits(node, weakest, without(members, weakest)):
                break
            members.remove(weakest)
        return members

    def judge(self, found: Mapping[int, Neighborhood]) -> Verdict:
        members = {node: neighborhood.members for node, neighborhood in found.items()}
        links, queries = pool(self.samples, pairs_in(members), members)
        pairs = self.samples.nodes * (self.samples.nodes - 1) // 2
        harmonic = sum(1 / rank for rank in range(1, min(pairs, 10**6) + 1))
        links.sort(key=lambda link: -abs(link.z))
        while links and p_value(links[-1].z) > LEVEL / pairs * max(1, len(links) / harmonic):
            links.pop()
        neighbors: dict[int, list[int]] = {node: [] for node in found}
        for link in links:
            neighbors.get(link.first, []).append(link.second)
            neighbors.get(link.second, []).append(link.first)
        return Verdict(links, neighbors, [], queries)


class CalibratedInfluence(CalibratedRule):
    def score(self, node: int, given: Sequence[int]) -> Score:
        return Influence.read(self.samples, node, given, support=min(10, max(1, len(self.samples) // 8)))
