"""From blocks to Qiskit circuits."""

from collections.abc import Mapping
from functools import cache
from math import pi
from typing import Any, Literal

from qiskit.circuit import (
    CircuitInstruction,
    ClassicalRegister,
    Clbit,
    ControlledGate,
    Gate,
    QuantumCircuit,
    QuantumRegister,
    Qubit,
)
from qiskit.circuit.library import CCXGate, CXGate, CZGate, HGate, XGate, ZGate

from qrbm.circuits.block import AND, CCX, CX, CZ, UNAND, Block, FanOut, H, Leaf, Primitive, X, Z
from qrbm.circuits.unrolling import Placed, conjugating, unrolled

Form = Literal["unitary", "measured", "relative-phase"]
"""How an AND and its undoing become gates. All three act alike on states whose work qubits start at zero.

- "unitary": both are Toffolis.
- "measured": the AND is a Toffoli; a measurement in the X basis and a conditioned CZ undo it.
- "relative-phase": both are Margolus gates, at three CNOTs instead of six.
"""

_GATES: dict[Block, Gate] = {
    X: XGate(),
    CX: CXGate(),
    CCX: CCXGate(),
    AND: CCXGate(),
    UNAND: CCXGate(),
    Z: ZGate(),
    CZ: CZGate(),
    H: HGate(),
}


class Foreign(Leaf):
    """A gate from a user's circuit that is none of the primitives."""

    def __init__(self, gate: Gate) -> None:
        super().__init__(gate.name, gate.num_qubits, classical=False)
        self.gate = gate


class BlockGate(Gate):
    """A block as a named Qiskit gate. Its definition is built when it is first read."""

    def __init__(self, block: Block, inverted: bool = False, lowering: "Lowering | None" = None) -> None:
        super().__init__(f"qrbm_{block.name}{'_dg' if inverted else ''}", block.width, [])
        self.block = block
        self.inverted = inverted
        self._lowering = lowering or Lowering()

    @property
    def registers(self) -> dict[str, range]:
        """The positions of each register's qubits among the gate's own."""
        return {name: self.block.wires(name) for name, size in self.block.registers.items() if size}

    @property
    def untouched(self) -> bool:
        """Whether `block` still says all there is: a definition, once handed out, can be edited."""
        return self._definition is None

    def _define(self) -> None:
        self.definition = self._lowering.body(self.block, self.inverted).copy()

    def inverse(self, annotated: bool = False) -> Gate:
        if annotated:
            return super().inverse(annotated=True)
        return BlockGate(self.block, not self.inverted and not self.block.self_inverse, self._lowering)

    def control(
        self,
        num_ctrl_qubits: int = 1,
        label: str | None = None,
        ctrl_state: int | str | None = None,
        annotated: bool | None = None,
    ) -> Gate:
        """Steps that are later undone get no control, so this costs far less than controlling every gate."""
        edited = not self.untouched and self.definition != self._lowering.body(self.block, self.inverted)
        if annotated or edited or num_ctrl_qubits < 1:
            return super().control(num_ctrl_qubits, label, ctrl_state, annotated)
        return ControlledGate(
            f"{self.name}_c{num_ctrl_qubits}",
            num_ctrl_qubits + self.num_qubits,
            [],
            label,
            num_ctrl_qubits,
            self._lowering.controlled(self.block, self.inverted, num_ctrl_qubits),
            ctrl_state,
            self,
        )


class Lowering:
    """Builds each distinct block's circuit once.

    Named blocks become gates, unless `flat`. Only the unitary form can have them: Qiskit cannot invert a
    measurement, and a Margolus gate is no Toffoli once a gate is controlled or given dirty qubits.
    """

    def __init__(self, form: Form = "unitary", flat: bool = False) -> None:
        self._form = form
        self._flat = flat or form != "unitary"
        self._bodies: dict[tuple[Block, bool], QuantumCircuit] = {}
        self._gates: dict[tuple[Block, bool], Gate] = {}

    def circuit(
        self,
        block: Block,
        measure: Mapping[str, str] | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> QuantumCircuit:
        """The block on its named registers. `measure` maps quantum registers to new classical ones."""
        registers = {name: QuantumRegister(size, name) for name, size in block.registers.items() if size}
        circuit = QuantumCircuit(
            *registers.values(), name=f"qrbm_{block.name}", metadata=dict(metadata or {})
        )
        results = {
            source: ClassicalRegister(len(registers[source]), name)
            for source, name in (measure or {}).items()
        }
        circuit.add_register(*results.values())
        body = self.body(block, False)
        fixup = ClassicalRegister(body.num_clbits, "fixup")
        if body.num_clbits:
            circuit.add_register(fixup)
        circuit.compose(body, circuit.qubits, fixup[:], inplace=True, copy=False)
        for source, result in results.items():
            circuit.measure(registers[source], result)
        return circuit

    def body(self, block: Block, inverted: bool) -> QuantumCircuit:
        key = block, inverted and not block.self_inverse
        if key not in self._bodies:
            self._bodies[key] = self._expand(*key)
        return self._bodies[key]

    def controlled(self, block: Block, inverted: bool, controls: int) -> QuantumCircuit:
        """The block under control of the first qubits, exactly, whatever its work qubits hold."""
        circuit = QuantumCircuit(controls + block.width)
        parts = list(unrolled(Placed(block, range(controls, circuit.num_qubits), inverted), levels=1))
        free = conjugating(parts)
        gates: dict[tuple[Block, bool], Gate] = {}
        for position, (child, wires, child_inverted) in enumerate(parts):
            gate = self._part(child, child_inverted)
            if position in free or isinstance(gate, QuantumCircuit):
                # A block that is not a gate here has no steps.
                circuit.compose(gate, wires, inplace=True, copy=False)
                continue
            if (child, child_inverted) not in gates:
                gates[child, child_inverted] = gate.control(controls, annotated=False)
            circuit.append(gates[child, child_inverted], [*range(controls), *wires], copy=False)
        return circuit

    def _expand(self, block: Block, inverted: bool) -> QuantumCircuit:
        qubits = [Qubit() for _ in range(block.width)]
        measures = self._form == "measured" and block.counts[(AND if inverted else UNAND).name]
        circuit = QuantumCircuit(qubits, [Clbit()] if measures else [])
        if isinstance(block, FanOut):
            # Most of a wide circuit's gates come this way, so they skip the steps.
            standard, control = _GATES[block.gate]._standard_gate, qubits[: block.registers["control"]]
            for target in block.targets.tolist():
                circuit._append(CircuitInstruction.from_standard(standard, [*control, qubits[target]], ()))
            return circuit
        for step in block.ordered_steps(inverted):
            part = self._part(step.block, step.inverted)
            for wires in step.placements():
                if isinstance(part, QuantumCircuit):
                    circuit.compose(part, wires, circuit.clbits[: part.num_clbits], inplace=True, copy=False)
                else:
                    circuit._append(CircuitInstruction(part, [qubits[wire] for wire in wires]))
        return circuit

    def _part(self, block: Block, inverted: bool) -> Gate | QuantumCircuit:
        if isinstance(block, Primitive):
            gate = block.inverse() if inverted else block
            if self._form == "measured" and gate is UNAND:
                return _measured_undoing()
            return _margolus() if self._form == "relative-phase" and gate in (AND, UNAND) else _GATES[gate]
        if isinstance(block, Foreign):
            return block.gate.inverse() if inverted else block.gate
        if self._flat or not block.name or not (block.queries or block.steps):
            return self.body(block, inverted)
        key = block, inverted and not block.self_inverse
        if key not in self._gates:
            self._gates[key] = self._named(*key)
        return self._gates[key]

    def _named(self, block: Block, inverted: bool) -> Gate:
        return BlockGate(block, inverted, self)


@cache
def _measured_undoing() -> QuantumCircuit:
    circuit = QuantumCircuit([Qubit(), Qubit(), Qubit()], [Clbit()])
    circuit.h(2)
    circuit.measure(2, 0)
    with circuit.if_test((circuit.clbits[0], 1)):
        circuit.cz(0, 1)
        circuit.x(2)
    return circuit


@cache
def _margolus() -> QuantumCircuit:
    """A Toffoli but for a sign on a = 1, b = 0, target = 1, which neither an AND nor its undoing meets."""
    circuit = QuantumCircuit(3)
    for angle, control in ((pi / 4, 1), (pi / 4, 0), (-pi / 4, 1)):
        circuit.ry(angle, 2)
        circuit.cx(control, 2)
    circuit.ry(-pi / 4, 2)
    return circuit
