"""The one owner of Arb's precision, which is global to the process."""

import math
import os
import threading
from bisect import bisect_left
from collections.abc import Callable, Iterator
from fractions import Fraction

from flint import arb, ctx

from certified.core.exact.balls import SMALLEST_EXPONENT, ends
from certified.core.exact.effort import MAX_SECONDS, Effort, negligible
from certified.errors import InputError, PrecisionError
from certified.system.caller import option

MAX_BITS = 2**21

# Working precision beyond the accuracy that series and root finders aim for.
_SPARE_BITS = 60
_SPARE_DIGITS = 3
# Up to here nothing is refused, so an ordinary call does not pay for an estimate.
_ORDINARY_BITS = 256

_lock = threading.RLock()


def _unlock_in_child() -> None:
    # The thread that held the lock at a fork does not exist in the child.
    global _lock
    _lock = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_unlock_in_child)


class working_precision:
    """Set Arb's precision for a block, and put the caller's back.

    Our own threads take turns. Foreign code that changes the precision meanwhile costs width but
    never validity, as no step relies on an operation being exact.
    """

    __slots__ = ("_bits", "_held", "_saved")

    def __init__(self, bits: int) -> None:
        self._bits = bits

    def __enter__(self) -> None:
        self._held = _lock
        self._held.acquire()
        self._saved = ctx.prec
        ctx.prec = self._bits

    def __exit__(self, *exception: object) -> None:
        ctx.prec = self._saved
        self._held.release()


def goal_bits() -> int:
    """The relative accuracy at which an iteration may stop."""
    # The spare bits grow too, so that more precision also cures heavy cancellation.
    return max(ctx.prec - _SPARE_BITS - max(ctx.prec - 128, 0) // 8, 8)


def enclose(
    evaluate: Callable[[], arb | Fraction],
    digits: int,
    ceiling: int | None = None,
    effort: Effort = negligible,
) -> tuple[Fraction, Fraction]:
    """Rationals around a value that is not negative, capped at `ceiling`, good to `digits` digits.

    `evaluate` is called at rising precision until its ball is narrow enough, but never at one
    whose `effort` is past the limit.
    """
    accuracy, bits = _accuracy(digits), 0
    for bits in _precisions(digits, effort):
        with working_precision(bits):
            value = evaluate()
            if isinstance(value, Fraction):
                capped = value if ceiling is None else min(value, Fraction(ceiling))
                return capped, capped
            if ceiling is not None and value >= ceiling:
                return Fraction(ceiling), Fraction(ceiling)
            if _is_narrow(value, accuracy):
                lower, upper = ends(value)
                if ceiling is not None and upper.numerator > ceiling * upper.denominator:
                    upper = Fraction(ceiling)
                return lower if lower.numerator > 0 else Fraction(0), upper
    check_effort(effort, digits)
    raise PrecisionError(
        f"{digits} digits were not reached with {bits} bits of precision, which is the limit for "
        "these inputs"
    )


def check_effort(effort: Effort, digits: int) -> None:
    """Refuse digits for which every precision costs too much."""

    def refused(count: int) -> bool:
        return not any(_precisions(count, effort))

    if refused(digits):
        most = bisect_left(range(1, digits), True, key=refused)
        raise InputError(
            f"{option('digits')} must be at most {most} for these inputs, not {digits}: more would "
            f"pass the limit of about {MAX_SECONDS} seconds of work"
        )


def first_bits(digits: int) -> int:
    """The least precision at which `enclose` tries for these digits."""
    accuracy = _accuracy(digits)
    return accuracy + _SPARE_BITS + max(accuracy - 68, 0) // 7


def _accuracy(digits: int) -> int:
    return math.ceil((digits + _SPARE_DIGITS) * math.log2(10))


def _precisions(digits: int, effort: Effort) -> Iterator[int]:
    bits = first_bits(digits)
    while bits <= MAX_BITS:
        # A higher precision can cost less, where it lets Arb change its method.
        if bits <= _ORDINARY_BITS or effort(bits) <= MAX_SECONDS:
            yield bits
        bits *= 2


def _is_narrow(value: arb, accuracy: int) -> bool:
    if not value.is_finite():
        return False
    return value.rel_accuracy_bits() >= accuracy or abs(value) < arb((1, -SMALLEST_EXPONENT))
