"""The float interface to kl⁺."""

import math
from fractions import Fraction

import numpy as np
import pytest
from flint import ctx
from hypothesis import example, given, settings
from hypothesis import strategies as st

from certified import InputError, bounds, kl_upper
from certified.core.inequalities import kl_float

SCALES = st.floats(-320, 0).map(lambda power: 10.0**power)
RISKS = st.floats(0, 1) | SCALES | SCALES.map(lambda gap: 1 - gap)
BUDGETS = st.floats(0, 50) | SCALES | st.floats(0, 1e308)


def check(value, q, c):
    truth = bounds.kl_upper(q, c, digits=40)
    assert min(Fraction(value), Fraction(repr(value))) >= truth.lower
    assert value <= min(1.0, float(truth) + 24 * math.ulp(float(truth)))


@settings(max_examples=400)
@given(RISKS, BUDGETS)
@example(0.0, 1.0)
@example(0.3, 0.0)
@example(0.99999, 1e-9)
@example(5e-324, 5e-324)
@example(1 - 2**-53, 1e-300)
def test_it_is_never_below_the_truth_and_within_a_few_ulps(q, c):
    check(kl_upper(q, c), q, c)


@given(st.lists(st.tuples(RISKS, BUDGETS), min_size=1, max_size=20))
@example([(0.0, 5e-324), (1e-310, 1e-305), (0.5, 0.0)])
def test_arrays(pairs):
    values = kl_upper(*np.array(pairs).T)
    for value, (q, c) in zip(values.tolist(), pairs, strict=True):
        check(value, q, c)


@pytest.mark.parametrize("guess", [math.nan, -1.0, 0.0, 0.02, 0.0315, 0.5, 1.0, 2.0, math.inf])
def test_a_bad_guess_costs_no_validity(monkeypatch, guess):
    monkeypatch.setattr(kl_float, "guess", lambda q, c: guess)
    assert 1 >= kl_upper(0.02, 0.0025) >= bounds.kl_upper(0.02, 0.0025).upper


def test_exact_inputs_and_broadcasting():
    values = kl_upper([["1/3"], [0]], [20, Fraction(1), "1e-400"])
    assert values.shape == (2, 3)
    assert values[1, 1] == pytest.approx(1 - math.exp(-1), rel=1e-14)
    assert Fraction(values[0, 2]) > Fraction(1, 3)
    assert kl_upper(np.float32(0.1), 0) >= float(np.float32(0.1))


def test_the_callers_precision_is_left_alone(monkeypatch):
    expected = kl_upper(0.02, 0.0025)
    with ctx.workprec(4):
        assert (kl_upper(0.02, 0.0025), ctx.prec) == (expected, 4)


@pytest.mark.parametrize(
    ("q", "c", "message"),
    [
        (math.nan, 0.1, "risk"),
        (1.5, 0.1, "risk must be in"),
        (0.1, -1e-300, "budget must be at least 0"),
        (0.1, math.inf, "budget"),
        (np.array([0.1, math.nan]), 0.1, r"index \[1\]"),
        ([0.1, 0.2], [1, 2, 3], "broadcast"),
    ],
)
def test_bad_input(q, c, message):
    with pytest.raises(InputError, match=message):
        kl_upper(q, c)
