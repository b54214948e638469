"""The classical search of Algorithms 1 and 3: evaluate every candidate."""

from qrbm.samples import Samples
from qrbm.scores import Score


def scan(samples: Samples, score: Score) -> int | None:
    """The candidate with the highest value, the lowest among equals, or None if no value is defined."""
    if not score.strata.total:
        return None
    candidates = (node for node in range(samples.nodes) if node not in score.excluded)
    values = {node: score.value(score.sums(samples.columns[node])) for node in candidates}
    defined = {node: value for node, value in values.items() if value is not None}
    return max(defined, key=defined.__getitem__, default=None)
