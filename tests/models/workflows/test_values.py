"""Each route's number, against its formula in scipy or mpmath."""

from fractions import Fraction

import mpmath
import numpy as np
import pytest
from scipy.stats import beta
from sklearn.base import clone

from certified import carry_over, certify, certify_gibbs, certify_study, certify_votes
from certified.core.exact.bound import bound_of
from certified.core.statistics import CodedCount
from certified.core.theorems.occam import of_coded_count
from tests.benchmarks import workflows
from tests.models.workflows.examples import (
    TRAIN,
    UNLABELLED,
    VALID,
    VOTES,
    W,
    booster,
    errors,
    example,
    gaussian,
    tree,
)


def binomial(wrong, delta):
    return beta.isf(delta, wrong.sum() + 1, (~wrong).sum())


def pac_bayes(risk, kl, m, delta):
    xi = mpmath.fsum(mpmath.ff(m, k) / mpmath.mpf(m) ** k for k in range(m + 1))
    budget, q = (kl + mpmath.log(xi / delta)) / m, mpmath.mpf(risk)

    def excess(p):
        return q * mpmath.log(q / p) + (1 - q) * mpmath.log((1 - q) / (1 - p)) - budget

    return float(mpmath.findroot(excess, (q, 0.999), solver="bisect"))


def assert_just_above(certificate, value):
    assert value * (1 - 1e-12) <= float(certificate.bound) <= value * (1 + 1e-8)


def wrong(model, X, y):
    return model.predict(X) != y


def test_rounds_a_list_and_bits():
    assert_just_above(example("rounds"), binomial(wrong(booster(), *VALID), 0.05 * 32 / (36 * 37)))
    assert_just_above(example("list"), binomial(wrong(tree(4), *VALID), 0.05 / 3))
    assert example("list").chosen == 1
    assert example("list").sample_error == Fraction(int(wrong(tree(4), *VALID).sum()), 200)
    delta = 0.05 / 2**60 / (60 * 61)
    assert_just_above(example("compression"), binomial(wrong(tree(2), *TRAIN), delta))


@pytest.mark.parametrize(("hits", "rows", "bits"), [(0, 10**9, 10**7), (3, 10**7, 10**6)])
def test_millions_of_bits(hits, rows, bits):
    bound = bound_of(lambda: of_coded_count(CodedCount(rows, hits, bits), Fraction(1, 20)), 12)

    def log2_tail(end):
        p = mpmath.mpf(end.numerator) / end.denominator
        terms = (mpmath.binomial(rows, k) * p**k * (1 - p) ** (rows - k) for k in range(hits + 1))
        return mpmath.log(20 * mpmath.fsum(terms), 2)

    with mpmath.workdps(50):
        assert log2_tail(bound.upper) <= -bits <= log2_tail(bound.lower)


def test_a_twin():
    (X, y), order = TRAIN, np.random.RandomState(0).permutation(300)
    held, kept = order[:75], np.sort(order[75:])
    twin = clone(tree(4)).fit(X[kept], y[kept])
    differ = wrong(twin, UNLABELLED, tree(4).predict(UNLABELLED))
    value = binomial(wrong(twin, X[held], y[held]), 0.0375) + binomial(differ, 0.0125)
    assert_just_above(example("twin"), value)


@pytest.mark.parametrize("kind", ["model", "votes", "study", "twin"])
def test_carrying_any_certificate_over(kind):
    (X, y), old, new = VALID, tree(4).predict(UNLABELLED), tree(3).predict(UNLABELLED)
    claims = ["recall by label", "accuracy >= 0.5"]
    base = {
        "model": lambda: certify(tree(4), X, y, seen_by="nobody"),
        "votes": lambda: certify_votes(tree(4).predict(X)[:, None], y, seen_by="nobody"),
        "study": lambda: certify_study(
            {"seen_by": "nobody", "claims": claims}, tree(4).predict(X), labels=y
        ),
        "twin": lambda: example("twin"),
    }[kind]()
    upper = 1 - float(base.claims[-1].ends["lower"]) if kind == "study" else float(base.bound)
    for given in ((old, new), (tree(4), tree(3), UNLABELLED)):
        carried = carry_over(base, *given, delta="0.06")
        assert_just_above(carried, upper + binomial(old != new, 0.01))
        assert carried.delta == Fraction(6, 100) and carried.to_dict()["base"] == base.to_dict()


def test_the_gibbs_risk():
    risk = (VALID[1][:, None] != VOTES).mean(axis=0) @ [0.25, 0.75, 0]
    kl = 0.25 * np.log(0.75) + 0.75 * np.log(2.25)
    assert_just_above(example("gibbs"), pac_bayes(risk, kl, 200, 0.05))
    assert example("gibbs").weights == [1, 3, 0]
    assert (
        certify_gibbs(losses=VALID[1][:, None] != VOTES, weights=[1, 3, 0]).bound
        == example("gibbs").bound
    )
    risk, kl = (abs(VALID[0]).clip(0, 1) / 3).mean(), np.log([2 / 3, 4 / 3, 8 / 3]).mean()
    assert_just_above(example("losses"), pac_bayes(risk, kl, 200, 0.05))


def test_a_gaussian_posterior_pays_for_its_grid_and_leaves_out_the_priors_rows():
    seen = []

    def losses(weights, X, y):
        seen.extend(map(tuple, X))
        return errors(weights, X, y)

    certificate = gaussian(losses, attempts=2, draws=123)
    sampled, kl = certificate.events[0], ((0.25 + (W / 2) ** 2 - 1) / 2 + np.log(2)).sum()
    assert_just_above(certificate, pac_bayes(float(sampled.bound), kl, 250, 0.025 / 6))
    assert (sampled.sample.rows, sampled.delta.exact) == (200, Fraction(1, 40 * 2 * 54**2))
    assert set(seen) == set(map(tuple, TRAIN[0][50:]))
    assert "50 rows (0 to 49, from 0)" in " ".join(str(certificate).split())


@pytest.mark.filterwarnings("ignore:The argument 'eval_set'")
def test_lightgbm_on_spambase_meets_the_yardsticks():
    assert float(workflows.early_stopping("spambase").bound) == pytest.approx(0.0886, rel=0.01)
    assert workflows.all_rows("spambase", "lightgbm").bound.upper < 0.105
