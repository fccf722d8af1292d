"""Users' numbers as exact rationals."""

import math
import re
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from functools import lru_cache
from numbers import Integral, Rational, Real
from typing import Any

from certified.core.exact.defaults import DECIMALS
from certified.core.exact.rounding import LARGE_BITS
from certified.errors import InputError

Number = int | float | str | Fraction | Decimal

# Without a limit, the eleven characters of 1e999999999 would take minutes and gigabytes.
MAX_EXPONENT = 10_000
# The format gives a prior mass six digits of exponent: 1e-999999 pays for a model of 405 KiB.
MAX_MASS_EXPONENT = 999_999

_DECIMAL = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.ASCII | re.IGNORECASE)


def to_fraction(value: object, name: str, max_exponent: int = MAX_EXPONENT) -> Fraction:
    """The exact value; a float stands for its binary value. `name` is for the error message."""
    if type(value) is float and math.isfinite(value):
        return Fraction(*value.as_integer_ratio())
    value = _unwrapped(value)
    if isinstance(value, str):
        return _parse(value, name, max_exponent)
    if isinstance(value, Decimal):
        return _from_decimals(value, Decimal(1), name, max_exponent)
    if isinstance(value, bool) or not isinstance(value, Real):
        raise _not_a_number(value, name)
    if isinstance(value, Integral):
        return Fraction(int(value))
    if isinstance(value, Fraction) and type(value.numerator) is type(value.denominator) is int:
        return Fraction(value)
    if isinstance(value, Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    try:
        return Fraction(*value.as_integer_ratio())  # type: ignore[attr-defined]
    except (ValueError, OverflowError):
        raise InputError(f"{name} must be a finite number, not {value}") from None
    except AttributeError:
        raise InputError(
            f"{name} is a {type(value).__name__}, which has no exact value here; pass it as text"
        ) from None


def as_printed(value: object, name: str) -> Fraction:
    """The exact value; a float stands for the decimal that it prints as."""
    value = _unwrapped(value)
    binary = to_fraction(value, name)
    if isinstance(value, Real) and not isinstance(value, Rational):
        return _parse(float.__repr__(value) if isinstance(value, float) else str(value), name)
    return binary


def larger_reading(value: object, name: str) -> Fraction:
    return _readings(value, name)[1]


def smaller_reading(value: object, name: str) -> Fraction:
    return _readings(value, name)[0]


def to_integer(value: object, name: str) -> int:
    if type(value) is int:
        return value
    exact = to_fraction(value, name)
    if exact.denominator != 1 or exact != as_printed(value, name):
        raise InputError(f"{name} must be a whole number, not {shown(value)}")
    return exact.numerator


def entries_of(text: str) -> list[str]:
    """Numbers that commas separate, or else spaces. A mixture is left to fail as a number."""
    return text.split(",") if "," in text else text.split()


def shown(value: object) -> str:
    """A user's value for an error message, cut short if it is long."""
    try:
        text = repr(str(value)) if isinstance(value, str) else str(value)
    except ValueError:
        return "a number of thousands of digits"
    return text if len(text) <= 60 else f"{text[:57]}..."


def _readings(value: object, name: str) -> tuple[Fraction, Fraction]:
    """The least and the greatest number that the value may stand for."""
    if isinstance(value, float | str):
        return _remembered_readings(value, name)
    return _ends(value) or _sorted_readings(value, name)


def _ends(value: object) -> tuple[Fraction, Fraction] | None:
    """Those of a `Bound`."""
    lower, upper = getattr(value, "lower", None), getattr(value, "upper", None)
    if isinstance(lower, Fraction) and isinstance(upper, Fraction):
        return Fraction(lower), Fraction(upper)
    return None


def _not_a_number(value: object, name: str) -> InputError:
    if _ends(value):
        return InputError(
            f"{name} must be one exact number, but a Bound is an enclosure, and neither end is "
            "the safe one here; pass its .lower or its .upper"
        )
    # A tensor or a ball prints as a number, which would hide the cause.
    plain = value is None or isinstance(value, bool | list | tuple | dict | set | bytes)
    kind = "" if plain else f", which is of the type {type(value).__name__}"
    return InputError(f"{name} must be a number, not {shown(value)}{kind}")


def _sorted_readings(value: Any, name: str) -> tuple[Fraction, Fraction]:
    binary, printed = to_fraction(value, name), as_printed(value, name)
    return (binary, printed) if binary <= printed else (printed, binary)


# A loop over a bound passes the same δ each time.
_remembered_readings = lru_cache(maxsize=64, typed=True)(_sorted_readings)


def _unwrapped(value: object) -> object:
    """The scalar in a numpy array of no dimensions."""
    if type(value).__name__ == "ndarray" and getattr(value, "shape", None) == ():
        return value[()]  # type: ignore[index]
    return value


def _parse(text: str, name: str, max_exponent: int = MAX_EXPONENT) -> Fraction:
    parts = [part.strip() for part in text.replace("−", "-").split("/")]
    if len(parts) > 2 or not all(_DECIMAL.fullmatch(part) for part in parts):
        raise InputError(
            f"{name} must be a finite number such as 0.05, 3/80 or 1e-6, not {shown(text)}"
        )
    try:
        top, bottom, *_ = (Decimal(part, DECIMALS) for part in (*parts, "1"))
    except InvalidOperation:
        raise out_of_range(name, max_exponent) from None
    if not bottom:
        raise InputError(f"{name} divides by zero: {shown(text)}")
    return _from_decimals(top, bottom, name, max_exponent)


def _from_decimals(top: Decimal, bottom: Decimal, name: str, max_exponent: int) -> Fraction:
    if not top.is_finite():
        raise InputError(f"{name} must be a finite number, not {top}")
    exponent = max(abs(top.adjusted()), abs(bottom.adjusted()))
    if exponent > max_exponent:
        raise out_of_range(name, max_exponent)
    if 3 * (exponent + len(str(top)) + len(str(bottom))) > LARGE_BITS:
        from certified.core.exact.large import quotient

        return quotient(top, bottom)
    return Fraction(top) if bottom == 1 else Fraction(top) / Fraction(bottom)


def out_of_range(name: str, max_exponent: int) -> InputError:
    return InputError(f"{name} has an exponent beyond the limit of ±{max_exponent}")
