"""On distributions whose true error is known, the exact chance of a false claim is at most δ.

Each check is run again with a fault planted in the product, and must then fail.
"""

import math
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np
import pytest
from scipy import stats

from certified import InputError, bounds, compare
from certified.claims.rules.rule import Rule
from certified.core.exact.bound import bound_of
from certified.core.posterior import DeclaredPosterior, Posterior
from certified.core.statistics import GRID, Summary
from certified.core.theorems.dirichlet_margin import dirichlet_margin
from certified.data.evidence.weights import read_prior, read_weights
from tests.core import published_oracles as oracles
from tests.planting import FREE_MENU, NO_DIVERGENCE, changing, misreading, planted, scaled
from tests.rules import prove

DELTA = Fraction(1, 4)
NAMES = [
    "first-order",
    "tandem",
    "cc-tandem",
    "c-bound",
    "c-bound-joint",
    "randomised-vote",
    "dirichlet-margin",
]
EVEN = Posterior(read_weights([1] * 8), read_prior(None, 8))
TRUTH, ROWS = Fraction(3, 10), 400


def vote_bound(name, errors, rows=ROWS, posterior=EVEN, good=GRID, slack=Fraction(0)):
    """Every error is exactly at the threshold, and every other row is in the bin `good`.

    Two points are where Cantelli's inequality is an equality, and with `good` at 1 Markov's too.
    """
    counts = ((int(GRID * slack), errors), (good, rows - errors))
    summary = Summary(None, rows, errors, tuple(pair for pair in counts if pair[1]))
    return bound_of(prove(name, summary, posterior, DELTA, slack=slack).evaluate, 6)


def chance_too_low(bound_at, rows=ROWS, candidates=1):
    """Pr[bound_at(k) < TRUTH], where k is the fewest errors of independent candidates."""
    at_most = stats.binom.cdf(np.arange(-1, rows + 1), rows, float(TRUTH))
    at_least = np.exp(candidates * np.log1p(-np.minimum(at_most, 1 - 1e-16)))
    chances = -np.diff(at_least)
    return sum(c for k, c in enumerate(chances) if c < 1e-4 or bound_at(k) < TRUTH)


@pytest.mark.parametrize("good", [GRID, GRID // 2])
@pytest.mark.parametrize("name", NAMES)
def test_a_vote_whose_errors_are_all_ties(name, good):
    assert chance_too_low(partial(vote_bound, name, rows=60, good=good), 60) <= DELTA
    # The bound rises with the errors, so it fails too often just if it fails at this quantile.
    rows = 10**8
    errors = int(stats.binom.ppf(float(DELTA), rows, float(TRUTH)))
    assert vote_bound(name, errors, rows, good=good) >= TRUTH
    tight = good == GRID and name in NAMES[:5]
    with planted(scaled("0.995" if tight else "0.4")):
        assert vote_bound(name, errors, rows, good=good) < TRUTH


@pytest.mark.parametrize("name", NAMES[:5])
def test_that_setting_is_tight_so_a_wrong_constant_would_show(name):
    assert TRUTH < vote_bound(name, 3 * 10**7, 10**8) < TRUTH * 1.005

    def with_too_many_rows(errors):
        return vote_bound(name, errors * 10**4, 60 * 10**4)

    assert chance_too_low(with_too_many_rows, 60) > DELTA


@pytest.mark.parametrize("name", [name for name in NAMES if name != "c-bound-joint"])
def test_slack_covers_the_rows_that_it_may_turn(name):
    slack = Fraction(1, 4)

    def least():
        goods = (GRID, 3 * GRID // 4)
        return min(vote_bound(name, 3 * 10**5, 10**6, good=good, slack=slack) for good in goods)

    assert least() > TRUTH
    without_slack = partial(replace, slack=Fraction(0))
    with planted(changing(Rule.prove, "case", without_slack)):
        assert least() < TRUTH


@pytest.mark.parametrize("name", NAMES[:6])
def test_choosing_the_luckiest_of_many_votes_is_paid_for(name):
    posterior = DeclaredPosterior(Fraction(math.log(1e40) + 1e-9))
    chosen = partial(vote_bound, name, posterior=posterior)
    assert chance_too_low(chosen, candidates=1e40) <= DELTA
    with planted(*NO_DIVERGENCE):
        assert chance_too_low(chosen, candidates=1e40) > DELTA


@pytest.mark.parametrize(
    "bound",
    [
        partial(bounds.catoni, scale="0.7"),
        bounds.catoni_grid,
        lambda risk, *rest: bounds.split_kl(risk, 1 - risk, "0.5", *rest),
        bounds.lambda_,
        bounds.quadratic,
        partial(bounds.monte_carlo, predictors=10**9, sampling_delta="1e-6"),
    ],
    ids=["catoni", "catoni-grid", "split-kl", "lambda", "quadratic", "monte-carlo"],
)
def test_choosing_the_luckiest_of_many_voters_is_paid_for(bound):
    def chosen(errors):
        return bound(Fraction(errors, ROWS), math.log(10**6) + 1e-9, ROWS, DELTA)

    assert chance_too_low(chosen, ROWS, 10**6) <= DELTA
    with planted(misreading(kl=Fraction(0))):
        assert chance_too_low(chosen, ROWS, 10**6) > DELTA


def test_monte_carlo_pays_for_the_predictors_that_it_draws():
    # A drawn predictor is always right or always wrong, so the draws are the only luck.
    def bound_at(errors):
        return bounds.monte_carlo(Fraction(errors, 60), 0, 10**6, "1e-6", 60, DELTA)

    assert chance_too_low(bound_at, 60) <= DELTA
    with planted(misreading(predictors=10**6)):
        assert chance_too_low(bound_at, 60) > DELTA


def always_wrong(weights, rows=10**6):
    """The first voter is always right and the second always wrong."""
    votes = np.tile(np.int8([1, 0]), (rows, 1))
    return compare(votes, np.ones(rows, np.int8), weights, seen_by="nobody", classes=[0, 1])


def test_the_dirichlet_tail_has_the_exponent_two_and_not_four():
    w, shares = np.full(10**6, 0.5001), np.array([0.4999, 0.5001])
    flawed = oracles.dirichlet_margin(w, shares, 100, 0.11, np.log(2e6 / 0.05), exponent=4)
    assert flawed == pytest.approx(0.995, abs=0.001)
    risk = stats.beta.cdf(0.5 + 1e-4 * 5000**0.822, 49.99, 50.01)
    assert bounds.dirichlet_margin(risk, 0, 10**6, "0.05", 100, 822).lower == 1
    with planted(changing(dirichlet_margin, "concentration", lambda k: 2 * k + 1)):
        assert bounds.dirichlet_margin(risk, 0, 10**6, "0.05", 100, 822).upper < 1
    assert {bound.lower for bound in always_wrong(["0.4999", "0.5001"]).bounds.values()} == {1}


@pytest.mark.parametrize("rest", [0, "1e-300", "1e-3000"])
def test_a_weight_of_zero_does_not_return_the_training_error(rest):
    # Of 2¹⁰ coin-flip voters, one is expected to match 10 labels. Its true error is ½.
    labels = np.arange(10) % 2
    votes = np.random.default_rng(0).integers(0, 2, (10, 2**10))
    votes[:, 0] = labels
    found = compare(votes, labels, [1] + [rest] * (2**10 - 1), seen_by="weights")
    assert found.errors == 0
    assert found.bounds["dirichlet-margin"].lower == 1
    assert min(found.bounds.values()) > 0.5
    with planted(*NO_DIVERGENCE, FREE_MENU):
        unpaid = compare(votes, labels, [1] + [rest] * (2**10 - 1), seen_by="weights")
        assert unpaid.bounds["sharp"] < 0.5


def test_weights_that_sum_to_two_keep_the_factor_two():
    assert {bound.lower for bound in always_wrong([1, 1], 5000).bounds.values()} == {1}
    assert {bound.lower for bound in always_wrong([0.9, 1.1], 5000).bounds.values()} == {1}


def test_a_parameter_is_free_or_paid_for_or_declared():
    # μ is free: the best of 400 is no better than the one searched, whose failures are counted.
    searched = bounds.cc_tandem("0.2", "0.3", 1, 10**4)
    grid = [bounds.cc_tandem("0.2", "0.3", 1, 10**4, mu=Fraction(i, 400)) for i in range(-200, 200)]
    assert searched.witness["mu"] > 0 and searched <= min(grid) < searched.upper * 1.001
    # γ is paid for, and confined to its grid.
    paid = bounds.exact_moment("0.1", 1, 1000, Fraction(1, 20_000))
    assert bounds.dirichlet_margin("0.1", 1, 1000, "0.05", 10**6, 999).lower == paid.lower
    for point in (1000, "0.5"):
        with pytest.raises(InputError, match="grid-point must be"):
            bounds.dirichlet_margin("0.1", 1, 1000, "0.05", 100, point)
    # So is each place in Catoni's grid.
    paid = bounds.catoni("0.1", 1, 1000, Fraction(1, 20 * 10 * 11), "0.512")
    assert bounds.catoni_grid("0.1", 1, 1000, "0.05", 2, 9) == paid
    with pytest.raises(InputError, match="power must be"):
        bounds.catoni_grid("0.1", 1, 1000, power="8.5")
    with pytest.raises(InputError, match="fixed before the rows were seen"):
        bounds.split_kl("0.1", "0.2", kl=1, samples=1000)
    # C is declared and N is fixed, so neither is ever searched.
    with pytest.raises(InputError, match="fixed before the rows were seen"):
        bounds.catoni("0.1", 1, 1000)
    with pytest.raises(InputError, match="no input draws"):
        bounds.randomised_vote("0.1", 1, 1000, draws=5)


def test_a_search_on_the_ball_stops_short_of_the_joint_supremum():
    e, d = oracles.ball_edge(
        0.05, 0.3, (4 + np.log((oracles.xi(1000) + 1000) * 20)) / 1000, np.linspace(-1, 1, 400)
    )
    searched = np.max(1 - (1 - 2 * e - d) ** 2 / (1 - 2 * d))
    assert 1e-9 < bounds.c_bound_joint("0.2", "0.3", 2, 1000).lower - Fraction(searched) < 1e-5
