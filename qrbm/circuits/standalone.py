"""Comparisons and a division that leave no garbage, for use outside a mark."""

from qrbm.circuits.addition import adder, adder_subtractor
from qrbm.circuits.block import CX, Block, X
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


def long_division(bits: int, divisor_bits: int) -> Block:
    """|x⟩|d⟩|0⟩ → |x mod d⟩|d⟩|⌊x / d⌋⟩ by non-restoring division, for x of n bits and d of m ≤ n.

    Registers: `dividend`, `divisor` and `quotient` (n bits). Cost: nm + 2m − 1 ANDs.
    """
    b = Builder("divide")
    dividend, divisor = b.register("dividend", bits), b.register("divisor", divisor_bits)
    quotient = b.register("quotient", bits)
    # Each step leaves a bit of the quotient on the top wire of its window.
    wires = [*dividend, *quotient[bits - divisor_bits :]]
    for place in reversed(range(bits)):
        window = wires[place : place + divisor_bits + 1]
        if place == bits - 1:
            b.call(adder(divisor_bits, len(window)), divisor, window, inverted=True)
        else:
            b.call(adder_subtractor(divisor_bits, len(window)), wires[place + len(window)], divisor, window)
        b.gate(X, window[-1])
    with b.scratch() as scratch:
        overdrawn = [b.both(~wires[divisor_bits], bit) for bit in divisor]
        scratch.ready()
        b.call(adder(divisor_bits, divisor_bits), overdrawn, dividend[:divisor_bits])
    b.sweep(CX, dividend[divisor_bits:], quotient)
    b.sweep(CX, quotient, dividend[divisor_bits:])
    return b.build()
