"""Making a number of whatever a function returns."""

import math
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from numbers import Rational
from typing import Any

import numpy as np

from certified.core.exact.bound import Bound
from certified.crosschecking.judge import Value

# A number beyond 10^±this is taken as that large or that small: its fraction would be enormous.
_DECADES = 2000


@dataclass(frozen=True)
class Reply:
    """A value, or a `failure` that says why there is none. `notes` are oddities along the way."""

    value: Value | None = None
    failure: str = ""
    notes: tuple[str, ...] = ()
    hung: bool = False


def interpret(result: Any) -> Reply:
    kind = type(result).__name__
    if isinstance(result, Bound):
        return Reply(_exact(result.upper if result.side == "upper" else result.lower))
    if result is None or isinstance(result, bool | np.bool_):
        return Reply(failure=f"returned {result}, not a number")
    if isinstance(result, str | bytes):
        return Reply(failure=f"returned a string, not a number: {result[:40]!r}")
    if isinstance(result, complex | np.complexfloating):
        return Reply(failure=f"returned a complex number: {result}")
    if isinstance(result, list | tuple):
        return Reply(failure=f"returned a {kind}, not a number: pick one item in the call")
    if np.ma.is_masked(result):
        return Reply(failure="returned a masked value")
    if (value := _exact(result)) is not None:
        return Reply(failure="returned NaN") if value != value else Reply(value)
    shape = tuple(getattr(result, "shape", ()))
    if math.prod(shape) != 1:
        return Reply(failure=f"returned an array, not a number: {kind} of shape {shape}")
    if hasattr(result, "item"):
        inner = interpret(result.item())
    elif hasattr(result, "__float__"):
        inner = interpret(float(result))
    else:
        return Reply(failure=f"returned an object, not a number: {kind}")
    note = f"returned one number inside an object of type {kind}, which was unwrapped"
    return Reply(inner.value, inner.failure, (note,))


def _exact(number: Any) -> Value | None:
    """The exact value of a scalar, as plain types that can be sent to another process."""
    if isinstance(number, Rational):
        return Fraction(int(number.numerator), int(number.denominator))
    if isinstance(number, Decimal) and number and abs(number.adjusted()) > _DECADES:
        return _far(number.is_signed(), number.adjusted())
    if isinstance(number, float | np.floating | Decimal):
        try:
            return Fraction(*number.as_integer_ratio())
        except OverflowError:
            return float(number)
        except ValueError:
            return math.nan
    if type(number).__name__ == "mpf":
        negative, mantissa, exponent, size = number._mpf_
        if not mantissa:
            return float(number) or Fraction(0)
        if abs(exponent + size) > 4 * _DECADES:
            return _far(negative, exponent + size)
        return (-1 if negative else 1) * int(mantissa) * Fraction(2) ** int(exponent)
    return None


def _far(negative: bool, exponent: int) -> Fraction:
    return (-1 if negative else 1) * Fraction(10) ** (_DECADES if exponent > 0 else -_DECADES)
