"""Evaluating a formula until its digits settle, and holding an enclosure to it."""

import math
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from certified.crosschecking.oracle.arithmetic import Real, mp, real
from certified.crosschecking.oracle.formulas import FORMULAS
from certified.errors import InputError, PrecisionError

MAX_DIGITS = 1000
EXTRA_DIGITS = 10

_GUARD_BITS = (32, 64, 128, 512, 2048, 8192)
# An enclosure cannot tell a smaller value from 0.
_NEGLIGIBLE_BITS = 2**19

_lock = threading.Lock()


@dataclass(frozen=True)
class Opinion:
    value: str
    inside: bool


def check_digits(digits: int) -> None:
    if digits > MAX_DIGITS:
        raise InputError(f"a second opinion goes up to {MAX_DIGITS} digits, not {digits}")


def second_opinion(
    name: str,
    values: Mapping[str, object],
    lower: Fraction,
    upper: Fraction,
    digits: int,
    ceiling: int | None = 1,
) -> Opinion:
    """The formula at exact inputs, to more than `digits` digits, and whether it is enclosed."""
    check_digits(digits)
    bits = math.ceil((digits + EXTRA_DIGITS) * math.log2(10))
    with _lock:
        value = _settled(name, values, bits, ceiling)
        doubt = mp.ldexp(abs(value), -bits)
        inside = real(lower) - doubt <= value <= real(upper) + doubt
        return Opinion(mp.nstr(value, digits + EXTRA_DIGITS), bool(inside))


def _settled(name: str, values: Mapping[str, object], bits: int, ceiling: int | None) -> Real:
    previous = mp.nan
    for guard in _GUARD_BITS:
        mp.prec = bits + guard
        value = FORMULAS[name](**values)
        if ceiling is not None and value > ceiling:
            value = mp.mpf(ceiling)
        if mp.mag(value) < -_NEGLIGIBLE_BITS:
            value = mp.zero
        if abs(value - previous) <= mp.ldexp(abs(value), -bits):
            return value
        previous = value
    raise PrecisionError(f"the second opinion on {name} did not settle")
