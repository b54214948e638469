"""A block as a flat list of what runs, opened to a chosen depth."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from qrbm.circuits.block import AND, CCX, CX, UNAND, Block, Leaf, Primitive, X


class Placed(NamedTuple):
    """A block on wires of the outermost one. A primitive is never `inverted`: its inverse stands there."""

    block: Block
    wires: Sequence[int]
    inverted: bool = False


def unrolled(placed: Placed, levels: float = math.inf) -> Iterator[Placed]:
    """The gates and named blocks left after opening `levels` named blocks deep. Groupings always open."""
    block, wires, inverted = placed
    inverted = inverted and not block.self_inverse
    if isinstance(block, Primitive):
        yield Placed(block.inverse() if inverted else block, wires)
    elif isinstance(block, Leaf) or (block.name and levels <= 0):
        yield Placed(block, wires, inverted)
    else:
        for step in block.ordered_steps(inverted):
            for placement in step.placements():
                child = Placed(step.block, [wires[wire] for wire in placement], step.inverted)
                yield from unrolled(child, levels - bool(block.name))


def whole(block: Block) -> Placed:
    return Placed(block, range(block.width))


def conjugating(parts: Sequence[Placed]) -> set[int]:
    """The positions of nested pairs that undo each other. Only the others need a control."""

    def key(part: Placed, undone: bool) -> tuple[Block, tuple[int, ...], bool]:
        flips = undone and not (isinstance(part.block, Primitive) or part.block.self_inverse)
        return CCX if part.block in (AND, UNAND) else part.block, tuple(part.wires), part.inverted != flips

    start, stop = 0, len(parts)
    while stop - start > 1 and key(parts[start], False) == key(parts[stop - 1], True):
        start, stop = start + 1, stop - 1
    paired = {*range(start), *range(stop, len(parts))}
    # Within the rest, pairing an X or a CNOT could cut across a pair that saves more.
    waiting: dict[tuple[Block, tuple[int, ...], bool], int] = {}
    for position in range(start, stop):
        part = parts[position]
        if key(part, True) in waiting:
            first = waiting[key(part, True)]
            while waiting.popitem()[1] != first:
                pass
            paired |= {first, position}
        elif part.block not in (X, CX):
            waiting.setdefault(key(part, False), position)
    return paired
