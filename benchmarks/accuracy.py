"""Wrong edges of the calibrated rule, beside IAMB and the lasso on the same samples.

python benchmarks/accuracy.py [families] [null] [hard] [--models N]
"""

from collections import Counter
from functools import partial

import click
import numpy as np
from r_peers import PACKAGES, available, run_peer

import qrbm
from qrbm import RBM, Samples

# The rule's constants were chosen on seeds below 1,000.
FIRST_SEED = 1000

Pairs = set[frozenset[int]]


def planted(visible: int, seed: int, kind: str = "locally-consistent", **options) -> RBM:
    return RBM.random(visible, kind, seed, **options)


def pairwise(pairs: list[tuple[int, int]], seed: int) -> RBM:
    """One hidden unit for each pair, with the reference family's weights and fields."""
    rng = np.random.default_rng(seed)
    couplings = np.zeros((np.max(pairs) + 1, len(pairs)))
    for unit, pair in enumerate(pairs):
        couplings[pair, unit] = rng.uniform(0.5, 0.8, 2) * rng.choice([-1, 1])
    return RBM(couplings, *(rng.uniform(-0.4, 0.4, size) for size in couplings.shape))


STARS = [(leaf - leaf % 15, leaf) for leaf in range(30) if leaf % 15]
GRID = [(node, node + 1) for node in range(30) if node % 6 < 5] + [(node, node + 6) for node in range(24)]

# Name, model, sample counts, and the share of --models to run.
FAMILIES = [
    ("reference", partial(planted, 30), (500, 1000, 2000, 4000), 1),
    ("ferromagnetic", partial(planted, 30, kind="ferromagnetic"), (2000,), 1 / 3),
    ("two stars", partial(pairwise, STARS), (1000,), 1 / 3),
    ("grid", partial(pairwise, GRID), (1000,), 1 / 3),
    ("dense", partial(planted, 30, degree=6, weights=(0.4, 0.6)), (1000, 4000), 1 / 3),
    ("weak weights", partial(planted, 30, weights=(0.25, 0.45)), (1000, 4000), 1 / 3),
    ("large fields", partial(planted, 30, fields=1.2), (2000,), 1 / 3),
    ("200 nodes", partial(planted, 200), (2000,), 0.05),
]


def as_pairs(edges) -> Pairs:
    return {frozenset(map(int, edge)) for edge in edges}


def learn(samples: Samples | np.ndarray, method: str = "covariance") -> Pairs:
    result = qrbm.learn(samples, backend="classical", method=method)
    return as_pairs((edge.source, edge.target) for edge in result.edges)


def peer_graphs(peer: str, tables: list[Samples]) -> list[Pairs]:
    """IAMB at its strict level joins on either end's choice; the bolder peers need both ends."""
    ends = 1 if peer == "iamb" else 2
    votes = (Counter(map(frozenset, run.chosen)) for run in run_peer(peer, tables))
    return [{pair for pair, count in counts.items() if count >= ends} for counts in votes]


def errors(found: list[Pairs], true: list[Pairs]) -> np.ndarray:
    """Each model's missed and extra edges."""
    return np.array([(len(edges - ours), len(ours - edges)) for ours, edges in zip(found, true, strict=True)])


def summary(counts: np.ndarray) -> str:
    wrong = counts.sum(axis=1)
    return f"{wrong.mean():.2f} ± {wrong.std(ddof=1) / len(wrong) ** 0.5:.2f} ({counts[:, 1].mean():.2f})"


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(title: str, *columns: str) -> None:
    print(f"\n{title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def seeds(count: float) -> range:
    return range(FIRST_SEED, FIRST_SEED + max(round(count), 2))


def families(models: int) -> None:
    peers = [peer for peer in PACKAGES if available(peer)]
    if absent := sorted(set(PACKAGES) - set(peers)):
        print("Not run, for want of Rscript or an R package:", ", ".join(absent))
    title = "Mean wrong edges ± standard error (extra edges)"
    heading(title, "Family", "Samples", "Models", "Edges", "qrbm", *peers)
    for name, make, sizes, share in FAMILIES:
        rbms = {seed: make(seed) for seed in seeds(share * models)}
        true = [as_pairs(rbm.graph.edges) for rbm in rbms.values()]
        for size in sizes:
            tables = [rbm.sample(size, seed + size) for seed, rbm in rbms.items()]
            graphs = [list(map(learn, tables)), *(peer_graphs(peer, tables) for peer in peers)]
            edges = round(np.mean([len(edges) for edges in true]))
            row(name, f"{size:,}", len(rbms), edges, *(summary(errors(found, true)) for found in graphs))


def null(models: int) -> None:
    rates = {str(rate): rate for rate in (0.003, 0.02, 0.1, 0.5)} | {"mixed": np.geomspace(0.003, 0.5, 20)}
    runs = seeds(10 * models)
    heading(f"Runs with any edge, of {len(runs):,}, on 20 independent columns", "Samples", *rates)
    for size in 50, 300, 2000, 20000:
        shares = []
        for number, rate in enumerate(rates.values()):
            draws = (np.random.default_rng([seed, size, number]).random((size, 20)) for seed in runs)
            shares.append(np.mean([bool(learn(coins(draw < rate))) for draw in draws]))
        row(f"{size:,}", *(f"{share:.1%}" for share in shares))


def coins(heads: np.ndarray) -> Samples:
    return Samples(2 * heads.astype(np.int8) - 1, tuple(map(str, range(heads.shape[1]))))


def rare_pair(seed: int) -> tuple[Samples, Pairs]:
    heads = np.random.default_rng(seed).random((20000, 40)) < 0.5
    heads[:, -2:] = False
    heads[:100, -2] = heads[91:191, -1] = True
    return coins(heads), as_pairs([(38, 39)])


def drawn(visible: int, size: int, kind: str, missing: float, seed: int) -> tuple[Samples, Pairs]:
    rbm = planted(visible, seed, kind)
    kept = np.random.default_rng(seed).random((size, visible)) >= missing
    return Samples(rbm.sample(size, seed).values * kept, rbm.names), as_pairs(rbm.graph.edges)


def hard(models: int) -> None:
    cases = [("rare pair among 38 fair coins", "covariance", rare_pair)]
    for kind in "locally-consistent", "ferromagnetic":
        for method in ["covariance", "influence"][: 1 + (kind == "ferromagnetic")]:
            cases.append((f"{kind}, 18 nodes, 4,000 samples", method, partial(drawn, 18, 4000, kind, 0)))
        name = f"{kind}, 15 nodes, 6,000 samples, a fifth missing"
        cases.append((name, "covariance", partial(drawn, 15, 6000, kind, 0.2)))
    runs = seeds(2 * models)
    heading(f"{len(runs)} runs each", "Case", "Method", "Missed", "Extra", "At most 1 wrong", "At most 3")
    for name, method, make in cases:
        found, true = zip(
            *((learn(samples, method), edges) for samples, edges in map(make, runs)), strict=True
        )
        counts = errors(found, true)
        within = (f"{np.mean(counts.sum(axis=1) <= most):.1%}" for most in (1, 3))
        row(name, method, *(f"{mean:.2f}" for mean in counts.mean(axis=0)), *within)


PARTS = {part.__name__: part for part in (families, null, hard)}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option(
    "--models", type=click.IntRange(2), default=60, help="Reference models; the rest scale with it."
)
def main(parts: tuple[str, ...], models: int) -> None:
    for part in parts or PARTS:
        PARTS[part](models)


if __name__ == "__main__":
    main()
