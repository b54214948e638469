"""The sample oracle of Definition 3: a table lookup, and the only kind of block that holds data."""

from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from qrbm.circuits.block import CX, Block, FanOut, Step, X
from qrbm.circuits.builder import Builder
from qrbm.errors import InputError
from qrbm.scores import ceil_log2


def index_bits(entries: int) -> int:
    return max(ceil_log2(entries), 1)


class Lookup(Block):
    """|j⟩|y⟩|z⟩ → |j⟩|y ⊕ [x_j^i = +1]⟩|z ⊕ [x_j^i is observed]⟩, with one bit for each sample i in `rows`.

    Registers: `index` (q bits), `word`, and `observed` if asked for. It is its own inverse, and counts as one
    query per sample (Definition 3). An index past the n nodes loads bits that mean nothing.

    Each output bit is written as a polynomial over GF(2) in the bits of j. Walking the n monomials depth
    first takes one AND for each of degree two or more. Cost: n − q − 1 ANDs, at most q − 1 work qubits, and
    a CNOT for each nonzero coefficient, about half of them. Without `values`, the block stands for any
    table of its size, with half exactly; it can be counted, but not run.
    """

    classical = True
    self_inverse = True
    children = ()

    def __init__(
        self,
        nodes: int,
        rows: NDArray[np.intp] | range,
        values: NDArray[np.int8] | None,
        observed: bool = False,
    ) -> None:
        registers = {"index": index_bits(nodes), "word": len(rows), "observed": len(rows) * observed}
        registers["work"] = _blank_branch(nodes, 1, False).registers.get("work", 0)
        super().__init__("sample", {name: size for name, size in registers.items() if size})
        self.nodes, self.rows, self.values, self.observed = nodes, rows, values, observed
        self.queries = len(rows)

    def _bits(self, nodes: NDArray[np.int64] | slice = slice(None)) -> NDArray[np.bool_]:
        """The output bits for these nodes, a column each."""
        if self.values is None:
            raise InputError("this circuit was built from sizes alone, so it can be counted but not run")
        cells = self.values[self.rows if isinstance(nodes, slice) else np.ix_(np.asarray(self.rows), nodes)]
        return np.concatenate([cells > 0, cells != 0]) if self.observed else cells > 0

    def loads(self, indices: NDArray[np.int64]) -> NDArray[np.bool_]:
        """What the gates XOR onto the output bits: a column for each of these indices, padding included."""
        if indices.min() == indices.max() < self.nodes:
            return np.broadcast_to(self._bits(indices[:1]), (len(self.rows) << self.observed, len(indices)))
        table = _padded(self._bits(), 1 << self.registers["index"])
        return table if np.array_equal(indices, np.arange(table.shape[1])) else table.take(indices, axis=1)

    def _coefficients(self) -> NDArray[np.bool_]:
        """Row m holds each output bit's coefficient of the monomial Π_{i in m} j_i: a Möbius transform."""
        table = np.ascontiguousarray(self._bits().T)
        for place in range(index_bits(self.nodes)):
            holders = np.flatnonzero(np.arange(self.nodes) >> place & 1)
            table[holders] ^= table[holders - (1 << place)]
        return table

    @cached_property
    def steps(self) -> Sequence[Step]:
        size = len(self.rows) * (1 + self.observed)
        if self.values is None:
            walk = _blank_branch(self.nodes, size, False)
        else:
            walk = _branch(self.nodes, size, False, self._coefficients())
        return (Step(walk, (range(ceil_log2(self.nodes)), range(index_bits(self.nodes), self.width))),)

    def values_only(self) -> "Lookup":
        """The same lookup without the `observed` register."""
        return Lookup(self.nodes, self.rows, self.values) if self.observed else self


def _padded(table: NDArray[np.bool_], size: int) -> NDArray[np.bool_]:
    """The table's polynomials, evaluated at all of `size` indices."""
    entries = table.shape[1]
    if entries & entries - 1:
        half = 1 << ceil_log2(entries) - 1
        low, high = table[:, :half], table[:, half:]
        table = np.hstack([low, low ^ _padded(high ^ low[:, : entries - half], half)])
    return table if table.shape[1] == size else np.tile(table, size // table.shape[1])


def _branch(monomials: int, size: int, controlled: bool, coefficients: NDArray[np.bool_] | None) -> Block:
    """Apply the monomial held in `control`, then each multiple of it by the bits of `index`."""
    b = Builder()
    control = b.register("control", int(controlled))
    index, word = b.register("index", ceil_log2(monomials)), b.register("word", size)
    if coefficients is None:
        b.sweep(CX if controlled else X, *control, word[: size // 2])
    else:
        b.call(FanOut(coefficients[0], controlled), control, word)
    for place, bit in enumerate(index):
        first = 1 << place
        count = min(first, monomials - first)
        if coefficients is None:
            child = _blank_branch(count, size, True)
        else:
            child = _branch(count, size, True, coefficients[first : first + count])
        with b.scratch() as scratch:
            monomial = b.both(control[0], bit) if controlled else bit
            scratch.ready()
            b.call(child, monomial, index[: ceil_log2(count)], word)
    return b.build()


@cache
def _blank_branch(monomials: int, size: int, controlled: bool) -> Block:
    return _branch(monomials, size, controlled, None)
