"""Simulating a fake device under the noise that its calibration gives."""

from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from qiskit import QuantumCircuit
from qiskit.quantum_info import pauli_basis
from qiskit.transpiler import Target
from qiskit_aer import AerSimulator
from qiskit_aer.noise import NoiseModel, PauliError
from qiskit_aer.noise.device import basic_device_readout_errors

from qrbm.backends.device.calibration import decay_times, error_and_duration, estimate, placed_operations

_EXACT_SIGNAL = 0.01
_DROWNED_BOND = 16


class NoisySimulator:
    """The errors of Aer's `NoiseModel.from_backend`, each built once, when a circuit first needs it.

    Each gate's error is Pauli-twirled, which keeps its fidelity. A shot then stays a small matrix product
    state, where relaxation's own Kraus operators would make it a large one. So do the dozens of errors in
    a circuit with no signal left, which only a truncated state can follow; `truncated` then says so.
    """

    def __init__(self, target: Target) -> None:
        self._target = target
        self.truncated = False
        self.options = AerSimulator().options
        self._gate_error = cache(partial(gate_error, target))
        readout_errors = basic_device_readout_errors(target=target)
        self._readout_errors = {tuple(qubits): error for qubits, error in readout_errors}

    def run(self, circuit: QuantumCircuit, **options: Any) -> Any:
        """As `AerSimulator.run`, which leaves idle qubits out."""
        used = sorted(set(placed_operations(circuit)))
        model = NoiseModel(basis_gates=sorted({name for name, _ in used}))
        for name, qubits in used:
            if name == "measure":
                if qubits in self._readout_errors:
                    model.add_readout_error(self._readout_errors[qubits], qubits)
            elif (error := self._gate_error(name, qubits)) is not None:
                model.add_quantum_error(error, name, qubits)
        # Aer's estimate of an MPS's memory can be absurd.
        simulator = AerSimulator(method="matrix_product_state", noise_model=model, max_memory_mb=-1)
        if estimate(circuit, self._target).signal < _EXACT_SIGNAL:
            simulator.set_options(matrix_product_state_max_bond_dimension=_DROWNED_BOND)
            self.truncated = True
        return simulator.run(circuit, **options)


def gate_error(target: Target, name: str, qubits: tuple[int, ...]) -> PauliError | None:
    """Relaxation for the gate's duration, and the depolarizing that brings it up to its calibrated error."""
    error, duration = error_and_duration(target, name, qubits)
    if not (error or duration):
        return None
    chances = np.ones(1)
    for qubit in qubits:
        chances = np.kron(_relaxation(duration, *decay_times(target, qubit)), chances).astype(float)
    no_error = max(1 - error * (1 + 0.5 ** len(qubits)), 0)
    if no_error < chances[0]:
        uniform = 1 / len(chances)
        chances += (chances[0] - no_error) / (chances[0] - uniform) * (uniform - chances)
    return PauliError(pauli_basis(len(qubits)), chances.clip(0))


def _relaxation(duration: float, t1: float, t2: float) -> NDArray[np.float64]:
    """The chances of I, X, Y and Z."""
    flip = -np.expm1(-duration / t1) / 4
    phase = -np.expm1(-duration / t2) / 2 - flip
    return np.array([1 - 2 * flip - phase, flip, flip, phase])
