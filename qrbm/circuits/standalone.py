"""Comparisons that leave no garbage, for use outside a mark."""

from qrbm.circuits.block import Block
from qrbm.circuits.builder import Bit, Builder
from qrbm.circuits.logic import exceeds
from qrbm.circuits.sums import Sum, Term, greater


def flagged(block: Block) -> Block:
    """A block whose one output is a bit, as one that XORs the bit onto `flag` and clears its garbage."""
    b = Builder(block.name)
    inputs = [
        b.register(name, size) for name, size in block.registers.items() if name not in ("garbage", "work")
    ]
    (flag,) = b.register("flag", 1)
    with b.scratch() as scratch:
        ((answer,),) = b.call(Block("", block.registers, block.steps, block.outputs), *inputs)
        scratch.ready()
        b.xor(answer, flag)
    return b.build()


def comparison(bits: int, constant: int | None, signed: bool) -> Block:
    """Garbage that holds [`left` > `right`], or [`left` > constant]: the block's one output."""
    b = Builder("compare")

    def unsigned(name: str) -> list[Bit]:
        # Negating the sign bit adds 2^(n−1), which keeps the order.
        *low, top = b.register(name, bits)
        return [*low, ~top if signed else top]

    left = unsigned("left")
    if constant is not None:
        return b.build([exceeds(b, left, constant + (signed << bits - 1))])
    largest = (1 << bits) - 1
    difference = Sum([Term(left, 1, largest), Term(unsigned("right"), -1, largest)])
    return b.build([greater(b, difference, 0, spend=True)])
