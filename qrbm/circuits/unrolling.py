"""A block as a flat list of what runs, opened to a chosen depth."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from qrbm.circuits.block import Block, Leaf, Primitive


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
