"""Fractions of millions of bits, such as the prior mass of a large model.

Python takes quadratic time to reduce these and to write them in decimal, and FLINT does not.
"""

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from numbers import Rational
from typing import cast

from flint import fmpq, fmpz


@Rational.register
@dataclass(frozen=True)
class _Reduced:
    """`Fraction` takes another Rational's terms as they are, without reducing them again."""

    numerator: int
    denominator: int


def quotient(top: Decimal, bottom: Decimal) -> Fraction:
    """The exact ratio of two finite decimals."""
    (first, shift), (second, back) = _split(top), _split(bottom)
    scale = fmpz(10) ** abs(shift - back)
    ratio = fmpq(first * scale, second) if shift > back else fmpq(first, second * scale)
    return Fraction(cast(Fraction, _Reduced(int(ratio.p), int(ratio.q))))


def leading_digits(value: Fraction | int, digits: int) -> Decimal:
    """A decimal that rounds to `digits` digits as `value` does, in either direction."""
    top, bottom = fmpz(abs(value.numerator)), fmpz(value.denominator)
    # log₁₀ 2 is between 0.30102 and 0.30103, so the quotient has digits to spare.
    bits = bottom.bit_length() - top.bit_length() + 1
    shift = digits + 2 + bits * (30103 if bits > 0 else 30102) // 100_000
    scale = fmpz(10) ** abs(shift)
    whole, rest = divmod(top * scale, bottom) if shift > 0 else divmod(top, bottom * scale)
    # One more digit stands for all that were cut off.
    return Decimal(f"{'-' if value.numerator < 0 else ''}{whole}{int(rest != 0)}e{-shift - 1}")


def decimal_length(value: Fraction | int) -> int | None:
    """Enough digits to write the value exactly, if its expansion ends."""
    bottom = value.denominator
    twos = (bottom & -bottom).bit_length() - 1
    odd = fmpz(bottom >> twos)
    # The one power of 5 that can be this long: log₂ 5 is a little above 2.32192809488.
    fives = odd.bit_length() * 10**11 // 232_192_809_488
    if fmpz(5) ** fives != odd:
        return None
    return value.numerator.bit_length() // 3 + abs(twos - fives) + 1


def _split(value: Decimal) -> tuple[fmpz, int]:
    """m and e such that the value is m·10ᵉ."""
    mantissa, _, exponent = format(value, "e").partition("e")
    whole, _, places = mantissa.partition(".")
    return fmpz(whole + places), int(exponent) - len(places)
