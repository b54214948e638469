"""The parts of a mark that do not depend on the score: which indices may win, and which beat the best."""

from collections.abc import Collection, Sequence

from qrbm.circuits.block import Block
from qrbm.circuits.builder import ONE, Bit, Builder
from qrbm.circuits.logic import all_of, exceeds, matching, toggle_if
from qrbm.circuits.lookup import index_bits


def eligibility(nodes: int, excluded: Collection[int]) -> Block:
    """|j⟩|0⟩ → garbage that holds [j < n and j is not excluded], the block's one output.

    Registers: `index` (q bits) and `garbage`. Cost: q − 1 ANDs for the padding and for each excluded node.
    """
    b = Builder("eligible")
    index = b.register("index", index_bits(nodes))
    inside = ~exceeds(b, index, nodes - 1)
    if not excluded:
        return b.build([inside])
    first, *others = excluded
    if inside == ONE and len(index) > 1:
        ineligible = all_of(b, matching(index, first))
    else:
        (ineligible,), others = b.copy([~inside]), [first, *others]
    # The cases are disjoint, so XOR is their OR.
    for node in others:
        toggle_if(b, matching(index, node), ineligible)
    return b.build([~ineligible])


def precedes(b: Builder, index: Sequence[int], node: int) -> Bit:
    """[j < node], which breaks ties."""
    return ~exceeds(b, index, node - 1)


def comparator(index_bits: int, value_bits: int, value: int, node: int, signed: bool = True) -> Block:
    """|j⟩|x⟩|0⟩ → garbage that holds [x > value, or x = value and j < node], the block's one output.

    Registers: `index` (q bits), `value` (n bits, two's complement if `signed`) and `garbage`.
    Cost: at most n + q − 1 ANDs. It is the comparison oracle of Theorem 2.
    """
    b = Builder("compare")
    index, bits = b.register("index", index_bits), list(b.register("value", value_bits))
    if signed:
        bits[-1], value = ~bits[-1], value + (1 << value_bits - 1)
    return b.build([exceeds(b, [precedes(b, index, node), *bits], 2 * value)])
