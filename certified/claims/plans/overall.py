"""The size of a hold-out set, from the exact binomial bound."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from statistics import NormalDist

from certified.claims.version_1 import DIGITS
from certified.claims.wording import confidence
from certified.core.exact.balls import ball
from certified.core.exact.bound import Bound, bound_of
from certified.core.exact.effort import MAX_SECONDS, of_tail_at
from certified.core.exact.numbers import Number, as_printed
from certified.core.exact.precision import working_precision
from certified.core.exact.rounding import exact_text, to_decimal, to_percent
from certified.core.inequalities.binomial import lower_tail
from certified.core.inequalities.binomial_inverse import binomial_upper
from certified.core.theorems.inputs import DEFAULT_DELTA, DELTA, SAMPLES, Input
from certified.data.readers.messages import counted
from certified.errors import InputError
from certified.system.caller import option, worded

MAX_ROWS = 10**12
TOO_MANY = "that needs more than 10^12 rows, which is the limit of a certificate"

_TARGET = Input("target", "B", "the error to certify", False, 0, 1, low_open=True, high_open=True)
_EXPECTED = Input("expected", "q", "the error expected", None, 0, 1)
_POWER = Input("power", "β", "the chance to pass", None, 0, 1, low_open=True, high_open=True)

# A certificate rounds its bound up, after leaving a gap of 10⁻¹².
_ROOM = 1 - Fraction(2, 10**12)
BITS = 160
_SCANNED = 1000


@dataclass(frozen=True)
class Plan:
    """With at most `errors` errors on `samples` held-out rows, the certificate meets `target`.

    `errors` is None if even 0 is too many. `bound` is what `errors`, or else 0, would certify.
    `power` is the chance of at most `errors` errors if the true error is `expected`, rounded down.
    """

    target: Fraction
    delta: Fraction
    expected: Fraction | None
    samples: int
    errors: int | None
    bound: Bound
    power: Bound | None

    def to_dict(self) -> dict[str, object]:
        """Ready for JSON, with `upper` for `bound`, and numbers other than counts as strings."""
        return {
            "target": exact_text(self.target),
            "delta": exact_text(self.delta),
            "expected": None if self.expected is None else exact_text(self.expected),
            "samples": self.samples,
            "errors": self.errors,
            "upper": str(self.bound),
            "power": None if self.power is None else str(self.power),
        }

    def __str__(self) -> str:
        target = to_percent(self.target, DIGITS, "upper")
        claim = f"a true error of at most {target} at {confidence(self.delta)} confidence"
        rows = counted(self.samples, "held-out row")
        if self.errors is None:
            least = to_percent(self.bound.upper, 4, "upper")
            lines = [f"{rows} cannot certify {claim}.", f"Even with no error the bound is {least}."]
            return "\n".join([*lines, _scope()])
        allowed = f"at most {counted(self.errors, 'error')}" if self.errors else "no error"
        lines = [f"With {allowed} on {rows}, you certify {claim}."]
        if self.power is not None and self.expected is not None:
            lines.append(
                f"If the true error is {to_percent(self.expected, DIGITS, 'lower')}, the "
                f"chance of that is at least {to_percent(self.power.lower, 3, 'lower')}."
            )
        return "\n".join(
            [*lines, "Fix the number of rows before you look at any of them.", _scope()]
        )


def _scope() -> str:
    return (
        "This plans one claim, on overall error. Classes, groups and other claims share δ and need "
        f"more\nrows: plan those with {worded(command='--study or --claim', python='plan_study')}."
    )


def plan(
    target: Number,
    *,
    expected: Number | None = None,
    samples: int | None = None,
    power: Number | None = None,
    delta: Number = DEFAULT_DELTA,
) -> Plan:
    """How many held-out rows certify a true error of at most `target`, or how many errors they may.

    expected: the error that you expect. The plan has the fewest rows that allow this share of
        errors, rounded up to a whole error. Such a test passes little more than half the time.
    power: ask instead for this chance of passing, if the true error is `expected`.
    samples: the rows that you have. The plan has the most errors that they allow.
    """
    goal, level = Fraction(_TARGET.read(target)), Fraction(DELTA.read(delta))
    rate = None if expected is None else Fraction(_EXPECTED.read(expected))
    test = Test(Fraction(to_decimal(goal, DIGITS, "lower")) * _ROOM, level)
    if samples is not None:
        if power is not None:
            raise InputError(
                f"{option('samples')} fixes the power; give {option('expected')} to see it, "
                f"and not {option('power')}"
            )
        rows = int(SAMPLES.read(samples))
        if rows > MAX_ROWS:
            raise InputError(f"samples must be at most 10^12, as in a certificate, not {rows}")
    elif rate is None:
        raise InputError(
            f"give {option('expected')}, the error that you expect, to find the rows needed; "
            f"or {option('samples')}, the rows that you have, to find the errors allowed"
        )
    elif rate >= as_printed(target, "target"):
        raise InputError(f"expected ({expected}) must be below target ({target})")
    else:
        rows = _fewest_rows(test, rate, None if power is None else Fraction(_POWER.read(power)))

    errors = first(lambda k: not test.passes(k, rows), math.floor(rows * goal)) - 1
    bound = bound_of(lambda: binomial_upper(max(errors, 0), rows, level), DIGITS)
    chance = None
    if rate is not None:
        chance = bound_of(lambda: lower_tail(errors, rows, rate), DIGITS, side="lower")
    stated = as_printed(target, "target"), as_printed(delta, "delta")
    return Plan(*stated, rate, rows, errors if errors >= 0 else None, bound, chance)


@dataclass(frozen=True)
class Test:
    target: Fraction
    delta: Fraction

    def passes(self, errors: int, rows: int) -> bool:
        """Whether the binomial bound is proved to be at most the target."""
        with working_precision(BITS):
            return bool(lower_tail(errors, rows, self.target) <= ball(self.delta))


def _fewest_rows(test: Test, rate: Fraction, power: Fraction | None) -> int:
    """Each number of errors has its fewest rows. Find the first pair that is lenient enough."""
    _check_effort(test, rate, power)
    last = [0, 1]

    @cache
    def rows_for(errors: int) -> int:
        guess = min(max(last[1] + round((errors - last[0]) / test.target), 0), MAX_ROWS)
        last[:] = errors, first(lambda m: m > MAX_ROWS or test.passes(errors, m), guess)
        return last[1]

    def lenient(errors: int, fewer: int = 0) -> bool:
        rows = rows_for(errors)
        if rows > MAX_ROWS:
            return True
        if power is None:
            return errors >= rate * (rows - fewer)
        with working_precision(BITS):
            return bool(lower_tail(errors, rows - fewer, rate) >= ball(power))

    # Whole rows make leniency ripple. With one row fewer it starts before the ripple does.
    start = first(lambda errors: lenient(errors, fewer=1), 0)
    found = next(filter(lenient, range(start, start + _SCANNED)), None)
    rows = rows_for(first(lenient, start + _SCANNED) if found is None else found)
    if rows > MAX_ROWS:
        raise InputError(TOO_MANY)
    return rows


def _check_effort(test: Test, rate: Fraction, power: Fraction | None) -> None:
    """The scan evaluates thousands of tails, and one near ½ is slow if the rows are very many."""

    def spread(chance: Fraction, level: Fraction) -> float:
        quantile = NormalDist().inv_cdf(min(max(float(level), 1e-300), 1 - 1e-16))
        return math.sqrt(chance * (1 - chance)) * quantile

    lead = (0 if power is None else spread(rate, power)) - spread(test.target, test.delta)
    gap = max(float(test.target - rate), 1e-100)
    rows = math.ceil(min((max(lead, 0) / gap) ** 2, MAX_ROWS))
    levels = [test.delta] * 3 + ([] if power is None else [power])
    step = sum(of_tail_at(level, int(rows * test.target), rows)(BITS) for level in levels)
    if step * _SCANNED > 2 * MAX_SECONDS:
        raise InputError(
            f"that needs about {rows:.0e} rows or more. With {option('delta')} or "
            f"{option('power')} so near ½, finding the fewest would pass the limit of about a "
            f"minute of work; try a number of rows with {option('samples')}"
        )


def first(holds: Callable[[int], bool], guess: int) -> int:
    """The whole number, at least 0, from which `holds` is true."""
    step = 1
    if holds(guess):
        low, high = guess - 1, guess
        while low >= 0 and holds(low):
            low, high, step = max(low - step, -1), low, 2 * step
    else:
        low, high = guess, guess + 1
        while not holds(high):
            low, high, step = high, high + step, 2 * step
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if holds(middle) else (middle, high)
    return high
