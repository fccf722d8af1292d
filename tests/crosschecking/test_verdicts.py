"""What the summary leads with, other bounds that a function may be, and free parameters."""

import json
import math
from fractions import Fraction
from pathlib import Path

import pytest

import certified
from certified import InputError, bounds
from certified.crosschecking.alternatives import _rivals
from certified.crosschecking.judge import judge
from certified.crosschecking.targets import TARGETS
from tests.crosschecking import faulty
from tests.crosschecking.test_faults import run as check


def chernoff(risk, samples, delta):
    return certified.kl_upper(risk, -math.log(delta) / samples)


def quadratic(risk, kl, samples, delta):
    half = (kl + math.log(2 * math.sqrt(samples)) - math.log(delta)) / samples / 2
    return (math.sqrt(risk + half) + math.sqrt(half)) ** 2


def test_the_worst_everyday_error_comes_before_a_larger_one_in_a_corner():
    result = check(lambda q, c: faulty.midpoint(q, c) * (q < 0.9), "kl-upper", 200)
    first, second = result.to_dict()["examples"][:2]
    assert first["everyday"] and 0.001 <= first["inputs"]["risk"] <= 0.5
    assert not second["everyday"] and second["error"]["absolute"] > 0.9
    worst = result.to_dict()["everyday"]["worst"]["absolute"]
    assert 0.9 * worst <= first["error"]["absolute"] <= worst < 1e-4
    lead = str(result).splitlines()[2]
    assert "everyday inputs" in lead and f"{worst:.3g}" in lead


def test_a_tiny_error_and_a_large_one_read_differently():
    tail = TARGETS["binomial-tail"]
    tiny, large = (judge(tail, (0, rows, 0.5), Fraction(0)) for rows in (61, 7))
    assert (tiny.grade, large.grade) == ("slight", "unsafe") and tiny.kind is large.kind


def test_a_function_that_is_another_bound_still_fails_but_is_named():
    result = check(chernoff, "hoeffding", 80)
    assert not result.passed and "equals chernoff" in str(result)
    assert result.to_dict()["alternative"]["exceptions"] == 0


def test_a_bound_that_fails_only_in_corners_is_named_with_them():
    def capped(risk, samples, delta):
        return 0.0 if delta < 1e-9 else 1.01 * chernoff(risk, samples, delta)

    found = check(capped, "hoeffding", 80).to_dict()["alternative"]
    assert not found["matches"] and found["exceptions"] > 0


def test_a_function_below_every_bound_has_no_alternative():
    def low(risk, samples, delta):
        return risk + (chernoff(risk, samples, delta) - risk) / 2

    assert check(low, "hoeffding", 80).to_dict()["alternative"] is None


def test_the_least_of_two_bounds_is_neither():
    def least(risk, kl, samples, delta):
        given = risk, kl, samples, delta
        return float(min(bounds.exact_moment(*given).upper, bounds.catoni(*given, 1).upper))

    where = {"risk": (0.05, 0.4), "samples": (100, 1000), "kl": (1, 50), "delta": 0.05}
    result = check(least, "quadratic", 60, where=where)
    assert not result.passed and result.to_dict()["alternative"] is None


def test_a_tuned_parameter_does_not_stand_for_a_fixed_one():
    names = {target.name for target in _rivals(TARGETS["averaging"])}
    assert "averaging-binomial" in names and not names & {"averaging-fixed", "maurer"}


@pytest.mark.parametrize("call", [None, "f(risk, kl, samples, delta)"])
def test_lambda_may_be_left_to_the_function(call):
    result = check(quadratic, "lambda", 80, call=call, tolerance="rounding")
    assert result.passed and result.counts["rounding"] and "lambda: left" in result.notes[0]
    assert not check(lambda *given: 0.999 * quadratic(*given[:4]), "lambda", 30, call=call)


@pytest.mark.parametrize(
    ("against", "call"),
    [
        ("catoni", "f(risk, kl, samples, delta)"),
        ("averaging-binomial", "f(margin_risk, margin, kl, samples, delta, threshold)"),
    ],
)
def test_what_may_not_be_left_out(against, call):
    with pytest.raises(InputError, match="leaves out"):
        check(quadratic, against, call=call)


def test_a_table_without_lambda(run):
    Path("t.csv").write_text(f"risk,kl,samples,value\n0.1,5,999,{quadratic(0.1, 5, 999, 0.05):.4f}")
    arguments = "--values", "t.csv", "--against", "lambda", "--where", "delta=0.05"
    assert run("crosscheck", *arguments).code == 0


def test_conditions_narrow_a_bound_of_the_catalogue(run):
    Path("strict.py").write_text("def f(q, p, m, d): assert 0 < q < 0.5 < p and m > 7; return 1")
    where = "--where", "0 < risk < 0.5, prior-mass > 0.5", "--where", "samples > 7"
    outcome = run("crosscheck", "strict:f", "--against", "occam", *where, "--budget", 200, "--json")
    assert outcome.code == 0 and "samples=8..10000000000" in json.loads(outcome.out)["where"]
