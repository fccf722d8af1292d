"""The edge between exact rationals and Arb balls."""

from fractions import Fraction

from flint import arb, fmpq

# An end point nearer to 0 than 2^-SMALLEST_EXPONENT is rounded outward: as a fraction, a value
# such as exp(-1e12) would not fit in memory.
SMALLEST_EXPONENT = 2**18

Real = arb | Fraction | int


def ball(value: Real) -> arb:
    if isinstance(value, Fraction):
        if value.denominator == 1:
            return arb(value.numerator)
        return arb(fmpq(value.numerator, value.denominator))
    return arb(value)


def log(value: Fraction | int) -> arb:
    """The logarithm of a positive rational, with full relative accuracy near 1 too."""
    if value.denominator < 2 * value.numerator < 4 * value.denominator:
        return ball(value - 1).log1p()
    return ball(value).log()


def minimum(first: arb, second: arb) -> arb:
    """An enclosure of the smaller value. It is NaN if either is."""
    return arb.nan() if first.is_nan() or second.is_nan() else first.min(second)


def maximum(first: arb, second: arb) -> arb:
    return -minimum(-first, -second)


def square_root(value: arb) -> arb:
    """The root of a value known not to be negative, though its ball may reach below 0."""
    if value > 0 or not value.is_finite():
        return value.sqrt()
    return arb(0).union(value.abs_upper().sqrt())


def ends(value: arb) -> tuple[Fraction, Fraction]:
    """Rationals below and above a finite ball."""
    return -_rounded_up(value.neg(exact=True).upper()), _rounded_up(value.upper())


def point(value: arb) -> Fraction:
    """The value of an exact ball."""
    return _dyadic(*map(int, value.man_exp()))


def _dyadic(mantissa: int, exponent: int) -> Fraction:
    return Fraction(mantissa << exponent) if exponent >= 0 else Fraction(mantissa, 1 << -exponent)


def _rounded_up(value: arb) -> Fraction:
    mantissa, exponent = map(int, value.man_exp())
    if mantissa.bit_length() + exponent < -SMALLEST_EXPONENT:
        return Fraction(1, 1 << SMALLEST_EXPONENT) if mantissa > 0 else Fraction(0)
    return _dyadic(mantissa, exponent)
