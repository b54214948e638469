"""Applying blocks to states."""

from itertools import groupby
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from qiskit.quantum_info import Operator

from qrbm.backends.sparse.kernels import hadamard_rows
from qrbm.backends.sparse.planes import Cache, Planes, Wires, placed
from qrbm.backends.sparse.state import Amplitudes, State
from qrbm.circuits.block import Block, H, Step
from qrbm.circuits.lowering import Foreign


class _Permutation(NamedTuple):
    """What a classical block did, the last time that it ran. The amplitudes of `after` are its signs."""

    wires: Wires
    before: State
    after: State
    residue: bool


class Simulator:
    """Runs the unitary form of a block, exactly.

    The shortcuts are to apply a lookup from its table when its work qubits are zero, and to reuse what a
    block did when it meets the same basis states again. Without them, every gate runs each time.
    """

    def __init__(self, shortcuts: bool = True) -> None:
        self.shortcuts = shortcuts
        self.residue = False
        """Set when an undone AND leaves its target nonzero. Until then, the measured form acts the same."""
        self._cache = Cache()
        self._stages: WeakKeyDictionary[Block, list[Step | list[int]]] = WeakKeyDictionary()
        self._last: tuple[WeakKeyDictionary[Block, _Permutation], ...] = (
            WeakKeyDictionary(),
            WeakKeyDictionary(),
        )

    def apply(self, state: State, block: Block, wires: Wires | None = None, inverted: bool = False) -> State:
        """The state after `block`, whose wires are the first qubits unless `wires` says otherwise."""
        if wires is None:
            wires = np.arange(block.width, dtype=np.int32)
        if block.classical:
            return self._permute(state, block, wires, inverted)
        if block is H:
            return state.transformed(wires.tolist(), hadamard_rows)
        if isinstance(block, Foreign):
            matrix = Operator(block.gate).data
            if np.count_nonzero(matrix) == np.count_nonzero(phases := matrix.diagonal()):
                # A diagonal gate moves no term, so it needs no sorting.
                phases = (phases.conj() if inverted else phases)[state.values(wires.tolist())]
                return State(state.qubits, state.bits, state.amplitudes * phases)

            def multiply(rows: Amplitudes) -> None:
                rows[:] = rows @ (matrix.conj() if inverted else matrix.T)

            return state.transformed(wires.tolist(), multiply)
        if block not in self._stages:
            self._stages[block] = _stages(block)
        for stage in reversed(self._stages[block]) if inverted else self._stages[block]:
            if isinstance(stage, list):
                state = state.transformed(wires[stage].tolist(), hadamard_rows)
                continue
            for child_wires in placed(stage, wires, inverted):
                state = self.apply(state, stage.block, child_wires, stage.inverted != inverted)
        return state

    def _permute(self, state: State, block: Block, wires: Wires, inverted: bool) -> State:
        action = self._last[inverted].get(block)
        if action is None or not (_same_terms(action.before, state) and np.array_equal(action.wires, wires)):
            planes = Planes(state, int(wires.max(initial=0)) + 1, self._cache, self.shortcuts)
            planes.run(block, wires, inverted, recall=True)
            after = planes.state()
            if _same_terms(after, state):
                after = State(state.qubits, state.bits, after.amplitudes)
            action = _Permutation(wires, state, after, planes.residue)
            if self.shortcuts:
                self._last[inverted][block] = action
        self.residue |= action.residue
        return State(action.after.qubits, action.after.bits, action.after.amplitudes * state.amplitudes)


def _same_terms(first: State, second: State) -> bool:
    return first.qubits == second.qubits and (
        first.bits is second.bits or np.array_equal(first.bits, second.bits)
    )


def _stages(block: Block) -> list[Step | list[int]]:
    """The steps, with each run of Hadamards as one layer and each run of classical gates as one block."""

    def kind(step: Step) -> str:
        return (
            "layer"
            if step.block is H
            else "gates"
            if step.block.classical and not step.block.queries
            else "own"
        )

    stages: list[Step | list[int]] = []
    for name, steps in groupby(block.steps, key=kind):
        if name == "own":
            stages += steps
        elif name == "gates":
            stages.append(Step(Block("", block.registers, list(steps)), (range(block.width),)))
        else:
            layer: list[int] = []
            stages.append(layer)
            for step in steps:
                for (wire,) in step.placements():
                    if wire in layer:
                        layer.remove(wire)
                    else:
                        layer.append(wire)
    return stages
