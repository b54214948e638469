import json
from math import ceil, e, exp, inf, log, log10, sqrt, tanh

import pytest

from qrbm.bounds import bounds, model_bounds
from qrbm.errors import InputError
from qrbm.model import RBM
from qrbm.search.stopping import certified, textbook

EXAMPLE = ["--alpha", 0.5, "--beta", 1, "--d2", 2, "--nodes", 100, "--failure", 0.05]


def test_the_worked_example(run_cli):
    status, output, _ = run_cli("bounds", *EXAMPLE, "--json")
    influence, covariance = (json.loads(output)[name] for name in ("influence", "covariance"))
    assert status == 0
    assert f"{influence['eta']['value']:.1e}" == "1.7e-03"
    assert influence["k"]["value"] == 16
    assert f"{influence['classical_samples']['value']:.0e}" == "5e+18"
    assert f"{covariance['tau']['value']:.1e}" == "7.7e-07"
    assert f"{covariance['t_star']['value']:.1e}" == "1.4e+13"
    assert f"{covariance['classical_samples']['log10']:.0e}" == "4e+13"
    assert covariance["classical_samples"]["value"] is None
    for part in influence, covariance:
        assert [name for name in part if part[name]["hides_constant"]] == [
            "classical_queries",
            "quantum_queries",
        ]

    status, table, _ = run_cli("bounds", *EXAMPLE)
    assert status == 0
    assert all(
        text in table for text in ("1.69e-3", "7.68e-7", "1.36e13", "10^(3.99e13)", "hides a constant")
    )


@pytest.mark.parametrize("given", [(0.5, 1, 2, 100, 0.05), (0.2, 0.7, 3, 5000, 0.001), (0.5, 2, 4, 10, 0.3)])
def test_every_row_equals_its_printed_formula(given):
    alpha, beta, d2, n, failure = given
    result = bounds(*given)

    eta = alpha**2 / (1 + exp(2 * beta)) * (1 - tanh(beta)) ** 2
    real = min(d2 * log(4 / eta), n - 1)
    k = ceil(real)

    def m(k, numerator):
        return 2 ** (2 * k + 3) * (d2 / eta) ** 2 * (log(n) + k * log(e * n / k)) * log(numerator / failure)

    search = (n - 1).bit_length(), n - 1, failure / (2 * k)
    expected = {
        "eta": eta,
        "k_real": real,
        "k": k,
        "classical_samples": m(real, 4),
        "quantum_samples": m(real, 8),
        "whole_step_samples": m(k, 8),
        "classical_queries": m(real, 4) * k * n,
        "quantum_queries": m(real, 8) * (k**2 + k * sqrt(n) * log(k / failure)),
        "search_failure": failure / (2 * k),
        "textbook_steps": textbook(*search).passes * textbook(*search).budget,
        "certified_steps": certified(*search).expected_cost().steps,
    }
    assert {name: row.value for name, row in vars(result.influence).items()} == pytest.approx(
        expected, abs=0, rel=1e-9
    )

    tau, delta = alpha**2 / 2 * exp(-12 * beta), exp(-2 * beta) / 2
    t = 8 / tau**2

    def log10_h(size, zeta):
        events = log(2 * (size + 2)) + log(1 / zeta) + (size + 2) * log(2 * n)
        return log10(events / 2) - 2 * (log10(tau / 2 / 20) - size * log10(2) + size * log10(delta))

    part = result.covariance
    logs = [
        row.log10 for row in (part.tau, part.delta, part.t_star, part.search_failure, part.capped_samples)
    ]
    assert logs == pytest.approx(
        [*map(log10, (tau, delta, t, failure / (2 * t))), log10_h(n - 2, failure / 2)]
    )
    assert part.classical_samples.log10 == pytest.approx(log10_h(t, failure))
    # These factors vanish beside log H in a float, so compare the decimals.
    assert float(part.classical_queries.ln - part.classical_samples.ln) == pytest.approx(log(n * t))
    factor = t**2 + t * sqrt(n) * log(t / failure)
    assert float(part.quantum_queries.ln - part.quantum_samples.ln) == pytest.approx(log(factor))
    assert part.quantum_samples.ln >= part.classical_samples.ln


@pytest.mark.parametrize(
    "given", [(1e-300, 1e-300, 1, 2, 0.999), (0.5, 40, 3, 100, 0.01), (5e-324, 9e8, 2**60, 2**64, 5e-324)]
)
def test_nothing_overflows(given):
    result = bounds(*given)
    assert json.dumps(result.to_dict(), allow_nan=False)
    assert result.covariance.classical_samples.value == inf
    assert str(result.covariance.classical_samples).startswith("10^(")
    assert result.covariance.tau.log10 == pytest.approx(
        2 * log10(given[0]) - log10(2) - 12 * given[1] / log(10)
    )


@pytest.mark.parametrize("kind", ["ferromagnetic", "locally-consistent"])
def test_a_model_file_gets_only_the_theorems_that_cover_it(kind, run_cli, tmp_path):
    rbm = RBM.random(12, kind, seed=1)
    rbm.save(tmp_path / "model.json")
    expected = bounds(rbm.alpha, rbm.beta, rbm.two_hop_degree, 12).to_dict()
    if kind != "ferromagnetic":
        expected["influence"] = None
    assert json.loads(run_cli("bounds", "--model", tmp_path / "model.json", "--json")[1]) == expected
    assert ("do not apply" in run_cli("bounds", "--model", tmp_path / "model.json")[1]) == (
        kind != "ferromagnetic"
    )


@pytest.mark.parametrize(("J", "reason"), [([[1], [-1]], "both signs"), ([[1], [0]], "no edge")])
def test_a_model_outside_the_theorems_is_refused(J, reason):
    with pytest.raises(InputError, match=reason):
        model_bounds(RBM(J))


@pytest.mark.parametrize(
    "change",
    [
        "--alpha 0",
        "--alpha 2",
        "--beta nan",
        "--beta inf",
        "--d2 0",
        "--d2 100",
        "-n 1",
        "--failure 1",
        "--model m",
    ],
)
def test_bad_input_gets_one_line(run_cli, change):
    status, output, error = run_cli("bounds", *EXAMPLE, *change.split())
    assert (status, output, error.count("\n")) == (2, "", 1)


def test_missing_numbers_are_named(run_cli):
    assert "--d2, --nodes" in run_cli("bounds", "--alpha", 1, "--beta", 2)[2]
