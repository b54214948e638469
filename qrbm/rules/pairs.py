"""One verdict's worth of evidence for each pair, from both of its ends."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

from qrbm.rules.base import Link, without
from qrbm.rules.significance import evidence
from qrbm.samples import Samples


def pairs_in(chosen: Mapping[int, Iterable[int]]) -> list[tuple[int, int]]:
    """The pairs in which either end chose the other."""
    return sorted({(min(node, other), max(node, other)) for node in chosen for other in chosen[node]})


def pool(
    samples: Samples, pairs: Iterable[tuple[int, int]], members: Mapping[int, Sequence[int]]
) -> tuple[list[Link], int]:
    """Test each pair given each learned end's other members, average the tests, and count the queries.

    The mean of two standard normal deviates has a variance of at most 1, however they are correlated.
    """
    links = []
    read = {node: {node, *members[node]} for node in members}
    for first, second in pairs:
        tests = []
        for node, other in ((first, second), (second, first)):
            if node in members:
                tests.append(evidence(samples, node, other, without(members[node], other)))
                read[node].add(other)
        z, correlation = fmean(test.z for test in tests), fmean(test.correlation for test in tests)
        links.append(Link(first, second, z, correlation))
    return links, sum(map(len, read.values())) * len(samples)
