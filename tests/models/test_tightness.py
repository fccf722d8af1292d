"""AdaBoost on its own rows is at least as tight as under a code made for two-class stumps alone."""

from pathlib import Path

import pandas as pd
import pytest
from sklearn.ensemble import AdaBoostClassifier

import certified

DATA = Path(__file__).parent / "data"


@pytest.mark.parametrize(
    ("path", "reference"),
    [
        (Path(certified.__file__).parent / "cli" / "mushroom" / "mushroom.csv.gz", 0.0311),
        (DATA / "chess.csv.gz", 0.193),
        (DATA / "spambase.csv.gz", 0.314),
    ],
    ids=["mushroom", "chess", "spambase"],
)
def test_adaboost_on_all_rows(path, reference):
    rows = pd.read_csv(path)
    y = rows.pop("label")
    X = pd.get_dummies(rows)
    model = AdaBoostClassifier(n_estimators=50, random_state=0).fit(X, y)
    certificate = certified.certify(model, X, y, seen_by="model")
    assert certificate.sample_error * len(y) == sum(model.predict(X) != y)
    assert certificate.bound <= reference
    assert certified.verify(certificate)
