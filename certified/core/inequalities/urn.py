"""The divergence of N independent draws from Q, from N draws of a Pólya urn."""

import math
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import cache

from flint import arb

from certified.core.exact.balls import ball, log
from certified.core.exact.precision import goal_bits
from certified.core.inequalities.binomial import term
from certified.core.inequalities.divergence import cross_entropy, entropy


def urn_divergence(
    posterior: Sequence[Fraction], prior: Sequence[Fraction], draws: int, strength: int
) -> arb:
    """D(Qᴺ‖Π), where Π draws h with probability (αP_h + n_h)/(α + n) and α is `strength`.

    It is N Σ Q ln Q + L(α, N) − Σ E L(αP_h, n), with n ~ Binomial(N, Q_h). Q must be positive.
    """
    total = log_rising(Fraction(strength), draws) - draws * entropy(posterior)
    logs_for = cache(_ShiftedLogs)
    for (share, mass), count in Counter(zip(posterior, prior, strict=True)).items():
        total -= count * _mean_log_rising(logs_for(strength * mass), draws, share)
    return total


def support_divergence(
    posterior: Sequence[Fraction], prior: Sequence[Fraction], draws: int, strength: int
) -> arb:
    """At least D(Qᴺ‖Π), where Π draws r, then r voters from P, and runs an urn on those alone."""
    size = len(posterior)
    even = [Fraction(1, size)] * size
    naming = log(size * (size + 1)) - arb(size + 1).lgamma() + size * cross_entropy(even, prior)
    return naming + urn_divergence(posterior, even, draws, strength * size)


def log_rising(start: Fraction, count: int) -> arb:
    """L(a, n) = ln(a(a+1)…(a+n−1))."""
    first = ball(start)
    return (first + count).lgamma() - first.lgamma() if count else arb(0)


class _ShiftedLogs(dict[int, arb]):
    """ln(a + n) by n, computed when first needed."""

    def __init__(self, start: Fraction) -> None:
        self.start, self._ball = start, ball(start)

    def __missing__(self, n: int) -> arb:
        self[n] = value = (self._ball + n).log()
        return value


def _mean_log_rising(logs: _ShiftedLogs, draws: int, share: Fraction) -> arb:
    """E L(a, n) for n ~ Binomial(N, Q).

    L is convex in n. Its tangent at the mean has an exact expectation, and what is left is small
    and never negative, so nothing cancels and a window of terms bounds it from below.
    """
    if share == 1:
        return log_rising(logs.start, draws)
    mean = draws * share
    centre = math.floor(mean)
    slope = logs[centre]
    tangent = log_rising(logs.start, centre) + ball(mean - centre) * slope

    variance = mean * (1 - share)
    nats = 0.7 * goal_bits() + math.log(draws) + 3
    reach = math.ceil(nats / 3 + math.sqrt(nats * nats / 9 + 2 * nats * float(variance)))
    odds, peak = ball(share / (1 - share)), term(centre, draws, share)
    window = arb(0)
    chance, excess = peak, arb(0)
    for n in range(centre, min(draws, centre + reach)):
        chance = chance * odds * (draws - n) / (n + 1)
        excess += logs[n] - slope
        window += chance * excess
    chance, excess = peak, arb(0)
    for n in range(centre, max(0, centre - reach), -1):
        chance = chance / odds * n / (draws - n + 1)
        excess += slope - logs[n - 1]
        window += chance * excess

    # Every n left out is at least `reach` from the mean, so Bernstein's inequality applies.
    outside = 2 * (-(reach**2) / (2 * ball(variance) + arb(2 * reach) / 3)).exp()
    largest_excess = draws * (logs[draws] - logs[0])
    return tangent + window + (outside * largest_excess).union(0)
