"""One node's learner: the greedy loop around a search, as a generator that pauses for rounds."""

from collections.abc import Generator, Mapping
from dataclasses import asdict, astuple, dataclass
from typing import TYPE_CHECKING, Any

from qrbm import progress
from qrbm.ledger import Cost, TracedRound
from qrbm.rules.base import Neighborhood
from qrbm.rules.greedy import Plan
from qrbm.run.options import Options
from qrbm.scores.scan import scan
from qrbm.scores.score import Score

if TYPE_CHECKING:
    from qrbm.circuits.marks.theorem_2_round import Round
    from qrbm.run.setup import QuantumSetup


@dataclass(frozen=True)
class NodeReport:
    node: int
    neighborhood: Neighborhood
    cost: Cost
    trace: tuple[TracedRound, ...]

    def to_dict(self) -> dict[str, Any]:
        trace = [astuple(round_) for round_ in self.trace]
        return {"neighborhood": self.neighborhood.to_dict(), "cost": asdict(self.cost), "trace": trace}

    @classmethod
    def from_dict(cls, node: int, stored: Mapping[str, Any]) -> "NodeReport":
        trace = tuple(TracedRound(*fields) for fields in stored["trace"])
        return cls(
            node, Neighborhood.from_dict(stored["neighborhood"]), Cost.from_dict(stored["cost"]), trace
        )


Learning = Generator[list["Round"], list[int], NodeReport]


@dataclass(frozen=True)
class Learner:
    """All that a worker needs to learn any node of a run. With no `setup`, each search is a scan."""

    plan: Plan
    setup: "QuantumSetup | None"
    seed: int
    options: Options

    def learn(self, node: int) -> Learning:
        samples = self.plan.samples
        costs: list[Cost] = []
        trace: list[TracedRound] = []

        def name(index: int | None) -> str | None:
            return samples.names[index] if index is not None and index < samples.nodes else None

        def search(score: Score, number: int) -> Generator[list["Round"], list[int], int | None]:
            progress.report(f"node {samples.names[node]!r}, search {number + 1}")
            scan_queries = (samples.nodes - len(score.excluded)) * score.strata.total
            if self.setup is None or not scan_queries:
                costs.append(Cost(searches=1) + Cost.of_reads(scan_queries))
                return scan(samples, score) if scan_queries else None
            record = self.setup.search(samples, score, self.seed, number)
            winner = yield from record.run()
            checked = Cost(
                controller_queries=len(record.values) * score.strata.total, scan_queries=scan_queries
            )
            costs.append(record.cost + checked)
            if self.options.trace:
                trace.extend(
                    TracedRound(samples.names[node], number, name(to_beat), iterations, name(outcome), won)
                    for to_beat, iterations, outcome, won in record.attempts
                )
            return winner

        neighborhood = yield from self.plan.learn_node(node, search)
        return NodeReport(node, neighborhood, sum(costs, Cost.of_reads(neighborhood.queries)), tuple(trace))
