"""Directed conversion of exact rationals to floats, decimals and text."""

import math
from decimal import (
    MAX_EMAX,
    MAX_PREC,
    MIN_EMIN,
    ROUND_CEILING,
    ROUND_FLOOR,
    Context,
    Decimal,
    localcontext,
)
from fractions import Fraction
from functools import lru_cache
from typing import Literal

Side = Literal["upper", "lower"]

# From this length on, FLINT is quicker than Python. It is loaded only then.
LARGE_BITS = 4000


def to_decimal(value: Fraction | int, digits: int, side: Side) -> Decimal:
    """Round to `digits` significant digits: up for the side "upper", down for "lower"."""
    context = _context(digits, side)
    if _is_large(value):
        from certified.core.exact.large import leading_digits

        return context.normalize(leading_digits(value, digits))
    return context.normalize(context.divide(value.numerator, value.denominator))


def to_text(value: Fraction | int, digits: int, side: Side) -> str:
    rounded = to_decimal(value, digits, side)
    return format(rounded, "f" if -7 < rounded.adjusted() < 21 else "e")


def to_percent(value: Fraction, digits: int, side: Side) -> str:
    return f"{to_text(value * 100, digits, side)}%"


def to_float(value: Fraction, side: Side) -> float:
    """The nearest float that is on that side both as a binary value and as it prints."""
    direction = 1 if side == "upper" else -1
    try:
        result = value.numerator / value.denominator
    except OverflowError:
        result = math.nextafter(math.inf if value > 0 else -math.inf, 0)
    while math.isfinite(result) and any(
        direction * (reading - value) < 0 for reading in (Fraction(result), Fraction(repr(result)))
    ):
        result = math.nextafter(result, direction * math.inf)
    return result


def format_directed(value: Fraction, spec: str, side: Side) -> str:
    """`format` with a float's specification, rounding toward `side`."""
    places = _decimal_digits(value) or 50
    rounded = to_decimal(value, places, side)
    with localcontext(_context(MAX_PREC, side)):
        return format(rounded, spec)


def exact_text(value: Fraction | int) -> str:
    """Text that loses nothing: a decimal if there is one, and otherwise a fraction."""
    if value.denominator == 1:
        return _integer_text(value.numerator)
    digits = _decimal_digits(value)
    if digits is None:
        return f"{_integer_text(value.numerator)}/{_integer_text(value.denominator)}"
    return to_text(value, digits, "upper")


def _decimal_digits(value: Fraction | int) -> int | None:
    """Enough digits to write the value exactly, if its expansion ends."""
    if _is_large(value):
        from certified.core.exact.large import decimal_length

        return decimal_length(value)
    places = value.denominator.bit_length()
    if pow(10, places, value.denominator):
        return None
    return value.numerator.bit_length() // 3 + places + 1


def _integer_text(value: int) -> str:
    if value.bit_length() > LARGE_BITS:
        from flint import fmpz

        return str(fmpz(value))
    # Unlike `str`, this has no limit on digits for a caller to have lowered.
    return str(Decimal(value))


def _is_large(value: Fraction | int) -> bool:
    return max(value.numerator.bit_length(), value.denominator.bit_length()) > LARGE_BITS


# Making a context takes longer than rounding in it. Only its flags change, and nothing reads them.
@lru_cache(maxsize=64)
def _context(digits: int, side: Side) -> Context:
    rounding = ROUND_CEILING if side == "upper" else ROUND_FLOOR
    return Context(digits, rounding, MIN_EMIN, MAX_EMAX, capitals=0, clamp=0, flags=[], traps=[])
