"""What a device's calibration says of a circuit: whether it fits, and how much signal it keeps."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import median
from typing import NamedTuple

from qiskit import QuantumCircuit
from qiskit.circuit import CONTROL_FLOW_OP_NAMES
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
) -> Iterator[tuple[str, tuple[int, ...]]]:
    """Each operation's name and device qubits, those under a condition included."""
    places = dict(zip(circuit.qubits, qubits or range(circuit.num_qubits), strict=True))
    for instruction in circuit.data:
        placed = tuple([places[qubit] for qubit in instruction.qubits])
        if instruction.name != "barrier":
            yield instruction.name, placed
        if instruction.is_control_flow():
            for body in instruction.operation.blocks:
                yield from placed_operations(body, placed)


def error_and_duration(target: Target, name: str, qubits: tuple[int, ...]) -> tuple[float, float]:
    """Zero for what the calibration leaves out."""
    calibration = target[name].get(qubits) if name in target else None
    return (calibration.error or 0, calibration.duration or 0) if calibration else (0, 0)


def decay_times(target: Target, qubit: int) -> tuple[float, float]:
    """T1, and T2, which cannot exceed 2 T1."""
    properties = target.qubit_properties[qubit] if target.qubit_properties else None
    t1, t2 = (getattr(properties, name, None) or math.inf for name in ("t1", "t2"))
    return t1, min(t2, 2 * t1)


def check_fits(circuit: QuantumCircuit, target: Target) -> None:
    """The runtime sends any circuit, and one that does not fit fails only after its wait in the queue."""
    for name, qubits in set(placed_operations(circuit)):
        if not target.instruction_supported(name, qubits):
            raise BackendError(
                f"the device has no {name} on qubits {list(qubits)}, so the job was not sent; "
                "choose another device"
            )


def estimate(circuit: QuantumCircuit, target: Target) -> Estimate:
    """Gates run as early as they can, and a qubit is safe in |0⟩ until its first one."""
    gates = [
        (name, qubits) for name, qubits in placed_operations(circuit) if name not in CONTROL_FLOW_OP_NAMES
    ]
    calibrations = {gate: error_and_duration(target, *gate) for gate in set(gates)}
    signal = 1.0
    free_at: dict[int, float] = {}
    waits: defaultdict[int, float] = defaultdict(float)
    for name, qubits in gates:
        error, duration = calibrations[name, qubits]
        signal *= 1 - error
        start = max([free_at.get(qubit, 0) for qubit in qubits])
        for qubit in qubits:
            waits[qubit] += start - free_at.get(qubit, start)
            free_at[qubit] = start + duration
    # A waiting qubit meets 1/(4 T1) + 1/(2 T2) Pauli errors a second.
    times = {qubit: decay_times(target, qubit) for qubit in waits}
    decay = sum(waits[qubit] * (0.25 / t1 + 0.5 / t2) for qubit, (t1, t2) in times.items())
    two_qubit_gates = sum(len(qubits) == 2 for _, qubits in gates)
    return Estimate(len(free_at), two_qubit_gates, max(free_at.values(), default=0), signal, math.exp(-decay))


def median_two_qubit_error(target: Target) -> float:
    pairs = [(name, qubits) for name in target for qubits in target[name] if qubits and len(qubits) == 2]
    return median([error_and_duration(target, *pair)[0] for pair in pairs] or [0])
