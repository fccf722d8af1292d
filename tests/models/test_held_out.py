"""The maker and the auditor are told of rows that look used, or not independent."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import skops.io
from lightgbm import LGBMClassifier
from sklearn.datasets import make_classification
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

from certified import AssumptionError, certify, certify_study, verify

X, Y = make_classification(600, flip_y=0.1, random_state=0)
TRAIN, TEST = (X[:200], Y[:200]), (X[200:400], Y[200:400])
COPIES = np.tile(X[400:450], (4, 1)), np.tile(Y[400:450], 4)


def shown_to_the_auditor(certificate):
    return [line for line in verify(certificate).unchecked if "Warning: " in line]


@pytest.mark.parametrize(
    "model",
    [
        RandomForestClassifier(3, random_state=0),
        ExtraTreesClassifier(3, random_state=0),
        LGBMClassifier(n_estimators=3, verbose=-1),
        XGBClassifier(n_estimators=3),
    ],
    ids=lambda model: type(model).__name__,
)
def test_training_rows_that_are_called_held_out(model, caplog):
    model.fit(*TRAIN)
    honest = certify(model, *TEST, seen_by="nobody", claims=["error"])
    assert not caplog.text and not shown_to_the_auditor(honest)
    certify(model, *TRAIN, seen_by="nobody")
    assert "look like the model's training rows" in caplog.text
    (line,) = shown_to_the_auditor(certify(model, *TRAIN, seen_by="nobody", claims=["error"]))
    assert "training rows" in line


def test_stopping_rows_that_are_called_held_out(caplog):
    model = XGBClassifier(early_stopping_rounds=2).fit(*TRAIN, eval_set=[TEST], verbose=False)
    certify(model, X[400:], Y[400:], seen_by="nobody")
    assert not caplog.text
    certify(model, *TEST, seen_by="nobody")
    assert "look like the rows that stopped the model" in caplog.text


def test_a_list_of_one_does_not_pass_training_rows_for_selection():
    model = LGBMClassifier(n_estimators=3, verbose=-1).fit(*TRAIN)
    assert certify([model], *TEST, seen_by="selection").workflow.rounds == 3
    with pytest.raises(AssumptionError, match="leaves of its first tree"):
        certify([model], *TRAIN, seen_by="selection")


def test_copied_rows_are_named_in_a_study_and_in_a_workflow(tmp_path):
    model = DecisionTreeClassifier(max_depth=2, random_state=0)
    study = certify(model.fit(*TRAIN), *COPIES, seen_by="nobody", claims=["error"])
    twin = certify(model.fit(*COPIES), *COPIES, seen_by="model", unlabelled=TEST[0])
    for certificate in (study, twin):
        (line,) = shown_to_the_auditor(certificate)
        assert "rows repeat the features of another row" in line
        certificate.save_report(tmp_path / "page.html")
        for text in (str(certificate), (tmp_path / "page.html").read_text("utf-8")):
            assert text.index("Caution: the rows look unfit") < text.index("Warning: ")


def test_an_id_that_repeats_is_named_but_not_its_values():
    rows = {"patient_id": [f"secret-{i // 3}" for i in range(60)], "label": Y[:60]}
    rows["prediction"] = Y[:60]
    study = {"seen_by": "nobody", "claims": ["error"]}
    certificate = certify_study(study, rows)
    (line,) = shown_to_the_auditor(certificate)
    assert "patient_id" in line and "secret" not in certificate.to_json()
    assert not shown_to_the_auditor(certify_study(study, rows, unit="patient_id"))


def test_a_model_is_run_again_whether_or_not_its_certificate_has_the_warning(run):
    skops.io.dump(DecisionTreeClassifier(max_depth=2).fit(*TRAIN), "m.skops")
    pd.DataFrame(COPIES[0]).add_prefix("x").assign(label=COPIES[1]).to_csv("t.csv", index=False)
    run("certify", "t.csv", "--model=m.skops", "--seen-by=nobody", "--claim=error", "-o", "c.json")
    document = json.loads(Path("c.json").read_text())
    assert any("Warning: " in text for text in document["evidence"].pop("readings"))
    Path("bare.json").write_text(json.dumps(document))
    for name in ("c.json", "bare.json"):
        assert run("verify", name, "--model=m.skops", "--evidence=t.csv").code == 0
