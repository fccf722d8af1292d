"""Out-of-bag certificates: their numbers, and the rows and models that they refuse."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.ensemble import BaggingClassifier, ExtraTreesClassifier
from sklearn.svm import SVC

from certified import AssumptionError, certify, verify
from tests.models import zoo

BAGGED = {
    "forest": (zoo.forest(max_depth=4), "dense", 3),
    "forest-nan": (zoo.forest(max_samples=0.5, min_samples_leaf=3, ccp_alpha=0.01), "nan", 2),
    "forest-monotone": (zoo.forest(monotonic_cst=[1, 1, 0, 0, 1]), "dense", 2),
    "extra-trees": (zoo.forest(ExtraTreesClassifier, bootstrap=True), "nan", 2),
    "bagging": (zoo.forest(BaggingClassifier, max_features=3), "sparse", 3),
    "pasting": (zoo.forest(BaggingClassifier, bootstrap=False, max_samples=0.5), "nan", 2),
}


def fitted(name):
    model, form, classes = BAGGED[name]
    if form == "nan" and zoo.SKLEARN < (1, 8):
        pytest.skip("its trees miscount missing values")
    X, y = zoo.rows(form, classes)
    return clone(model).fit(X, y), X, y


@pytest.mark.parametrize("name", BAGGED)
def test_the_losses_are_those_of_a_direct_count(name):
    model, X, y = fitted(name)
    subsets = getattr(model, "estimators_features_", [slice(None)] * 6)
    losses = [
        1 - tree.predict_proba(X[:, columns])[np.arange(300), y]
        for tree, columns in zip(model.estimators_, subsets, strict=True)
    ]
    left = [set(range(300)) - set(drawn) for drawn in model.estimators_samples_]
    pairs = [(h, g, sorted(left[h] & left[g])) for h, g in product(range(6), repeat=2)]
    first = [(len(rows), losses[h][rows].mean()) for h, g, rows in pairs if h == g]
    second = [(len(rows), (losses[h] * losses[g])[rows].mean()) for h, g, rows in pairs]

    certificate = certify(model, X, y, seen_by="model")
    found = certificate.to_dict()["evidence"]["out_of_bag"]
    for key, terms in (("first-order", first), ("tandem", second)):
        assert found[key]["rows"] == min(rows for rows, _ in terms)
        assert -1e-9 <= Fraction(found[key]["loss"]) - np.mean([q for _, q in terms]) < 4e-5
    assert verify(certificate)


def test_numbers_as_labels_give_the_same_bound():
    model, X, y = fitted("forest")
    renamed = certify(clone(model).fit(X, y + 9), X, y + 9, seen_by="model").to_dict()
    plain = certify(model, X, y, seen_by="model").to_dict()
    assert renamed["evidence"]["out_of_bag"] == plain["evidence"]["out_of_bag"]


@pytest.mark.parametrize("name", ["forest-nan", "extra-trees", "pasting"])
def test_the_library_grows_a_tree_from_its_own_rows_alone(name):
    model, X, y = fitted(name)
    others = np.setdiff1d(np.arange(300), model.estimators_samples_[0])
    X[model.estimators_samples_[0], 1] = 0.5
    before = clone(model).fit(X, y).estimators_[0].tree_
    X[others], y[others] = 100 * np.nan_to_num(X[others]), 1 - y[others]
    after = clone(model).fit(X, y).estimators_[0].tree_
    for field in ("feature", "threshold", "value"):
        assert np.array_equal(getattr(before, field), getattr(after, field))
    splits = before.children_left >= 0
    assert np.array_equal(before.missing_go_to_left[splits], after.missing_go_to_left[splits])


@pytest.mark.parametrize("name", BAGGED)
def test_other_rows_are_refused(name):
    model, X, y = fitted(name)
    order = np.random.default_rng(0).permutation(300)
    swapped = np.arange(300)
    swapped[[np.argmin(y), np.argmax(y)]] = np.argmax(y), np.argmin(y)
    relabelled = y.copy()
    relabelled[model.estimators_samples_[0][0]] = y[model.estimators_samples_[0][0]] == 0
    for rows, labels in (
        (X[order], y[order]),
        (X[swapped], y[swapped]),
        (X[:-1], y[:-1]),
        (X, relabelled),
        zoo.rows(*BAGGED[name][1:], seed=1),
    ):
        with pytest.raises(AssumptionError, match="exactly the rows"):
            certify(model, rows, labels, seen_by="model")


@pytest.mark.parametrize(
    ("model", "fit_options", "reason"),
    [
        (zoo.forest(ExtraTreesClassifier), {}, "bootstrap=False"),
        (zoo.forest(class_weight="balanced"), {}, "class_weight"),
        (zoo.forest(class_weight="balanced_subsample"), {}, "class_weight"),
        (zoo.forest(BaggingClassifier, estimator=zoo.tree(class_weight="balanced")), {}, "class_w"),
        (zoo.forest(), {"sample_weight": np.arange(300)}, "sample.weight"),
        (zoo.forest(BaggingClassifier), {"sample_weight": np.arange(300)}, "sample.weight"),
        (zoo.forest(warm_start=True), {}, "warm start"),
        (zoo.forest(BaggingClassifier, estimator=SVC()), {}, "SVC may look at rows"),
        (zoo.forest(BaggingClassifier, bootstrap=False), {}, "no row is out of bag"),
    ],
)
def test_a_model_that_depends_on_its_out_of_bag_rows_is_refused(model, fit_options, reason):
    X, y = zoo.rows()
    with pytest.raises(AssumptionError, match=f"{reason}.*nobody"):
        certify(model.fit(X, y, **fit_options), X, y, seen_by="model")


@pytest.mark.parametrize("seen_by", ["model", "weights"])
@pytest.mark.parametrize("name", ["forest", "bagging"])
def test_trees_that_were_picked_afterwards_are_refused(name, seen_by):
    model, X, y = fitted(name)
    model.estimators_ = model.estimators_[:3]
    if name == "bagging":
        model.estimators_features_ = model.estimators_features_[:3]
    with pytest.raises(AssumptionError, match="picking members"):
        certify(model, X, y, seen_by=seen_by)


def test_missing_values_are_refused_where_the_library_miscounts_them(monkeypatch):
    X, y = zoo.rows("nan")
    monkeypatch.setattr("sklearn.__version__", "1.7.2")
    with pytest.raises(AssumptionError, match=r"before version 1\.8"):
        certify(zoo.forest().fit(X, y), X, y, seen_by="model")


def test_a_hidden_warm_start_on_other_rows_is_refused():
    X, y = zoo.rows()
    model = zoo.forest(warm_start=True).fit(*zoo.rows(seed=1))
    model.set_params(n_estimators=9).fit(X, y).set_params(warm_start=False)
    with pytest.raises(AssumptionError, match="tree 0 was not grown"):
        certify(model, X, y, seen_by="model")


@pytest.mark.parametrize(
    "option",
    [{"per_class": True}, {"interval": True}, {"method": "sharp"}, {"fit_weights": "boost"}],
)
def test_options_without_a_theorem_are_refused(option):
    with pytest.raises(AssumptionError, match="is not available"):
        certify(*fitted("forest"), seen_by="model", **option)
