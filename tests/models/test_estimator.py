"""CertifiedVoteClassifier."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from certified import CertifiedVoteClassifier, InputError, verify


def sample(rows, seed, classes=3):
    """The first feature's interval is the class, but for a tenth of the labels, drawn at random."""
    rng = np.random.default_rng(seed)
    X = rng.random((rows, 3)) * classes
    X[rng.random(rows) < 0.1, 1] = np.nan
    y = np.where(rng.random(rows) < 0.1, rng.integers(0, classes, rows), X[:, 0].astype(int))
    return X, y


@parametrize_with_checks([CertifiedVoteClassifier()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("names", [[5, 10], [2, 10, 1], ["b", "a", "<c>", "d"]])
def test_the_certificate_is_about_predict(names):
    (X, y), (fresh, truth) = (sample(rows, rows, len(names)) for rows in (3000, 20_000))
    y, truth = np.array(names)[y], np.array(names)[truth]
    model = CertifiedVoteClassifier().fit(X, y)
    certificate = model.certificate_
    assert verify(certificate).valid and certificate.to_dict()["model"]["prior"] == "code"
    assert float(certificate.sample_error) == pytest.approx(1 - model.score(X, y))
    assert 1 - model.score(fresh, truth) < certificate.bound < 0.25


def test_a_missing_value_can_be_the_signal():
    X = np.where(np.arange(600) % 2, np.nan, np.arange(600.0) - 300)[:, None]
    assert CertifiedVoteClassifier().fit(X, np.arange(600) % 2).certificate_.bound < 0.06


@pytest.fixture(scope="module")
def fitted():
    X, y = sample(500, 0)
    frame = pd.DataFrame(X, columns=["a", "b", "c"])
    return CertifiedVoteClassifier(delta=0.01).fit(frame, np.array(["x", "y", "z"])[y]), frame


def test_it_saves_as_json(fitted, tmp_path):
    model, frame = fitted
    model.save(tmp_path / "model.json")
    loaded = CertifiedVoteClassifier.load(tmp_path / "model.json")
    assert loaded.certificate_ == model.certificate_
    assert np.array_equal(loaded.predict(frame), model.predict(frame))
    with pytest.raises(ValueError, match="feature names"):
        loaded.predict(frame[["b", "a", "c"]])


def test_a_stored_classifier_of_version_1_opens():
    model = CertifiedVoteClassifier.load(Path(__file__).parent / "classifier-v1.json")
    assert model.predict([[0.5, 1, 1], [1.5, 1, 1], [2.5, np.nan, 1]]).tolist() == [0, 1, 2]
    assert verify(model.certificate_).valid


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "version 2"),
        ({"classes": ["x", "y"]}, "classes are not those"),
        ({"certificate": {}}, "not a saved"),
        ({"parameters": {"depth": 1}}, "depth"),
    ],
)
def test_a_damaged_file_is_refused(fitted, tmp_path, change, message):
    path = tmp_path / "model.json"
    fitted[0].save(path)
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=message):
        CertifiedVoteClassifier.load(path)


def test_copied_rows_get_a_warning(caplog):
    X, y = sample(30, 0)
    CertifiedVoteClassifier(max_voters=2).fit(X, y)
    assert not caplog.text
    CertifiedVoteClassifier(max_voters=2).fit(X.repeat(10, axis=0), y.repeat(10))
    assert "270 of the 300 rows repeat" in caplog.text


def test_its_features_and_its_file_are_undecided_and_not_invalid(tmp_path):
    X, y = sample(100, 0)
    model = CertifiedVoteClassifier(max_voters=2).fit(X, y)
    model.save(saved := tmp_path / "model.json")
    np.savez(rows := tmp_path / "rows.npz", votes=X, labels=y)
    assert verify(model.certificate_, rows).status == "undecided"
    assert verify(model.certificate_, model=saved).status == "undecided"
    with pytest.raises(InputError, match="a saved classifier; save its certificate"):
        verify(saved)
