"""Which function a certificate is about, against each library's own outputs."""

import json
import pickle
from dataclasses import replace
from pathlib import Path

import joblib
import lightgbm
import numpy as np
import pandas as pd
import pytest
import skops.io
import xgboost
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    KFold,
    TunedThresholdClassifierCV,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from certified import InputError, certify, verify
from certified.models import predict
from certified.models.adapters import saved
from certified.models.adapters.fitted import fitted
from certified.models.source import compare_source
from tests.models import zoo
from tests.models.test_saved import save, write_rows

HALF = "class 1 where the probability is above 1/2"
PETS = np.array(["cat", "dog"])


def source(certificate):
    return certificate.to_dict()["model"]["source"]


def errors(certificate):
    return certificate.sample_error * certificate.to_dict()["evidence"]["rows"]


def from_file(run, path, *flags):
    """The errors and the type of a saved model's certificate, which must verify."""
    model = ["--model", path, "--allow-pickle"]
    outcome = run("certify", "rows.csv", *model, "--seen-by", "nobody", "-o", "c.json", *flags)
    assert outcome.code == 0, outcome.err
    document = json.loads(Path("c.json").read_text())
    assert f"this {document['model']['source']['type']} is at most" in outcome.out
    assert run("verify", "c.json", *model, "--evidence", "rows.csv").code == 0
    counted = sum(group["errors"] for group in document["evidence"]["groups"])
    return counted, document["model"]["source"]["type"]


def train(X, y, rounds=5, **settings):
    return xgboost.train({"nthread": 1, "max_depth": 2} | settings, xgboost.DMatrix(X, y), rounds)


@pytest.mark.parametrize(
    ("settings", "note"),
    [
        ({"objective": "binary:logistic"}, f" ({HALF})"),
        ({"objective": "reg:logistic", "booster": "dart", "rate_drop": 0.5}, f" ({HALF})"),
        ({"objective": "binary:logitraw", "eta": 0.1}, " (class 1 where the raw score is above 0)"),
        ({"objective": "binary:hinge"}, ""),
        ({"objective": "multi:softmax", "num_class": 3}, ""),
        ({"objective": "multi:softprob", "num_class": 2}, " (the likeliest class)"),
        ({"objective": "multi:softprob", "num_class": 3}, " (the likeliest class)"),
    ],
)
def test_an_xgboost_booster_is_cut_as_its_note_says(run, settings, note):
    X, y = zoo.rows(classes=settings.get("num_class", 2))
    booster = train(X, y, **settings)
    raw = booster.predict(xgboost.DMatrix(X), output_margin=True)
    wrong = sum((raw.argmax(axis=1) if raw.ndim == 2 else raw > 0) != y)
    write_rows(X, y)
    for path in ("m.json", "m.ubj", "m.pkl") if "raw" in note else ("m.json",):
        save(booster, path)
        assert from_file(run, path) == (wrong, f"Booster{note}")
    certificate = certify(booster, X, y, seen_by="weights", max_draws=1)
    assert (errors(certificate), source(certificate)["type"]) == (wrong, f"Booster{note}")


@pytest.mark.parametrize(
    "settings",
    [
        {"objective": "binary:logistic", "booster": "gblinear", "max_depth": None},
        {"objective": "multi:softprob", "num_class": 3, "multi_strategy": "multi_output_tree"},
    ],
)
def test_a_booster_that_is_no_sum_of_trees_is_certified_on_held_out_rows(settings):
    X, y = zoo.rows(classes=settings.get("num_class", 2))
    booster = train(X, y, **settings)
    raw = booster.predict(xgboost.DMatrix(X), output_margin=True)
    wrong = sum((raw.argmax(axis=1) if raw.ndim == 2 else raw > 0) != y)
    assert errors(certify(booster, X, y, seen_by="nobody")) == wrong


def test_a_classifier_of_raw_scores_is_certified_as_it_predicts(run):
    X, y = zoo.rows()
    model = zoo.xgb(objective="binary:logitraw", learning_rate=0.05).fit(X, y)
    wrong = sum(model.predict(X) != y)
    assert wrong != sum((model.predict(X, output_margin=True) > 0) != y)
    write_rows(X, y)
    model.save_model("wrapper.json")
    counted, name = from_file(run, "wrapper.json")
    assert counted == wrong
    assert name.startswith("XGBClassifier (class 1 where the raw score is above 1/2")
    # The Booster's file holds the same trees, and the certificate says how they are cut.
    model.get_booster().save_model("booster.json")
    certify(model, X, y, seen_by="nobody").save("memory.json")
    flags = ["--model", "booster.json", "--evidence", "rows.csv"]
    assert run("verify", "memory.json", *flags).code == 0


def test_the_rounds_of_an_early_stop_are_stated(run, caplog):
    model, form, classes = zoo.grown("xgb-stopped")
    booster, (X, y) = model.get_booster(), zoo.rows(form, classes, seed=1)
    used, held = model.best_iteration + 1, booster.num_boosted_rounds()
    wrong = sum(booster[:used].predict(xgboost.DMatrix(X)).argmax(axis=1) != y)
    rounds = f"the first {used} of its {held} rounds"
    certificate = certify(booster, X, y, seen_by="nobody")
    assert f"iteration_range=(0, {used})" in caplog.text
    assert errors(certificate) == wrong == sum(predict(booster, certificate, X) != y)
    assert f"Booster ({rounds}; the likeliest class)" in str(certificate)
    write_rows(X, y)
    booster.save_model("booster.json")
    model.save_model("wrapper.json")
    assert from_file(run, "booster.json") == (wrong, source(certificate)["type"])
    assert from_file(run, "wrapper.json") == (wrong, f"XGBClassifier ({rounds})")


@pytest.mark.parametrize(
    ("objective", "classes"),
    [("binary", 2), ("cross_entropy", 2), ("multiclass", 2), ("multiclassova", 3)],
)
def test_a_lightgbm_booster_is_cut_as_its_note_says(run, objective, classes):
    X, y = zoo.rows(classes=classes)
    many = objective.startswith("multi")
    settings = {"objective": objective, "num_class": classes if many else 1, "verbose": -1}
    booster = lightgbm.train(settings, lightgbm.Dataset(X, y), 6, keep_training_booster=True)
    booster.best_iteration = 3
    raw = booster.predict(X, raw_score=True, num_iteration=3)
    wrong = sum((raw.argmax(axis=1) if many else raw > 0) != y)
    write_rows(X, y)
    for path in ("m.txt", "m.pkl"):
        save(booster, path)
        assert from_file(run, path) == (
            wrong,
            f"Booster ({'the likeliest class' if many else HALF})",
        )


def test_scores_without_a_rule_are_refused():
    X, y = zoo.rows()

    def squared(labels, scores):
        return scores - labels, np.ones(len(labels))

    custom = zoo.lgbm(objective=squared).fit(X, y)
    both = np.stack([y, 1 - y], axis=1)
    for model, reason in (
        (custom, "custom objective.*raw scores"),
        (custom.booster_, "objective is custom"),
        (train(X, y, objective="rank:pairwise"), "rank:pairwise.*whose predict does that"),
        (train(X, both, objective="binary:logistic"), "several labels"),
        (zoo.xgb().fit(X, both), "several labels"),
        (lightgbm.CVBooster(), "one class for each row"),
        (xgboost.Booster(), "XGBoost|cannot predict"),
    ):
        with pytest.raises(InputError, match=reason):
            certify(model, X, y, seen_by="nobody")


@pytest.mark.parametrize(
    ("names", "classes"),
    [
        (PETS, ["dog", "cat"]),
        (PETS, ["Dog", "Cat"]),
        (PETS, ["dog", "bird"]),
        ([0, 1], [1, 0]),
        ([False, True], ["true", "false"]),
    ],
)
def test_a_name_that_the_model_has_is_never_moved(names, classes):
    X, y = zoo.rows()
    model = zoo.tree().fit(X, np.array(names)[y])
    with pytest.raises(InputError, match="another of its classes"):
        certify(model, X, np.array(classes)[y], seen_by="nobody", classes=classes)


def test_any_other_mapping_is_printed(run):
    X, y = zoo.rows()
    model = zoo.xgb().fit(X, y)
    shifted = certify(model, X, y + 1, seen_by="nobody", classes=[1, 2])
    assert "XGBClassifier (its outputs 0, 1 named 1, 2)" in str(shifted)
    with pytest.raises(InputError, match="another of its classes"):
        certify(model, X, y, seen_by="nobody", classes=[1, 0])
    save(model, "m.json")
    write_rows(X, np.array(["no, never", "yes"])[y])
    assert from_file(run, "m.json", "--classes", '"no, never",yes') == (
        sum(model.predict(X) != y),
        'XGBClassifier (its outputs 0, 1 named "no, never", yes)',
    )


def test_a_note_stays_short():
    X, y = np.arange(400.0)[:, None] // 2, np.arange(400) // 2
    names = np.array([f"{number}{'x' * 200}" for number in range(200)])
    certificate = certify(zoo.tree().fit(X, y), X, names[y], seen_by="nobody", classes=names)
    assert len(source(certificate)["type"]) < 300
    assert "195 more" in source(certificate)["type"]


def test_a_stated_source_is_compared_with_the_model():
    X, y = zoo.rows()
    booster = train(X, y, objective="binary:logitraw")
    stated = certify(booster, X, PETS[y], seen_by="nobody", classes=PETS).model.source
    assert compare_source(fitted(booster), stated).difference is None
    for edit in (
        {"type": "Booster"},
        {"type": stated.type.replace("above 0", "above 1/2")},
        {"type": "RandomForestClassifier"},
        {"classes": ["dog", "cat"]},
        {"classes": ["cat"]},
        {"library": "lightgbm"},
        {"digest": "0" * 64},
    ):
        assert compare_source(fitted(booster), replace(stated, **edit)).difference, edit
    # The first release ran every Booster as an XGBClassifier, and wrote no notes.
    old = compare_source(fitted(booster), replace(stated, type="XGBClassifier"))
    assert old.difference is None
    assert "above 1/2" in old.type
    assert (old.model.predict(X) == (booster.predict(xgboost.DMatrix(X)) > 0.5)).all()

    tree = zoo.tree().fit(X, PETS[y])
    swapped = replace(certify(tree, X, PETS[y], seen_by="nobody").model.source, classes=PETS[::-1])
    assert "another of its classes" in compare_source(fitted(tree), swapped).difference


@pytest.mark.parametrize("seen_by", ["nobody", "weights", "model"])
@pytest.mark.parametrize("pair", [("250.0", "250.00"), ("true", "1"), ("a", "a ")])
def test_distinct_strings_among_a_callers_labels_never_merge(seen_by, pair):
    X, y = zoo.rows(classes=3)
    labels = np.array([*pair, "other"])[y]
    model = zoo.tree().fit(X, np.where(y == 2, "other", pair[0]))
    with pytest.raises(InputError, match="would be read as one class"):
        certify(model, X, labels, seen_by=seen_by)
    with pytest.raises(InputError, match="would be read as one class"):
        certify(zoo.tree().fit(X, labels), X, model.predict(X), seen_by=seen_by)


def test_distinct_strings_among_the_predictions_never_merge():
    class Codes:
        def predict(self, rows):
            return np.where(rows[:, 0] > 0, "250.0", "250.00")

    with pytest.raises(InputError, match=r"predictions '250\.0' and '250\.00'"):
        certify(Codes(), zoo.rows()[0], ["250.0"] * 300, seen_by="nobody")


class Forgetful:
    """Like CatBoost: once loaded it has a width of 0 and another state, and its columns' names."""

    def __init__(self):
        self.n_features_in_, self.feature_names_, self.gains = 2, ["b", "a"], [0.5, 0.5]
        self.classes_ = PETS

    def __setstate__(self, state):
        vars(self).update(state, n_features_in_=0, gains=None)

    def predict(self, rows):
        return PETS[(rows["a"] > 2 * rows["b"]).to_numpy(int)]


class ByName:
    def predict(self, rows):
        return np.where(rows["a"] > 2 * rows["b"], "dog", "cat")


@pytest.mark.parametrize("model", [Forgetful(), ByName()])
def test_anything_with_predict_works_after_saving(run, model):
    X, y = zoo.rows()
    X, labels = pd.DataFrame(X[:, :2], columns=["a", "b"]), PETS[y]
    write_rows(X, labels)
    joblib.dump(model, "m.joblib")
    assert from_file(run, "m.joblib") == (sum(model.predict(X) != labels), type(model).__name__)
    certificate = certify(model, X, labels, seen_by="nobody")
    certificate.save("memory.json")
    flags = ["--model", "m.joblib", "--allow-pickle", "--evidence", "rows.csv"]
    assert run("verify", "memory.json", *flags).code == 0
    assert (predict(pickle.loads(pickle.dumps(model)), certificate, X) == model.predict(X)).all()
    assert verify(certificate)


@pytest.mark.parametrize(
    "model",
    [
        TunedThresholdClassifierCV(LogisticRegression(), scoring="recall_macro", cv=2),
        GridSearchCV(LogisticRegression(), {"C": [1]}, scoring="roc_auc", cv=KFold(2)),
        make_pipeline(SelectKBest(k=2), LogisticRegression()),
    ],
)
def test_what_a_model_was_tuned_with_needs_no_pickle(run, model):
    X, y = zoo.rows()
    save(model.fit(X, y), "m.skops")
    write_rows(X, y)
    outcome = run("certify", "rows.csv", "--model", "m.skops", "--seen-by", "nobody")
    assert f"({sum(model.predict(X) != y)} of 300" in outcome.out, outcome.err


@pytest.mark.skipif(zoo.SKLEARN < (1, 7), reason="it needs a fit of its own")
def test_a_threshold_on_a_fitted_model_needs_no_fit():
    X, y = zoo.rows()
    inner = LogisticRegression().fit(X, y)
    certificate = certify(FixedThresholdClassifier(inner, threshold=0.9), X, y, seen_by="nobody")
    assert errors(certificate) == sum((inner.predict_proba(X)[:, 1] >= 0.9) != y)


def test_what_a_trusted_module_only_imports_is_not_trusted():
    assert saved._is_trusted("sklearn.model_selection._split.KFold")
    assert not saved._is_trusted("sklearn.model_selection._split.signature")


def test_a_file_that_holds_no_runnable_model_is_named_for_what_it_is(run):
    X, y = zoo.rows()
    write_rows(X, y)
    booster = train(X, y, objective="binary:logistic")
    old = bytes(136) + b"\x0f" + bytes(7) + b"binary:logistic\x06" + bytes(7) + b"gbtree"
    xgboost.XGBRegressor(objective="reg:logistic", n_estimators=1).fit(X, y).save_model("r.json")
    booster.dump_model("dump.txt")
    booster.dump_model("dump.json", dump_format="json")
    for content, reason in (
        (b"binf" + old, "old binary format"),
        (old, "old binary format"),
        (Path("r.json").read_bytes(), "is a regressor"),
        (Path("dump.txt").read_bytes(), "XGBoost's dump_model"),
        (Path("dump.json").read_bytes(), "XGBoost's dump_model"),
        (booster.save_config().encode(), "configuration"),
        (json.dumps(zoo.grown("lgbm")[0].booster_.dump_model()).encode(), "LightGBM's dump_model"),
        (pickle.dumps(zoo.grown("tree")[0], 0), "protocol 0"),
        (skops.io.dumps(FunctionTransformer(np.save)), "--allow-pickle"),
    ):
        Path("model").write_bytes(content)
        outcome = run("certify", "rows.csv", "--model", "model", "--seen-by", "nobody")
        assert (outcome.code, reason in outcome.err) == (2, True), outcome.err
