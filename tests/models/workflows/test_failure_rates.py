"""Every route in worlds whose true error is known: sound as it is, and not with a fault planted.

Where the labels are fair coins, every classifier has the true error ½.
"""

import logging
from dataclasses import replace
from fractions import Fraction

import lightgbm
import numpy as np
import pytest
from scipy.stats import norm
from sklearn.base import BaseEstimator, ClassifierMixin

from certified import carry_over, certify, certify_gaussian, certify_gibbs
from certified.claims.contents import Spelled
from certified.claims.workflows import CarryOver, Price, Selection, Twin
from certified.core.theorems.occam import of_coded_count
from certified.models.workflows import networks, twin
from certified.pipeline.ledger import bound_of_sample
from certified.pipeline.workflows.proving import stated_kl
from tests.models.test_validity import assert_sound_and_sensitive
from tests.planting import changing

FREE_CHOICE = (Selection.prices, lambda *_: [Price("occam-binomial")])
FREE_POSTERIOR = (stated_kl, lambda *_: Fraction(0))
CELLS = 4000


@pytest.fixture(autouse=True)
def _quiet(caplog):
    caplog.set_level(logging.ERROR, "certified")


def coins(seed, count=40):
    """Rows that are cells of a large table, with random labels."""
    generator = np.random.default_rng(seed)
    return generator.integers(CELLS, size=(count, 1)), generator.integers(2, size=count)


def threshold_world(seed, count):
    """x is uniform, and the label says whether it is above ½. The cut at c errs with |c − ½|."""
    X = np.random.default_rng(seed).random((count, 1))
    return X, (X[:, 0] > 0.5).astype(int)


def cut_at(cut):
    return lambda X: (X[:, 0] > cut).astype(int)


class Memoriser(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.classes_, self.table_ = np.arange(2), np.zeros(CELLS, int)
        self.table_[X[:, 0]] = y
        return self

    def predict(self, X):
        return self.table_[X[:, 0]]


class Spoilt(ClassifierMixin, BaseEstimator):
    """Perfect, unless it is given all 80 rows."""

    def fit(self, X, y):
        self.classes_, self.cut_ = np.arange(2), 0.8 if len(X) == 80 else 0.5
        return self

    def predict(self, X):
        return cut_at(self.cut_)(X)


def test_a_list_of_models_that_memorised_other_rows():
    models = [Memoriser().fit(*coins(-seed % 1000, CELLS)).predict for seed in range(1, 13)]

    def trial(seed):
        return lambda delta: (
            certify(models, *coins(seed), seen_by="selection", delta=delta).bound,
            0.5,
        )

    assert_sound_and_sensitive(trial, [FREE_CHOICE], 14, 0.25)


def test_a_list_of_equally_good_models():
    def between(start):
        return lambda X: cut_at(0.5)(X) ^ ((start <= X[:, 0]) & (X[:, 0] < start + 0.1))

    models = [between(start / 10) for start in range(10)]

    def trial(seed):
        rows = threshold_world(seed, 60)
        return lambda delta: (certify(models, *rows, seen_by="selection", delta=delta).bound, 0.1)

    assert_sound_and_sensitive(trial, [FREE_CHOICE], 14, 0.25)


def test_a_booster_that_is_cut_at_its_best_round():
    generator = np.random.default_rng(0)
    noise = lightgbm.Dataset(generator.random((200, 3)), generator.integers(2, size=200))
    settings = {"objective": "binary", "learning_rate": 1.5, "num_leaves": 4, "verbose": -1}
    whole, X = lightgbm.train(settings, noise, 30), generator.random((80, 3))
    staged = np.array([whole.predict(X, num_iteration=k + 1) > 0.5 for k in range(30)])

    def trial(seed):
        y = coins(seed, 80)[1]
        best = int((staged != y).sum(axis=1).argmin()) + 1
        model = lightgbm.Booster(model_str=whole.model_to_string(best))
        return lambda delta: (certify(model, X, y, seen_by="selection", delta=delta).bound, 0.5)

    assert_sound_and_sensitive(trial, [FREE_CHOICE], 20, 0.3)


def test_a_memoriser_that_takes_one_bit_for_each_cell():
    def trial(seed):
        X, y = np.arange(40)[:, None], coins(seed)[1]
        model = Memoriser().fit(X, y)
        return lambda delta: (
            certify(model, X, y, seen_by="model", bits=40, delta=delta).bound,
            0.5,
        )

    bytes_for_bits = changing(of_coded_count, "count", lambda count: replace(count, bits=5))
    assert_sound_and_sensitive(trial, [bytes_for_bits], 5, 0.2)


def test_a_model_whose_bits_pick_one_of_many_equal_errors():
    def trial(seed):
        X, y = threshold_world(seed, 40)
        start = np.bincount((X[:, 0] * 16).astype(int), minlength=16).argmin()

        def model(X):
            return cut_at(0.5)(X) ^ ((X[:, 0] * 16).astype(int) == start)

        return lambda delta: (
            certify(model, X, y, seen_by="model", bits=4, delta=delta).bound,
            1 / 16,
        )

    free = changing(bound_of_sample, "delta", lambda delta: delta * 16 * 20)
    assert_sound_and_sensitive(trial, [free], 10, 0.2)


@pytest.mark.parametrize("world", ["coins", "known"])
def test_a_twin(world):
    def trial(seed):
        draw = coins if world == "coins" else threshold_world
        (X, y), (unlabelled, _) = draw(seed, 80), draw(seed + 100, 80)
        model, truth = (
            (Memoriser().fit(X, y), 0.5) if world == "coins" else (Spoilt().fit(X, y), 0.3)
        )
        asked = {"seen_by": "model", "unlabelled": unlabelled}
        return lambda delta: (certify(model, X, y, delta=delta, **asked).bound, truth)

    leak = (twin.split, lambda honest, rows: (honest(rows)[0], np.arange(rows)))
    twin_alone = (Twin.total, lambda honest, self, bounds: bounds[0])
    assert_sound_and_sensitive(trial, [leak if world == "coins" else twin_alone], 6, 0.2)


@pytest.mark.parametrize("world", ["coins", "known"])
def test_carrying_over(world):
    """The new model is worse wherever the two differ, so the sum is tight."""

    def trial(seed):
        (X, y), (unlabelled, _) = threshold_world(seed, 150), threshold_world(seed + 100, 100)
        memorised = Memoriser().fit(*coins(seed, 10 * CELLS))
        new, truth = cut_at(0.8)(unlabelled), 0.3
        if world == "coins":
            new, truth = memorised.predict((unlabelled * CELLS).astype(int)), 0.48
        base = certify(cut_at(0.5), X, y, seen_by="nobody", delta=0.05)
        return lambda delta: (
            carry_over(base, cut_at(0.5)(unlabelled), new, delta=delta).bound,
            truth,
        )

    old_alone = (CarryOver.total, lambda honest, self, bounds: Fraction(self.base_upper))
    assert_sound_and_sensitive(trial, [old_alone], 6, 0.2)


@pytest.mark.parametrize("world", ["coins", "known"])
def test_a_posterior_on_the_best_of_many_voters(world):
    def trial(seed):
        generator = np.random.default_rng(seed)
        votes, labels = generator.integers(2, size=(20, 3000)), generator.integers(2, size=20)
        losses = np.where(generator.random((20, 3000)) < 0.5, 0.9, 0.05)
        given = {"votes": votes, "labels": labels} if world == "coins" else {"losses": losses}
        means = (votes != labels[:, None] if world == "coins" else losses).mean(axis=0)
        given["weights"] = (np.arange(3000) == means.argmin()).astype(int)
        return lambda delta: (
            certify_gibbs(**given, delta=delta).bound,
            0.5 if world == "coins" else 0.475,
        )

    assert_sound_and_sensitive(trial, [FREE_POSTERIOR], 9, 0.3)


@pytest.mark.parametrize("memorised_by", ["posterior", "prior"])
def test_a_gaussian_table_of_random_labels(memorised_by):
    def trial(seed):
        X, y = np.arange(100)[:, None], coins(seed, 100)[1]
        mean, seen = 3.0 * (2 * y - 1), []
        prior = {"prior_mean": 0.0}
        if memorised_by == "prior":
            mean[90:], seen = 0, range(90)
            prior = {"prior_mean": mean.copy()}
        given = {"mean": mean, "std": 1.0, "prior_std": 1.0, "prior_rows": seen, **prior}

        def losses(weights, X, y):
            return (weights[X[:, 0]] > 0) != y

        sampling = {"draws": 100, "batch": 10, "method": "chernoff"}
        return lambda delta: (
            certify_gaussian(losses, X, y, delta=delta, **given, **sampling).bound,
            0.5,
        )

    counted = (networks._positions, lambda *_: np.zeros(0, int))
    assert_sound_and_sensitive(
        trial, [counted if memorised_by == "prior" else FREE_POSTERIOR], 5, 0.2
    )


def test_sampled_losses_are_not_taken_for_exact():
    """The loss does not depend on the row, so only the draws are uncertain."""
    X = np.random.default_rng(0).random((3000, 1))

    def trial(seed):
        mean = np.array([seed / 1000])
        given = {
            "mean": mean,
            "std": 1.0,
            "prior_mean": mean.copy(),
            "prior_std": 1.0,
            "prior_rows": [],
        }

        def losses(weights, X, y):
            return np.full(len(X), weights[0] > 0)

        given |= {"draws": 3, "batch": 1}
        return lambda delta: (
            certify_gaussian(losses, X, X, delta=delta, **given).bound,
            norm.cdf(*mean),
        )

    def as_exact(honest, rule, sample, *rest):
        return Spelled.of(sample.mean) if rule == "gaffke" else honest(rule, sample, *rest)

    assert_sound_and_sensitive(trial, [(bound_of_sample, as_exact)], 12, 0.1)
