"""`qrbm.learn`: from samples to a graph."""

import hashlib
import json
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from qrbm import greedy
from qrbm.arguments import one_of, real_number, whole_number
from qrbm.files import StrPath, check_output
from qrbm.journal import Journal
from qrbm.learner import Learner
from qrbm.ledger import Cost
from qrbm.reading import read_samples
from qrbm.result import Result
from qrbm.resuming import collect
from qrbm.samples import Samples
from qrbm.scores import Score

if TYPE_CHECKING:
    from qrbm.backends.base import Uncompute
    from qrbm.backends.registry import BackendLike
    from qrbm.search.setup import QuantumSetup

# Circuits are sized beforehand for this many members of S. Later ones are checked as they come.
_SIZED_DEPTH = 3


def learn(
    data: Any,
    *,
    method: str = "covariance",
    backend: "BackendLike" = "sparse",
    construction: str | None = None,
    nodes: Iterable[str | int] | str | None = None,
    threshold: float | None = None,
    steps: int | None = None,
    failure: float = 0.01,
    stopping: str = "certified",
    word: int | None = None,
    uncompute: "Uncompute" = "unitary",
    seed: int | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    journal: StrPath | None = None,
    trace: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> Result:
    """Find each node's two-hop neighbours, by Dürr–Høyer search over explicit circuits.

    Args:
        data: Anything that `read_samples` takes: a path, an array, a DataFrame, counts or `Samples`.
        method: "covariance" (Algorithm 4) or "influence" (Algorithm 2).
        backend: "sparse", "statevector", "mps", a "fake_" or "ibm_" device, a Qiskit sampler or backend,
            or "classical" for Algorithms 1 and 3.
        construction: "paper" or "lean". The default is "paper", or "lean" where only that fits the backend.
        nodes: The names of the nodes to learn. The default is all.
        threshold: η or τ. It or `steps` selects the paper's rule in place of the calibrated one.
        steps: k, the most searches for a node.
        failure: A bound on the chance that any search of the run misses its maximum.
        stopping: "certified", or "textbook" for Dürr and Høyer's own budget.
        word: Samples per lookup. The default suits the backend.
        uncompute: "unitary", or "measured" to undo ANDs by measurement.
        seed: Fixes the graph and the cost, for any number of workers.
        jobs: Worker processes, through joblib; −1 is one for each core.
        scheduler: The address of a Dask scheduler, whose workers then learn the nodes.
        journal: Where to record the run, and resume it from. By default an interrupted run is kept in the
            user's state folder, and the same call resumes it.
        trace: Whether the result lists every round.
        progress: Called with the number of nodes done and the number in all.
    """
    failure = real_number("failure", failure, 1e-15, 1, strict=True)
    seed = None if seed is None else whole_number("seed", seed, 0)
    word = None if word is None else whole_number("word", word, 1)
    jobs = -1 if jobs == -1 or scheduler else whole_number("jobs", jobs, 1, 1024)
    one_of("construction", construction or "paper", ("paper", "lean"))
    one_of("stopping", stopping, ("certified", "textbook"))
    one_of("uncompute", uncompute, ("unitary", "measured"))
    if journal is not None:
        check_output(journal, inputs=[data] if isinstance(data, (str, Path)) else [])
    samples = read_samples(data)
    plan = greedy.plan(samples, method, threshold, steps, [nodes] if isinstance(nodes, (str, int)) else nodes)

    setup, notes = None, []
    if not (isinstance(backend, str) and backend == "classical"):
        from qrbm.backends.registry import resolve
        from qrbm.search.setup import QuantumSetup

        runner = resolve(backend, uncompute)
        node_failure = failure / max(len(plan.nodes), 1)
        setup = QuantumSetup(
            runner, construction or "paper", word or runner.word, stopping, node_failure, steps
        )
        scores = _sample_scores(plan)
        setup = setup.fitted(scores, may_go_lean=construction is None)
        if setup.construction != (construction or "paper"):
            notes.append(f"The paper construction does not fit {runner.name}, so the lean one ran.")
    ran = _what_ran(setup, len(samples))

    identity = {
        "data": _digest(samples),
        "nodes": [int(node) for node in plan.nodes],
        "method": method,
        **ran,
    }
    identity |= {"threshold": threshold and str(threshold), "steps": steps and int(steps), "failure": failure}
    identity |= {"seed": seed, "trace": bool(trace)}
    record = Journal.open(journal, identity, seed, findable=setup is None or setup.backend.portable)
    if record.nodes or record.jobs:
        notes.append(f"The run was resumed from its journal, {record.path}.")
    if setup is not None and scores:
        searches = plan.max_searches or min(plan.samples.nodes - 1, _SIZED_DEPTH + 1)
        setup.backend.prepare(
            record, partial(setup.forecast, plan.samples, scores, len(plan.nodes), searches)
        )
    reports = collect(Learner(plan, setup, record.seed, trace), record, jobs, scheduler, progress)

    findings = plan.join({report.node: report.neighborhood for report in reports})
    noisy = setup is not None and setup.backend.noisy
    result = Result(
        nodes=samples.names,
        edges=findings.edges,
        neighborhoods=findings.neighborhoods,
        notes=(*samples.notes, *findings.notes, *notes),
        cost=sum((report.cost for report in reports), Cost.of_reads(findings.queries)),
        positive=samples.positive,
        sample_count=len(samples),
        method=method,
        rule=plan.rule,
        seed=record.seed,
        failure_bound=0.0 if setup is None else None if noisy else failure,
        device=setup.backend.report() if setup else {},
        trace=tuple(round_ for report in reports for round_ in report.trace),
        **ran,
    )
    record.close()
    return result


def _sample_scores(plan: greedy.Plan) -> list[Score]:
    """Scores like those of a first search and of a late one."""
    if not plan.nodes or plan.samples.nodes < 2:
        return []
    node = plan.nodes[0]
    depth = min(_SIZED_DEPTH, (plan.max_searches or plan.samples.nodes) - 1, plan.samples.nodes - 2)
    others = [other for other in range(depth + 1) if other != node][:depth]
    return [plan.score(node, given) for given in ([()] + ([others] if depth > 0 else []))]


def _what_ran(setup: "QuantumSetup | None", sample_count: int) -> dict[str, Any]:
    if setup is None:
        return {
            "backend": "classical",
            "construction": None,
            "uncompute": None,
            "stopping": None,
            "word": None,
        }
    return {
        "backend": setup.backend.name,
        "construction": setup.construction,
        "uncompute": setup.backend.uncompute,
        "stopping": setup.stopping,
        "word": setup.word if setup.word and setup.word < sample_count else None,
    }


def _digest(samples: Samples) -> str:
    digest = hashlib.sha256(json.dumps(samples.names).encode())
    digest.update(np.ascontiguousarray(samples.values).data)
    return digest.hexdigest()
