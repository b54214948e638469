"""The two-hop graph of Definition 1.

Summing the hidden layer out leaves log P(x) = f·x + Σ_j log 2cosh(J_j·x + g_j) + constant. Two nodes are
neighbours when its second difference in x_u and x_v is not zero everywhere. log cosh is strictly convex, so
each shared unit adds a term with the sign of J_uj J_vj. Only terms of opposite signs can cancel.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, triu

from qrbm.errors import TooLargeError
from qrbm.model.exact import MAX_UNITS
from qrbm.model.layer import Layer, every_sum, log_2cosh

MAX_PAIRS = 50_000_000
_ROUNDING = 1e-14


def two_hop(visible: Layer, hidden: Layer) -> csr_array:
    """The symmetric adjacency matrix."""
    degrees = np.diff(hidden.couplings.indptr).astype(float)
    if min((degrees**2).sum(), visible.size**2) > 2 * MAX_PAIRS:
        raise TooLargeError(f"the two-hop graph may have over {MAX_PAIRS:,} edges, which is past the limit")
    signs = visible.couplings.sign()
    shared = triu(abs(signs) @ abs(signs).T, 1, format="csr")
    contested = shared - abs(triu(signs @ signs.T, 1, format="csr"))
    # One state of the visible layer shows nearly every contested pair to interact.
    state = np.random.default_rng(0).choice([-1.0, 1.0], visible.size)
    fields = hidden.couplings @ state + hidden.fields
    for u in np.flatnonzero(np.diff(contested.indptr)).tolist():
        units, mine = visible.links(u)
        partners = contested.indices[contested.indptr[u] : contested.indptr[u + 1]]
        theirs = visible.couplings[partners][:, units].toarray()
        change, size = _difference(
            fields[units] - mine * state[u] - theirs * state[partners, None], mine, theirs
        )
        for v in partners[abs(change.sum(axis=1)) <= _ROUNDING * size.sum(axis=1)]:
            if _cancels(visible, hidden, u, v):
                shared[u, v] = 0
    return (shared + shared.T) > 0


def _cancels(visible: Layer, hidden: Layer, u: int, v: int) -> bool:
    """Whether the second difference is zero, to rounding, in every state of the other nodes."""
    units = np.intersect1d(visible.links(u)[0], visible.links(v)[0])
    block = hidden.couplings[units]
    rest = np.setdiff1d(block.indices, [u, v])
    if len(rest) > MAX_UNITS:
        raise TooLargeError(
            f"cannot tell whether nodes {u} and {v} interact: their shared units nearly cancel, "
            f"and touch over {MAX_UNITS} other nodes"
        )
    change, size = np.zeros((2, 1 << len(rest)))
    for weights, field in zip(block[:, [u, v, *rest]].toarray(), hidden.fields[units], strict=True):
        term, term_size = _difference(every_sum(field, weights[2:]), weights[0], weights[1])
        change += term
        size += term_size
    return bool((abs(change) <= _ROUNDING * size).all())


def _difference(
    field: NDArray[np.float64], first: NDArray[np.float64], second: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """One unit's second difference, and the size of the terms that it was taken from."""
    alike = log_2cosh(field + first + second) + log_2cosh(field - first - second)
    unlike = log_2cosh(field + first - second) + log_2cosh(field - first + second)
    return alike - unlike, alike + unlike
