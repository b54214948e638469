"""A quantum state as a list of basis states with amplitudes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from qrbm.errors import TooLargeError

Amplitudes = NDArray[np.complex128]

MAX_TERMS = 1 << 22
MAX_BYTES = 1 << 31
# What is left of an amplitude that cancels, after rounding.
_NEGLIGIBLE = 1e-14


def check_size(terms: int, qubits: int) -> None:
    if terms > MAX_TERMS or terms * qubits > 8 * MAX_BYTES:
        raise TooLargeError(
            f"a state of {terms:,} terms on {qubits:,} qubits is past the sparse simulator's limit of "
            f"{MAX_TERMS:,} terms and {MAX_BYTES >> 30} GiB"
        )


@lru_cache(maxsize=8)
def _all_values(qubits: int) -> NDArray[np.uint8]:
    """The bits of 0, 1, ..., 2^qubits − 1. States that share this array need no sorting and no comparing."""
    values = np.arange(1 << qubits, dtype=np.uint32)
    return np.array([values >> place & 1 for place in range(qubits)], np.uint8).reshape(qubits, len(values))


@dataclass(frozen=True, eq=False, slots=True)
class State:
    """Term t has amplitude `amplitudes[t]` and `bits[k, t]` on `qubits[k]`. All other qubits are 0."""

    qubits: tuple[int, ...]
    bits: NDArray[np.uint8]
    amplitudes: Amplitudes

    @classmethod
    def zero(cls) -> "State":
        return cls((), _all_values(0), np.ones(1, np.complex128))

    def _is_dense_on(self, qubits: Sequence[int]) -> bool:
        return (
            len(self.amplitudes) == 1 << len(qubits)
            and self.qubits == tuple(qubits)
            and self.bits is _all_values(len(qubits))
        )

    def read(self, qubits: Sequence[int]) -> NDArray[np.uint8]:
        """These qubits' bits, with shape (qubits, terms)."""
        rows = {qubit: row for row, qubit in enumerate(self.qubits)}
        bits = np.zeros((len(qubits), len(self.amplitudes)), np.uint8)
        for place, qubit in enumerate(qubits):
            if qubit in rows:
                bits[place] = self.bits[rows[qubit]]
        return bits

    def values(self, qubits: Sequence[int]) -> NDArray[np.int64]:
        """The unsigned number that these qubits, at most 63, hold in each term."""
        if self._is_dense_on(qubits):
            return np.arange(len(self.amplitudes))
        return (1 << np.arange(len(qubits))) @ self.read(qubits)

    def draw(self, rng: np.random.Generator, shots: int) -> NDArray[np.intp]:
        """Terms, by the Born rule."""
        cumulative = np.cumsum(self.amplitudes.real**2 + self.amplitudes.imag**2)
        return np.searchsorted(cumulative, rng.random(shots) * cumulative[-1], side="right")

    def measured(self, qubit: int, rng: np.random.Generator) -> tuple[int, "State"]:
        """The outcome, and the state that it leaves."""
        (bits,) = self.read([qubit])
        outcome = int(bits[self.draw(rng, 1)[0]])
        amplitudes = self.amplitudes[bits == outcome]
        return outcome, _trimmed(
            self.qubits, self.bits[:, bits == outcome], amplitudes / np.linalg.norm(amplitudes)
        )

    def transformed(self, qubits: Sequence[int], transform: Callable[[Amplitudes], None]) -> "State":
        """Apply a gate to `qubits`.

        Terms that agree on all other qubits form a row, with a column for each value of these.
        `transform` rewrites the rows in place.
        """
        if self._is_dense_on(qubits):
            others, shared = [], np.empty((0, 1), np.uint8)
            rows = self.amplitudes[None].copy()
        else:
            targets = set(qubits)
            others = [row for row, qubit in enumerate(self.qubits) if qubit not in targets]
            shared, row_of_term = _distinct_columns(self.bits[others])
            check_size(shared.shape[1] << len(qubits), 8 * (len(others) + len(qubits)))
            rows = np.zeros((shared.shape[1], 1 << len(qubits)), np.complex128)
            rows[row_of_term, self.values(qubits)] = self.amplitudes
        transform(rows)
        kept = np.abs(rows) > _NEGLIGIBLE
        if not others and 4 * np.count_nonzero(kept) >= rows.size:
            return State(tuple(qubits), _all_values(len(qubits)), rows[0])
        row, value = np.nonzero(kept)
        bits = np.concatenate([_all_values(len(qubits))[:, value], shared[:, row]])
        return _trimmed((*qubits, *(self.qubits[other] for other in others)), bits, rows[kept])


def _distinct_columns(bits: NDArray[np.uint8]) -> tuple[NDArray[np.uint8], NDArray[np.intp]]:
    """The distinct columns, and which of them each column is."""
    if not len(bits):
        return bits[:, :1], np.zeros(bits.shape[1], np.intp)
    packed = np.ascontiguousarray(np.packbits(bits, axis=0).T)
    _, first, inverse = np.unique(
        packed.view(f"V{packed.shape[1]}").ravel(), return_index=True, return_inverse=True
    )
    return bits[:, first], inverse


def _trimmed(qubits: Sequence[int], bits: NDArray[np.uint8], amplitudes: Amplitudes) -> State:
    used = np.flatnonzero(bits.any(axis=1))
    return State(tuple(qubits[row] for row in used.tolist()), bits[used], amplitudes)
