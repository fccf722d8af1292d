"""The search of the menu for the sharp bound's witness."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache

import numpy as np

from certified.core.exact.defaults import own_arithmetic
from certified.core.posterior import DeclaredPosterior, Posterior
from certified.core.statistics import GRID, Histogram, Summary
from certified.core.theorems import menu
from certified.core.theorems.menu import Witness
from certified.search.floats import (
    Floats,
    approximate,
    binomial_terms,
    kl_upper,
    log_of,
    log_xi,
    lower_tail,
)
from certified.search.urn import divergences

# In standard deviations of the margin of N draws, which are 1/√N.
_MERGED_WIDTH = 1 / 32
_REACH = 12
_MOST_SUMMED_DRAWS = 64

Priors = tuple[tuple[str, int | None], ...]


@own_arithmetic
def best_witness(
    summary: Summary,
    posterior: Posterior | DeclaredPosterior,
    delta: Fraction,
    slack: Fraction = Fraction(0),
    max_draws: int = menu.DRAWS[-1],
    priors: Priors = menu.PRIORS,
) -> tuple[Witness, float]:
    """The best entry of the menu and its value in floats. `delta` is one entry's share."""
    bins, counts = np.array(list(summary.loss_terms()), dtype=float).T
    ladder = tuple(draws for draws in menu.DRAWS if draws <= max_draws)
    if isinstance(posterior, DeclaredPosterior):
        # One voter of mass exp(−KL) has the same divergence under the product prior.
        priors = menu.PRIORS[:1]
        costs = _costs(np.ones(1), np.array([-approximate(posterior.kl)]), ladder, priors)
    else:
        costs = posterior.measured(_exact_costs, ladder, priors)
    budgets = (costs.min(axis=1) + log_xi(summary.rows) - log_of(delta)) / summary.rows

    best, least = Witness(1, 0, "product", None), math.inf
    for draws, budget, cheapest in zip(ladder, budgets, costs.argmin(axis=1), strict=True):
        thresholds, caught = _divisors(draws, float(slack))
        if -math.expm1(-budget) >= least * caught[-1]:
            # This N would lose even with no loss on the sample.
            continue
        risks = _losses(bins / GRID, counts, draws, thresholds) / summary.rows
        values = kl_upper(risks, budget) / caught
        if values.min() < least:
            best = Witness(draws, thresholds[int(np.argmin(values))], *priors[cheapest])
            least = float(values.min())
    return best, least


def total_loss(histogram: Histogram, draws: int, threshold: int) -> float:
    """Σ count·F(j; N, (1+t)/2), to a float's accuracy."""
    bins, counts = np.array(list(histogram), dtype=float).reshape(-1, 2).T
    return float(lower_tail(threshold, draws, (1 + bins / GRID) / 2) @ counts)


def divergence(
    posterior: Posterior | DeclaredPosterior,
    draws: int,
    prior: str = "product",
    strength: int | None = None,
) -> float:
    """Of `draws` voters together, from the prior on such tuples."""
    if isinstance(posterior, DeclaredPosterior):
        return draws * approximate(posterior.kl)
    return float(posterior.measured(_exact_costs, (draws,), ((prior, strength),))[0, 0])


def _exact_costs(
    shares: Sequence[Fraction], masses: Sequence[Fraction], ladder: Sequence[int], priors: Priors
) -> Floats:
    log_masses = np.array([log_of(mass) for mass in masses])
    return _costs(np.array([float(share) for share in shares]), log_masses, ladder, priors)


def _costs(shares: Floats, log_masses: Floats, ladder: Sequence[int], priors: Priors) -> Floats:
    """The divergence for each N and each prior."""
    costs = [divergences(shares, log_masses, draws, priors) for draws in ladder]
    return np.nan_to_num(np.array(costs), nan=math.inf)


@lru_cache(maxsize=64)
def _divisors(draws: int, slack: float) -> tuple[list[int], Floats]:
    """The menu's thresholds, and F(j; N, (1+η)/2) at each."""
    thresholds = menu.thresholds(draws)
    return thresholds, np.maximum(_tails(thresholds, draws, np.array([slack]))[:, 0], 1e-300)


def _losses(margins: Floats, counts: Floats, draws: int, thresholds: list[int]) -> Floats:
    """Σ count·F(j; N, (1+t)/2) for each j, with margins that are close together merged."""
    deviations = margins * math.sqrt(draws)
    near = np.abs(deviations) < _REACH
    slots = ((deviations[near] + _REACH) / _MERGED_WIDTH).astype(np.intp)
    sizes = np.bincount(slots, counts[near])
    means = np.bincount(slots, (counts * margins)[near])[sizes > 0] / sizes[sizes > 0]
    tails = _tails(thresholds, draws, means)
    return np.asarray(tails @ sizes[sizes > 0] + counts[deviations <= -_REACH].sum())


def _tails(thresholds: list[int], draws: int, margins: Floats) -> Floats:
    """F(j; N, (1+t)/2) for each j near N/2 and each t, to 0.2% or better where it matters.

    Importing scipy for this would take longer than the whole search.
    """
    p = np.clip((1 + margins) / 2, 1e-16, 1 - 1e-16)
    if draws <= _MOST_SUMMED_DRAWS:
        return np.cumsum(binomial_terms(draws, p, thresholds[-1]), axis=1).T[thresholds]
    # A normal tail at the signed root of the deviance, with the terms of order 1/√N and 1/N.
    q = (np.array(thresholds)[:, None] + 0.5) / draws
    deviance = q * np.log(q / p) + (1 - q) * np.log((1 - q) / (1 - p))
    root = np.sign(q - p) * np.sqrt(2 * draws * np.maximum(deviance, 0))
    z = root * (1 - 1 / (12 * draws)) + (1 - 2 * p) / (3 * math.sqrt(draws))
    doubled = map(math.erfc, (-z / math.sqrt(2)).ravel().tolist())
    return np.fromiter(doubled, float, z.size).reshape(z.shape) / 2
