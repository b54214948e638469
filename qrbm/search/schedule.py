"""Which iteration counts the certified rule draws from. It depends on the number of indices alone.

The schedule only sets the cost: the failure probability is computed afterwards, for any sequence of windows.
"""

import math
from functools import lru_cache

import numpy as np

from qrbm.search.misses import Levels, Window

GROWTH = 1.5
CAP = 0.8
"""The top rung ends at this multiple of √N, just past the π√N/4 iterations that find a lone index."""
FLOOR = 0.85
"""A window starts at this share of its end."""
_PLANNED_LEVELS = 1 << 10


def ladder(index_bits: int) -> list[Window]:
    """Windows that grow from no iterations up to the cap."""
    top = CAP * 2 ** (index_bits / 2)
    rungs = max(math.ceil(math.log(top, GROWTH)), 0) + 1
    ends = sorted({math.ceil(top / GROWTH**rung) for rung in range(rungs)})
    return [Window(int(FLOOR * end), end) for end in ends]


@lru_cache(maxsize=256)
def schedule(index_bits: int, rounds: int) -> tuple[Window, ...]:
    """The window after 0, 1, ..., `rounds` − 1 misses in a row.

    It climbs the ladder once. Each later round takes the rung that cuts the remaining risk most per step.
    """
    rungs = ladder(index_bits)
    levels = Levels(index_bits, 1 << index_bits, _PLANNED_LEVELS)
    misses = np.array([levels.miss_bound(rung) for rung in rungs])
    steps = np.array([rung.mean + 1 for rung in rungs])
    risk = levels.harmonic * misses.prod(axis=0)
    risk[0] *= 2  # the worst start, one level from the top, visits that level for certain
    windows = list(rungs)
    while len(windows) < rounds:
        risk /= risk.sum()
        rates = np.log((misses * risk).sum(axis=1)) / steps
        # Near ties go to the cheaper rung, so that rounding cannot make two machines differ.
        best = int(np.argmax(rates <= rates.min() * (1 - 1e-9)))
        windows.append(rungs[best])
        risk *= misses[best]
    return tuple(windows[:rounds])
