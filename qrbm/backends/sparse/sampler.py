"""The sparse simulator behind Qiskit's sampler interface."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from qiskit.circuit import ClassicalRegister, Clbit, IfElseOp, Measure, QuantumCircuit, Reset
from qiskit.primitives import (
    BaseSamplerV2,
    BitArray,
    DataBin,
    PrimitiveJob,
    PrimitiveResult,
    SamplerPubResult,
)
from qiskit.primitives.containers.sampler_pub import SamplerPub, SamplerPubLike

from qrbm.backends.sparse.simulator import Simulator
from qrbm.backends.sparse.state import State
from qrbm.circuits.block import Block, X
from qrbm.circuits.builder import Builder
from qrbm.circuits.importing import Importer
from qrbm.errors import InputError


class _Measurement(NamedTuple):
    qubit: int
    clbit: int | None
    """None for a reset."""


class _Choice(NamedTuple):
    clbits: list[int]
    value: int
    branches: list[list["_Operation"]]
    """What runs if the bits hold the value, then what runs if not."""


_Operation = Block | _Measurement | _Choice


class SparseSampler(BaseSamplerV2):
    """An exact sampler whose cost follows the number of basis states in superposition, not of qubits.

    It takes any unitary gate, measurements, resets and `if_test` on a bit or a register. X, Z and swap gates
    with any controls, and gates defined by them, run bit-sliced. `shortcuts=False` runs every gate of every
    definition each time; see `Simulator`.
    """

    def __init__(self, *, default_shots: int = 1024, seed: int | None = None, shortcuts: bool = True) -> None:
        self.default_shots = default_shots
        self._rng = np.random.default_rng(seed)
        self._simulator = Simulator(shortcuts)

    def run(self, pubs: Iterable[SamplerPubLike], *, shots: int | None = None) -> PrimitiveJob:
        coerced = [SamplerPub.coerce(pub, self.default_shots if shots is None else shots) for pub in pubs]
        job = PrimitiveJob(lambda: PrimitiveResult([self._run_pub(pub) for pub in coerced], {"version": 2}))
        job._submit()
        return job

    def _run_pub(self, pub: SamplerPub) -> SamplerPubResult:
        circuit = pub.circuit
        bound = pub.parameter_values.bind_all(circuit) if circuit.num_parameters else np.full(pub.shape, None)
        bits = np.zeros((*pub.shape, pub.shots, circuit.num_clbits), bool)
        for position in np.ndindex(*pub.shape):
            bits[position] = self.sample(
                circuit if bound[position] is None else bound[position], pub.shots, self._rng
            )
        data = {
            register.name: BitArray.from_bool_array(
                bits[..., [circuit.find_bit(bit).index for bit in register]], order="little"
            )
            for register in circuit.cregs
        }
        metadata = {"shots": pub.shots, "circuit_metadata": circuit.metadata}
        return SamplerPubResult(DataBin(**data, shape=pub.shape), metadata=metadata)

    def state(self, circuit: QuantumCircuit) -> State:
        """The state after a circuit, up to a global phase. Measurements take one random course."""
        operations = _operations(circuit, Importer())
        return self._evolve(State.zero(), operations, np.zeros(circuit.num_clbits, bool), self._rng)

    def sample(self, circuit: QuantumCircuit, shots: int, rng: np.random.Generator) -> NDArray[np.bool_]:
        """The classical bits of each shot."""
        operations = _operations(circuit, Importer())
        qubits: list[int] = []
        clbits: list[int] = []
        while operations and isinstance(last := operations[-1], _Measurement) and last.clbit is not None:
            operations.pop()
            qubits.insert(0, last.qubit)
            clbits.insert(0, last.clbit)
        state = State.zero()
        if operations and isinstance(operations[0], Block):
            state = self._simulator.apply(state, operations[0])
            del operations[0]
        bits = np.zeros((shots, circuit.num_clbits), bool)
        # With no measurement before the end, every shot is a draw from the same state.
        for batch in bits[:, None] if operations else [bits]:
            final = self._evolve(state, operations, batch[0], rng)
            batch[:, clbits] = final.read(qubits)[:, final.draw(rng, len(batch))].T
        return bits

    def _evolve(
        self,
        state: State,
        operations: Sequence[_Operation],
        clbits: NDArray[np.bool_],
        rng: np.random.Generator,
    ) -> State:
        for operation in operations:
            if isinstance(operation, Block):
                state = self._simulator.apply(state, operation)
            elif isinstance(operation, _Choice):
                held = sum(int(clbits[clbit]) << place for place, clbit in enumerate(operation.clbits))
                state = self._evolve(state, operation.branches[held != operation.value], clbits, rng)
            else:
                outcome, state = state.measured(operation.qubit, rng)
                if operation.clbit is not None:
                    clbits[operation.clbit] = outcome
                elif outcome:
                    state = self._simulator.apply(state, X, np.array([operation.qubit], np.int32))
        return state


def _operations(
    circuit: QuantumCircuit,
    importer: Importer,
    qubits: Sequence[int] | None = None,
    clbits: Sequence[int] | None = None,
    width: int = 0,
) -> list[_Operation]:
    """The circuit as unitary blocks between measurements. A branch is told its place in the whole."""
    width = width or circuit.num_qubits
    qubit_at = dict(zip(circuit.qubits, qubits or range(width), strict=False))
    clbit_at = dict(zip(circuit.clbits, clbits or range(circuit.num_clbits), strict=True))
    operations: list[_Operation] = []
    for dynamic, instructions in groupby(
        circuit.data, key=lambda instruction: isinstance(instruction.operation, (Measure, Reset, IfElseOp))
    ):
        b = Builder()
        b.register("qubits", width)
        for instruction in instructions:
            operation, wires = instruction.operation, [qubit_at[qubit] for qubit in instruction.qubits]
            written = [clbit_at[clbit] for clbit in instruction.clbits]
            if not dynamic:
                importer.append(b, operation, wires)
            elif isinstance(operation, IfElseOp):
                if not isinstance(operation.condition, tuple):
                    raise InputError(
                        "the sparse simulator takes conditions on a bit or a register, not expressions"
                    )
                source: Clbit | ClassicalRegister = operation.condition[0]
                read = [clbit_at[clbit] for clbit in ([source] if isinstance(source, Clbit) else source)]
                branches = [_operations(body, importer, wires, written, width) for body in operation.blocks]
                operations.append(_Choice(read, int(operation.condition[1]), [*branches, []]))
            else:
                operations.append(_Measurement(wires[0], written[0] if written else None))
        if not dynamic:
            operations.append(b.build())
    return operations
