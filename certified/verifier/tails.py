"""Binomial tails and divergences.

docs/background/verifier-arithmetic.md derives each error bound.
"""

import math
from collections.abc import Iterable, Iterator
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate, chain, count
from operator import mul

from .basics import G
from .intervals import Interval, Real, between, enclose, exp, ln, power

# B_2k / (2k(2k − 1)) for k = 1, …, 7: the coefficients of Stirling's series.
STIRLING = ["1/12", "-1/360", "1/1260", "-1/1680", "1/1188", "-691/360360", "1/156"]
LOG_BITS = 128


@lru_cache(maxsize=1024)
def log_gamma(x: Interval) -> Interval:
    """ln Γ(x) − ln √(2π) for x > 0. Only differences are used, so the constant cancels."""
    shift = max(0, 64 - int(x.low))
    y = x + shift
    # By Binet's formula the remainder lies between 0 and the first term left out.
    series = between(Fraction(-3617, 122400), 0)
    for coefficient in reversed(STIRLING):
        series = series / (y * y) + Fraction(coefficient)
    rising = math.prod((x + i for i in range(shift)), start=enclose(1))
    return (y - Fraction(1, 2)) * ln(y) - y + series / y - ln(rising)


def log_rising(a: Real, n: int) -> Interval:
    """L(a, n) = ln(a(a + 1)…(a + n − 1)). In particular L(1, n) = ln n!."""
    return log_gamma(enclose(a) + n) - log_gamma(enclose(a))


def falling_terms(n: int, top: int, drop: int, bottom: int, rise: int) -> Iterator[int]:
    """r₁, r₁r₂, … in units of 1/unit(n), for rᵢ₊₁ = (top − i·drop)/(bottom + i·rise).

    The ratios must lie in [0, 1] and reach 0 after at most n terms. A step keeps at most the loss
    so far and adds under one unit, so all terms together, even those left out, lose under n² units.
    """
    term = unit(n)
    while term := term * top // bottom:
        yield term
        top -= drop
        bottom += rise


def unit(n: int) -> int:
    return (n * n) << 72


def one_plus_sum(n: int, terms: Iterable[int]) -> Interval:
    """1 plus the exact sum of the series that `falling_terms` rounds down."""
    low = unit(n) + sum(terms)
    return between(low, low + n * n) / unit(n)


def masses_below(k: int, n: int, p: Fraction) -> Iterator[int]:
    """Binomial(n, p)'s masses at k − 1, k − 2, …, relative to that at k ≤ (n + 1)p."""
    if k == 0:
        return iter(())
    right, wrong = p.numerator, p.denominator - p.numerator
    return falling_terms(n, k * wrong, wrong, (n - k + 1) * right, right)


@lru_cache(maxsize=256)
def choose(n: int, k: int) -> Interval:
    return exp(log_rising(n - k + 1, k) - log_rising(1, k))


def cdf(j: int, n: int, p: Fraction) -> Interval:
    """F(j; n, p). The smaller tail is summed, from its largest term."""
    if j >= n or p == 0:
        return enclose(1)
    if p == 1:
        return enclose(0)
    if j > (n + 1) * p:
        return enclose(1) - cdf(n - j - 1, n, 1 - p)
    mass = choose(n, j) * power(p, j) * power(1 - p, n - j)
    return mass * one_plus_sum(n, masses_below(j, n, p))


NEGLIGIBLE = between(0, exp(-70))


@lru_cache(maxsize=2**18)
def bin_loss(j: int, n: int, b: int) -> Interval:
    """F(j; n, (1 + b/G)/2). Far from j, Hoeffding's bound exp(−2(np − j)²/n) is enough."""
    distance = n * (G + b) - 2 * G * j  # 2G(np − j), so the test is 2(np − j)²/n ≥ 70
    if distance**2 >= 140 * n * G * G:
        return NEGLIGIBLE if distance > 0 else enclose(1) - NEGLIGIBLE
    return cdf(j, n, Fraction(G + b, 2 * G))


@lru_cache(maxsize=256)
def xi(m: int) -> Interval:
    return one_plus_sum(m, falling_terms(m, m, 1, m, 0))


def kl_beyond(q: Real, p: Real) -> Interval:
    """kl(q‖p) if q < p < 1, else 0 or infinity. It reaches c > 0 just if p ≥ kl⁺(q, c)."""

    def at(q: Decimal, p: Decimal) -> Interval:
        if p >= 1 or p <= q:
            return enclose(Decimal("Infinity" if p >= 1 else 0))
        rest = enclose(1) - q
        return rest * ln(rest / (enclose(1) - p)) + (ln(enclose(q) / p) * q if q else 0)

    # It rises with p and falls with q, and q is not negative.
    q, p = enclose(q), enclose(p)
    return between(at(q.high, p.low), at(max(q.low, Decimal(0)), p.high))


@lru_cache(maxsize=2**16)
def log_step(x: int) -> int:
    """ln(1 + 1/x) = 2(y + y³/3 + …) for y = 1/(2x + 1) ≤ 1/3, less under 2⁸ units of 2⁻¹²⁸."""
    y = (1 << 2 * LOG_BITS) // (2 * x + (1 << LOG_BITS))
    term, square, odd, result = 2 * y, y * y >> LOG_BITS, 1, 0
    while term:
        result += term // odd
        term, odd = term * square >> LOG_BITS, odd + 2
    return result


@lru_cache(maxsize=1024)
def mean_log_rising(a: Interval, n: int, q: Fraction) -> Interval:
    """E L(a, k) for k ~ Binomial(n, q): the tangent at the mode, plus the mean excess over it."""
    mode, one = min(n, math.floor((n + 1) * q)), 1 << LOG_BITS
    tangent = log_rising(a, mode) + ln(a + mode) * (n * q - mode)
    above, below = list(masses_below(n - mode, n, 1 - q)), list(masses_below(mode, n, q))
    start, first = int((a * one).low), int((ln((a + 1) / a) * one).low)

    def excesses(ks: Iterable[int]) -> Iterator[int]:
        """The second differences of L are ln(1 + 1/(a + k)), so two running sums undo them."""
        return accumulate(accumulate(log_step(start + k * one) if k else first for k in ks))

    weighted = sum(map(mul, above, chain([0], excesses(count(mode)))))
    weighted += sum(map(mul, below, excesses(count(mode - 1, -1))))
    # Each side's masses are short by less than n² units in all, and no excess is above `largest`.
    largest = ln((a + n) / a) * n
    excess = enclose(weighted) / one + between(0, largest * (2 * n * n))
    mass = unit(n) + sum(above) + sum(below)
    # An excess holds at most n² second differences. Each is off by less than 2³⁰ units, provided
    # that a is known to 38 digits and is above 10^−1004000, as the limits on a mass ensure.
    error = Fraction(n * n << 30, one)
    return tangent + excess / between(mass, mass + 2 * n * n) + between(-error, error)
