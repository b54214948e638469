"""Simulating a fake device under the noise that its calibration gives."""

from typing import Any

import numpy as np
from qiskit import QuantumCircuit
from qiskit.quantum_info import Chi, pauli_basis
from qiskit.transpiler import Target
from qiskit_aer import AerSimulator
from qiskit_aer.noise import NoiseModel, PauliError, QuantumError
from qiskit_aer.noise.device import basic_device_gate_errors, basic_device_readout_errors

from qrbm.backends.device.calibration import placed_operations


class NoisySimulator:
    """The errors of Aer's `NoiseModel.from_backend`, each built once, when a circuit first needs it.

    Each gate's error is Pauli-twirled, which keeps its fidelity. A shot then stays a small matrix product
    state, and runs about a hundred times faster than under relaxation's Kraus operators.
    """

    def __init__(self, target: Target) -> None:
        self._target = target
        self.options = AerSimulator().options
        self._gate_errors: dict[tuple[str, tuple[int, ...]], PauliError | None] = {}
        readout_errors = basic_device_readout_errors(target=target)
        self._readout_errors = {tuple(qubits): error for qubits, error in readout_errors}

    def run(self, circuit: QuantumCircuit, **options: Any) -> Any:
        """As `AerSimulator.run`, which leaves idle qubits out."""
        used = {(operation.name, qubits) for operation, qubits in placed_operations(circuit)}
        model = NoiseModel(basis_gates=sorted({name for name, _ in used}))
        for name, qubits in sorted(used):
            if name == "measure":
                if qubits in self._readout_errors:
                    model.add_readout_error(self._readout_errors[qubits], qubits)
            elif (error := self._gate_error(name, qubits)) is not None:
                model.add_quantum_error(error, name, qubits)
        # Aer's estimate of an MPS's memory can be absurd.
        simulator = AerSimulator(method="matrix_product_state", noise_model=model, max_memory_mb=-1)
        return simulator.run(circuit, **options)

    def _gate_error(self, name: str, qubits: tuple[int, ...]) -> PauliError | None:
        if (name, qubits) not in self._gate_errors:
            errors = []
            if calibration := self._target[name].get(qubits):
                alone = Target(qubit_properties=self._target.qubit_properties)
                alone.add_instruction(self._target.operation_from_name(name), {qubits: calibration})
                errors = basic_device_gate_errors(
                    target=alone, thermal_relaxation=bool(alone.qubit_properties)
                )
            self._gate_errors[name, qubits] = _twirled(errors[0][2]) if errors else None
        return self._gate_errors[name, qubits]


def _twirled(error: QuantumError) -> PauliError:
    weights = np.diag(Chi(error.to_quantumchannel()).data).real.clip(0)
    return PauliError(pauli_basis(error.num_qubits), weights / weights.sum())
