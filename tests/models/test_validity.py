"""Every route against true errors that are known exactly.

Each check runs twice: the product must pass it, and must fail it once a fault is planted. Neither
run has the verifier, so only the statistics decide.
"""

from functools import cache, partial
from itertools import product

import numpy as np
import pytest
from scipy import sparse
from scipy.stats import binom
from sklearn.base import clone
from sklearn.ensemble import BaggingClassifier
from sklearn.linear_model import LogisticRegression

from certified import CertifiedVoteClassifier, certify
from certified.core.exact.balls import ball
from certified.core.inequalities.binomial_inverse import binomial_upper
from certified.core.theorems.exact_moment import exact_moment
from certified.models import predict
from certified.models.adapters.bags import out_of_bag_rows
from tests.models import zoo
from tests.planting import FREE_MENU, FREE_WEIGHTS, NO_DIVERGENCE, changing, planted

UNPAID_CHOICE = (*NO_DIVERGENCE, FREE_MENU)
# A vote of many parts shows the fault only at a witness that a faulty search would pick.
UNPAID_VOTE = (FREE_WEIGHTS, FREE_MENU)
EVERY_ROW_OUT_OF_BAG = (
    (out_of_bag_rows, lambda honest, *arguments: np.ones_like(honest(*arguments))),
)


def too_many_false_claims(trials, delta):
    """Whether a sound bound would be false this often with a chance of less than 1 in 100.

    Each trial gives a bound and the true error.
    """
    false_claims = sum(bound < truth for bound, truth in (trial() for trial in trials))
    return binom.sf(false_claims - 1, len(trials), delta) < 0.01


def assert_sound_and_sensitive(trial, faults, repeats, delta):
    """`trial(seed)` draws rows, and returns a function from δ to a bound and the true error."""
    trials = [partial(trial(seed), delta) for seed in range(repeats)]
    with planted():
        assert not too_many_false_claims(trials, delta), "the bound is false too often"
    with planted(*faults):
        assert too_many_false_claims(trials, delta), "this world does not show the fault"


def test_the_exact_chance_that_a_hold_out_bound_is_false():
    rows, delta, truths = 15, 0.2, np.linspace(0.001, 0.999, 999)
    X, model = np.zeros((rows, 1)), zoo.tree().fit([[0], [1]], [0, 1])

    def worst_chance():
        counts = np.arange(rows + 1)
        labels = ((np.arange(rows) < errors).astype(int) for errors in counts)
        bounds = [float(certify(model, X, y, seen_by="nobody", delta=delta).bound) for y in labels]
        false = np.less.outer(bounds, truths)
        return (false * binom.pmf(counts[:, None], rows, truths)).sum(axis=0).max()

    with planted():
        assert 0.98 * delta < worst_chance() <= delta
    with planted(changing(binomial_upper, "delta", lambda delta: delta * 21 / 20)):
        assert worst_chance() > delta


# A row is one of these cells, each as likely as another, and its label is 1 with this chance.
CELLS = np.array(list(product([-2.0, -1.0, 1.0, 2.0], repeat=3)))
CHANCE = np.where(2 * CELLS[:, 0] + CELLS[:, 1] > 0, 0.9, 0.1)

# The last number is the share of the sample's loss that the planted fault keeps.
ROUTES = {
    "soft-vote": (zoo.forest(n_estimators=3), {"seen_by": "weights", "fit_weights": "boost"}, 0.5),
    "fitted": (zoo.forest(n_estimators=3), {"seen_by": "weights", "fit_weights": "bound"}, 0.4),
    "tree-sum": (zoo.lgbm(learning_rate=0.5), {"seen_by": "weights"}, 0.5),
    "tree": (zoo.tree(max_leaf_nodes=4), {"seen_by": "model"}, 0.5),
    "adaboost": (zoo.adaboost(n_estimators=3), {"seen_by": "model"}, 0.5),
    "boosted-trees": (zoo.xgb(n_estimators=2, max_depth=2), {"seen_by": "model"}, 0.4),
    "out-of-bag": (zoo.forest(n_estimators=3), {"seen_by": "model"}, 0.15),
    "linear": (LogisticRegression(), {"seen_by": "model"}, 0.4),
}


def draw(rng, count):
    cells = rng.integers(0, len(CELLS), count)
    return CELLS[cells], (rng.random(count) < CHANCE[cells]).astype(int)


def true_error(predictions):
    return np.where(predictions == 1, 1 - CHANCE, CHANCE).mean()


def keeping_loss(share):
    return [changing(exact_moment, "risk", lambda risk: ball(risk) * share)]


@pytest.mark.parametrize("route", ROUTES)
def test_a_model_that_learns_gets_a_true_and_useful_bound(route):
    template, options, kept = ROUTES[route]

    def trial(seed):
        rng = np.random.default_rng(seed)
        X, y = draw(rng, 10_000)
        own_rows = (X, y) if options["seen_by"] == "model" else draw(rng, 300)
        model = clone(template).fit(*own_rows)

        def outcome(delta):
            certificate = certify(model, X, y, delta=delta, max_draws=64, **options)
            assert certificate.bound < 0.45
            return certificate.bound, true_error(predict(model, certificate, CELLS))

        return outcome

    assert_sound_and_sensitive(trial, keeping_loss(kept), repeats=2, delta=0.02)


def test_the_estimator_gets_a_true_and_useful_bound():
    def outcome(seed, delta):
        model = CertifiedVoteClassifier(delta=delta).fit(*draw(np.random.default_rng(seed), 10_000))
        assert model.certificate_.bound < 0.25
        return model.certificate_.bound, true_error(model.predict(CELLS))

    assert_sound_and_sensitive(
        lambda seed: partial(outcome, seed), keeping_loss(0.5), repeats=2, delta=0.02
    )


# Name: a model, its number of features, and the fault that would certify it.
MEMORISERS = {
    "tree": (zoo.tree(), 4, UNPAID_CHOICE),
    "adaboost": (zoo.adaboost(zoo.tree(), n_estimators=1), 4, UNPAID_CHOICE),
    "gradient": (zoo.gradient(max_depth=None, n_estimators=1, init="zero"), 4, UNPAID_CHOICE),
    "xgboost": (
        zoo.xgb(n_estimators=1, max_depth=30, min_child_weight=0, reg_lambda=0, base_score=0.5),
        4,
        UNPAID_CHOICE,
    ),
    "lightgbm": (
        zoo.lgbm(
            n_estimators=1,
            num_leaves=99,
            min_child_samples=1,
            min_data_in_bin=1,
            boost_from_average=False,
        ),
        4,
        UNPAID_CHOICE,
    ),
    "stumps": (zoo.adaboost(n_estimators=30), 200, UNPAID_VOTE),
    "hist": (zoo.hist(max_iter=10, learning_rate=1, min_samples_leaf=1), 4, UNPAID_VOTE),
    "forest": (zoo.forest(n_estimators=5), 4, EVERY_ROW_OUT_OF_BAG),
    "bagging": (zoo.forest(BaggingClassifier, n_estimators=5), 4, EVERY_ROW_OUT_OF_BAG),
}


@pytest.mark.parametrize("name", MEMORISERS)
def test_trees_that_memorise_coin_flips(name):
    template, features, faults = MEMORISERS[name]
    rows = 1000 if faults is EVERY_ROW_OUT_OF_BAG else 80

    def trial(seed):
        rng = np.random.default_rng(seed)
        X, y = rng.normal(size=(rows, features)), rng.integers(0, 2, rows)
        model = clone(template).fit(X, y)
        return lambda delta: (certify(model, X, y, seen_by="model", delta=delta).bound, 0.5)

    assert_sound_and_sensitive(trial, faults, repeats=3, delta=0.02)


@cache
def guessers():
    rng = np.random.default_rng(0)
    return zoo.forest(n_estimators=250, max_features=1).fit(rng.normal(size=(20, 200)), [0, 1] * 10)


def test_weights_that_memorise_coin_flips():
    def trial(seed):
        rng = np.random.default_rng(seed + 1)
        X, y = rng.normal(size=(60, 200)), rng.integers(0, 2, 60)
        options = {"seen_by": "weights", "fit_weights": "boost", "rounds": 60}
        return lambda delta: (certify(guessers(), X, y, delta=delta, **options).bound, 0.5)

    assert_sound_and_sensitive(trial, UNPAID_VOTE, repeats=2, delta=0.02)


def test_all_the_weight_on_the_luckiest_member():
    """Among 250 guessers one is usually right on all six rows, and Occam's price is then tight."""

    def trial(seed):
        rng = np.random.default_rng(seed + 1)
        X, y = rng.normal(size=(6, 200)), rng.integers(0, 2, 6)
        scores = [np.sum(member.predict(X) == y) for member in guessers().estimators_]
        options = {"seen_by": "weights", "weights": np.eye(250)[np.argmax(scores)]}
        return lambda delta: (certify(guessers(), X, y, delta=delta, **options).bound, 0.5)

    assert_sound_and_sensitive(trial, UNPAID_CHOICE, repeats=3, delta=0.1)


def test_the_estimator_picks_the_luckiest_stump():
    def outcome(seed, delta):
        rng = np.random.default_rng(seed)
        X, y = rng.random((12, 500)), rng.integers(0, 2, 12)
        return CertifiedVoteClassifier(delta=delta).fit(X, y).certificate_.bound, 0.5

    assert_sound_and_sensitive(
        lambda seed: partial(outcome, seed), UNPAID_CHOICE, repeats=2, delta=0.09
    )


def test_a_linear_model_that_memorises_ids():
    """A row is one of 5,000 ids, and nine in ten have the label 1. An unseen id is given 0."""
    # Long rows leave the intercept's coordinate no part in the posterior.
    ids = 100 * sparse.identity(5000, format="csr")
    labels = (np.arange(5000) % 10 > 0).astype(int)

    def trial(seed):
        drawn = np.random.default_rng(seed).integers(0, 5000, 40)
        X, y = ids[drawn], labels[drawn]
        model = LogisticRegression(fit_intercept=False).fit(X, y)
        truth = np.mean(model.predict(ids) != labels)
        return lambda delta: (certify(model, X, y, seen_by="model", delta=delta).bound, truth)

    assert_sound_and_sensitive(trial, UNPAID_CHOICE, repeats=4, delta=0.02)
