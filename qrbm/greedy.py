"""Algorithms 1 to 4: one greedy loop for any search, so that 1 is 2 and 3 is 4."""

import math
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeVar

from qrbm.errors import InputError
from qrbm.result import Edge
from qrbm.rules.base import Neighborhood as Neighborhood
from qrbm.rules.base import Rule
from qrbm.rules.calibrated import CalibratedInfluence, CalibratedRule
from qrbm.rules.paper import PaperCovariance, PaperInfluence
from qrbm.rules.significance import p_value
from qrbm.samples import Samples
from qrbm.scores import Score

METHODS = ("covariance", "influence")

Request = TypeVar("Request")
Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class Findings:
    edges: tuple[Edge, ...]
    neighborhoods: Mapping[str, tuple[str, ...]]
    notes: tuple[str, ...]
    queries: int


@dataclass(frozen=True, eq=False)
class Plan:
    judge: Rule
    nodes: tuple[int, ...]
    max_searches: int | None

    @property
    def samples(self) -> Samples:
        return self.judge.samples

    @property
    def rule(self) -> str:
        return self.judge.name

    def score(self, node: int, given: Sequence[int] = ()) -> Score:
        return self.judge.score(node, given)

    def learn_node(
        self, node: int, search: Callable[[Score, int], Generator[Request, Outcome, int | None]]
    ) -> Generator[Request, Outcome, Neighborhood]:
        grown: list[int] = []
        winners: list[int] = []
        queries = 0
        for number in range(self.max_searches or self.samples.nodes - 1):
            score = self.score(node, grown)
            queries += score.strata.queries
            winner = yield from search(score, number)
            if winner is None:
                break
            winners.append(int(winner))
            queries += len(self.samples)
            if not self.judge.admits(node, winner, grown):
                break
            grown.append(int(winner))
        return Neighborhood(tuple(self.judge.prune(node, grown)), tuple(winners), queries)

    def join(self, found: Mapping[int, Neighborhood]) -> Findings:
        verdict = self.judge.judge(found)
        names = self.samples.names
        edges = tuple(
            Edge(names[first], names[second], -1 if z < 0 else 1, abs(correlation), p_value(z))
            for first, second, z, correlation in sorted(verdict.links)
        )
        neighborhoods = {
            names[node]: tuple(names[other] for other in sorted(verdict.neighbors[node]))
            for node in sorted(found)
        }
        return Findings(edges, neighborhoods, tuple(verdict.notes), verdict.queries)


def plan(
    samples: Samples,
    method: str = "covariance",
    threshold: float | None = None,
    steps: int | None = None,
    nodes: Iterable[str | int] | None = None,
) -> Plan:
    if method not in METHODS:
        raise InputError(f"there is no method {method!r}; choose covariance or influence")
    asked = tuple(range(samples.nodes) if nodes is None else sorted(set(map(samples.index, nodes))))
    if threshold is None and steps is None:
        return Plan((CalibratedRule if method == "covariance" else CalibratedInfluence)(samples), asked, None)
    exact = Fraction(str(threshold or 2 / math.sqrt(len(samples))))
    rule = (PaperCovariance if method == "covariance" else PaperInfluence)(samples, exact)
    return Plan(rule, asked, None if steps is None else min(steps, samples.nodes - 1))
