"""The theorems themselves: on known distributions, the exact chance of a false claim is at most δ.

Each check is run again with a fault planted in the product, and must then fail.
"""

import itertools
import math
from bisect import bisect_left
from fractions import Fraction
from functools import cache, partial

import numpy as np
import pytest
from flint import arb
from scipy.stats import binom

from certified import bounds, certify_votes
from certified.core.exact.bound import bound_of
from certified.core.posterior import Posterior
from certified.core.statistics import GRID, Summary
from certified.core.theorems.exact_moment import budget
from certified.core.theorems.menu import Witness
from certified.core.theorems.sharp import sharp, sharp_lower
from certified.data.evidence.summarise import summarise
from certified.data.evidence.table import table_from_arrays
from certified.data.evidence.weights import read_prior, read_weights
from tests.core.oracles import binomial_tail, real
from tests.planting import (
    FREE_MENU,
    FREE_WEIGHTS,
    NO_DIVERGENCE,
    changing,
    misreading,
    planted,
    scaled,
)
from tests.rules import TABLE_METHODS, of_family, prove

DELTA = Fraction(1, 4)
VOTE_METHODS = [method for method in TABLE_METHODS if method not in of_family("hold-out")]
# So many rows that every bound is tight.
MANY = 10**10


def posterior_of(weights):
    return Posterior(read_weights(weights), read_prior(None, len(weights)))


def chance_too_low(bound_at, rows, truth, rate=None):
    """Pr[bound_at(k) < truth] for k ~ Binomial(rows, rate), where the bound rises in k."""
    first_safe = bisect_left(range(rows + 1), True, key=lambda k: bound_at(k) >= truth)
    return binomial_tail(first_safe - 1, rows, truth if rate is None else rate)


def fails_rarely(bound_at, rows, truth, candidates=1):
    """Whether Pr[bound_at(k) < truth] ≤ δ, where k is the fewest errors of independent candidates.

    The bound rises in k, so one value decides: the first k whose lower tail passes δ.
    """
    each = -math.expm1(math.log1p(-float(DELTA)) / candidates)
    k = bisect_left(range(rows + 1), True, key=lambda k: binom.cdf(k, rows, float(truth)) > each)
    return bound_at(k) >= truth


def barely_wrong(errors, rows, good=GRID, bad=-1):
    """The hardest case for the averaging step: every error is at a margin just below 0."""
    counts = ((bad, errors), (good, rows - errors))
    return Summary(None, rows, errors, tuple(sorted(pair for pair in counts if pair[1])))


@pytest.mark.parametrize("method", TABLE_METHODS)
def test_a_vote_that_always_errs_by_a_hair_gets_the_bound_one(method):
    votes, labels = np.tile([1, 0], (2000, 1)), np.ones(2000, int)
    draws = 101 if method == "averaging-fixed" else None
    for weights in (["0.4999", "0.5001"], [1, 1], [10**30, 10**30 + 1]):
        certificate = certify_votes(
            votes, labels, weights, seen_by="nobody", method=method, draws=draws, classes=[0, 1]
        )
        assert certificate.bound.upper == 1
        assert "vacuous" in str(certificate)
    proof = prove(method, barely_wrong(10**12, 10**12), posterior_of([1, 1]), DELTA, draws=draws)
    assert bound_of(proof.evaluate).upper == 1
    with planted(scaled("0.999999")):
        assert bound_of(proof.evaluate).upper < 1


@pytest.mark.parametrize("method", TABLE_METHODS)
@pytest.mark.parametrize("truth", [Fraction(1, 20), Fraction(3, 5)])
def test_errors_just_below_the_margin_zero(method, truth):
    def bound_at(errors, rows=MANY):
        proof = prove(method, barely_wrong(errors, rows), posterior_of([1, 1]), DELTA, draws=64)
        return bound_of(proof.evaluate, 8)

    assert chance_too_low(partial(bound_at, rows=400), 400, truth) <= DELTA
    assert fails_rarely(bound_at, MANY, truth)
    with planted(scaled("0.98")):
        assert not fails_rarely(bound_at, MANY, truth)


@pytest.mark.parametrize("witness", [(1, 0), (4, 1), (64, 31), (64, 41), (2**14, 8351)])
@pytest.mark.parametrize("slack", [Fraction(0), Fraction(1, 2)])
def test_each_witness_of_sharp_holds_at_its_own_share(witness, slack):
    """The menu's 1368 hides small mistakes, so here one witness gets the whole of δ."""
    entry, truth = Witness(*witness, "product", None), Fraction(3, 10)

    def bound_at(errors, rows):
        summary = barely_wrong(errors, rows, bad=int(slack * GRID))
        return bound_of(lambda: sharp(summary, posterior_of([1]), entry, DELTA, slack), 8)

    def holds():
        return all(fails_rarely(partial(bound_at, rows=m), m, truth) for m in (2000, MANY))

    assert holds()
    with planted(changing(sharp, "slack", lambda _: Fraction(0)) if slack else scaled("0.999")):
        assert not holds()


def test_the_lower_side_when_every_right_row_is_right_by_a_hair():
    entry, rows, accuracy = Witness(64, 35, "product", None), 500, Fraction(1, 4)

    def accuracy_bound(right, rows=rows):
        summary = barely_wrong(rows - right, rows, good=0, bad=-GRID)
        return 1 - bound_of(lambda: sharp_lower(summary, posterior_of([1]), entry, DELTA), 8).lower

    assert chance_too_low(accuracy_bound, rows, accuracy) <= DELTA
    assert accuracy_bound(rows // 4) < Fraction(2, 5)
    assert fails_rarely(partial(accuracy_bound, rows=MANY), MANY, accuracy)
    with planted(scaled("1.001")):
        assert not fails_rarely(partial(accuracy_bound, rows=MANY), MANY, accuracy)


@pytest.mark.parametrize("method", VOTE_METHODS)
def test_the_luckiest_of_very_many_coin_flips(method):
    rows, voters, half = 20_000, 2**900, Fraction(1, 2)
    chosen = Posterior(read_weights([1]), read_prior([Fraction(1, voters)], 1))

    def bound_at(errors):
        if method == "schapire":
            # Its prior is uniform, and no table has this many columns.
            return bounds.schapire(Fraction(errors, rows), "0.999", voters, rows, DELTA, draws=50)
        proof = prove(method, barely_wrong(errors, rows), chosen, DELTA, draws=16)
        return bound_of(proof.evaluate, 8)

    assert fails_rarely(bound_at, rows, half, voters)
    with planted(*NO_DIVERGENCE, misreading(hypotheses=Fraction(1))):
        assert not fails_rarely(bound_at, rows, half, voters)


@pytest.mark.parametrize(
    "name",
    ["mcallester", "langford_seeger", "mcallester_sqrt", "maurer", "exact_moment", "occam"],
)
def test_gibbs_bounds_on_the_luckiest_coin_flip(name):
    rows, voters, half = 100, 2**30, Fraction(1, 2)
    cost = Fraction(1, voters) if name == "occam" else "20.7945"

    def failure():
        def bound_at(errors):
            return getattr(bounds, name)(Fraction(errors, rows), cost, rows, DELTA)

        return 1 - (1 - real(chance_too_low(bound_at, rows, half))) ** voters

    assert failure() <= real(DELTA)
    with planted(misreading(kl=Fraction(0), prior_mass=Fraction(1))):
        assert failure() > real(DELTA)


def test_boosting_coin_flips_certifies_nothing():
    rng = np.random.default_rng(0)
    votes, labels = rng.integers(0, 2, (200, 1000)), rng.integers(0, 2, 200)
    boosted = partial(
        certify_votes, votes, labels, seen_by="weights", fit_weights="boost", rounds=100
    )
    with planted():
        certificate = boosted()
    assert certificate.sample_error == 0 and certificate.bound >= Fraction(1, 2)
    with planted(FREE_WEIGHTS, FREE_MENU):
        assert boosted().bound < Fraction(1, 2)


@pytest.mark.parametrize(
    ("rows_of_votes", "classes"),
    [([(0, 0, 1), (0, 1, 0), (1, 0, 0)], 2), ([(0, 1, 2), (1, 0, 0), (2, 2, 0)], 3)],
)
def test_weights_chosen_from_each_possible_sample_to_break_the_bound(rows_of_votes, classes):
    """Three equally likely kinds of row, all with the label 0, and every sample of 9 of them."""
    rows, delta = 9, Fraction(3, 4)
    witnesses = [Witness(2, 1, *prior) for prior in (("product", None), ("urn", 1), ("support", 1))]

    def summary_of(counts, weights):
        votes = np.repeat(rows_of_votes, counts, axis=0)
        table = table_from_arrays(votes, np.zeros(len(votes), int))
        return summarise(table, read_weights(weights), range(classes)).overall

    candidates = [w for w in itertools.product(range(3), repeat=3) if math.gcd(*w) == 1]
    truths = {w: Fraction(summary_of((1, 1, 1), w).errors, 3) for w in candidates}
    samples = [
        (
            Fraction(math.factorial(rows), math.prod(map(math.factorial, counts)) * 3**rows),
            [(summary_of(counts, w), tuple(sorted(w)), truths[w]) for w in candidates],
        )
        for counts in itertools.product(range(rows + 1), repeat=3)
        if sum(counts) == rows
    ]

    def failure(witness):
        @cache
        def bound(summary, weights):
            return bound_of(lambda: sharp(summary, posterior_of(weights), witness, delta), 6)

        return sum(c for c, tried in samples if any(bound(s, w) < true for s, w, true in tried))

    assert max(map(failure, witnesses)) <= delta
    # The sample's loss is taken for the true one, and is not divided by F(1; 2, ½).
    with planted((budget, lambda *_: arb(0)), scaled("3/4")):
        assert min(map(failure, witnesses)) > delta
