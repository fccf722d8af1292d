"""Saved models: `certify --model`, `verify --model` and the digest behind them."""

import json
import pickle
import re
import sys
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
import skops.io
from sklearn.base import clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from certified import InputError, certify
from certified.models import predict
from certified.models.adapters.fingerprint import fingerprint
from tests.models import zoo


def save(model, path):
    if path.endswith(".skops"):
        skops.io.dump(model, path)
    elif path.endswith(".joblib"):
        joblib.dump(model, path, compress=3)
    elif path.endswith(".pkl"):
        Path(path).write_bytes(pickle.dumps(model))
    else:
        getattr(model, "booster_", model).save_model(path)


def write_rows(X, y, path="rows.csv"):
    frame = X if isinstance(X, pd.DataFrame) else pd.DataFrame(X).add_prefix("x")
    frame.assign(label=y).to_csv(path, index=False)


def without_source(document):
    model = {
        key: value for key, value in document["model"].items() if key not in ("source", "digest")
    }
    return document | {"model": model}


@pytest.mark.parametrize(
    ("name", "path", "seen_by"),
    [
        ("xgb-categories", "model.json", "model"),
        ("xgb-stopped", "model.ubj", "weights"),
        ("lgbm-categories", "model.txt", "model"),
        ("lgbm-stopped", "model.txt", "weights"),
        ("lgbm-categories", "model.pkl", "nobody"),
        ("adaboost", "model.skops", "model"),
        ("hist", "model.skops", "weights"),
        ("forest-monotone", "model.joblib", "model"),
    ],
)
def test_a_file_gives_the_certificate_of_the_model_in_memory(run, name, path, seen_by):
    model, form, classes = zoo.grown(name)
    X, y = zoo.rows(form, classes)
    save(model, path)
    write_rows(X, y)
    flags = ["--model", path] + ["--allow-pickle"] * path.endswith((".pkl", ".joblib"))
    options = ["--seen-by", seen_by, "--max-draws", 4, "-o", "file.json"]
    assert (outcome := run("certify", "rows.csv", *flags, *options)).code == 0, outcome.err
    in_memory = certify(model, X, y, seen_by=seen_by, max_draws=4)
    from_file = json.loads(Path("file.json").read_text())
    assert without_source(from_file) == without_source(in_memory.to_dict())

    in_memory.save("memory.json")
    assert run("verify", "file.json", "--model", path).code == 0
    assert run("verify", "memory.json", *flags, "--evidence", "rows.csv").code == 0
    write_rows(X, np.roll(y, 1))
    assert run("verify", "memory.json", *flags, "--evidence", "rows.csv").code == 1
    save(zoo.grown("xgb")[0], "other.json")
    assert run("verify", "file.json", "--model", "other.json").code == 1


@pytest.mark.parametrize(
    ("model", "options"),
    [
        (LogisticRegression(), {"seen_by": "model", "per_class": True}),
        (zoo.forest(), {"seen_by": "weights", "weights": [1, 0, 2, 0.5, 0, 1]}),
        (zoo.adaboost(), {"seen_by": "model", "fit_weights": "boost"}),
    ],
)
def test_verify_reproduces_the_choices_of_a_certificate(run, model, options):
    X, y = zoo.rows()
    certify(model.fit(X, y), X, y, max_draws=16, **options).save("cert.json")
    save(model, "model.pkl")
    np.savez("rows.npz", X=X, y=y)
    flags = ["--model", "model.pkl", "--allow-pickle", "--evidence", "rows.npz"]
    assert run("verify", "cert.json", *flags).code == 0


@pytest.mark.parametrize("categories", [[50, 40, 30, 20, 10, 0], list("543210"), zoo.COLOURS])
def test_columns_are_matched_by_name_and_classes_are_named(run, categories):
    X, y = zoo.rows("frame")
    X["colour"] = X["colour"].cat.rename_categories(categories)
    if categories == zoo.COLOURS:
        X["colour"] = X["colour"].cat.as_ordered()
    labels = np.array(["no", "yes"])[y]
    write_rows(X[X.columns[::-1]].rename(columns=str.upper).assign(note="x"), labels)
    for model, path in ((zoo.lgbm(), "m.txt"), (zoo.xgb(enable_categorical=True), "m.json")):
        save(model.fit(X, y), path)
        command = ["certify", "rows.csv", "--model", path, "--seen-by", "nobody"]
        assert "--classes" in run(*command).err
        assert f"({sum(model.predict(X) != y)} of 300" in run(*command, "--classes", "no,yes").out
    write_rows(X.drop(columns="e"), y)
    assert "needs the columns 'e'" in run(*command).err


@pytest.mark.parametrize(("name", "path"), [("xgb", "model.json"), ("lgbm", "model.txt")])
def test_text_in_a_column_of_numbers_is_refused_at_its_place(run, name, path):
    model, form, _ = zoo.grown(f"{name}-categories")
    X, y = zoo.rows(form)
    save(model, path)
    write_rows(X.assign(d=[1.5] * 7 + ["1.5 kg"] * 293), y)
    outcome = run("certify", "rows.csv", "--model", path, "--seen-by", "nobody")
    assert outcome.code == 2
    assert re.search(r"line 9.*'d'.*'1.5 kg'", outcome.err)


def test_categories_that_xgboost_did_not_keep_are_not_guessed(run):
    X, y = zoo.rows("frame")
    X["colour"] = X["colour"].cat.rename_categories([50, 40, 30, 20, 10, 0])
    document = json.loads(zoo.xgb(enable_categorical=True).fit(X, y).get_booster().save_raw("json"))
    # As in a file of a version before 3.1.
    del document["learner"]["gradient_booster"]["model"]["cats"]
    Path("model.json").write_text(json.dumps(document))
    write_rows(X, y)
    outcome = run("certify", "rows.csv", "--model", "model.json", "--seen-by", "nobody")
    assert outcome.code == 2
    assert "categories of 'colour'" in outcome.err


def test_a_plain_file_of_predictions_is_one_voter(run):
    Path("predictions.csv").write_text("label,prediction\n" + "cat,cat\ndog,dog\n" * 50)
    assert "at most 2.952%" in run("certify", "predictions.csv", "--seen-by", "nobody").out


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("sprung"),)


def test_bad_model_files_are_refused(run):
    write_rows(*zoo.rows())
    save(zoo.grown("lgbm")[0], "good.txt")
    save(zoo.grown("xgb")[0], "good.json")
    broken = clone(zoo.tree()).fit(*zoo.rows())
    broken.tree_.children_left[0] = 10**6
    foreign = make_pipeline(FunctionTransformer(write_rows), zoo.grown("tree")[0])
    for content, reason in (
        (pickle.dumps(Trap()), "--allow-pickle"),
        (skops.io.dumps(foreign), "write_rows.*--allow-pickle"),
        (skops.io.dumps(broken), "points to a node"),
        (Path("good.txt").read_bytes()[:900], "cut short"),
        (Path("good.txt").read_bytes().replace(b"left_child", b"left"), "left_child"),
        (Path("good.json").read_bytes()[:900], "cannot load"),
        (b"", "not a model"),
        (b"label,a\n1,2\n", "not a model"),
    ):
        Path("model").write_bytes(content)
        outcome = run("certify", "rows.csv", "--model", "model", "--seen-by", "nobody")
        assert outcome.code == 2
        assert re.search(reason, outcome.err), outcome.err
    assert not Path("sprung").exists()


def test_windows_line_endings_leave_the_same_model(run):
    model, (X, y) = zoo.grown("lgbm")[0], zoo.rows()
    certify(model, X, y, seen_by="nobody").save("cert.json")
    Path("model.txt").write_bytes(model.booster_.model_to_string().replace("\n", "\r\n").encode())
    assert run("verify", "cert.json", "--model", "model.txt").code == 0


@pytest.mark.parametrize(
    ("name", "path", "module", "extra"),
    [
        ("xgb", "model.json", "xgboost", "xgboost"),
        ("lgbm", "model.txt", "lightgbm", "lightgbm"),
        ("tree", "model.skops", "skops.io", "sklearn"),
        ("xgb", "model.pkl", "xgboost.sklearn", "xgboost"),
    ],
)
def test_a_missing_library_is_named_with_its_extra(run, monkeypatch, name, path, module, extra):
    save(zoo.grown(name)[0], path)
    write_rows(*zoo.rows())
    for hidden in (module, module.partition(".")[0]):
        monkeypatch.setitem(sys.modules, hidden, None)
    outcome = run("certify", "rows.csv", "--model", path, "--seen-by", "nobody", "--allow-pickle")
    assert outcome.code == 2
    assert f".[{extra}]" in outcome.err


def test_the_digest_survives_saving_and_predicting():
    X, y = zoo.rows("frame")
    X = X.fillna({name: 0 for name in X if name != "colour"})
    encode = make_column_transformer(
        (OneHotEncoder(), ["colour"]),
        (StandardScaler(), make_column_selector(dtype_include="number")),
    )
    finals = (KNeighborsClassifier(), zoo.voting(), zoo.lgbm(), zoo.gradient())
    models = [make_pipeline(clone(encode), final).fit(X, y) for final in finals]
    models.append(zoo.hist().fit(X, np.array(["no", "yes"])[y]))
    digests = [fingerprint(model) for model in models]
    assert len(set(digests) - {None}) == len(models)
    for model, digest in zip(models, digests, strict=True):
        model.predict(X)
        saved = skops.io.dumps(model)
        from_skops = skops.io.loads(saved, trusted=skops.io.get_untrusted_types(data=saved))
        assert fingerprint(model) == digest
        assert fingerprint(pickle.loads(pickle.dumps(model))) == digest
        assert fingerprint(from_skops) == digest


def test_the_digest_changes_with_whatever_changes_predict():
    X, y = zoo.rows()
    forest, boosted = zoo.forest().fit(X, y), zoo.xgb().fit(X, y)
    digests = [fingerprint(forest), fingerprint(boosted)]
    thresholds = forest.estimators_[3].tree_.threshold
    thresholds[0] = np.nextafter(thresholds[0], 9)
    digests += [fingerprint(forest), fingerprint(boosted.set_params(missing=0.0))]
    boosted.get_booster().set_attr(best_iteration="1")
    assert len({*digests, fingerprint(boosted)}) == 5


def test_the_encoding_of_the_digest_is_frozen():
    state = {"a": np.arange(3.0), "b": ["é", None, 0.1, np.int64(7), (b"x", {2, 1})]}
    assert fingerprint(state) == "4740fd53cd0450841df63664304be3daccf349afcd8b98866ad4444aab44d914"


def test_a_model_with_a_lambda_has_no_digest():
    X, y = zoo.rows()
    model = make_pipeline(FunctionTransformer(lambda rows: -rows), zoo.tree()).fit(X, y)
    assert "digest" not in certify(model, X, y, seen_by="nobody").to_dict()["model"]["source"]


def test_a_model_that_will_not_give_its_state_has_no_digest():
    class Closed:
        def __getstate__(self):
            raise AttributeError

        def predict(self, rows):
            return (rows[:, 0] > 0).astype(int)

    X, y = zoo.rows()
    certificate = certify(Closed(), X, y, seen_by="nobody")
    assert "digest" not in certificate.to_dict()["model"]["source"]
    with pytest.raises(InputError, match="not about this model"):
        predict(type("Other", (Closed,), {})(), certificate, X)
