"""The evidence for a pair, pooled from both of its ends."""

from collections.abc import Iterable, Mapping, Sequence

from qrbm.rules.base import Link, without
from qrbm.rules.significance import Evidence, evidence
from qrbm.samples import Samples


def pairs_in(chosen: Mapping[int, Iterable[int]]) -> list[tuple[int, int]]:
    """The pairs in which either end chose the other."""
    return sorted({(min(node, other), max(node, other)) for node in chosen for other in chosen[node]})


class PairTests:
    """Runs each test once, and counts each node's reads of the columns that its tests need."""

    def __init__(self, samples: Samples) -> None:
        self._samples = samples
        self._tests: dict[tuple[int, ...], Evidence] = {}
        self._reads: set[tuple[int, int]] = set()

    @property
    def queries(self) -> int:
        return len(self._reads) * len(self._samples)

    def pool(self, pairs: Iterable[tuple[int, int]], members: Mapping[int, Sequence[int]]) -> list[Link]:
        """Test each pair given the other members of each end that has any listed, and average the tests."""
        links = []
        for pair in pairs:
            ends = [(node, other) for node, other in (pair, pair[::-1]) if node in members]
            tests = [self._test(node, other, without(members[node], other)) for node, other in ends]
            links.append(Link(*pair, _average(tests)))
        return links

    def _test(self, node: int, other: int, given: Sequence[int]) -> Evidence:
        self._reads.update((node, column) for column in (node, other, *given))
        key = first, second, *rest = (*sorted((node, other)), *sorted(given))
        if key not in self._tests:
            self._tests[key] = evidence(self._samples, first, second, rest)
        return self._tests[key]


def _average(tests: Sequence[Evidence]) -> Evidence:
    """Weigh by information, so that a hub, whose strata are tiny, does not outvote its leaf.

    A weighted mean of standard normal deviates has a variance of at most 1, however they are correlated.
    """
    total = sum(test.information for test in tests)
    if not total:
        return tests[0]
    return Evidence(
        sum(test.z * test.information for test in tests) / total,
        sum(test.correlation * test.information for test in tests) / total,
        total / len(tests),
        max(test.used for test in tests),
    )
