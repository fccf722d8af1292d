"""The Dirichlet distribution's divergence from the flat one, and the tails of its marginals."""

from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction

from flint import arb

from certified.core.exact.balls import ball
from certified.core.exact.precision import goal_bits


def dirichlet_divergence(parameters: Sequence[Fraction]) -> arb:
    """D(Dirichlet(parameters)‖Dirichlet(1, …, 1)), for positive parameters."""
    total = ball(sum(parameters, Fraction(0)))
    divergence, centre = total.lgamma() - arb(len(parameters)).lgamma(), total.digamma()
    for parameter, count in Counter(parameters).items():
        a = ball(parameter)
        divergence += count * ((a - 1) * (a.digamma() - centre) - a.lgamma())
    return divergence


def weighted_beta_tails(
    x: arb, concentration: Fraction, counts: Iterable[tuple[Fraction, int]]
) -> arb:
    """Σ count·P[Beta(Kμ, K(1−μ)) ≤ x] over pairs (μ, count), for 0 < x < 1."""
    pairs = sorted(counts)
    split = sum(bool(ball(mean) < x) for mean, _ in pairs)
    mirrored = [(1 - mean, count) for mean, count in reversed(pairs[:split])]
    certain = sum(count for _, count in mirrored)
    escaped = _small_tails(1 - x, concentration, mirrored, certain)
    return certain - escaped + _small_tails(x, concentration, pairs[split:], certain)


def _small_tails(
    x: arb, concentration: Fraction, pairs: list[tuple[Fraction, int]], beside: int
) -> arb:
    """The sum for rising means from about x, to an accuracy relative to itself plus `beside`."""
    tolerance = arb((1, -goal_bits() - 8))
    total, remaining = arb(0), sum(count for _, count in pairs)
    for mean, count in pairs:
        if mean == 1:
            break
        a, b = ball(concentration * mean), ball(concentration * (1 - mean))
        tail = x.beta_lower(a, b, regularized=True)
        if remaining * tail < tolerance * (total + beside):
            # The tail falls as the mean rises, so this one bounds all that are left.
            return total + (remaining * tail).union(0)
        total += count * tail
        remaining -= count
    return total
