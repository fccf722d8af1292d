"""Exact input, and outward rounding in every conversion."""

import copy
import dataclasses
import decimal
import json
import pickle
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from flint import arb
from hypothesis import given
from hypothesis import strategies as st

from certified import Bound, InputError, bounds
from certified.core.exact.balls import ends, maximum, minimum
from certified.core.exact.numbers import to_fraction
from certified.core.exact.precision import working_precision
from certified.core.exact.rounding import exact_text, to_float

FRACTIONS = st.fractions(0, 1, max_denominator=10**25) | st.integers(0, 400).map(
    lambda power: Fraction(3, 7 * 10**power)
)


@pytest.mark.parametrize(
    ("given_value", "exact"),
    [
        ("0.05", Fraction(1, 20)),
        (" 3/80 ", Fraction(3, 80)),
        ("1e-400", Fraction(1, 10**400)),
        (Decimal("0.1"), Fraction(1, 10)),
        (np.int64(7), 7),
        (np.float32(0.1), Fraction(13421773, 2**27)),
        (0.1, Fraction(3602879701896397, 2**55)),
    ],
)
def test_input_is_exact(given_value, exact):
    assert to_fraction(given_value, "x") == exact


@pytest.mark.parametrize(
    "value",
    [
        *("nan", "inf", "", "1/0", "0,05", "5%", "1_0", "1e999999999", "1e" + "9" * 30),
        *(float("nan"), float("inf"), Decimal("NaN"), True, None, 1j, [0.1]),
    ],
)
def test_what_is_not_a_number_is_refused_by_name(value):
    with pytest.raises(InputError, match="the-input"):
        to_fraction(value, "the-input")


@pytest.mark.parametrize("x", [0.05, 0.1, 0.3, 0.7, np.float32(0.3), np.float16(0.1)])
def test_a_float_holds_for_both_of_its_readings(x):
    for reading in (Fraction(*x.as_integer_ratio()), Fraction(str(x))):
        options = {"samples": 50, "digits": 40}
        assert bounds.chernoff(x, delta=x, **options) >= bounds.chernoff(
            reading, delta=reading, **options
        )
        assert bounds.kl_lower(x, x, digits=40) <= bounds.kl_lower(reading, reading, digits=40)
        assert bounds.binomial_lower(9, delta=x, **options) <= bounds.binomial_lower(
            9, delta=reading, **options
        )


@given(FRACTIONS, st.sampled_from(["", ".0f", ".3f", ".2e", ".4g", ".1%", ">12.5f", ".3", "f"]))
def test_every_form_is_on_the_safe_side(value, spec):
    def forms(bound):
        text = format(bound, spec).strip()
        yield Fraction(text.rstrip("%")) / (100 if text.endswith("%") else 1)
        yield from map(Fraction, (str(bound), float(bound), repr(float(bound)), round(bound, 2)))
        yield Fraction(json.loads(json.dumps(bound.to_dict()))[bound.side])
        yield Fraction(float(getattr(bound, bound.side)))
        yield round(getattr(bound, bound.side), 3)

    with decimal.localcontext(prec=2, rounding=decimal.ROUND_HALF_EVEN):
        assert min(forms(Bound(value, value, "upper"))) >= value
        assert max(forms(Bound(value, value, "lower"))) <= value


def test_formats_round_outward_by_one_step_only():
    upper, lower = (Bound(Fraction("0.12341"), Fraction("0.12349"), s) for s in ("upper", "lower"))
    assert (f"{upper:.3f}", f"{upper:.1%}", round(upper, 3)) == ("0.124", "12.4%", 0.124)
    assert (f"{lower:.4f}", f"{lower:.2g}", round(lower, 4)) == ("0.1234", "0.12", 0.1234)


@given(FRACTIONS)
def test_a_float_is_within_two_steps(value):
    assert np.nextafter(np.nextafter(to_float(value, "upper"), -1), -1) <= value
    assert Fraction(exact_text(value)) == value


def test_a_bound_is_immutable_and_picklable():
    bound = bounds.averaging(margin_risk=0.01, margin=0.5, kl=2, samples=10**5)
    for twin in (pickle.loads(pickle.dumps(bound)), copy.deepcopy(bound)):
        assert (twin, twin.witness, float(twin.upper)) == (bound, bound.witness, float(bound))
    with pytest.raises(dataclasses.FrozenInstanceError):
        bound.upper = 0


def test_more_digits_than_python_prints_for_an_integer():
    text = str(bounds.kl_upper(0, 1, digits=5000))
    assert text.startswith("0.63212055882855767840") and len(text) > 4990


def test_the_extremes_of_balls_keep_nan_and_every_possible_value():
    wide = arb(0, 1)
    assert minimum(arb(0), arb.nan()).is_nan() and maximum(arb(0), arb.nan()).is_nan()
    assert minimum(wide, arb(0)).contains(-1)


def test_the_ends_of_a_ball_round_outward_at_any_precision():
    with working_precision(200):
        third = arb(1) / 3
    with working_precision(8):
        lower, upper = ends(third)
    assert lower < Fraction(1, 3) < upper
