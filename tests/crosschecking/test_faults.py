"""A smaller budget explores a prefix of the same inputs, so the default finds these too."""

import math
from fractions import Fraction

import pytest

import certified
from certified import bounds, crosscheck
from certified.claims.rules import CATALOGUE
from certified.core.theorems.inputs import python_name
from certified.crosschecking.judge import Kind, judge
from certified.crosschecking.targets import TARGETS
from tests.crosschecking import faulty

# A busy machine must not cut a run short.
PATIENT = {"seconds": 3600, "timeout": 600}


def run(function, against, budget=500, **options):
    return crosscheck(function, against, budget=budget, **PATIENT | options)


def first_example(result, kind):
    return next(item for item in result.to_dict()["examples"] if item["kind"] == kind)


def test_rounding_to_nearest_is_unsafe_by_rounding_alone():
    result = run(faulty.nearest, "kl-upper", 200, where={"budget": (0, 10)})
    assert not result.passed
    assert result.counts["rounding"] > result.tried / 5
    assert result.counts["unsafe"] == result.counts["failed"] == 0
    assert result.to_dict()["worst"]["ulps"] <= 1


def test_a_bisection_that_returns_its_midpoint():
    result = run(faulty.midpoint, "kl-upper")
    assert result.counts["unsafe"]
    assert 4e-6 < result.to_dict()["worst"]["absolute"] <= 5e-6


def test_a_bisection_that_never_starts_near_risk_one():
    example = first_example(run(faulty.fixed_tolerance, "kl-upper"), "unsafe")
    assert example["inputs"]["risk"] >= 0.99999
    assert example["value"] == "0.0"


def test_clamped_logarithms():
    example = first_example(run(faulty.clamped_logarithms, "kl-upper"), "unsafe")
    assert 0 < example["inputs"]["risk"] < 0.01
    assert example["error"]["absolute"] > 1e-4


def test_a_capped_bracket():
    result = run(faulty.capped_bracket, "kl-upper", 200)
    example = first_example(result, "failed")
    assert example["inputs"]["risk"] == 1
    assert example["failure"] == "raised ValueError: f(a) and f(b) must have different signs"
    assert result.counts["safe"] + result.counts["failed"] == result.tried


def test_nan_when_every_row_is_an_error():
    example = first_example(run(faulty.nan_at_all_errors, "binomial", 200), "failed")
    assert example["inputs"]["errors"] == example["inputs"]["samples"] == 1
    assert example["failure"] == "returned NaN"


def test_a_switch_of_method_at_a_round_count():
    example = first_example(run(faulty.switch_at_a_thousand, "binomial", 2000), "unsafe")
    assert example["inputs"]["errors"] == 999
    assert example["error"]["relative"] > 0.8


def test_a_fault_at_the_isolated_input_where_scipy_has_one():
    def wrong(*case):
        return 0.0031 if case == (999, 70_081, 0.05) else 1.0

    assert run(wrong, "binomial", 20).counts["unsafe"] == 1


def test_a_negative_divergence_in_single_precision():
    result = run(faulty.single_precision_kl, "kl-divergence", 300)
    assert any(item.kind is Kind.UNSAFE and item.value < 0 for item in result._findings)
    assert len(first_example(result, "unsafe")["inputs"]["posterior"]) <= 17


def test_a_small_tail_lost_to_cancellation_is_material():
    result = run(faulty.one_less_the_other_tail, "binomial-tail", 200)
    assert result.counts["unsafe"]
    assert result.to_dict()["worst"]["relative"] == 1


def test_faults_at_one_end_point_or_in_one_narrow_range():
    result = crosscheck(faulty.halved_where(*faulty.NARROW.values()), "kl-upper", **PATIENT)
    unsafe = [item.case for item in result._findings if item.unsafe]
    for name, applies in faulty.NARROW.items():
        others = [test for test in faulty.NARROW.values() if test is not applies]
        alone = " and " in name
        assert any(
            applies(*case) and (alone or not any(test(*case) for test in others)) for case in unsafe
        ), name


def test_the_example_is_short_and_its_line_reproduces_it(capsys):
    example = first_example(run(faulty.fixed_tolerance, "kl-upper"), "unsafe")
    assert len(repr(list(example["inputs"].values()))) <= len("[1.0, 0.0]")
    exec(example["reproduce"], {})
    assert capsys.readouterr().out.strip() == example["value"]


def test_a_loose_function_passes_and_says_that_it_is_no_proof():
    result = run(lambda risk, budget: 1.0, "kl-upper", 200)
    assert result
    assert result.counts["loose"] > 50
    assert f"{result.tried} inputs tried" in str(result)
    assert "not a proof" in str(result)


def test_our_float_inverse_passes():
    result = run(certified.kl_upper, "kl-upper", 1500)
    assert result.counts["safe"] == result.tried > 1000


@pytest.mark.parametrize("name", CATALOGUE)
def test_our_bounds_pass(name):
    result = run(getattr(bounds, python_name(name)), name, 24)
    assert result.counts["safe"] == result.tried > 15, result


def test_the_seed_decides_the_run():
    first, again, other = (run(faulty.midpoint, "kl-upper", 150, seed=s) for s in (1, 1, 2))
    assert first._findings == again._findings != other._findings
    assert first.tried <= 150


@pytest.mark.parametrize(
    ("tolerance", "passes"),
    [(0, 0), (1e-9, 1), (1e-11, 0), ("1e-9rel", 1), ("1e-11rel", 0), ("1e7ulp", 1), ("9ulp", 0)],
)
def test_tolerance(tolerance, passes):
    def low(q, c):
        return certified.kl_upper(q, c) * (1 - 1e-10)

    assert run(low, "kl-upper", 30, tolerance=tolerance).passed == passes


def test_the_tolerance_for_rounding_lets_nothing_else_pass():
    assert run(faulty.nearest, "kl-upper", 40, tolerance="rounding")
    assert not run(faulty.midpoint, "kl-upper", 40, tolerance="rounding")
    assert not run(lambda q, c: math.nan, "kl-upper", 40, tolerance=1)


@pytest.mark.parametrize(
    ("name", "case", "value", "kind"),
    [
        # The float 0.1 is above 1/10, and the truth is computed at the float.
        ("kl-upper", (0.1, 0.0), Fraction(1, 10), Kind.ROUNDING),
        ("kl-upper", (0.1, 0.0), Fraction(0.1), Kind.SAFE),
        ("kl-upper", (0.1, 1e-300), Fraction(0.1), Kind.ROUNDING),
        ("kl-upper", (0.0, 1.0), Fraction(1, 2), Kind.UNSAFE),
        ("kl-upper", (0.5, 1e300), Fraction(1), Kind.SAFE),
        ("kl-upper", (0.5, 1e300), math.inf, Kind.SAFE),
        ("kl-upper", (0.5, 0.1), math.inf, Kind.LOOSE),
        ("kl-upper", (0.5, 0.1), -math.inf, Kind.FAILED),
        ("kl-lower", (0.5, 1e300), Fraction(0), Kind.SAFE),
        ("kl-lower", (0.5, 1e300), Fraction(1, 10**9), Kind.UNSAFE),
        ("kl-lower", (0.5, 0.1), Fraction(-1), Kind.LOOSE),
        ("binomial", (0, 1, 0.25), Fraction(3, 4), Kind.SAFE),
        ("binomial-tail", (0, 10**9, 0.5), Fraction(0), Kind.ROUNDING),
        ("binomial-tail", (0, 100, 0.5), Fraction(0), Kind.UNSAFE),
        ("binary-kl", (0.5, 0.0), math.inf, Kind.SAFE),
        ("binary-kl", (0.5, 0.0), Fraction(700), Kind.UNSAFE),
        ("entropy", ((0.5, 0.5),), Fraction(7, 10), Kind.UNSAFE),
        ("gaussian-kl", (1e300, 1.0, 0.0, 1e-300), Fraction(10**308), Kind.UNSAFE),
        ("gaussian-kl", (1e300, 1.0, 0.0, 1e-300), math.inf, Kind.SAFE),
    ],
)
def test_one_case(name, case, value, kind):
    assert judge(TARGETS[name], case, value).kind is kind
