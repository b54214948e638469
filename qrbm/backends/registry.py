"""From what a user names or passes to a backend."""

from typing import TypeAlias

from qiskit.primitives import BaseSamplerV2
from qiskit.providers import BackendV2

from qrbm.arguments import one_of
from qrbm.backends.base import Backend, Uncompute
from qrbm.errors import InputError

BackendLike: TypeAlias = str | Backend | BaseSamplerV2 | BackendV2


def resolve(backend: BackendLike, uncompute: Uncompute = "unitary") -> Backend:
    """Each kind is imported only when it is asked for, since Aer and the runtime are slow to load."""
    one_of("uncompute", uncompute, ("unitary", "measured"))
    if isinstance(backend, Backend):
        if uncompute not in ("unitary", backend.uncompute):
            raise InputError(f"this backend was made with uncompute={backend.uncompute!r}; set it there")
        return backend
    if backend == "sparse":
        from qrbm.backends.sparse import SparseBackend

        return SparseBackend(uncompute)
    if backend in ("statevector", "mps"):
        from qrbm.backends.aer import MpsBackend, StatevectorBackend

        return (MpsBackend if backend == "mps" else StatevectorBackend)(uncompute)
    if isinstance(backend, BaseSamplerV2):
        from qrbm.backends.sampler import SamplerBackend

        return SamplerBackend(backend, uncompute)
    raise InputError(
        f"there is no backend {backend!r}; choose sparse, statevector, mps, classical, fake_* or ibm_*"
    )
