"""Entropy, cross-entropy and KL divergence of finite distributions."""

from collections import Counter
from collections.abc import Iterable
from fractions import Fraction

from flint import arb

from certified.core.exact.balls import ball, log

Masses = Iterable[Fraction]


def kl_divergence(posterior: Masses, prior: Masses) -> arb:
    """Σ Q ln(Q/P). P must be positive wherever Q is."""
    return _mean_log((q, q / p) for q, p in zip(posterior, prior, strict=True) if q)


def cross_entropy(posterior: Masses, prior: Masses) -> arb:
    """Σ Q ln(1/P). P must be positive wherever Q is."""
    return _mean_log((q, 1 / p) for q, p in zip(posterior, prior, strict=True) if q)


def entropy(posterior: Masses) -> arb:
    """Σ Q ln(1/Q)."""
    return _mean_log((q, 1 / q) for q in posterior if q)


def _mean_log(pairs: Iterable[tuple[Fraction, Fraction]]) -> arb:
    terms = Counter(pairs).items()
    return sum((count * ball(mass) * log(ratio) for (mass, ratio), count in terms), arb(0))
