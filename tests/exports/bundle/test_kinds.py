"""A bundle of every kind of certificate, from each library, checks on a bare Python."""

from fractions import Fraction

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import certified
from certified import CertifiedVoteClassifier, certify, certify_margins, certify_votes, verify
from tests.exports.bundle.checking import CHANGES, bare, change_lines, contents, relisted
from tests.models import zoo

RNG = np.random.default_rng(0)
LABELS = RNG.choice(["=no", "yes, é"], 200)
VOTES = np.where(RNG.random((200, 5)) < 0.8, LABELS[:, None], "=no")
SIGNS = np.where(LABELS == "=no", -1, 1)
OUTPUTS = np.clip(SIGNS[:, None] / 2 + RNG.normal(size=(200, 3)) / 2, -1, 1)


def of_model(name, fresh=True, **options):
    def make(folder):
        model, form, classes = zoo.grown(name)
        X, y = zoo.rows(form, classes, seed=int(fresh))
        return certify(model, X, y, bundle=folder, **options), (X, y), {"model": model}

    return make


def of_votes(votes, labels, **options):
    return lambda folder: (
        certify_votes(votes, labels, bundle=folder, **options),
        (votes, labels),
        {},
    )


def of_trained(model, **options):
    def make(folder):
        X, y = zoo.rows()
        fitted = model.fit(X, y)
        return certify(fitted, X, y, bundle=folder, **options), (X, y), {"model": fitted}

    return make


def of_margins(folder):
    margins = OUTPUTS[:, 0] * SIGNS
    certificate = certify_margins(margins, kl=2)
    certified.bundle(certificate, folder, margins)
    return certificate, (margins,), {}


def of_estimator(folder):
    X, y = zoo.rows("nan")
    certificate = CertifiedVoteClassifier(max_voters=4, thresholds=4).fit(X, y).certificate_
    certified.bundle(certificate, folder, X, y)
    return certificate, (X, y), {}


def of_function(folder):
    texts, y = [f'-{row}\'\n"é"' for row in range(100)], np.arange(100) % 2

    def model(rows):
        return [int(text[1:].partition("'")[0]) % 2 for text in rows]

    certificate = certify(model, texts, y, seen_by="nobody", claims=["error"], bundle=folder)
    return certificate, (texts, y), {"model": model}


OWN = {"fresh": False, "seen_by": "model", "method": "first-order"}
TREES = ["adaboost", "gradient-many", "hist-categories", "xgb-missing", "lgbm-zero", "tree-polars"]
STUDY = {"seen_by": "nobody", "claims": ["error", "auc", "brier"]}
KINDS = {
    "hold-out votes": of_votes(VOTES, LABELS, seen_by="nobody", per_class=True, interval=True),
    "one column": of_votes(VOTES[:, :1], LABELS, seen_by="nobody"),
    "tandem": of_votes(VOTES, LABELS, seen_by="weights", method="tandem"),
    "new weights": of_votes(VOTES, LABELS, seen_by="weights", fit_weights="bound"),
    "real": of_votes(OUTPUTS, SIGNS, seen_by="weights", range=1),
    "rational": of_votes(SIGNS[:, None] * Fraction(1, 3), SIGNS, seen_by="nobody", range=1),
    "dask": of_votes(da.from_array(VOTES, (80, 5)), da.from_array(LABELS, 80), seen_by="nobody"),
    "margins": of_margins,
    "estimator": of_estimator,
    "function": of_function,
    "gaussian": of_trained(LogisticRegression(), seen_by="model"),
    "out of bag": of_trained(zoo.forest(), seen_by="model"),
    "soft members": of_model("forest", seen_by="weights"),
    **{f"hold-out {name}": of_model(name, seen_by="nobody") for name in ("forest", "xgb-sparse")},
    **{f"trees {name}": of_model(name, **OWN) for name in TREES},
    **{
        f"study {name}": of_model(name, **STUDY) for name in ("xgb-categories", "lgbm-zero", "hist")
    },
}


@pytest.mark.parametrize("kind", KINDS)
def test_it_checks_is_made_again_alike_and_shows_any_change_of_its_rows(kind, tmp_path):
    certificate, evidence, more = KINDS[kind](folder := tmp_path / "first")
    done = bare(folder)
    assert (done.returncode, done.stderr, done.stdout) == (0, "", f"{verify(folder)}\n")
    assert "Depth: evidence" in done.stdout
    assert ("run on the rows' features" in done.stdout) == kind.startswith(("trees", "estimator"))
    assert ("features have the stated digest" in done.stdout) == kind.startswith(("study", "func"))

    certified.bundle(certificate, tmp_path / "again", *evidence, **more)
    assert contents(tmp_path / "again") == contents(folder)

    rows = min(folder.glob("rows*.csv"))
    original = rows.read_bytes()
    for change in CHANGES.values():
        change_lines(rows, change)
        assert "was changed" in verify(folder).reason
        assert verify(relisted(folder)).status == "invalid"
        rows.write_bytes(original)
        assert verify(relisted(folder))


@pytest.mark.parametrize(
    "names", [[f"feature {at}" for at in (1, 0, 4, 3, 2)], [*"ab ", "Unnamed: 0", "label"]]
)
def test_columns_whose_names_would_mislead_the_verifier_are_numbered(names, tmp_path):
    X, y = zoo.rows()
    model = zoo.tree(max_depth=2).fit(frame := pd.DataFrame(X, columns=names), y)
    certify(model, frame, y, seen_by="model", bundle=tmp_path / "b")
    assert "was run on the rows' features" in str(verify(tmp_path / "b"))


def test_running_a_model_on_a_bundles_coded_table_is_not_called_invalid(run):
    model, form, classes = zoo.grown("lgbm-categories")
    X, y = zoo.rows(form, classes)
    model.booster_.save_model("m.txt")
    X.assign(label=y).to_csv("t.csv", index=False)
    assert not run(
        "certify", "t.csv", "--model", "m.txt", "--seen-by", "model", "--bundle", "b"
    ).code
    rerun = "verify", "b/certificate.json", "--model", "b/model/m.txt", "--evidence"
    assert run(*rerun, "t.csv").code == 0
    outcome = run(*rerun, "b/rows.csv")
    assert (
        outcome.out.startswith("undecided") and "give the table that was certified" in outcome.out
    )
