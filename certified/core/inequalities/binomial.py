"""Binomial tails: F(k; n, p) = P[Binomial(n, p) ≤ k]."""

import math
from bisect import bisect_left
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache

from flint import arb, arb_poly, ctx

from certified.core.exact.balls import ball
from certified.core.exact.precision import goal_bits


def log_choose(n: int, k: int) -> arb:
    return _log_factorial(n, ctx.prec) - arb(k + 1).lgamma() - arb(n - k + 1).lgamma()


# The counts of errors change from call to call far more often than the number of rows.
@lru_cache(maxsize=32)
def _log_factorial(n: int, precision: int) -> arb:
    return arb(n + 1).lgamma()


def term(k: int, n: int, p: Fraction, log_ways: arb | None = None) -> arb:
    """P[Binomial(n, p) = k] for 0 < p < 1. `log_ways` is ln C(n, k), if it is at hand."""
    ways = log_choose(n, k) if log_ways is None else log_ways
    hits, total = p.numerator, p.denominator
    misses = total - hits
    log_hit, log_miss = -(arb(misses) / hits).log1p(), -(arb(hits) / misses).log1p()
    return (ways + k * log_hit + (n - k) * log_miss).exp()


def lower_tail(k: int, n: int, p: Fraction) -> arb:
    """F(k; n, p), with full relative accuracy."""
    if k < 0 or (p == 1 and k < n):
        return arb(0)
    if k >= n or p == 0:
        return arb(1)
    if (n + 1) * p < k + 1:
        return 1 - lower_tail(n - k - 1, n, 1 - p)
    return term(k, n, p) * tail_over_term(k, n, p, goal_bits() + 4)


def upper_tail(k: int, n: int, p: Fraction) -> arb:
    """1 − F(k; n, p), with full relative accuracy."""
    return lower_tail(n - k - 1, n, 1 - p)


def tail_over_term(k: int, n: int, p: Fraction, bits: int) -> arb:
    """F(k; n, p) over its last term, to about `bits` bits, for k < n and k < (n+1)p < n+1."""
    hits, total = p.numerator, p.denominator
    # Room for the rounding errors, and for a first β that is far below 1.
    scale = max(bits + k.bit_length() + 8, 2 * n.bit_length() + 24)
    scale += max(0, total.bit_length() - ((n + 1) * hits - k * total).bit_length())
    depth = _likely_depth(k, n, p, bits)
    while True:
        low, high = _continued_fraction(k, n, hits, total, min(depth, k), scale)
        if depth >= k or (high - low) << bits <= low:
            fraction = arb((low, -scale)).union(arb((high, -scale)))
            return arb((n - k) * hits) / total / fraction
        depth *= 2


def _continued_fraction(
    k: int, n: int, hits: int, total: int, depth: int, scale: int
) -> tuple[int, int]:
    """Integers below and above 2^scale · (β₁ + α₂/(β₂ + α₃/(β₃ + …))).

    This is DiDonato and Morris's fraction for I_x(a, b), with a = n − k, b = k + 1 and x = 1 − p.
    It ends at β_b, and every α and β before that is positive. So the part below `depth` lies
    between its first β and infinity, and rounding each level outward brackets the whole.
    """
    a, b = n - k, k + 1
    misses = total - hits
    # Fixed-point values, each less than one unit too small.
    x = (misses << scale) // total
    x_squared = (misses * misses << 2 * scale) // (total * total)
    start = (((n + 1) * hits - k * total) << scale) // total
    rise = ((total + hits) << scale) // total
    # What rounding can take from a β, and from an α/β, as every β below the first exceeds 1.
    beta_error = depth + b + 4
    ratio_error = ((n + depth) * b * (depth + 1) >> scale) + 2
    error = beta_error + ratio_error

    # At level i these are a + i, start + i·rise, i(b − i) and a + 2i − 1.
    rest, line, pairs, d = a + depth, start + depth * rise, depth * (b - depth), a + 2 * depth - 1
    low = rest * line // (d + 2) + (pairs * x // d + (depth << scale) if depth else 0)
    # A `high` of 0 stands for infinity.
    high = low + beta_error if depth == k else 0
    for i in range(depth - 1, -1, -1):
        rest, line = rest - 1, line - rise
        alpha = rest * (n + i + 1) * pairs * x_squared // (d * d)
        beta = rest * line // d
        if i:
            pairs, d = i * (b - i), d - 2
            beta += pairs * x // d + (i << scale)
        low, high = beta + alpha // high if high else beta, beta + alpha // low + error
    return low, high


def _likely_depth(k: int, n: int, p: Fraction, bits: int) -> int:
    """Untrusted: the depth that the fraction needs, fitted to its normal and central limits."""
    hits, total = p.numerator, p.denominator
    lead = (n + 1) * hits - k * total
    z_squared = min(lead * lead * 1024 // (n * hits * (total - hits)), 2**40) / 1024
    nats = 0.7 * bits + 2
    normal = nats * nats / (4 * max(z_squared, 1e-3)) + nats / 4
    central = math.cbrt(nats * nats * (min(k, n - k) + 1) / 2)
    return math.ceil(1 / (1 / normal + 1 / central)) + 6


def weighted_lower_tails(
    k: int, n: int, counts: Iterable[tuple[Fraction | int, int]], scale: int = 1
) -> arb:
    """Σ count·F(k; n, p) over pairs (scale·p, count), for 0 ≤ k < n."""
    pairs = sorted(counts)
    middle = bisect_left(pairs, (Fraction(scale * (k + 1), n + 1), 0))
    below = [(scale - hits, count) for hits, count in reversed(pairs[:middle])]
    certain = sum(count for _, count in below)
    missing = _small_tails(n - k - 1, n, scale, ctx.prec).sum(below, certain)
    return certain - missing + _small_tails(k, n, scale, ctx.prec).sum(pairs[middle:], certain)


class _SmallTails(dict[Fraction | int, arb]):
    """F(k; n, p) by scale·p, for (k+1)/(n+1) ≤ p ≤ 1, computed when first needed.

    F over its last term is a polynomial in the odds, the same for every p, so Arb's own loop
    can sum the terms.
    """

    def __init__(self, k: int, n: int, scale: int) -> None:
        self._k, self._n, self._scale, self._bits = k, n, scale, goal_bits() + 8
        self._log_ways = log_choose(n, k)
        length = min(k + 1, math.isqrt(self._bits * (n + 1) // 2) + self._bits)
        coefficients = [arb(1)]
        for i in range(length):
            coefficients.append(coefficients[-1] * (k - i) / (n - k + 1 + i))
        # Ever shorter heads of the polynomial, with the odds up to which each is likely to do.
        self._heads = [(math.inf, length, arb_poly(coefficients[:length]), coefficients[length])]
        while length > 8:
            length = length * 3 // 4
            reach = (arb((1, -self._bits)) / n / coefficients[length]).root(length)
            head = arb_poly(coefficients[:length])
            self._heads.append((float(reach), length, head, coefficients[length]))

    def __missing__(self, hits: Fraction | int) -> arb:
        k, n, p = self._k, self._n, Fraction(hits, self._scale)
        if p == 1:
            return arb(0)
        odds = ball(self._scale - hits) / ball(hits)
        rough = float(odds)
        _, length, head, following = next(x for x in reversed(self._heads) if not rough > x[0])
        # The ratio of successive terms falls, so a geometric series bounds those left out.
        ratio = odds * max(k - length, 0) / (n - k + 1 + length)
        rest = following * odds**length / (1 - ratio)
        self[hits] = tail = term(k, n, p, self._log_ways) * (head(odds) + rest.union(0))
        return tail

    def sum(self, pairs: list[tuple[Fraction | int, int]], beside: int) -> arb:
        """The sum for rising p, to an accuracy relative to itself plus `beside`."""
        tolerance = arb((1, -self._bits))
        total, remaining = arb(0), sum(count for _, count in pairs)
        for position, (hits, count) in enumerate(pairs):
            tail = self[hits]
            if position % 8 == 0 and remaining * tail < tolerance * (total + beside):
                # F falls as p rises, so this tail bounds all that are left.
                return total + (remaining * tail).union(0)
            total += count * tail
            remaining -= count
        return total


# The classes of one certificate meet the same few witnesses, and the same bins, again and again.
@lru_cache(maxsize=32)
def _small_tails(k: int, n: int, scale: int, precision: int) -> _SmallTails:
    return _SmallTails(k, n, scale)
