"""`qrbm bounds`."""

import json
from pathlib import Path
from typing import Any

import click

from qrbm.errors import InputError

_TITLES = {
    "influence": "Influence, for ferromagnetic models (Theorems 3 and 4)",
    "covariance": "Covariance, for locally consistent models (Theorems 5 and 6)",
}


@click.command("bounds")
@click.option("--alpha", type=float, help="α: the least size of a weight that is not zero.")
@click.option("--beta", type=float, help="β: the most that a unit's weights and field sum to, in size.")
@click.option("--d2", "--two-hop-degree", "d2", type=int, help="d₂: the most neighbours that a node has.")
@click.option("-n", "--nodes", "--visible", "nodes", type=int, help="n: the number of visible nodes.")
@click.option(
    "--model", type=click.Path(path_type=Path), metavar="FILE", help="Take all four from this model file."
)
@click.option("--failure", type=float, default=0.01, help="The failure probability for one node (δ, ζ).")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(model: Path | None, failure: float, as_json: bool, **sizes: Any) -> None:
    """Evaluate the theorems' sample and query bounds."""
    from qrbm.bounds import bounds, model_bounds

    missing = [f"--{name}" for name, value in sizes.items() if value is None]
    if model is not None:
        from qrbm.model import RBM

        if len(missing) < len(sizes):
            raise InputError("--model sets α, β, d₂ and n; give either the file or the four numbers")
        result = model_bounds(RBM.load(model), failure)
    elif missing:
        raise InputError(f"give {', '.join(missing)}, or else --model FILE")
    else:
        result = bounds(sizes["alpha"], sizes["beta"], sizes["d2"], sizes["nodes"], failure)

    if as_json:
        click.echo(json.dumps(result.to_dict(), indent=2, allow_nan=False))
    else:
        _print_tables(result.to_dict())


def _print_tables(document: dict[str, Any]) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    console = Console(highlight=False, markup=False)
    console.print(
        "α = {alpha:g}, β = {beta:g}, d₂ = {two_hop_degree:,}, n = {nodes:,}; "
        "one node, with failure probability {failure:g}".format(**document)
    )
    for name, title in _TITLES.items():
        console.print(f"\n{title}", style="bold")
        if document[name] is None:
            console.print("These do not apply: the model has a negative weight or field.")
            continue
        table = Table(
            Column(), Column(justify="right", overflow="fold"), Column(), box=None, show_header=False
        )
        for row in document[name].values():
            table.add_row(row["symbol"], row["text"], row["meaning"] + " †" * row["hides_constant"])
        console.print(table)
    console.print("\n† The theorem hides a constant factor, taken as 1 here. Queries are not gates.")
