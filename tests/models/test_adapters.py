"""Each adapter against the real library's `predict`, in exact arithmetic."""

from fractions import Fraction
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

from certified import AssumptionError
from certified.core.trees import FLUSH_LIMIT, Split, float_type, threshold_of
from certified.data.evidence.table import SOFT_TOTAL
from certified.models.adapters import lightgbm_trees, xgboost_trees
from certified.models.adapters.dispatch import vote_of_members, vote_of_trees
from certified.models.adapters.vote import Tilted, check_agreement, prior_by_place, slack_of
from tests.models import zoo
from tests.models.tree_votes import soft_votes


def spread(votes, classes):
    if isinstance(votes, Tilted):
        return votes.spread(slice(None), np.arange(classes), classes).astype(np.int64)
    return votes


def assert_explains_predict(vote, model, X, classes):
    votes, predicted = vote.votes(X), model.predict(X)
    check_agreement(vote, X, votes, predicted, classes, 0)
    shares = (
        spread(votes, classes) if vote.soft else SOFT_TOTAL * np.eye(classes, dtype=np.int64)[votes]
    )
    assert shares.min() >= 0
    assert (shares.sum(axis=2) == SOFT_TOTAL).all()
    common = np.lcm.reduce(np.array([weight.denominator for weight in vote.weights], dtype=object))
    weights = np.array([int(weight * common) for weight in vote.weights], dtype=object)
    scores = shares.astype(object).transpose(0, 2, 1) @ weights
    worst = max(scores.max(axis=1) - scores[np.arange(len(scores)), predicted])
    assert Fraction(worst, SOFT_TOTAL * sum(weights)) <= slack_of(vote)


@pytest.mark.parametrize("name", [name for name in zoo.ZOO if name != "lgbm-dart"])
def test_the_members_explain_predict_on_new_rows(name):
    model, form, classes = zoo.grown(name)
    X, _ = zoo.rows(form, classes, seed=1)
    vote = vote_of_members(model, X)
    assert_explains_predict(vote, model, X, classes)
    assert slack_of(vote) < 1e-3


def awkward_values(vote, takes_nan):
    """By column: the floats around each threshold, in both precisions, and the special ones."""
    special = [0.0, -0.0, -0.5, 1e-36, -1e-36, FLUSH_LIMIT, -FLUSH_LIMIT, 2.5, 7.0, -1.0, 1e30]
    values = [special + [np.nan] * 3 * takes_nan for _ in range(vote.features)]
    for tree in vote.trees:
        for node in tree.nodes:
            if isinstance(node, Split) and node.test == "in":
                values[node.feature] += [*node.operands, *(n + 0.5 for n in node.operands)]
            elif isinstance(node, Split) and abs(at := threshold_of(node, tree.reading)) < 1e30:
                above = float(np.nextafter(float_type(tree.reading)(at), np.inf))
                middle = (at + above) / 2
                around = [np.nextafter(x, side) for x in (at, middle) for side in (-np.inf, np.inf)]
                values[node.feature] += [at, above, middle, *around]
    return values


@pytest.mark.parametrize("name", zoo.DESCRIBED)
def test_the_description_explains_predict_at_every_threshold(name):
    model, form, classes = zoo.grown(name)
    X, _ = zoo.rows(form, classes, seed=1)
    vote = vote_of_trees(model, X)
    assert len(set(vote.trees)) == len(vote.trees)
    assert slack_of(vote) < 0.005
    assert_explains_predict(vote, model, X, classes)

    takes_nan = name.startswith(("hist", "xgb", "lgbm", "tree")) and name != "tree-sparse"
    rng = np.random.default_rng(2)
    awkward = np.stack([rng.choice(v, 600) for v in awkward_values(vote, takes_nan)], axis=1)
    if form in ("frame", "polars"):
        awkward = pd.DataFrame(awkward, columns=X.columns)
    if form == "frame":
        awkward["colour"] = pd.Categorical(rng.choice([*zoo.COLOURS, None], 600), zoo.COLOURS)
    if form == "polars":
        awkward = type(X)(awkward.to_dict("list"))
    assert_explains_predict(vote, model, awkward, classes)
    if form == "sparse":
        assert_explains_predict(vote, model, sparse.csr_matrix(awkward), classes)


@pytest.mark.parametrize("name", ["xgb-categories", "lgbm-categories"])
def test_categories_in_another_order_are_renumbered_as_the_library_does(name):
    model, form, classes = zoo.grown(name)
    X, _ = zoo.rows(form, classes, seed=1)
    X["colour"] = X["colour"].cat.reorder_categories(sorted(zoo.COLOURS))
    vote = vote_of_trees(model, X)
    assert any(getattr(node, "test", "") == "in" for tree in vote.trees for node in tree.nodes)
    assert_explains_predict(vote, model, X, classes)


def test_xgboosts_categories_may_be_any_text():
    X, y = zoo.rows("frame")
    X["colour"] = X["colour"].cat.rename_categories(["é", "日本", *"abcd"])
    model = zoo.xgb(enable_categorical=True).fit(X, y)
    assert_explains_predict(vote_of_trees(model, X), model, X, 2)


@pytest.mark.skipif(zoo.SKLEARN < (1, 8), reason="it cannot be fitted on a polars Enum")
def test_a_polars_null_is_a_category_to_hist_gradient_boosting():
    X, y = zoo.rows("frame")
    X = pl.from_pandas(X).with_columns(pl.col("colour").cast(pl.Enum(zoo.COLOURS)))
    model = zoo.hist().fit(X, y)
    assert_explains_predict(vote_of_trees(model, X), model, X, 2)


@pytest.mark.parametrize(
    ("build", "rounds"),
    [
        (zoo.adaboost, "n_estimators"),
        (zoo.gradient, "n_estimators"),
        (zoo.hist, "max_iter"),
        (zoo.xgb, "n_estimators"),
        (partial(zoo.xgb, booster="dart", rate_drop=0.5), "n_estimators"),
        (zoo.lgbm, "n_estimators"),
    ],
)
def test_the_round_to_stop_at_changes_no_earlier_voter_or_mass(build, rounds):
    X, y = zoo.rows()
    short, long = (vote_of_members(build(**{rounds: n}).fit(X, y), X) for n in (6, 25))
    count = len(short.weights)
    assert np.array_equal(spread(short.votes(X), 2), spread(long.votes(X), 2)[:, :count])
    assert short.prior == long.prior[:count]


def test_the_factors_of_xgboosts_dart_cancel_before_any_rounding():
    X, y = zoo.rows()
    outputs, scales = [], []
    for rounds in (6, 25):
        model = zoo.xgb(booster="dart", rate_drop=0.5, n_estimators=rounds).fit(X, y)
        trees = xgboost_trees.tree_sum(model, X)
        scales.append([tree.scale() for tree in trees.trees[:6]])
        outputs.append(trees.outputs(X)[:, :6] / scales[-1])
    assert scales[0] != scales[1]
    assert np.array_equal(*outputs)


def test_lightgbms_dart_has_no_members_that_were_fixed_beforehand():
    model, X = zoo.grown("lgbm-dart")[0], zoo.rows()[0]
    for given in (model, lightgbm_trees.booster_from_text(model.booster_.model_to_string())):
        with pytest.raises(AssumptionError, match=r"DART.*nobody"):
            vote_of_members(given, X)


def test_the_prior_by_place_adds_up_to_less_than_one():
    assert sum(prior_by_place(32)) == Fraction(1, 2)
    assert sum(prior_by_place(968)) == 1 - Fraction(32, 1000)


def test_lightgbm_reads_a_list_of_integers_in_float32():
    X = [[2**25 + step] for step in range(8)] * 10
    model = zoo.lgbm().fit(np.array(X, dtype=float), [int(row[0] > 2**25 + 1) for row in X])
    assert_explains_predict(vote_of_trees(model, X), model, X, 2)


def test_xgboost_uses_the_trees_up_to_its_best_iteration():
    model, form, classes = zoo.grown("xgb-stopped")
    vote = vote_of_members(model, zoo.rows(form, classes)[0])
    assert model.best_iteration + 1 < model.get_booster().num_boosted_rounds()
    assert len(vote.weights) == 1 + classes * (model.best_iteration + 1)


@pytest.mark.parametrize("name", ["gradient", "xgb-many", "gradient-many-stumps"])
def test_compact_votes_are_those_of_the_format_in_any_order_of_classes(name):
    model, form, classes = zoo.grown(name)
    X, _ = zoo.rows(form, classes, seed=1)
    vote = vote_of_trees(model, X)
    places = np.array([3, 0, 2][:classes])
    expected = np.zeros((len(X), len(vote.trees), 4), dtype=np.int64)
    expected[:, :, places] = soft_votes(vote.trees, X, classes)
    assert np.array_equal(vote.votes(X).spread(slice(None), places, 4), expected)


def test_the_prior_counts_dropped_members():
    model, form, classes = zoo.grown("voting-hard")
    assert vote_of_members(model, zoo.rows(form, classes)[0]).prior == [Fraction(1, 4)] * 3
