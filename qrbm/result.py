"""What `qrbm.learn` returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from qrbm.errors import require
from qrbm.files import StrPath
from qrbm.ledger import Cost, TracedRound

if TYPE_CHECKING:
    import networkx as nx
    from matplotlib.figure import Figure

SAVE_SUFFIXES = (".json", ".csv", ".graphml")
PLOT_SUFFIXES = (".png", ".svg", ".pdf")


@dataclass(frozen=True)
class Edge:
    source: str
    target: str
    sign: int
    """+1 or −1: the direction of the dependence, in the coding that `Result.positive` gives."""
    strength: float
    """The size of the partial correlation, from 0 to 1."""
    p_value: float


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """A learned graph, with how it was learned and what that cost.

    The methods import their libraries on first use, so that this module loads at once.
    """

    nodes: tuple[str, ...]
    edges: tuple[Edge, ...]
    neighborhoods: Mapping[str, tuple[str, ...]]
    """The two-hop neighbours of each node that was asked for."""
    notes: tuple[str, ...]
    cost: Cost
    positive: Mapping[str, str]
    """For each node, the label in the data that became +1."""
    sample_count: int
    method: str
    rule: str
    """Either "calibrated" or "paper"."""
    backend: str
    construction: str | None
    """None on the classical backend, as are `uncompute` and `stopping`."""
    uncompute: str | None
    stopping: str | None
    word: int | None
    """Samples per lookup, or None for all of them."""
    seed: int
    failure_bound: float | None
    """A bound on the chance that any search missed its maximum. It assumes noiseless rounds, so a noisy
    run has None."""
    device: Mapping[str, Any] = field(default_factory=dict)
    """The report of a noisy run."""
    trace: tuple[TracedRound, ...] = ()

    @cached_property
    def graph(self) -> "nx.Graph":
        """Every node, and the edges with their `sign`, `strength` and `p_value`."""
        from qrbm.reporting.exports import to_graph

        return to_graph(self)

    @property
    def isolated(self) -> tuple[str, ...]:
        """The nodes that were asked for and have no edge."""
        joined = {name for edge in self.edges for name in (edge.source, edge.target)}
        return tuple(name for name in self.nodes if name in self.neighborhoods and name not in joined)

    def to_dict(self) -> dict[str, Any]:
        """Every field and the format's version, in JSON's own types."""
        from qrbm.reporting.record import to_record

        return to_record(self)

    def save(self, path: StrPath) -> None:
        """Write the whole result (.json), the edge list (.csv) or the graph (.graphml)."""
        from qrbm.reporting.exports import save

        save(self, path)

    @staticmethod
    def load(path: StrPath) -> "Result":
        """Read a result that was saved as JSON."""
        from qrbm.reporting.record import load

        return load(path)

    def plot(self, path: StrPath | None = None) -> "Figure":
        """Draw the graph, and write it to `path` (.png, .svg or .pdf) if one is given."""
        require("matplotlib", "plot")
        from qrbm.reporting.plot import plot

        return plot(self, path)

    def __eq__(self, other: object) -> bool:
        # JSON turns the tuples of a device report into lists, which must not make a loaded result differ.
        return self.to_dict() == other.to_dict() if isinstance(other, Result) else NotImplemented

    def __repr__(self) -> str:
        from qrbm.reporting.summary import headline

        return f"<Result: {headline(self)}; {self.method}, {self.backend}>"

    def _repr_html_(self) -> str:
        from qrbm.reporting.notebook import to_html

        return to_html(self)
