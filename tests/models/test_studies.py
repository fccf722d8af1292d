"""A study of a model that is run gives the claims of its outputs in columns."""

import lightgbm
import numpy as np
import pandas as pd
import polars as pl
import pytest
import xgboost
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import NearestCentroid
from sklearn.svm import LinearSVC

from certified import AssumptionError, Certificate, InputError, certify, certify_study

MATRIX, Y = make_classification(800, 4, n_redundant=0, flip_y=0.1, random_state=0)
X = pd.DataFrame(MATRIX.round(4), columns=list("abcd"))
WORDS = np.array(["bad", "good"])[Y]
EXTRA = pd.DataFrame({"site": np.arange(800) % 3, "patient": np.arange(800) // 4})[400:]
TRAIN, TEST = X[:400], X[400:]
LINEAR = LogisticRegression().fit(TRAIN, WORDS[:400])
HELD_OUT = {"seen_by": "nobody"}


def claims_of(certificate):
    return certificate.to_dict()["claims"]


def of_columns(claims, columns, **named):
    return claims_of(certify_study({**HELD_OUT, "claims": claims}, columns, **named))


@pytest.mark.parametrize("positive", ["bad", "good"])
def test_the_model_gives_the_prediction_and_the_positive_classs_score(positive):
    claims, place = ["recall >= 0.5", "auc", "brier"], int(positive == "good")
    columns = {"prediction": LINEAR.predict(TEST), "score": LINEAR.predict_proba(TEST)[:, place]}
    certificate = certify(LINEAR, TEST, WORDS[400:], **HELD_OUT, claims=claims, positive=positive)
    assert claims_of(certificate) == of_columns(
        claims, columns, labels=WORDS[400:], positive=positive
    )
    assert "this LogisticRegression" in str(certificate) and "predict_proba" in str(certificate)

    margins = LinearSVC().fit(TRAIN, WORDS[:400])
    (auc,) = certify(
        margins, TEST, WORDS[400:], **HELD_OUT, claims=["auc"], positive=positive
    ).claims
    assert auc.lower > 0.7


def test_groups_and_units_come_from_x_or_from_data():
    claims = [{"metric": "error", "by": "site", "groups": [0, 1, 2]}]
    columns = EXTRA.assign(prediction=LINEAR.predict(TEST), label=WORDS[400:])
    wanted, both = of_columns(claims, columns, unit="patient"), TEST.join(EXTRA)
    for rows, data in ((both, None), (pl.from_pandas(both), None), (TEST, EXTRA)):
        found = certify(
            LINEAR, rows, WORDS[400:], **HELD_OUT, claims=claims, unit="patient", data=data
        )
        assert claims_of(found) == wanted
    with pytest.raises(InputError, match="same index in different orders"):
        certify(LINEAR, TEST, WORDS[400:], **HELD_OUT, unit="patient", data=EXTRA[::-1])


def chances(rows):
    return LINEAR.predict_proba(rows)


class Network:
    predict = staticmethod(chances)


@pytest.mark.parametrize(
    ("model", "more"),
    [
        (chances, {}),
        (Network(), {}),
        (lambda rows: chances(rows)[:, 1].tolist(), {"threshold": 0.5}),
        (lambda rows: {"prediction": chances(rows).argmax(1), "score": chances(rows)[:, 1]}, {}),
    ],
)
def test_a_plain_function(model, more):
    claims, columns = ["f1", "brier"], {"score": chances(TEST)[:, 1], "label": Y[400:]}
    found = certify(model, TEST, Y[400:], **HELD_OUT, claims=claims, **more)
    assert claims_of(found) == of_columns(claims, columns, threshold=0.5)


def test_a_function_without_claims_gets_its_error():
    (found,) = certify(LINEAR.predict, TEST, WORDS[400:], **HELD_OUT).claims
    assert str(found.upper) == str(certify(LINEAR, TEST, WORDS[400:], **HELD_OUT).bound)


@pytest.mark.parametrize(
    ("model", "claim", "error", "message"),
    [
        (
            lambda rows: np.random.default_rng().random(len(rows)),
            "auc",
            AssumptionError,
            "not one fixed",
        ),
        (lambda rows: rows.a > rows.a.mean(), "error", AssumptionError, "not one fixed"),
        (lambda rows: 1, "error", InputError, "must answer for each"),
        (lambda rows: np.log(chances(rows)), "brier", InputError, "softmax"),
        (lambda rows: chances(rows)[:, 1], "recall", InputError, "a score and not a class"),
        (
            NearestCentroid().fit(TRAIN, Y[:400]).predict,
            "mean(a)",
            InputError,
            "no claim on one model",
        ),
    ],
)
def test_what_is_no_fixed_classifier_is_refused(model, claim, error, message):
    with pytest.raises(error, match=message):
        certify(model, TEST, Y[400:], **HELD_OUT, claims=[claim])


@pytest.mark.parametrize("library", ["lightgbm", "xgboost"])
def test_a_saved_model_is_certified_and_run_again(run, library):
    if library == "lightgbm":
        model = lightgbm.LGBMClassifier(n_estimators=5, verbose=-1).fit(TRAIN, Y[:400])
        model.booster_.save_model(file := "model.txt")
    else:
        model = xgboost.XGBClassifier(n_estimators=5).fit(TRAIN, Y[:400])
        model.save_model(file := "model.json")
    table = TEST.join(EXTRA).assign(label=Y[400:])
    table.to_csv("rows.csv", index=False)
    claims = ["recall >= 0.5", "brier"]
    flags = "--seen-by", "nobody", "--unit", "patient", "--claim", claims[0], "--claim", claims[1]
    outcome = run("certify", "rows.csv", "--model", file, *flags, "-o", "c.json")
    assert outcome.code == 0 and "repeats" not in outcome.err
    columns = table.assign(prediction=model.predict(TEST), score=model.predict_proba(TEST)[:, 1])
    assert claims_of(Certificate.load("c.json")) == of_columns(claims, columns, unit="patient")

    check = "verify", "c.json", "--model", file, "--evidence", "rows.csv"
    assert run(*check).out.startswith("valid, and every goal is met")
    table.assign(d=table.d + 1e-9).to_csv("rows.csv", index=False)
    assert "the model gives other features" in run(*check).out
