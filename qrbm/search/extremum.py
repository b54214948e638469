"""`qrbm.find_maximum` and `qrbm.find_minimum`: Theorem 2 for a function that a user wrote as a circuit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from qiskit import QuantumCircuit

from qrbm.arguments import one_of, whole_number
from qrbm.backends.base import Backend, Forecast, Round, Uncompute
from qrbm.backends.registry import BackendLike, resolve
from qrbm.circuits.block import Block
from qrbm.circuits.grover import iteration
from qrbm.circuits.valuation import Qubits, Valuation
from qrbm.errors import InputError, TooLargeError
from qrbm.journal import Journal
from qrbm.ledger import Cost
from qrbm.search.durr_hoyer import Attempt, Search
from qrbm.search.probing import check_form
from qrbm.search.stopping import RULES

NOISY_READINGS = 5
"""On a noisy backend each bit of a checked value is the majority of this many runs."""
_ROUNDS, _CHECKS = (0, 0), (0, 1)


@dataclass(frozen=True)
class Extremum:
    """What a search found. A query is one use of the user's circuit, or of its inverse."""

    index: int
    """The lowest index with the best value, unless the search failed."""
    value: int
    cost: Cost
    failure_bound: float | None
    """The most that the chance of failure can be. None on a noisy backend, where no bound holds."""
    backend: str
    seed: int
    trace: tuple[Attempt, ...] = field(repr=False)
    device: Mapping[str, Any] = field(repr=False)
    """What a noisy backend reports about its rounds."""


def find_maximum(
    circuit: QuantumCircuit,
    *,
    index: Qubits = "index",
    value: Qubits = "value",
    signed: bool = False,
    size: int | None = None,
    failure: float = 0.001,
    stopping: str = "certified",
    backend: BackendLike = "sparse",
    uncompute: Uncompute = "unitary",
    seed: int | None = None,
) -> Extremum:
    """The j with the largest f(j), by Dürr–Høyer search. Ties go to the lowest j.

    Args:
        circuit: A unitary |j⟩|0⟩ → |j⟩|f(j)⟩. Its other qubits start at zero, and may end in any state.
        index: The register that holds j: its name, or its qubits from the least significant up.
        value: Likewise for f(j).
        signed: Whether f(j) is in two's complement.
        size: Search only the j below this. The default is every value of the index.
        failure: A bound on the chance of returning any other j.
        stopping: "certified", or "textbook" for Dürr and Høyer's own budget.
        backend: As for `learn`: a name, or any Qiskit sampler or backend.
        uncompute: "unitary", or "measured" to undo ANDs by measurement.
        seed: Fixes the result and the cost on a simulator that is given by name.
    """
    function = Valuation(circuit, index, value, size, bool(signed))
    return _find(function, False, failure, stopping, backend, uncompute, seed)


def find_minimum(
    circuit: QuantumCircuit,
    *,
    index: Qubits = "index",
    value: Qubits = "value",
    signed: bool = False,
    size: int | None = None,
    failure: float = 0.001,
    stopping: str = "certified",
    backend: BackendLike = "sparse",
    uncompute: Uncompute = "unitary",
    seed: int | None = None,
) -> Extremum:
    """The j with the least f(j). Ties go to the lowest j. The arguments are those of `find_maximum`."""
    function = Valuation(circuit, index, value, size, bool(signed))
    return _find(function, True, failure, stopping, backend, uncompute, seed)


class _Objective:
    """The function as a problem for the search. A check runs the circuit on the backend of the rounds."""

    excluded: Sequence[int] = ()

    def __init__(self, function: Valuation, lowest: bool, backend: Backend, seed: int) -> None:
        self.size = function.size
        self.found: dict[int, int] = {}
        self.runs = 0
        self._function, self._lowest, self._backend = function, lowest, backend
        self._seeds = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=_CHECKS))

    def value(self, index: int) -> int:
        readings = self._function.readings(index)
        repeats = NOISY_READINGS if self._backend.noisy else 1
        rounds = [
            Round(reading, 1, int(self._seeds.integers(2**63)), (*_CHECKS, number))
            for number, reading in enumerate(readings * repeats, start=self.runs)
        ]
        self.runs += len(rounds)
        outcomes = self._backend.run(rounds)
        parts = [_majority(outcomes[part :: len(readings)]) for part in range(len(readings))]
        self.found[index] = self._function.decode(parts)
        return -self.found[index] if self._lowest else self.found[index]

    def mark(self, best: int | None) -> Block:
        assert best is not None
        return self._function.mark(best, self.found[best], self._lowest)


def _majority(outcomes: Sequence[int]) -> int:
    places = np.arange(max(outcomes).bit_length())
    votes = (np.array(outcomes)[:, None] >> places & 1).sum(axis=0)
    return int((2 * votes > len(outcomes)) @ (1 << places))


def _find(
    function: Valuation,
    lowest: bool,
    failure: float,
    stopping: str,
    backend: BackendLike,
    uncompute: Uncompute,
    seed: int | None,
) -> Extremum:
    one_of("stopping", stopping, tuple(RULES))
    rule = RULES[stopping](function.index_bits, function.size, failure)
    seed = None if seed is None else whole_number("seed", seed, 0)
    if isinstance(backend, str) and backend == "classical":
        raise InputError("a circuit needs a backend that runs circuits; choose sparse, or pass a sampler")
    runner = resolve(backend, uncompute)
    # An odd index and an even value to beat give the widest comparator.
    widest = iteration(function.mark(1, -lowest % 2, lowest))
    if obstacle := runner.obstacle(widest):
        advice = "give a smaller size" if runner.name == "sparse" else 'try backend="sparse"'
        raise TooLargeError(f"{obstacle}; {advice}")
    check_form(function)

    journal = Journal.open(None, {}, seed, findable=False)
    runner.prepare(journal, lambda: Forecast([widest], 1, 1, function.size, failure))
    objective = _Objective(function, lowest, runner, journal.seed)
    search = Search(objective, rule, journal.seed, _ROUNDS, ahead=runner.batched)
    winner = search.complete(runner)
    assert winner is not None
    checks = Cost(
        controller_queries=runner.shots * objective.runs,
        scan_queries=function.size * len(function.readings(0)),
    )
    return Extremum(
        index=winner,
        value=objective.found[winner],
        cost=search.cost(runner.shots) + checks,
        failure_bound=None if runner.noisy else rule.failure,
        backend=runner.name,
        seed=journal.seed,
        trace=tuple(search.attempts),
        device=runner.report(),
    )
