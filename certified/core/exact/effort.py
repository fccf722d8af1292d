"""What an evaluation costs at a given precision, so that a hopeless one is refused at once.

An estimate is in seconds of one current core. It comes from the inputs and never from a clock, so
every machine refuses the same calls. No result depends on it.
"""

import math
from collections.abc import Callable
from fractions import Fraction

MAX_SECONDS = 30

# Arb's series for ξ serves up to this many rows per bit, and only by luck past this many rows.
_SERIES_REACH, _SERIES_ROWS = 100, 10**6

# From the working precision, in bits, to seconds.
Effort = Callable[[int], float]


def negligible(bits: int) -> float:
    return 0.0


def of_logarithms(count: int) -> Effort:
    return lambda bits: count * 1.3e-10 * math.pow(bits, 1.6)


def of_xi(samples: int) -> Effort:
    """Arb sums a series if the precision is high for this size, and otherwise integrates."""

    def seconds(bits: int) -> float:
        if samples <= min(_SERIES_REACH * bits, _SERIES_ROWS):
            return 2.5e-6 * math.sqrt(samples * bits) + of_logarithms(80)(bits)
        return 2.7 * math.pow(bits / 3860, 2.8)

    return seconds


def of_tail(k: int, n: int, p: Fraction) -> Effort:
    """For P[Binomial(n, p) ≤ k]."""
    if not (0 <= k < n and 0 < p < 1):
        return negligible
    z_squared = float(min((n * p - k) ** 2 / (n * p * (1 - p)), Fraction(10**9)))
    terms = k if (n + 1) * p >= k + 1 else n - k - 1
    return lambda bits: _tail_seconds(terms, n, z_squared, bits)


def of_tail_at(level: Fraction, terms: int, n: int) -> Effort:
    """For a tail of this many terms that is about `level`."""
    a, b = level.numerator, level.denominator
    # Pólya's approximation to the normal quantile.
    z_squared = math.pi / 2 * (2 * math.log(b) - math.log(4 * a * (b - a)))
    return lambda bits: _tail_seconds(terms, n, z_squared, bits)


def of_tail_inverse(level: Fraction, terms: int, n: int) -> Effort:
    """For the p at which the smaller tail, of this many terms, is `level` or its complement."""
    if not 0 < terms < n:
        return negligible
    tail = of_tail_at(level, terms, n)

    def seconds(bits: int) -> float:
        # Each of Newton's steps doubles a float's bits. Past eight steps, it starts afresh.
        steps = max(math.log2(bits / 64), 1) + 1
        return (steps if steps <= 8 else steps + 12) * (tail(bits) + 12 * _level_seconds(bits))

    return seconds


def of_gaffke(distinct: int) -> Effort:
    """For so many different values. The path's steps and their nodes each grow with the bits."""

    def seconds(bits: int) -> float:
        nodes = 0.15 * bits * bits
        moments = distinct * bits * 3e-7 * (1 + bits / 500)
        return nodes * (min(distinct, 60) + 3) * (2e-6 + of_logarithms(3)(bits)) + moments

    return seconds


def _tail_seconds(terms: int, n: int, z_squared: float, bits: int) -> float:
    """The continued fraction is deep near the centre of a large sample, and shallow far from it."""
    nats = 0.6 * bits - 25
    far = nats * nats / (4 * max(z_squared, 1e-3)) + nats / 4
    central = max(math.cbrt(nats * nats * (min(terms, n - terms) + 1) / 2), nats / 6)
    return min(terms, 1 / (1 / far + 1 / central)) * _level_seconds(bits)


def _level_seconds(bits: int) -> float:
    return 2e-6 + 3e-9 * bits + 2.6e-12 * bits * bits
