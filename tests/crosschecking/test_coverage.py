import json
import math
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import binom

from certified import InputError, bounds, crosscheck
from certified.crosschecking.coverage import trial
from certified.crosschecking.coverage.mixtures import SHAPES, Family
from tests.crosschecking import means


def check(function, budget=1500, **options):
    return crosscheck(function, "coverage", budget=budget, seconds=3600, timeout=600, **options)


def refutation(function, **options):
    result = check(function, **options)
    assert not result.passed
    return result.to_dict()["undercoverage"]


@pytest.mark.parametrize("function", [means.hoeffding, means.exact, means.betting])
def test_a_valid_bound_passes(function):
    result = check(function, 900)
    assert result.passed and result.tried >= 300
    assert "not a proof" in str(result)


def test_our_own_bound_is_given_delta_by_name():
    result = check(bounds.gaffke, 18, where={"samples": 10})
    assert result.counts["safe"] == result.tried > 0


def test_the_stated_rate_is_below_the_exact_one_and_its_line_runs(capsys):
    found = refutation(means.normal, where="samples = 30")
    rows, counts = found["samples"], np.arange(31)
    assert found["losses"].startswith("1 with") and found["losses"].endswith("otherwise 0")
    missed = [means.normal(1.0 * (np.arange(rows) < k), 0.05) < found["mean"] for k in counts]
    truth = binom.pmf(counts, rows, found["mean"]) @ missed
    assert 0.05 < truth / 2 < float(found["miss_rate_at_least"]) < truth
    exec(found["reproduce"], {})
    assert float(capsys.readouterr().out) == pytest.approx(truth, abs=0.06)


@pytest.mark.parametrize(
    "function",
    [
        partial(means.bootstrap, resamples=100),
        partial(means.betting, parts=2),
        means.inflated(means.exact, 3),
    ],
)
def test_a_wrong_theorem_is_found(function):
    assert float(refutation(function, where={"samples": 100})["miss_rate_at_least"]) > 0.05


def test_a_bound_that_holds_only_for_losses_of_0_and_1():
    found = refutation(lambda x, delta: means.exact(np.floor(x), delta), where={"samples": 30})
    assert not (found["losses"].startswith("1 with") and found["losses"].endswith("otherwise 0"))


def test_a_lower_bound():
    def mirrored(bound):
        return lambda losses, delta: 1 - bound(1 - losses, delta)

    assert check(mirrored(means.exact), 600, unsafe="above")
    assert refutation(mirrored(means.normal), unsafe="above", budget=900)["mean"] > 0.5


def test_misses_during_the_search_are_not_counted():
    calls = []

    def bad_at_first(losses, delta):
        calls.append(1)
        return 0.0 if len(calls) <= 30 else 1.0

    result = check(bad_at_first, 900, where={"samples": 10})
    assert result.passed and result.counts["unsafe"] == 0


def overstated(rng, runs=80):
    """The share of runs in which a stated rate ever passes the true one."""
    count = 0
    for _ in range(runs):
        test = trial.Trial(Family(*SHAPES[0], 10, 0.25), 500_000, True, 1)
        for missed in rng.random(100) < 0.25:
            test.add(0.0 if missed else 1.0)
        count += test.refutes
    return count / runs


def test_the_risk_covers_every_look(monkeypatch):
    monkeypatch.setattr(trial, "RISK", Fraction(1, 2))
    monkeypatch.setattr(trial, "LOOKS", (4, 9, 20, 45, 100))
    assert overstated(np.random.default_rng(0)) <= 1 / 4
    # The planted fault: each look spends the first trial's whole share.
    monkeypatch.setattr(trial, "RISK", Fraction(5, 2))
    assert overstated(np.random.default_rng(0)) > 1 / 4


@pytest.mark.parametrize("shape", SHAPES)
def test_samples_have_the_stated_mean(shape):
    family = Family(*shape, 40_000, 0.05)
    losses = family.independent(np.random.default_rng(0), 300_000)
    assert losses.mean() == pytest.approx(float(family.mean(300_000)), abs=4 * losses.std() / 200)


def test_no_value_fails_without_a_rate():
    result = check(lambda losses, delta: 1.0 if losses.any() else math.nan, 200)
    summary = result.to_dict()
    assert not result and summary["undercoverage"] is None
    assert summary["examples"][0]["inputs"]["losses"] == [0.0] * 10


def test_the_command_and_its_page(run):
    Path("plain.py").write_text("def f(x): return x.mean()")
    arguments = "crosscheck", "plain:f", "--against", "coverage", "--call", "f(losses)"
    assert "--where delta=" in run(*arguments).err
    outcome = run(
        *arguments, "--where", "delta=1%", "--budget", 400, "--json", "--report", "p.html"
    )
    assert outcome.code == 1 and json.loads(outcome.out)["undercoverage"]["delta"] == 0.01
    assert '<rect class="unsafe"' in Path("p.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "options", [{"tolerance": 1e-9}, {"where": {"samples": 10**7}}, {"where": {"risk": 0.1}}]
)
def test_bad_options(options):
    with pytest.raises(InputError):
        check(means.hoeffding, **options)


@pytest.mark.parametrize("budget", [5, 100])
def test_a_run_that_is_too_short_to_tell_does_not_pass(budget):
    result = check(lambda losses, delta: losses.mean(), budget)
    assert not result and result.to_dict()["undecided"] and "UNDECIDED" in str(result)
