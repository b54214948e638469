"""RBM(J, f, g) of Eq. 2."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import coo_array, csr_array, issparse, sparray, triu
from scipy.special import expit

from qrbm.arguments import listed, real_number, whole_number
from qrbm.errors import InputError, TooLargeError
from qrbm.files import StrPath, atomic_path, check_output
from qrbm.model import exact, storage, structure
from qrbm.model.layer import Layer
from qrbm.samples import Samples

if TYPE_CHECKING:
    import networkx as nx

Node = str | int
KINDS = ("ferromagnetic", "locally-consistent")
MAX_LINKS = 1 << 23
MAX_CELLS = 1 << 31
MAX_WEIGHT = 1e6
_BATCH_CELLS = 1 << 20


class RBM:
    """P(x, y) ∝ exp(xᵀJy + fᵀx + gᵀy) on ±1 units. Immutable.

    J has one row per visible node, and may be a SciPy sparse array. Omitted fields are zero.
    The visible nodes are named "0", "1", ...; methods take a name or its number.
    """

    def __init__(
        self, J: ArrayLike | sparray, f: ArrayLike | None = None, g: ArrayLike | None = None
    ) -> None:
        matrix = J if isinstance(J, sparray) or issparse(J) else _numbers("J", J)
        if len(shape := np.shape(matrix)) != 2 or not shape[0]:
            raise InputError("J must be a matrix with a row per visible node and a column per hidden unit")
        couplings = csr_array(matrix, copy=True)
        couplings.data = _numbers("J", couplings.data)
        couplings.sum_duplicates()
        couplings.eliminate_zeros()
        couplings.data.flags.writeable = False
        self._visible = Layer(couplings, _fields("f", f, shape[0], "row"))
        self._hidden = Layer(couplings.T.tocsr(), _fields("g", g, shape[1], "column"))

    @classmethod
    def random(
        cls,
        visible: int,
        kind: str = "ferromagnetic",
        seed: int | None = None,
        *,
        degree: int = 3,
        units_per_node: int = 2,
        weights: tuple[float, float] = (0.5, 0.8),
        fields: float = 0.4,
    ) -> Self:
        """A planted model. The nodes are dealt `units_per_node` times into hidden units of at most `degree`.

        |J| is uniform on `weights`. A locally consistent model has a random sign per unit and fields uniform
        on ±`fields`; a ferromagnetic one has fields uniform from 0 to `fields`.
        """
        if kind not in KINDS:
            raise InputError(f"the kind must be {' or '.join(KINDS)}, not {kind!r}")
        visible = whole_number("the number of visible nodes", visible, 2, MAX_LINKS // 2)
        degree = whole_number("the degree", degree, 2)
        deals = whole_number("the number of units per node", units_per_node, 1, MAX_LINKS // visible)
        if np.shape(weights) != (2,):
            raise InputError("the weights must be a pair: the least and the greatest")
        low = real_number("the least weight", weights[0], 0, MAX_WEIGHT, strict=True)
        high = real_number("the greatest weight", weights[1], low, MAX_WEIGHT)
        fields = real_number("the largest field", fields, 0, MAX_WEIGHT)

        rng = _generator(seed, stream=0)
        per_deal = -(-visible // degree)
        hidden = deals * per_deal
        units = np.concatenate(
            [rng.permutation(visible) % per_deal + deal * per_deal for deal in range(deals)]
        )
        sizes = rng.uniform(low, high, len(units))
        signed = kind == "locally-consistent"
        signs = rng.choice([-1, 1], hidden) if signed else np.ones(hidden)
        f, g = np.split(rng.uniform(-fields * signed, fields, visible + hidden), [visible])
        places = np.tile(np.arange(visible), deals), units
        return cls(coo_array((sizes * signs[units], places), shape=(visible, hidden)), f, g)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        return cls(*storage.read(path))

    def to_json(self) -> str:
        return storage.to_json(self._visible, self._hidden)

    def save(self, path: StrPath) -> None:
        with atomic_path(check_output(path)) as scratch:
            scratch.write_text(self.to_json(), encoding="utf-8")

    def __repr__(self) -> str:
        return f"<RBM: {self.visible} visible, {self.hidden} hidden, {self.couplings.nnz} weights>"

    @property
    def visible(self) -> int:
        return self._visible.size

    @property
    def hidden(self) -> int:
        return self._hidden.size

    @property
    def couplings(self) -> csr_array:
        """J as a sparse array."""
        return self._visible.couplings

    @cached_property
    def J(self) -> NDArray[np.float64]:
        if self.visible * self.hidden > MAX_CELLS // 8:
            raise TooLargeError("J is too large for a dense array; use `couplings`, which is sparse")
        dense = self.couplings.toarray()
        dense.flags.writeable = False
        return dense

    @property
    def f(self) -> NDArray[np.float64]:
        return self._visible.fields

    @property
    def g(self) -> NDArray[np.float64]:
        return self._hidden.fields

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(map(str, range(self.visible)))

    @property
    def alpha(self) -> float:
        """The largest α of Definition 2: the least |J_ij| that is not zero, or infinity without one."""
        return float(abs(self.couplings.data).min(initial=np.inf))

    @property
    def beta(self) -> float:
        """The least β of Definition 2."""
        return max(self._visible.strength, self._hidden.strength)

    @property
    def is_ferromagnetic(self) -> bool:
        """Definition 4."""
        return all(bool((values >= 0).all()) for values in (self.couplings.data, self.f, self.g))

    @property
    def is_locally_consistent(self) -> bool:
        """Definition 6."""
        signs = self._hidden.couplings.sign()
        return bool((abs(signs.sum(axis=1)) == np.diff(signs.indptr)).all())

    @cached_property
    def _adjacency(self) -> csr_array:
        return structure.two_hop(self._visible, self._hidden).sorted_indices()

    @property
    def two_hop_degree(self) -> int:
        """d₂ of Definition 1."""
        return int(np.diff(self._adjacency.indptr).max())

    def neighborhood(self, node: Node) -> tuple[str, ...]:
        """N₂ of Definition 1: the fewest nodes that make this one independent of the rest."""
        (u,), starts = self._positions([node]), self._adjacency.indptr
        return tuple(self.names[v] for v in self._adjacency.indices[starts[u] : starts[u + 1]])

    @property
    def neighborhoods(self) -> dict[str, tuple[str, ...]]:
        return {name: self.neighborhood(name) for name in self.names}

    @cached_property
    def graph(self) -> "nx.Graph":
        """The two-hop graph, frozen; `graph.copy()` can be edited."""
        import networkx as nx

        graph = nx.empty_graph(self.names)
        pairs = zip(*triu(self._adjacency).nonzero(), strict=True)
        graph.add_edges_from((self.names[u], self.names[v]) for u, v in pairs)
        return nx.freeze(graph)

    def marginal(self, nodes: Iterable[Node]) -> NDArray[np.float64]:
        """The exact distribution of these nodes, with one axis each; position 1 on an axis is +1."""
        positions = self._positions(nodes)
        if not self.is_enumerable:
            raise TooLargeError(
                f"exact statistics need a layer of at most {exact.MAX_UNITS} units (fewer if the other "
                f"is wide); this model has {self.visible} and {self.hidden}, so use samples"
            )
        if self._lists_visible:
            return exact.keep_axes(self._distribution, positions)
        return exact.visible_marginal(self._distribution, self._visible, positions)

    def influence(self, node: Node, given: Iterable[Node] = ()) -> float:
        """I_u(S) = E[X_u | X_S all +1] of Definition 5, exactly."""
        minus, plus = self.marginal([*listed(given), node]).reshape(-1, 2)[-1]
        if not plus + minus:
            raise InputError("the chance that the given nodes are all +1 is too small for floating point")
        return float((plus - minus) / (plus + minus))

    def covariance(self, u: Node, v: Node, given: Iterable[Node] = ()) -> float:
        """Cov^avg(u, v | S) of Definition 7, exactly."""
        tables = self.marginal([*listed(given), u, v]).reshape(-1, 4)
        neither, second, first, both = tables[tables.any(axis=1)].T
        return float((4 * (both * neither - first * second) / (neither + second + first + both)).sum())

    @property
    def is_enumerable(self) -> bool:
        """Whether the smaller layer's states are few enough for exact statistics and exact samples."""
        return exact.is_cheap(*self._smaller_first)

    def sample(self, count: int, seed: int | None = None, *, sweeps: int | None = None) -> Samples:
        """Independent samples of the visible layer: exact if `is_enumerable`, else by block Gibbs.

        Each Gibbs sample ends its own chain, whose length comes from a coupling test on this model.
        `sweeps` forces Gibbs sampling, with chains of that length and no test.
        """
        count = whole_number("the number of samples", count, 1, MAX_CELLS // self.visible)
        rng = _generator(seed, stream=1)
        if sweeps is None and self.is_enumerable:
            batches = self._exact_batches(count, rng)
        else:
            from qrbm.model.gibbs import Chains  # numba is slow to import

            chains = Chains(self._visible, self._hidden, rng)
            # Doubling the meeting time squares the chance that a chain still remembers its start.
            length = 2 * chains.meeting_time() if sweeps is None else whole_number("the sweeps", sweeps, 1)
            batches = chains.run(count, length)
        values = np.empty((count, self.visible), dtype=np.int8)
        done = 0
        for batch in batches:
            values[done : done + batch.shape[1]] = 2 * batch.T.view(np.int8) - 1
            done += batch.shape[1]
        return Samples(values, self.names, dict.fromkeys(self.names, "1"))

    def _exact_batches(self, count: int, rng: np.random.Generator) -> Iterator[NDArray[np.bool_]]:
        width = max(_BATCH_CELLS // self.visible, 1)
        for start in range(0, count, width):
            states = exact.draw(self._distribution, min(width, count - start), rng)
            if not self._lists_visible:
                plus = expit(2 * (self.couplings @ (2.0 * states - 1) + self.f[:, None]))
                states = rng.random(plus.shape) < plus
            yield states

    @property
    def _lists_visible(self) -> bool:
        return self.visible <= self.hidden

    @property
    def _smaller_first(self) -> tuple[Layer, Layer]:
        return (self._visible, self._hidden) if self._lists_visible else (self._hidden, self._visible)

    @cached_property
    def _distribution(self) -> NDArray[np.float64]:
        return exact.distribution(*self._smaller_first)

    @cached_property
    def _position_of(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    def _positions(self, nodes: Iterable[Node]) -> list[int]:
        try:
            positions = [self._position_of[str(node)] for node in listed(nodes)]
        except KeyError as error:
            raise InputError(f"there is no node {error}; the nodes are 0 to {self.visible - 1}") from None
        if len(set(positions)) < len(positions):
            raise InputError("a node is named twice; the nodes and the given set must all differ")
        return positions


def _generator(seed: int | None, stream: int) -> np.random.Generator:
    """Separate streams, so that a model and its samples may share a seed."""
    entropy = None if seed is None else whole_number("the seed", seed, 0)
    return np.random.default_rng(np.random.SeedSequence(entropy, spawn_key=(stream,)))


def _numbers(name: str, values: ArrayLike) -> NDArray[np.float64]:
    try:
        array = np.asarray(values).astype(float, casting="same_kind")
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a rectangular array of real numbers") from error
    if not (abs(array) <= MAX_WEIGHT).all():
        raise InputError(f"every entry of {name} must be finite, and at most {MAX_WEIGHT:g} in size")
    return array


def _fields(name: str, values: ArrayLike | None, size: int, line: str) -> NDArray[np.float64]:
    fields = np.zeros(size) if values is None else _numbers(name, values)
    if fields.shape != (size,):
        raise InputError(f"{name} must have {size} entries, one per {line} of J, not shape {fields.shape}")
    fields.flags.writeable = False
    return fields
