"""The quantities that the bounds are made of, exactly or as enclosures.

A float here stands for its binary value. Weights are normalised; a prior is never scaled up.
"""

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any

from flint import arb

from certified.core.exact import effort
from certified.core.exact.bound import DEFAULT_DIGITS, Bound, bound_of
from certified.core.exact.numbers import Number, shown, to_fraction, to_integer
from certified.core.inequalities import binomial, divergence, moment
from certified.core.inequalities.kl import kl as _kl
from certified.core.posterior import Posterior
from certified.core.theorems.inputs import SAMPLES
from certified.data.evidence.coding import coded_chunks, find_coding
from certified.data.evidence.scores import Scorer
from certified.data.evidence.table import check_same_order, table_from_arrays
from certified.data.evidence.weights import read_masses, read_prior, read_weights
from certified.errors import InputError

__all__ = [
    "binomial_tail",
    "cross_entropy",
    "entropy",
    "gibbs_empirical_error",
    "gibbs_error",
    "kl",
    "kl_divergence",
    "margins",
    "xi",
]


def kl(q: Number, p: Number, *, digits: int = DEFAULT_DIGITS) -> Bound:
    """kl(q‖p), the relative entropy of two coins."""
    first, second = _probability(q, "q"), _probability(p, "p")
    if second in (0, 1) and first != second:
        raise InputError(f"kl(q‖p) is infinite, as p is {second} and q is not")
    return bound_of(lambda: _kl(first, second), digits, ceiling=None)


def binomial_tail(errors: int, samples: int, p: Number, *, digits: int = DEFAULT_DIGITS) -> Bound:
    """F(k; m, p) = P[Binomial(m, p) ≤ k]."""
    k, m, chance = to_integer(errors, "errors"), int(SAMPLES.read(samples)), _probability(p, "p")
    work = effort.of_tail(k, m, chance)
    return bound_of(lambda: binomial.lower_tail(k, m, chance), digits, effort=work)


def xi(samples: int, *, digits: int = DEFAULT_DIGITS) -> Bound:
    """ξ(m) = E exp(m·kl), the exact moment."""
    m = int(SAMPLES.read(samples))
    return bound_of(lambda: moment.xi(m), digits, ceiling=None, effort=effort.of_xi(m))


def kl_divergence(weights: Any, prior: Any = None, *, digits: int = DEFAULT_DIGITS) -> Bound:
    """D(Q‖P) in nats. The prior is uniform if left out."""
    return _sum_of_logs(divergence.kl_divergence, _distributions(weights, prior), digits)


def cross_entropy(weights: Any, prior: Any = None, *, digits: int = DEFAULT_DIGITS) -> Bound:
    """Σ Q ln(1/P) in nats. The prior is uniform if left out."""
    return _sum_of_logs(divergence.cross_entropy, _distributions(weights, prior), digits)


def entropy(weights: Any, *, digits: int = DEFAULT_DIGITS) -> Bound:
    """Σ Q ln(1/Q) in nats."""
    return _sum_of_logs(divergence.entropy, (read_weights(weights).shares,), digits)


def margins(
    votes: Any,
    labels: Any,
    weights: Any = None,
    *,
    classes: Iterable[object] | None = None,
    range: Number | None = None,
) -> list[Fraction]:
    """Each row's margin: twice the weight on its label, less 1."""
    table = table_from_arrays(votes, labels)
    coding = find_coding(table, classes, range)
    scorer = Scorer(coding, read_weights(weights, table.voters, table.names))
    return [
        Fraction(margin, scores.total)
        for scores in map(scorer.exact, coded_chunks(table, coding))
        for margin in scores.margins().tolist()
    ]


def gibbs_empirical_error(
    votes: Any,
    labels: Any,
    weights: Any = None,
    *,
    classes: Iterable[object] | None = None,
    range: Number | None = None,
) -> Fraction:
    """The weighted mean of the voters' errors on the rows."""
    exact = margins(votes, labels, weights, classes=classes, range=range)
    return (1 - sum(exact, Fraction(0)) / len(exact)) / 2


def gibbs_error(errors: Any, weights: Any = None) -> Fraction:
    """The weighted mean of the voters' true errors, which are given."""
    check_same_order(errors, weights, "errors and weights")
    exact = read_masses(errors, "errors")
    if not exact:
        raise InputError("errors is empty")
    for voter, error in enumerate(exact):
        _probability(error, f"errors[{voter}]")
    vote = read_weights(weights, len(exact))
    pairs = zip(vote.support, vote.shares, strict=True)
    return sum((share * exact[voter] for voter, share in pairs), Fraction(0))


def _sum_of_logs(
    measure: Callable[..., arb], columns: tuple[tuple[Fraction, ...], ...], digits: int
) -> Bound:
    # Equal terms share a logarithm. A fraction is much slower to hash than its two integers.
    ratios = (map(Fraction.as_integer_ratio, column) for column in columns)
    work = effort.of_logarithms(len(set(zip(*ratios, strict=True))))
    return bound_of(lambda: measure(*columns), digits, ceiling=None, effort=work)


def _distributions(weights: object, prior: object) -> tuple[tuple[Fraction, ...], ...]:
    check_same_order(weights, prior, "weights and prior")
    vote = read_weights(weights)
    return vote.shares, Posterior(vote, read_prior(prior, vote.voters)).masses


def _probability(value: object, name: str) -> Fraction:
    exact = to_fraction(value, name)
    if not 0 <= exact <= 1:
        raise InputError(f"{name} must be in [0, 1], not {shown(value)}")
    return exact
