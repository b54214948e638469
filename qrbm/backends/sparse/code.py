"""Compiling classical blocks for the gate loop. Each distinct block is compiled once."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from qrbm.backends.sparse import kernels
from qrbm.circuits.block import AND, CCX, CX, CZ, UNAND, Block, FanOut, X, Z

_OPCODES: dict[Block, int] = {
    X: kernels.OP_X,
    CX: kernels.OP_CX,
    CCX: kernels.OP_CCX,
    AND: kernels.OP_AND,
    UNAND: kernels.OP_UNAND,
    Z: kernels.OP_Z,
    CZ: kernels.OP_CZ,
}
_INVERSE_OPCODES = _OPCODES | {AND: kernels.OP_UNAND, UNAND: kernels.OP_AND}
_NO_SPANS = np.empty((0, 3), np.int32)


class _Compiled(NamedTuple):
    steps: NDArray[np.int32]
    spans: NDArray[np.int32]
    callees: tuple[Block, ...]
    stack_size: int
    depth: int


class Program(NamedTuple):
    """A block and all that it calls, as the arguments of `kernels.run_code`."""

    steps: NDArray[np.int32]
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
    if isinstance(block, FanOut):
        targets = block.targets
        gates = np.zeros((len(targets), 5), np.int32)
        gates[:, 0], gates[:, block.gate.width] = _OPCODES[block.gate], targets
        return _Compiled(gates, _NO_SPANS, (), block.width, 1)
    if block in _OPCODES:
        return _Compiled(
            np.array([[_OPCODES[block], *np.arange(3) % block.width, 1]], np.int32), _NO_SPANS, (), 3, 1
        )
    steps: list[int] = []
    spans: list[int] = []
    callees: dict[Block, int] = {}
    for child, wires, inverted, repeats, strides in block.steps:
        if repeats == 1 and child in _OPCODES:
            first, last = wires[0], wires[-1]
            second = wires[1] if len(wires) == 3 else last
            steps += ((_INVERSE_OPCODES if inverted else _OPCODES)[child], first, second, last, 1)  # type: ignore[arg-type]
            continue
        callee = callees.setdefault(child, len(callees))
        steps += (kernels.OP_CALL + inverted, callee, len(spans) // 3, len(wires), repeats)
        for part, stride in zip(wires, strides or (0,) * len(wires), strict=True):
            spans += (part.start, len(part), stride) if isinstance(part, range) else (part, 1, stride)
    below = [_compile(callee) for callee in callees]
    return _Compiled(
        np.array(steps, np.int32).reshape(-1, 5),
        np.array(spans, np.int32).reshape(-1, 3),
        tuple(callees),
        block.width + max((code.stack_size for code in below), default=0),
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
