"""Decimal arithmetic that rounds outward.

docs/background/verifier-arithmetic.md derives each step.
"""

from __future__ import annotations

import decimal
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

TRAPS = [decimal.InvalidOperation, decimal.DivisionByZero, decimal.Overflow]
DOWN, UP = (
    decimal.Context(40, rounding, decimal.MIN_EMIN, decimal.MAX_EMAX, clamp=0, traps=TRAPS)
    for rounding in (decimal.ROUND_FLOOR, decimal.ROUND_CEILING)
)


@dataclass(frozen=True, slots=True)
class Interval:
    """Two decimals with the exact value between them."""

    low: Decimal
    high: Decimal

    def __add__(self, other: Real) -> Interval:
        other = enclose(other)
        return Interval(DOWN.add(self.low, other.low), UP.add(self.high, other.high))

    def __sub__(self, other: Real) -> Interval:
        other = enclose(other)
        return Interval(DOWN.subtract(self.low, other.high), UP.subtract(self.high, other.low))

    def __mul__(self, other: Real) -> Interval:
        other = enclose(other)
        if self.low >= 0 <= other.low:
            return Interval(DOWN.multiply(self.low, other.low), UP.multiply(self.high, other.high))
        ends = [(a, b) for a in (self.low, self.high) for b in (other.low, other.high)]
        low = min(DOWN.multiply(a, b) for a, b in ends)
        return Interval(low, max(UP.multiply(a, b) for a, b in ends))

    def __truediv__(self, other: Real) -> Interval:
        other = enclose(other)
        if other.low <= 0:
            raise ArithmeticError("a divisor is not known to be positive")
        return self * Interval(DOWN.divide(1, other.high), UP.divide(1, other.low))


Real = Interval | Fraction | Decimal | int


def enclose(x: Real) -> Interval:
    if isinstance(x, Interval):
        return x
    if isinstance(x, (Decimal, int)):
        return Interval(Decimal(x), Decimal(x))
    return Interval(DOWN.divide(x.numerator, x.denominator), UP.divide(x.numerator, x.denominator))


def between(low: Real, high: Real) -> Interval:
    return Interval(enclose(low).low, enclose(high).high)


def total(terms: Iterable[Real]) -> Interval:
    return sum(map(enclose, terms), enclose(0))


# Decimal's ln and exp are correctly rounded to nearest in every mode, so each end steps outward.
@lru_cache(maxsize=1024)
def ln(x: Real) -> Interval:
    x = enclose(x)
    low = DOWN.ln(x.low)
    # ln is concave, so its tangent at the lower end stays above it.
    rise = UP.divide(UP.subtract(x.high, x.low), x.low)
    return Interval(DOWN.next_minus(low), UP.add(UP.next_plus(low), rise))


def exp(x: Real) -> Interval:
    x = enclose(x)
    return Interval(DOWN.next_minus(DOWN.exp(x.low)), UP.next_plus(UP.exp(x.high)))


def sqrt(x: Real) -> Interval:
    return exp(ln(x) / 2)


def power(base: Fraction, exponent: int) -> Interval:
    """For a base that is not negative."""
    x, low, high = enclose(base), Decimal(1), Decimal(1)
    for bit in f"{exponent:b}":
        low, high = DOWN.multiply(low, low), UP.multiply(high, high)
        if bit == "1":
            low, high = DOWN.multiply(low, x.low), UP.multiply(high, x.high)
    return Interval(low, high)
