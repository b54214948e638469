"""Compiling classical blocks for the gate loop. Each distinct block is compiled once."""

from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from qrbm.backends.sparse.kernels import (
    FIRST_WIRE,
    ONES,
    OP_AND,
    OP_CALL,
    OP_CALL_INVERSE,
    OP_GATE,
    OP_UNAND,
    SIGNS,
)
from qrbm.circuits.block import AND, CCX, CX, CZ, UNAND, Block, FanOut, X, Z

# Each gate's opcode, that of its inverse, and its a, b and c as positions in (ones, signs, its wires).
_GATES: dict[Block, tuple[int, int, int, int, int]] = {
    X: (OP_GATE, OP_GATE, ONES, ONES, 2),
    CX: (OP_GATE, OP_GATE, 2, 2, 3),
    CCX: (OP_GATE, OP_GATE, 2, 3, 4),
    AND: (OP_AND, OP_UNAND, 2, 3, 4),
    UNAND: (OP_UNAND, OP_AND, 2, 3, 4),
    Z: (OP_GATE, OP_GATE, 2, 2, SIGNS),
    CZ: (OP_GATE, OP_GATE, 2, 3, SIGNS),
}
_SHARED = (ONES - FIRST_WIRE, SIGNS - FIRST_WIRE)
_NO_SPANS = np.empty((0, 3), np.int32)


class _Compiled(NamedTuple):
    steps: NDArray[np.uint32]
    spans: NDArray[np.int32]
    callees: tuple[Block, ...]
    stack_size: int
    depth: int


class Program(NamedTuple):
    """A block and all that it calls, as the arguments of `kernels.run_code`."""

    steps: NDArray[np.uint32]
    spans: NDArray[np.int32]
    callees: NDArray[np.int32]
    blocks: NDArray[np.int64]
    stack_size: int
    depth: int


_compiled: WeakKeyDictionary[Block, _Compiled] = WeakKeyDictionary()


def _compile(block: Block) -> _Compiled:
    code = _compiled.get(block)
    if code is None:
        code = _compiled[block] = _translate(block)
    return code


def _translate(block: Block) -> _Compiled:
    if isinstance(block, FanOut) or block in _GATES:
        op, _, *operands = _GATES[block.gate if isinstance(block, FanOut) else block]
        gates = np.array([[op, *operands, 1]], np.uint32)
        if isinstance(block, FanOut):
            targets = block.targets
            gates = gates.repeat(len(targets), axis=0)
            gates[:, 3] = FIRST_WIRE + targets
        return _Compiled(gates, _NO_SPANS, (), FIRST_WIRE + block.width, 1)
    steps: list[int] = []
    spans: list[int] = []
    callees: dict[Block, int] = {}
    for child, wires, inverted, repeats, strides in block.steps:
        if repeats == 1 and child in _GATES:
            op, inverse_op, a, b, c = _GATES[child]
            slots: Any = _SHARED + wires
            steps += (
                inverse_op if inverted else op,
                FIRST_WIRE + slots[a],
                FIRST_WIRE + slots[b],
                FIRST_WIRE + slots[c],
                1,
            )
            continue
        callee = callees.setdefault(child, len(callees))
        steps += (OP_CALL_INVERSE if inverted else OP_CALL, callee, len(spans) // 3, len(wires), repeats)
        for part, stride in zip(wires, strides or (0,) * len(wires), strict=True):
            spans += (part.start, len(part), stride) if isinstance(part, range) else (part, 1, stride)
    below = [_compile(callee) for callee in callees]
    return _Compiled(
        np.array(steps, np.uint32).reshape(-1, 5),
        np.array(spans, np.int32).reshape(-1, 3),
        tuple(callees),
        FIRST_WIRE + block.width + max((code.stack_size for code in below), default=0),
        1 + max((code.depth for code in below), default=0),
    )


def link(root: Block) -> Program:
    """Lay the code of `root` and its descendants end to end, with `root` last."""
    numbers: dict[Block, int] = {}
    codes: list[_Compiled] = []
    callees: list[int] = []
    sizes: list[tuple[int, int, int, int]] = []

    def visit(block: Block) -> int:
        code = _compile(block)
        called = [numbers[callee] if callee in numbers else visit(callee) for callee in code.callees]
        callees.extend(called)
        codes.append(code)
        sizes.append((len(code.steps), len(code.spans), len(called), block.width))
        return numbers.setdefault(block, len(numbers))

    visit(root)
    lengths = np.array(sizes, np.int64)
    starts = np.cumsum(lengths, axis=0) - lengths
    return Program(
        np.concatenate([code.steps for code in codes]),
        np.concatenate([code.spans for code in codes]),
        np.array(callees, np.int32),
        np.column_stack([starts[:, 0], lengths[:, 0], starts[:, 1], starts[:, 2], lengths[:, 3]]),
        codes[-1].stack_size,
        codes[-1].depth,
    )
