"""What runs a device's jobs: the interface, and its form for backends that answer in this process."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
from qiskit import QuantumCircuit
from qiskit.providers import BackendV2
from qiskit.providers.fake_provider import GenericBackendV2
from qiskit_ibm_runtime.fake_provider.fake_backend import FakeBackendV2

from qrbm.backends.device.compiling import Compiled
from qrbm.backends.device.noise import NoisySimulator
from qrbm.backends.sampler import run_on_backend

Outcomes = list[list[int]]
"""For each circuit of a job, the index that each shot measured."""


class Job(NamedTuple):
    circuits: Callable[[], Sequence[Compiled]]
    """Not called for a job that was sent before."""
    seed: int
    tag: str
    """Names this job of this run."""
    record: dict[str, Any]
    """Its entry in the journal, which the runner may add to."""
    save: Callable[[], object]


class Runner(ABC):
    paid: ClassVar[bool] = False

    @property
    @abstractmethod
    def kind(self) -> str:
        """What the jobs ran on, for the report."""

    def seconds_left(self) -> float | None:
        """The quota, if there is one."""
        return None

    def check_ready(self) -> None:  # noqa: B027
        """Refuse if no job can run now."""

    @abstractmethod
    def run(self, job: Job) -> Outcomes: ...

    def close(self) -> None:  # noqa: B027
        """No more jobs follow."""


class LocalRunner(Runner):
    def __init__(self, backend: BackendV2, shots: int) -> None:
        self._shots = shots
        # A subclass or a noise model of the user's own decides for itself what a circuit does.
        stock = type(backend).run in (FakeBackendV2.run, GenericBackendV2.run) and not (
            backend.options.get("noise_model")
        )
        self._backend = NoisySimulator(backend.target) if stock else backend

    @property
    def kind(self) -> str:
        if not isinstance(self._backend, NoisySimulator):
            return "the backend's own run"
        approximate = ", approximate in rounds with no signal" if self._backend.truncated else ""
        return f"a simulation under the device's noise model{approximate}"

    def run(self, job: Job) -> Outcomes:
        circuits = [compiled.circuit for compiled in job.circuits()]
        rng = np.random.default_rng(job.seed)
        shots = {}
        # Loading a noise model costs more than a shot does, so equal circuits run together.
        distinct: dict[int, QuantumCircuit] = {id(circuit): circuit for circuit in circuits}
        for key, circuit in distinct.items():
            count = self._shots * sum(other is circuit for other in circuits)
            shots[key] = iter(run_on_backend(self._backend, circuit, count, int(rng.integers(2**31))))
        return [[next(shots[id(circuit)]) for _ in range(self._shots)] for circuit in circuits]
