"""Wall time of every feature through the API and the command line, and how learning scales.

    python benchmarks/features.py [features] [headlines] [scaling]

The yardstick is starting Python and importing Qiskit, timed in the same run. Memory needs Linux.
"""

import re
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from functools import partial
from itertools import product

import click
import numpy as np
from simulators import forget_blocks

import qrbm

SIZES = (8, 200), (64, 4000)
# The command line, then its own peak memory. getrusage would report this parent's peak instead.
COMMAND = "import sys, qrbm.cli; qrbm.cli.main(); print(open('/proc/self/status').read(), file=sys.stderr)"


def planted(nodes, count):
    return qrbm.RBM.random(nodes, kind="ferromagnetic", seed=21).sample(count, seed=22)


def seconds(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def api(call):
    forget_blocks()
    return seconds(call)


def cli(arguments):
    """Seconds, and peak megabytes."""
    start = time.perf_counter()
    command = [sys.executable, "-c", COMMAND, *arguments.split()]
    status = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    return time.perf_counter() - start, int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024


def yardstick():
    return min(seconds(partial(subprocess.run, [sys.executable, "-c", "import qiskit"])) for _ in range(3))


def row(*cells):
    click.echo("| " + " | ".join(map(str, cells)) + " |")


def heading(*cells):
    click.echo()
    row(*cells)
    click.echo("|---" * len(cells) + "|")


def feature_calls(nodes, count):
    """Each feature as a call and as a command line. Reading has no command of its own."""
    file, mark = f"{nodes}.csv", {"node": "0", "given": ["1"], "construction": "lean"}
    circuit = f"circuit mark {file} --node 0 --given 1"
    yield (
        "sample",
        partial(planted, nodes, count),
        f"sample --visible {nodes} --samples {count} --seed 21 -o {file}",
    )
    yield "read", partial(qrbm.read_samples, file), None
    yield (
        "learn, classical",
        partial(qrbm.learn, file, backend="classical"),
        f"learn {file} --backend classical",
    )
    for method, construction in product(["covariance", "influence"], ["paper", "lean"]):
        call = partial(qrbm.learn, file, method=method, construction=construction, seed=1)
        yield (
            f"learn, {method}, {construction}",
            call,
            f"learn {file} --method {method} --construction {construction} --seed 1",
        )
    yield (
        "learn, classical, and plot",
        lambda: qrbm.learn(file, backend="classical").plot("graph.png"),
        f"learn {file} --backend classical --plot graph.png",
    )
    yield "count a paper mark", lambda: qrbm.circuit("mark", file, "0", ["1"]).to_dict(), f"{circuit} --json"
    for suffix in "qpy", "qasm":
        yield (
            f"export a lean mark, .{suffix}",
            lambda suffix=suffix: qrbm.circuit("mark", file, **mark).save(f"mark.{suffix}"),
            f"{circuit} --construction lean -o mark.{suffix}",
        )
    yield (
        "transpile a lean mark to cz, sx, rz",
        lambda: qrbm.circuit("mark", file, **mark, basis="cz,sx,rz", level=1).to_dict(),
        f"{circuit} --construction lean --basis cz,sx,rz --level 1 --json",
    )
    yield "estimate", lambda: qrbm.estimate(nodes, count).to_dict(), f"estimate -n {nodes} -m {count}"


def features():
    for _, call, arguments in feature_calls(6, 100):  # Imports libraries and compiles kernels.
        call()
        if arguments:
            cli(arguments)
    unit = yardstick()
    heading(
        "Feature", *(f"{n} x {m:,}: {way}" for n, m in SIZES for way in ("API, s", "CLI, s (yardsticks)"))
    )
    for versions in zip(*(feature_calls(*size) for size in SIZES), strict=True):
        cells = []
        for _, call, arguments in versions:
            whole = arguments and cli(arguments)[0]
            cells += [f"{api(call):.3f}", f"{whole:.1f} ({whole / unit:.1f})" if whole else ""]
        row(versions[0][0], *cells)


def headlines():
    for nodes in 64, 4096:
        np.save(f"{nodes}.npy", planted(nodes, 4000).values)
    cli("demo")
    unit = yardstick()
    heading("qrbm ...", "Seconds", "Yardsticks", "Peak MB")
    for arguments in [
        "--help",
        "demo",
        "learn 64.npy --seed 1",
        "learn 64.npy --seed 1 --jobs 2",
        "learn 4096.npy --seed 1 --node 0",
        "estimate -n 1e6 -m 1e9",
    ]:
        taken, megabytes = cli(arguments)
        row(f"`{arguments}`", f"{taken:.2f}", f"{taken / unit:.1f}", f"{megabytes:.0f}")


def scaling():
    """Four nodes' learners on `sparse`. The time leaves out start-up; the memory is the command's peak."""
    heading("n x M", "Grover iterations", "Seconds", "Peak MB")
    qrbm.learn(planted(6, 100))
    for nodes, count in (64, 4000), (64, 40_000), (64, 400_000), (640, 4000), (6400, 4000):
        samples, results = planted(nodes, count), []
        np.save("data.npy", samples.values)
        taken = api(lambda: results.append(qrbm.learn(samples, nodes=list("0123"), seed=1)))  # noqa: B023
        megabytes = cli("learn data.npy --seed 1 --node 0 --node 1 --node 2 --node 3")[1]
        row(
            f"{nodes:,} x {count:,}",
            f"{results[0].cost.grover_iterations:,}",
            f"{taken:.2f}",
            f"{megabytes:.0f}",
        )


TABLES = {table.__name__: table for table in (features, headlines, scaling)}


@click.command(help=__doc__)
@click.argument("tables", nargs=-1, type=click.Choice(list(TABLES)))
def main(tables):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for table in tables or TABLES:
            TABLES[table]()


if __name__ == "__main__":
    main()
