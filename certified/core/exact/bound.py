"""`Bound`: an enclosure that rounds toward its safe side in every conversion."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar

from certified.core.exact.effort import Effort, negligible
from certified.core.exact.numbers import shown, to_integer
from certified.core.exact.rounding import (
    Side,
    exact_text,
    format_directed,
    to_decimal,
    to_float,
    to_text,
)
from certified.errors import InputError
from certified.system.caller import option

if TYPE_CHECKING:
    from flint import arb

DEFAULT_DIGITS = 17
MAX_DIGITS = 50_000
# Enough to write out any end point. round() and format() take time and memory for each place.
_MAX_PLACES = 10**6

Comparable = int | float | Fraction | Decimal


class _End(Fraction):
    """An exact end point whose `float()`, `format()` and `round()` move away from the enclosure."""

    __slots__ = ()
    side: ClassVar[Side]

    def __float__(self) -> float:
        return to_float(Fraction(self.numerator, self.denominator), self.side)

    def __format__(self, spec: str) -> str:
        if places := re.search(r"\.(\d+)\D?$", spec):
            _check_places(int(places[1]))
        return format_directed(self, spec, self.side) if spec else str(self)

    def __round__(self, ndigits: int | None = None) -> Any:
        _check_places(ndigits or 0)
        scale = Fraction(10) ** (ndigits or 0)
        whole = (math.ceil if self.side == "upper" else math.floor)(self * scale)
        return whole if ndigits is None else whole / scale

    def __str__(self) -> str:
        return exact_text(self)

    def __repr__(self) -> str:
        return f"Fraction('{self}')"


def _check_places(places: int) -> None:
    if abs(places) > _MAX_PLACES:
        raise InputError(f"a bound rounds to at most 10^6 places, not {shown(places)}")


class _LowerEnd(_End):
    __slots__ = ()
    side = "lower"


class _UpperEnd(_End):
    __slots__ = ()
    side = "upper"


@dataclass(frozen=True, repr=False)
class Bound:
    """The exact value of a formula lies between the fractions `lower` and `upper`.

    `side` says which of them is safe. `float()`, `str()`, `format()`, `round()` and comparisons
    all use that one, and round outward.
    """

    lower: Fraction
    upper: Fraction
    side: Side = "upper"
    _witness: tuple[tuple[str, int | Fraction], ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "lower", _LowerEnd(self.lower))
        object.__setattr__(self, "upper", _UpperEnd(self.upper))

    @property
    def witness(self) -> Mapping[str, int | Fraction]:
        """The parameters that were searched, by name."""
        return MappingProxyType(dict(self._witness))

    def to_dict(self) -> dict[str, object]:
        """Ready for JSON, with numbers as exact strings."""
        fields: dict[str, object] = {
            "lower": str(self.lower),
            "upper": str(self.upper),
            "side": self.side,
        }
        if self._witness:
            fields["witness"] = {name: exact_text(value) for name, value in self._witness}
        return fields

    @property
    def _safe(self) -> Fraction:
        return self.upper if self.side == "upper" else self.lower

    def __float__(self) -> float:
        return float(self._safe)

    def __str__(self) -> str:
        return str(self._safe)

    def __format__(self, spec: str) -> str:
        return format(self._safe, spec)

    def __round__(self, places: int = 0) -> float:
        nearest = float(min(round(self._safe, places), Fraction(10**308)))
        # The float of 0.03 is a little below 0.03, which matters only if the bound is between.
        return max(nearest, float(self)) if self.side == "upper" else min(nearest, float(self))

    def __repr__(self) -> str:
        lower = to_text(self.lower, DEFAULT_DIGITS, "lower")
        upper = to_text(self.upper, DEFAULT_DIGITS, "upper")
        return f"Bound(lower={lower}, upper={upper}, side={self.side!r})"

    def __lt__(self, other: "Bound | Comparable") -> bool:
        return self._safe < _comparable(other)

    def __le__(self, other: "Bound | Comparable") -> bool:
        return self._safe <= _comparable(other)

    def __gt__(self, other: "Bound | Comparable") -> bool:
        return self._safe > _comparable(other)

    def __ge__(self, other: "Bound | Comparable") -> bool:
        return self._safe >= _comparable(other)


def _comparable(other: Bound | Comparable) -> Comparable:
    return other._safe if isinstance(other, Bound) else other


def read_digits(digits: object, most: int = MAX_DIGITS) -> int:
    count = to_integer(digits, "digits")
    if not 1 <= count <= most:
        raise InputError(f"{option('digits')} must be from 1 to {most}, not {shown(digits)}")
    return count


def bound_of(
    evaluate: Callable[[], "arb | Fraction"],
    digits: object = DEFAULT_DIGITS,
    *,
    side: Side = "upper",
    ceiling: int | None = 1,
    witness: Mapping[str, int | Fraction] | None = None,
    effort: Effort = negligible,
) -> Bound:
    """Evaluate a formula whose value is not negative, and round it outward to `digits` digits."""
    from certified.core.exact.precision import enclose

    count = read_digits(digits)
    lower, upper = enclose(evaluate, count, ceiling, effort)
    return Bound(
        Fraction(to_decimal(lower, count, "lower")),
        Fraction(to_decimal(upper, count, "upper")),
        side,
        tuple(witness.items()) if witness else (),
    )
