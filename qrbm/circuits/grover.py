"""The diffuser, the Grover iteration and one round of Dürr–Høyer search."""

from functools import cache

from qrbm.circuits.block import Block, H
from qrbm.circuits.builder import Builder
from qrbm.circuits.logic import flip_if, matching


@cache
def diffuser(index_bits: int) -> Block:
    """I − 2|s⟩⟨s|, where |s⟩ is uniform over all 2^q indices: Grover's diffuser up to its sign (Theorem 2).

    Registers: `index` (q bits) and `work`. Cost: q − 2 ANDs and 2q Hadamards.
    """
    b = Builder("diffuser")
    index = b.register("index", index_bits)
    b.sweep(H, index)
    flip_if(b, matching(index, 0))
    b.sweep(H, index)
    return b.build()


def iteration(mark: Block) -> Block:
    """One Grover iteration: the mark, then the diffuser. Registers: `index` and `work`."""
    b = Builder()
    index = b.register("index", mark.registers["index"])
    b.call(mark, index)
    b.call(diffuser(len(index)), index)
    return b.build()


def amplification(step: Block, iterations: int) -> Block:
    """|0⟩ → step^r |s⟩: a round of Theorem 2, up to the measurement of `index`.

    With t of the 2^q indices marked, it finds one with probability sin²((2r + 1)θ), where sin²θ = t / 2^q.
    """
    b = Builder("round")
    index = b.register("index", step.registers["index"])
    b.sweep(H, index)
    if iterations:
        b.call(step, index, repeats=iterations)
    return b.build()
