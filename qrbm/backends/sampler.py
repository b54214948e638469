"""Rounds on any Qiskit sampler."""

from collections.abc import Sequence

from qiskit import QuantumCircuit, transpile
from qiskit.primitives import BackendSamplerV2, BaseSamplerV2, StatevectorSampler
from qiskit_aer.primitives import SamplerV2 as AerSampler

from qrbm.backends.aer import StatevectorBackend, for_aer
from qrbm.backends.base import Backend, Round, Uncompute
from qrbm.backends.sparse import SparseBackend, SparseSampler
from qrbm.circuits.block import Block
from qrbm.circuits.lowering import Lowering
from qrbm.errors import BackendError, QrbmError


class SamplerBackend(Backend):
    """Sends each round as one circuit with one shot.

    A sampler gets the named gates, so that it can tell the blocks apart. One that does not take custom gates
    gets standard gates instead.
    """

    portable = False

    def __init__(self, sampler: BaseSamplerV2, uncompute: Uncompute = "unitary") -> None:
        super().__init__(uncompute)
        self._sampler = sampler
        self.name = type(sampler).__name__
        self._flat = isinstance(sampler, (AerSampler, BackendSamplerV2))
        self._like: Backend | None = None
        if isinstance(sampler, SparseSampler):
            self._like = SparseBackend()
            self.word = None
        elif isinstance(sampler, StatevectorSampler) or (
            isinstance(sampler, AerSampler)
            and sampler.options.backend_options.get("method", "automatic") != "matrix_product_state"
        ):
            self._like = StatevectorBackend()
        self._lowered: tuple[Block, Lowering] | None = None

    def obstacle(self, iteration: Block) -> str | None:
        return self._like.obstacle(iteration) if self._like else None

    def run(self, rounds: Sequence[Round]) -> list[int]:
        try:
            results = self._sampler.run([self._circuit(round_) for round_ in rounds], shots=1).result()
        except QrbmError:
            raise
        except Exception as error:
            # A sampler cannot be asked which gates it takes, and has no set error for those it lacks.
            if self._flat:
                raise BackendError(
                    f"{self.name} could not run a round: {' '.join(str(error).split())}"
                ) from error
            self._flat, self._lowered = True, None
            return self.run(rounds)
        return [int(result.data["outcome"].get_bitstrings()[0], 2) for result in results]

    def _circuit(self, round_: Round) -> QuantumCircuit:
        if self._lowered is None or self._lowered[0] is not round_.iteration:
            self._lowered = round_.iteration, Lowering(self.uncompute, self._flat)
        circuit = round_.circuit(self._lowered[1])
        if isinstance(self._sampler, BackendSamplerV2):
            return transpile(circuit, self._sampler.backend, optimization_level=1)
        return for_aer(circuit) if self._flat else circuit
