"""The sizes that a plan proves: for a binomial rate, and for a denominator that is random."""

import math
from fractions import Fraction
from functools import lru_cache

from flint import arb

from certified.claims.plans.overall import BITS, MAX_ROWS, TOO_MANY, Test, first
from certified.claims.questions.parts import Question
from certified.claims.version_1 import DIGITS
from certified.core.exact.balls import ball
from certified.core.exact.effort import of_tail_at
from certified.core.exact.precision import working_precision
from certified.core.exact.rounding import Side, to_decimal
from certified.core.inequalities.binomial import lower_tail, upper_tail
from certified.errors import InputError

# A certificate encloses its bound to 11 digits, and leaves a gap, before it rounds.
_ROOM = 1 - Fraction(2, 10**10)
_SECONDS, _TAILS_A_STEP = 10, 10


def rows_for_goal(
    question: Question, side: Side, expected: Fraction, delta: Fraction, miss: Fraction
) -> int:
    """It undoes a certificate's steps, each of which rounds, to reach an upper bound on errors."""
    goal = _inward(question.goals[side], side)
    if question.metric == "f1":
        goal, expected = _inward(goal / (2 - goal), side), expected / (2 - expected)
    if side == "lower":
        goal, expected = 1 - goal, 1 - expected
    return 1 if goal == 1 else _rows_for_rate(goal, expected, delta, miss)


def _inward(goal: Fraction, side: Side) -> Fraction:
    """The weakest bound on that side that a certificate can state, and that meets the goal."""
    return Fraction(to_decimal(goal, DIGITS, "lower" if side == "upper" else "upper"))


@lru_cache(maxsize=256)
def _rows_for_rate(goal: Fraction, rate: Fraction, delta: Fraction, miss: Fraction) -> int:
    """From this many rows on, a rate's upper bound exceeds `goal` with chance at most `miss`.

    Errors are whole, so more rows can mean less power. Nobody picks a denominator exactly, so
    this is the size after the last such dip. It walks down from one that is surely enough.
    """
    test = Test(_inward(goal, "upper") * _ROOM, delta)
    if test.target <= rate:
        raise InputError(TOO_MANY)
    enough = _chernoff_rows(test, rate, miss)
    tail = of_tail_at(max(miss, delta), int(enough * test.target), enough)(BITS) + 1e-4
    errors = math.ceil(enough * rate)
    for _ in range(math.ceil(_SECONDS / (_TAILS_A_STEP * tail))):
        if (rows := enough - 1) == 0:
            break
        allowed = _likely_errors(rows, rate, miss, errors)
        # Any size between the two allows that many errors, and makes more of them no likelier.
        if (fewest := _rows_allowing(test, allowed, rows)) > rows:
            break
        enough, errors = fewest, max(allowed - round((rows - fewest) * rate), 0)
    return enough


def _likely_errors(rows: int, rate: Fraction, miss: Fraction, guess: int) -> int:
    with working_precision(BITS):
        return first(lambda k: bool(upper_tail(k, rows, rate) <= ball(miss)), guess)


def _rows_allowing(test: Test, errors: int, guess: int) -> int:
    return first(lambda rows: test.passes(errors, rows), guess)


def _chernoff_rows(test: Test, rate: Fraction, miss: Fraction) -> int:
    """From here on, a share `cut` of errors passes, and more than that is unlikely enough."""
    with working_precision(BITS):
        to_pass, to_stay = -ball(test.delta).log(), -ball(miss).log()
        weight = Fraction(1 / (1 + math.sqrt(float(to_pass / to_stay))))
        cut = rate + (test.target - rate) * weight
        sizes = [to_pass / _kl(cut, test.target), to_stay / _kl(cut, rate) if rate else arb(1)]
        if not all(0 < size < 10 * MAX_ROWS for size in sizes):
            raise InputError(TOO_MANY)
        return first(lambda rows: all(size <= rows for size in sizes), 1)


def _kl(q: Fraction, p: Fraction) -> arb:
    return ball(q) * ball(q / p).log() + ball(1 - q) * ball((1 - q) / (1 - p)).log()


def rows_to_draw(needed: int, fraction: Fraction, miss: Fraction) -> int:
    """If each row counts with the chance `fraction`, too few do with chance at most `miss`."""
    if needed > fraction * MAX_ROWS:
        raise InputError(TOO_MANY)
    with working_precision(BITS):
        return first(
            lambda rows: bool(lower_tail(needed - 1, rows, fraction) <= ball(miss)),
            math.ceil(needed / fraction),
        )
