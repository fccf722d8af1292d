"""Whatever the function does is reported, and the run goes on."""

import os
import signal
import sys
import time
import warnings
from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest

from certified import crosscheck
from certified.testing import assert_sound
from tests.crosschecking import faulty


def at_risk_one(action, timeout=600):
    result = crosscheck(
        lambda q, c: action() if q == 1 else 1.0,
        "kl-upper",
        budget=40,
        seconds=3600,
        timeout=timeout,
    )
    assert result.counts["safe"] + result.counts["loose"] > 20
    return result


class Tensor:
    shape = ()

    def item(self):
        return 1.0


class OnlyFloat:
    def __float__(self):
        return 1.0


class Unprintable(Exception):
    def __str__(self):
        raise RuntimeError


def throw(error):
    raise error


@pytest.mark.parametrize(
    ("action", "reported"),
    [
        (lambda: 1 / 0, "raised ZeroDivisionError: division by zero"),
        (lambda: sys.exit(3), "raised SystemExit: 3"),
        (lambda: throw(KeyboardInterrupt), "raised KeyboardInterrupt"),
        (lambda: throw(Unprintable), "raised Unprintable"),
        (input, "raised EOFError"),
        (lambda: os._exit(7), "ended its process: exit status 7"),
        (lambda: os.kill(os.getpid(), signal.SIGKILL), "ended its process: signal 9"),
        (lambda: "1.0", "returned a string"),
        (lambda: None, "returned None"),
        (lambda: True, "returned True"),
        (lambda: 1j, "returned a complex number"),
        (lambda: (0.0, 1.0), "returned a tuple"),
        (lambda: np.ones(3), "returned an array"),
        (lambda: np.array([np.nan]), "returned NaN"),
        (lambda: np.ma.masked, "returned a masked value"),
        (lambda: Decimal("sNaN"), "returned NaN"),
        (lambda: mpmath.nan, "returned NaN"),
        (object, "returned an object"),
    ],
)
def test_a_failure_is_reported(action, reported):
    result = at_risk_one(action)
    assert not result.passed
    assert reported in str(result)


@pytest.mark.parametrize("number", [1, np.float32(1), Fraction(1), Decimal(1), mpmath.mpf(1)])
def test_every_kind_of_number_is_judged(number):
    result = at_risk_one(lambda: number)
    assert result.passed
    assert not result.notes


@pytest.mark.parametrize("wrapped", [np.array(1.0), np.array([[1.0]]), Tensor(), OnlyFloat()])
def test_a_wrapped_number_is_judged_and_noted(wrapped):
    result = at_risk_one(lambda: wrapped)
    assert result.passed
    assert type(wrapped).__name__ in result.notes[0]


def test_output_and_warnings_are_noted_and_kept_out_of_ours(capfd):
    def noisy():
        print("from Python")
        os.write(2, b"from compiled code")
        warnings.warn("overflow", RuntimeWarning, stacklevel=1)
        return 1.0

    result = at_risk_one(noisy)
    assert result.passed
    assert "printed" in str(result)
    assert "RuntimeWarning" in str(result)
    assert capfd.readouterr() == ("", "")


def spin():
    while True:
        pass


def sleep_through_signals():
    signal.signal(signal.SIGALRM, signal.SIG_IGN)
    time.sleep(3600)


@pytest.mark.parametrize("action", [spin, lambda: time.sleep(3600), sleep_through_signals])
def test_a_hang(action):
    assert "hung: no answer within 0.2 s" in str(at_risk_one(action, timeout=0.2))


def test_inputs_like_those_that_hung_are_left_out():
    result = crosscheck(lambda q, c: time.sleep(3600), "kl-upper", budget=300, timeout=0.005)
    assert 0 < result.counts["failed"] == result.tried < 100
    assert "left out" in result.notes[0]


def test_a_run_that_time_cuts_short_says_so():
    result = crosscheck(lambda q, c: time.sleep(0.05) or 1.0, "kl-upper", seconds=0.1, timeout=600)
    assert result.tried < 64
    assert "cut the run short" in str(result)


def test_assert_sound():
    options = {"against": "kl-upper", "budget": 40, "timeout": 600}
    assert assert_sound(lambda q, c: 1.0, **options).tried > 30
    with pytest.raises(AssertionError, match=r"(?s)Materially unsafe.*reproduce"):
        assert_sound(faulty.midpoint, **options)
