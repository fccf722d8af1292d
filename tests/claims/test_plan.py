import json
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

from certified import InputError, certify_votes, plan
from tests.core.oracles import binomial_tail


def allowed(rows, target, delta):
    """The most errors for each number of rows, or −1."""
    return stats.binom.ppf(delta, rows, target).astype(int) - 1


@pytest.mark.parametrize("delta", ["0.05", "1e-6", "0.7"])
@pytest.mark.parametrize(
    ("target", "expected"), [("0.05", "0"), ("0.05", "0.02"), ("0.3", "0.25"), ("0.93", "0.9")]
)
def test_the_rows_are_the_fewest(target, expected, delta):
    rows = np.arange(1, 6000)
    errors, rate = allowed(rows, float(target), float(delta)), Fraction(expected)
    enough = errors * rate.denominator >= rows * rate.numerator
    found = plan(target, expected=expected, delta=delta)
    assert (found.samples, found.errors) == (rows[enough][0], errors[enough][0])
    powerful = stats.binom.cdf(errors, rows, float(expected)) >= 0.91
    found = plan(target, expected=expected, power="0.91", delta=delta)
    assert found.samples == rows[powerful][0] and found.power >= 0.91


def held_out(errors, rows, delta):
    labels = np.arange(rows) % 2
    votes = labels ^ (np.arange(rows) < errors)
    return certify_votes(votes[:, None], labels, seen_by="nobody", delta=delta).bound


@pytest.mark.parametrize(
    ("target", "rows", "delta"),
    # In the last, one error would meet the target exactly, which no rounded certificate can show.
    [("0.05", 1000, "0.05"), ("1/3", 77, "1e-3"), ("0.5", 5, "6/32")],
)
def test_a_certificate_meets_the_target_with_the_errors_allowed_and_no_more(target, rows, delta):
    found = plan(target, samples=rows, delta=delta, expected="0.03")
    assert held_out(found.errors, rows, delta) <= Fraction(target)
    assert held_out(found.errors + 1, rows, delta) > Fraction(target)
    assert found.power.lower <= binomial_tail(found.errors, rows, "0.03") <= found.power.upper


def test_extremes():
    assert plan("1e-9", expected=0).samples == 2_995_732_273
    assert plan("0.5", expected=0, delta="1e-400").samples == 1329
    assert plan("0.5", samples=10**9).errors == allowed(10**9, 0.5, 0.05)


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"target": 5, "expected": 2}, r"target must be in \(0, 1\)"),
        ({"target": 0.05}, "give expected"),
        ({"target": 0.05, "expected": 0.05}, "must be below target"),
        ({"target": 0.05, "expected": 0.01, "power": 1}, "power must be"),
        ({"target": 0.05, "samples": 100, "power": 0.9}, "samples fixes the power"),
        ({"target": 0.05, "samples": 0}, "samples must be"),
        ({"target": 0.05, "samples": 10**13}, "at most 10"),
        ({"target": "1e-400", "expected": 0}, "more than 10"),
        ({"target": "0.5", "expected": "0.499999", "power": "0.9", "delta": "0.5"}, "the limit of"),
    ],
)
def test_bad_input_is_named(inputs, message):
    with pytest.raises(InputError, match=message):
        plan(**inputs)


def test_the_command(run):
    shown = run("plan", "--target", "0.05", "--expected", "0")
    assert shown.code == 0 and "no error on 59 held-out rows" in shown.out
    found = json.loads(run("plan", "--target", "0.05", "--samples", "1e3", "--json").out)
    assert (found["samples"], found["errors"]) == (1000, allowed(1000, 0.05, 0.05))
    short = run("plan", "--target", "0.05", "--rows", "58")
    assert short.code == 1 and "58 held-out rows cannot certify" in short.out


def test_the_command_reads_percentages_exactly(run):
    flags = "plan --json --target {} --expected {} --power {} --delta {}"
    shown = run(*flags.format("20%", "0.7%", "90%", "1%").split())
    assert shown == run(*flags.format("0.2", "0.007", "0.9", "0.01").split())
    assert json.loads(shown.out)["expected"] == "0.007"
    bound = "bound hoeffding --risk {} --samples 100 --delta {} --digits 40"
    assert run(*bound.format("0.7%", "1%").split()) == run(*bound.format("7/1000", "0.01").split())
    vectors = "vectors hoeffding --count 9 --where risk=..{} --where delta={}"
    assert run(*vectors.format("7%", "1%").split()) == run(*vectors.format("0.07", "0.01").split())


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--target 120% --rows 9", "target must be in (0, 1)"),
        ("--target 5%% --rows 9", "the percentage for target must be"),
        ("--target 5% --rows 9 --delta 95%", "not the confidence"),
        ("--target 5%", "give --expected"),
    ],
)
def test_the_command_names_what_is_wrong(run, flags, message):
    outcome = run("plan", *flags.split())
    assert outcome.code == 2 and message in outcome.err
