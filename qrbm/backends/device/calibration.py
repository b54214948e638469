"""What a device's calibration says of a circuit: whether it fits, and how much signal it keeps."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from qiskit import QuantumCircuit
from qiskit.circuit import ControlFlowOp, Operation
from qiskit.transpiler import Target

from qrbm.errors import BackendError


class Estimate(NamedTuple):
    qubits: int
    two_qubit_gates: int
    seconds: float
    signal: float
    """The chance that no gate and no readout errs. A fake device's noise model has no other errors."""
    idle_signal: float
    """The chance that no qubit decays while it waits between its gates."""


def placed_operations(
    circuit: QuantumCircuit, qubits: Sequence[int] | None = None
) -> Iterator[tuple[Operation, tuple[int, ...]]]:
    """Each operation with its device qubits, those under a condition included."""
    places = dict(zip(circuit.qubits, qubits or range(circuit.num_qubits), strict=True))
    for instruction in circuit.data:
        placed = tuple(places[qubit] for qubit in instruction.qubits)
        if instruction.name != "barrier":
            yield instruction.operation, placed
        if instruction.is_control_flow():
            for body in instruction.operation.blocks:
                yield from placed_operations(body, placed)


def check_fits(circuit: QuantumCircuit, target: Target) -> None:
    """The runtime sends any circuit, and one that does not fit fails only after its wait in the queue."""
    for name, qubits in {(operation.name, qubits) for operation, qubits in placed_operations(circuit)}:
        if not target.instruction_supported(name, qubits):
            raise BackendError(
                f"the device has no {name} on qubits {list(qubits)}, so the job was not sent; "
                "choose another device"
            )


def estimate(circuit: QuantumCircuit, target: Target) -> Estimate:
    """Gates run as early as they can, and a qubit is safe in |0⟩ until its first one."""
    signal, two_qubit_gates = 1.0, 0
    free_at: dict[int, float] = {}
    waits: Counter[int] = Counter()
    for operation, qubits in placed_operations(circuit):
        if isinstance(operation, ControlFlowOp):
            continue
        calibration = target[operation.name].get(qubits) if operation.name in target else None
        two_qubit_gates += len(qubits) == 2
        signal *= 1 - (getattr(calibration, "error", None) or 0)
        start = max(free_at.get(qubit, 0) for qubit in qubits)
        for qubit in qubits:
            waits[qubit] += start - free_at.get(qubit, start)  # type: ignore[assignment]
            free_at[qubit] = start + (getattr(calibration, "duration", None) or 0)
    decay = sum(wait * _decay_rate(target, qubit) for qubit, wait in waits.items())
    return Estimate(len(free_at), two_qubit_gates, max(free_at.values(), default=0), signal, math.exp(-decay))


def least_two_qubit_error(target: Target) -> float:
    errors = (
        getattr(calibration, "error", None) or 0
        for name in target.operation_names
        for qubits, calibration in target[name].items()
        if qubits is not None and len(qubits) == 2
    )
    return min(errors, default=0)


def _decay_rate(target: Target, qubit: int) -> float:
    """Pauli errors per second of a waiting qubit: 1/(4 T1) + 1/(2 T2)."""
    properties = target.qubit_properties[qubit] if target.qubit_properties else None
    t1, t2 = (getattr(properties, name, None) or math.inf for name in ("t1", "t2"))
    return 1 / (4 * t1) + 1 / (2 * t2)
