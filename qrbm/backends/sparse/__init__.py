"""An exact simulator for circuits that are wide but have few basis states in superposition."""

from qrbm.backends.sparse.backend import SparseBackend
from qrbm.backends.sparse.sampler import SparseSampler
from qrbm.backends.sparse.simulator import Simulator
from qrbm.backends.sparse.state import State

__all__ = ["Simulator", "SparseBackend", "SparseSampler", "State"]
