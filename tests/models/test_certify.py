"""`certify` from a fitted model to a certificate that the verifier accepts."""

import subprocess
import sys
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from lightgbm import LGBMRegressor
from scipy.stats import beta
from sklearn.cluster import KMeans
from sklearn.compose import ColumnTransformer
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor, VotingClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, Normalizer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from xgboost import XGBRegressor

from certified import AssumptionError, InputError, certify, verify
from certified.core.theorems.code_prior import split_at
from certified.core.trees import Tree
from certified.models import predict
from certified.models.adapters import rows as rows_module
from certified.models.trees import certify_trees
from tests.models import zoo

# Not in order of code points once they are names: "10" comes before "9".
NUMBERS = np.array([9, 10, 11])
WORDS = np.array(["Yes", "maybe", "no"])


def errors_of(certificate):
    return certificate.sample_error * certificate.to_dict()["evidence"]["rows"]


@pytest.mark.parametrize("name", ["forest-polars", "xgb-categories", "lgbm-sparse", "hist"])
def test_held_out_rows_give_the_exact_binomial_bound(name):
    model, form, classes = zoo.grown(name)
    X, y = zoo.rows(form, classes, seed=1)
    certificate = certify(model, X, y, seen_by="nobody", delta="0.01", interval=True)
    errors = int((model.predict(X) != y).sum())
    assert errors_of(certificate) == errors
    assert float(certificate.bound) == pytest.approx(beta.isf(0.005, errors + 1, 300 - errors))
    assert verify(certificate)


def test_any_object_with_predict_is_certified():
    class Rule:
        def predict(self, rows):
            return ["long" if len(text) > 3 else "short" for text in rows]

    labels = ["short", "long", "short", "other"]
    certificate = certify(Rule(), ["a", "abcd", "abcde", "b"], labels, seen_by="nobody")
    assert errors_of(certificate) == 2
    assert verify(certificate)


def test_a_pipeline_of_text_is_certified():
    texts, labels = pd.Series(["good day", "bad day"] * 10), pl.Series(["ham", "spam"] * 10)
    model = make_pipeline(CountVectorizer(), MultinomialNB()).fit(texts, labels)
    assert errors_of(certify(model, texts, labels, seen_by="nobody")) == 0


@pytest.mark.parametrize(
    ("name", "seen_by"),
    [
        *((name, "weights") for name in ("forest", "bagging-hard", "voting-weighted", "adaboost")),
        *((name, "weights") for name in ("gradient-many", "xgb-stopped", "lgbm-stopped", "tree")),
        *((name, "model") for name in ("tree-nan", "adaboost-many", "gradient-many-stumps")),
        *((name, "model") for name in ("hist-categories", "xgb-categories", "lgbm-zero")),
    ],
)
def test_a_vote_counts_every_error_of_predict(name, seen_by):
    model, form, classes = zoo.grown(name)
    X, y = zoo.rows(form, classes, seed=int(seen_by == "weights"))
    certificate = certify(model, X, y, seen_by=seen_by, max_draws=256)
    wrong = (model.predict(X) != y).sum()
    assert wrong <= errors_of(certificate) <= wrong + 45
    assert certificate.theorem == "sharp"
    assert (certificate.to_dict()["model"]["prior"] == "code") == (seen_by == "model")
    assert verify(certificate)


@pytest.mark.parametrize("names", [NUMBERS, WORDS])
@pytest.mark.parametrize(
    ("model", "seen_by"),
    [
        (zoo.tree(max_depth=3), "model"),
        (zoo.gradient(), "model"),
        (zoo.lgbm(), "weights"),
        (zoo.forest(), "nobody"),
    ],
)
def test_the_names_of_the_classes_change_no_count(model, seen_by, names):
    X, y = zoo.rows(classes=3)

    def groups(labels):
        options = {"seen_by": seen_by, "per_class": True, "max_draws": 4}
        document = certify(model.fit(X, labels), X, labels, **options).to_dict()
        return {group.pop("class"): group for group in document["evidence"]["groups"]}

    assert groups(names[y]) == {str(names[int(key)]): group for key, group in groups(y).items()}


def test_a_description_indexes_the_classes_of_the_evidence():
    X, y = np.array([[0.0], [1.0]] * 20), np.array([9, 10] * 20)
    document = certify(zoo.tree().fit(X, y), X, y, seen_by="model").to_dict()
    assert document["evidence"]["classes"] == ["10", "9"]
    assert document["model"]["support"][0]["tree"]["nodes"][1:] == [1, 0]


@pytest.mark.parametrize(
    ("name", "seen_by"),
    [
        ("forest-monotone", "model"),
        ("tree-polars", "model"),
        ("lgbm-sparse", "model"),
        ("hist", "nobody"),
    ],
)
def test_the_size_of_the_blocks_changes_nothing(name, seen_by, monkeypatch):
    model, form, classes = zoo.grown(name)
    X, y = zoo.rows(form, classes)
    whole = certify(model, X, y, seen_by=seen_by, max_draws=4)
    monkeypatch.setattr(rows_module, "_BLOCK_CELLS", 1)
    assert certify(model, X, y, seen_by=seen_by, max_draws=4) == whole


def test_a_label_that_the_model_lacks_is_an_error_on_that_row(caplog):
    model, form, classes = zoo.grown("gradient-many")
    X, y = zoo.rows(form, classes, seed=1)
    y[:50] = 7
    assert errors_of(certify(model, X, y, seen_by="weights", max_draws=4)) == sum(
        model.predict(X) != y
    )
    assert "never predicts '7'" in caplog.text
    with pytest.raises(InputError, match="not its training rows"):
        certify(model, X, y, seen_by="model")


def test_classes_names_the_outputs_of_a_model_that_only_knows_numbers():
    model, form, classes = zoo.grown("xgb")
    X, y = zoo.rows(form, classes, seed=1)
    labels = np.array(["yes", "no"])[y]
    for wrong in (labels, y + 1):
        with pytest.raises(InputError, match="give classes the label"):
            certify(model, X, wrong, seen_by="nobody")
    certificate = certify(model, X, labels, seen_by="nobody", classes=["yes", "no"])
    assert errors_of(certificate) == sum(model.predict(X) != y)


def test_new_weights_multiply_the_members_outputs():
    model, form, classes = zoo.grown("gradient")
    X, y = zoo.rows(form, classes, seed=1)
    certificate = certify(model, X, y, seen_by="weights", weights=[1, 1, 1, 0, 0, 0], max_draws=4)
    after_two_rounds = list(model.staged_predict(X))[1]
    assert (after_two_rounds != model.predict(X)).any()
    assert (predict(model, certificate, X) == after_two_rounds).all()
    assert errors_of(certificate) == sum(after_two_rounds != y)
    assert "reweighted members" in str(certificate)


@pytest.mark.parametrize(("name", "seen_by"), [("lgbm", "weights"), ("adaboost", "model")])
@pytest.mark.parametrize("how", ["boost", "bound"])
def test_fitted_weights_are_those_that_predict_uses(name, seen_by, how):
    model, form, classes = zoo.grown(name)
    X, y = zoo.rows(form, classes, seed=1)
    certificate = certify(model, X, y, seen_by=seen_by, fit_weights=how, max_draws=16)
    assert certificate.to_dict()["model"]["source"]["weights"] == "new"
    assert errors_of(certificate) == sum(predict(model, certificate, X) != y)
    assert verify(certificate)
    with pytest.raises(InputError, match="not about this model"):
        predict(zoo.grown("gradient")[0], certificate, X)


def test_described_trees_merge_and_cancel():
    stump, flipped = Tree((split_at(0, 0.5), 0, 1)), Tree((split_at(0, 0.5), 1, 0))
    X, y = np.array([[0.0], [1.0]] * 100), ["b", "a"] * 100
    trees = [stump, flipped, stump, Tree((0,))]
    certificate = certify_trees(trees, [2, 1, 2, 1], X, y, ["b", "a"], slack="0.01")
    assert certificate.weights == [3, 1]
    assert Fraction(certificate.to_dict()["model"]["slack"]) == Fraction(15, 1000)
    assert certificate.sample_error == 0
    assert verify(certificate)


def test_a_deep_tree_gets_a_vacuous_certificate_and_advice():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(4000, 3)), rng.integers(0, 2, 4000)
    certificate = certify(zoo.tree().fit(X, y), X, y, seen_by="model", max_draws=4)
    assert int(certificate.to_dict()["model"]["support"][0]["mass"].partition("e")[2]) < -10_000
    assert "held out" in str(certificate)
    assert verify(certificate)


def test_steps_that_learn_nothing_from_the_rows_are_allowed():
    X, y = zoo.rows()
    steps = ColumnTransformer(
        [
            ("colour", OneHotEncoder(categories=[[0, 1, 2, 3, 4]]), [3]),
            ("scaled", FrozenEstimator(StandardScaler().fit(zoo.rows(seed=5)[0][:, :2])), [0, 1]),
        ],
        remainder="passthrough",
    )
    model = make_pipeline(steps, "passthrough", Normalizer(), zoo.adaboost()).fit(X, y)
    certificate = certify(model, X, y, seen_by="model", max_draws=4)
    assert certificate.to_dict()["model"]["features"] == 9
    assert errors_of(certificate) == sum(model.predict(X) != y)


class Contrary(RandomForestClassifier):
    def predict(self, X):
        return 1 - super().predict(X)


@pytest.mark.parametrize(
    ("model", "seen_by", "reason"),
    [
        (make_pipeline(StandardScaler(), zoo.tree()), "model", "'standardscaler'.*Frozen"),
        (
            make_pipeline(ColumnTransformer([("colour", OneHotEncoder(), [3])]), zoo.forest()),
            "model",
            "'colour' .OneHotEncoder. was fitted",
        ),
        (GridSearchCV(zoo.tree(), {"max_depth": [1]}, cv=2), "model", "best_estimator_"),
        (GridSearchCV(zoo.tree(), {"max_depth": [1]}, cv=2), "weights", "best_estimator_"),
        (
            make_pipeline(ColumnTransformer([], remainder="passthrough"), zoo.xgb()),
            "model",
            "sparse_threshold=0",
        ),
        (SVC(), "model", "no theorem here covers a SVC"),
        (LogisticRegression(), "weights", "not known to be a vote"),
        (Contrary(n_estimators=2), "weights", "not known to be a vote"),
        (zoo.voting(weights=[1, 1, -1, 1]), "weights", "negative weight"),
        (zoo.adaboost(GaussianNB()), "model", "GaussianNB as a member"),
        (zoo.gradient(init=GaussianNB()), "weights", "init="),
        (zoo.xgb(booster="gblinear", max_depth=None), "weights", "gblinear"),
        (zoo.lgbm(linear_tree=True), "weights", "linear_tree"),
        (zoo.lgbm(objective="multiclassova", num_class=2), "weights", "multiclassova"),
        (zoo.lgbm(pred_early_stop=True), "model", "pred_early_stop"),
    ],
)
def test_what_breaks_a_theorem_is_refused_with_the_way_out(model, seen_by, reason):
    X, y = zoo.rows()
    with pytest.raises(AssumptionError, match=f"{reason}.*nobody"):
        certify(model.fit(X, y), X, y, seen_by=seen_by)


@pytest.mark.parametrize("seen_by", ["nobody", "weights", "model"])
def test_a_predict_that_learns_from_the_rows_it_is_given_is_refused(seen_by):
    X, y = zoo.rows()
    centre = FunctionTransformer(lambda rows: rows - rows.mean(axis=0))
    with pytest.raises(AssumptionError, match="not one fixed classifier"):
        certify(make_pipeline(centre, zoo.adaboost()).fit(X, y), X, y, seen_by=seen_by)


def test_a_random_predict_is_refused():
    X, y = zoo.rows()
    model = DummyClassifier(strategy="uniform", random_state=0).fit(X, y)
    with pytest.raises(AssumptionError, match="not one fixed classifier"):
        certify(model, X, y, seen_by="nobody")


def test_a_missing_prediction_is_refused_at_its_row():
    class Unsure:
        def predict(self, rows):
            return pd.array([None if row[0] > 2 else "a" for row in rows], dtype="string")

    with pytest.raises(InputError, match="prediction of row 3"):
        certify(Unsure(), np.arange(6)[:, None], ["a"] * 6, seen_by="nobody")


def test_a_member_of_voting_with_its_own_labels_is_refused():
    X, y = zoo.rows()
    members = [("own", FrozenEstimator(zoo.tree().fit(X, y + 1))), ("a", zoo.tree())]
    model = VotingClassifier([*members, ("b", zoo.tree())]).fit(X, y + 1)
    with pytest.raises(AssumptionError, match="other labels"):
        certify(model, X, y + 1, seen_by="weights")


def test_leaves_whose_sum_could_overflow_are_refused():
    X, y = zoo.rows()
    model = zoo.gradient().fit(X, y).set_params(learning_rate=1e300)
    with pytest.raises(AssumptionError, match="overflow"):
        certify(model, X, y, seen_by="weights")


@pytest.mark.parametrize(
    "model", [make_pipeline(zoo.lgbm()), GridSearchCV(zoo.lgbm(), {"max_depth": [2]}, cv=2)]
)
def test_a_wrapped_lightgbm_takes_names_with_spaces(model):
    X, y = zoo.rows("frame")
    certificate = certify(model.fit(X, y), X, y, seen_by="nobody")
    assert errors_of(certificate) == sum(model.predict(X) != y)
    with pytest.raises(InputError, match="order"):
        certify(model, X[["e", "b c", "d", "colour", "a"]], y, seen_by="nobody")


def test_categories_that_were_learnt_from_the_rows_are_refused():
    X, y = zoo.rows("frame")
    X["colour"] = X["colour"].astype(object)
    model = zoo.hist(categorical_features=["colour"]).fit(X, y)
    with pytest.raises(AssumptionError, match="learnt from these rows"):
        certify(model, X, y, seen_by="model")


@pytest.mark.parametrize(
    ("model", "seen_by"),
    [
        (zoo.forest(), "weights"),
        (zoo.forest(), "model"),
        (zoo.xgb(), "model"),
        (LogisticRegression(), "model"),
    ],
)
def test_one_row_on_which_predict_differs_is_refused(model, seen_by, monkeypatch):
    X, y = zoo.rows()
    honest = model.fit(X, y).predict

    def flipped(rows, **options):
        answers = honest(rows, **options)
        return answers if options else np.where(rows[:, 0] == X[218, 0], 1 - answers, answers)

    monkeypatch.setattr(model, "predict", flipped)
    with pytest.raises(AssumptionError, match="on row 218"):
        certify(model, X, y, seen_by=seen_by)


@pytest.mark.parametrize(
    "model", [zoo.forest(), zoo.xgb(), zoo.lgbm(), make_pipeline(Normalizer(), SVC())]
)
def test_an_unfitted_model_is_refused(model):
    with pytest.raises(InputError, match="is not fitted"):
        certify(model, *zoo.rows(), seen_by="nobody")


def test_what_is_no_classifier_is_refused():
    X, y = zoo.rows()
    regressors = [
        make_pipeline(Normalizer(), LinearRegression()),
        RandomForestRegressor(2),
        XGBRegressor(n_estimators=1),
        LGBMRegressor(n_estimators=1, verbose=-1),
    ]
    refused = [(model.fit(X, y), "is a regressor") for model in regressors] + [
        (regressors[2].get_booster(), "not a classifier"),
        (regressors[3].booster_, "not a classifier"),
        (type("Scores", (), {"predict": lambda self, X: X[:, 0]})(), "as a regressor does"),
        (KMeans(2).fit(X), "is a clusterer"),
        (zoo.forest().fit(X, np.stack([y, y], axis=1)), "several labels"),
        (RandomForestClassifier, "not the class"),
        ("model.json", "with a predict method"),
    ]
    for model, reason in refused:
        with pytest.raises(InputError, match=reason):
            certify(model, X, y, seen_by="nobody")


@pytest.mark.parametrize("name", ["hist-categories", "xgb-categories", "lgbm-categories"])
def test_the_wrong_columns_are_refused(name):
    model, form, classes = zoo.grown(name)
    X, y = zoo.rows(form, classes)
    for wrong, reason in (
        (X.drop(columns="d"), "lacks 'd'"),
        (X.assign(id=1), "unknown 'id'"),
        (X[["e", "b c", "d", "colour", "a"]], "order"),
        (np.zeros((300, 4)), "4 columns"),
    ):
        with pytest.raises(InputError, match=reason):
            certify(model, wrong, y, seen_by="nobody")


def test_bad_rows_and_labels_are_refused():
    model, _, _ = zoo.grown("gradient")
    X, y = zoo.rows()
    for rows, labels, options, reason in (
        (X, y, {"seen_by": None}, "is required"),
        (X, y[1:], {}, "300 rows but y has 299"),
        (X[:0], y[:0], {}, "no rows"),
        (pd.DataFrame(X), pd.Series(y)[::-1], {}, "different orders"),
        ("rows.csv", y, {}, "of the type str"),
        (X, np.where(np.arange(300) == 5, np.nan, y), {}, "label of row 5"),
        (zoo.rows("nan")[0], y, {}, "cannot predict these rows.*NaN"),
        (X, y, {"weights": [1, 2]}, "2 values, but there are 6"),
        (X, y, {"classes": [0, 1, 2]}, "3 names"),
    ):
        with pytest.raises(InputError, match=reason):
            certify(model, rows, labels, **{"seen_by": "weights"} | options)


def test_certify_imports_none_of_the_libraries():
    script = (
        "import sys, certified; certified.certify; "
        "print({'sklearn', 'xgboost', 'lightgbm', 'pandas', 'polars', 'skops'} & {*sys.modules})"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout == "set()\n"
