"""A model that changes its input in place is certified on the rows as they were given."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from certified import certify
from tests.models import zoo

X, Y = zoo.rows()
X = 10 * X + 50


@pytest.mark.parametrize(
    ("final", "options"),
    [
        (LogisticRegression(), {"seen_by": "nobody"}),
        (LogisticRegression(), {"seen_by": "nobody", "claims": ["error", "auc"]}),
        (zoo.forest(), {"seen_by": "weights"}),
    ],
)
def test_a_pipeline(final, options):
    def certified(copy):
        model = make_pipeline(StandardScaler(copy=copy), final).fit(X.copy(), Y)
        document = certify(model, rows := X.copy(), Y, **options).to_dict()
        assert np.array_equal(rows, X)
        return document["evidence"], document["ledger"]

    assert certified(False) == certified(True)


@pytest.mark.parametrize("form", [np.array, list])
def test_a_function(form):
    def scaling(rows):
        for row in rows:
            row /= 100
        return [row[0] > 0.5 for row in rows]

    def certified(function):
        certificate = certify(function, form(X.copy()), Y, seen_by="nobody", claims=["error"])
        return certificate.to_dict()["evidence"]

    assert certified(scaling) == certified(lambda rows: [row[0] / 100 > 0.5 for row in rows])
