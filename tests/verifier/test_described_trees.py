"""The verifier runs a certificate's trees on raw rows."""

import json
import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import certified
from certified import CertifiedVoteClassifier
from certified.errors import InputError
from certified.verifier.features import feature_value
from certified.verifier.single_file import single_file
from certified.verifier.tables import Layout
from certified.verifier.trees import DescribedTrees, split_threshold
from tests.models import zoo
from tests.verifier import oracle
from tests.verifier.examples import write_csv

WAS_RUN = "run on the rows' features"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(X, y, names=None):
    """The label is the second column."""
    frame = pd.DataFrame(np.asarray(X), columns=names).rename(columns=lambda name: f"{name}")
    frame.insert(min(1, frame.shape[1]), "label", y)
    frame.to_csv("rows.csv", index=False)
    return "rows.csv"


def splits(certificate):
    trees = [voter["tree"] for voter in certificate["model"]["support"]]
    return [(t, node) for t in trees for node in t["nodes"] if isinstance(node, dict)]


def near_thresholds(certificate, X):
    """Rows with a feature at a threshold, or next to it as a double or a float32, or between."""
    rng, rows = np.random.default_rng(0), []
    ordered = [(tree, node) for tree, node in splits(certificate) if "in" not in node]
    categorical = {node["feature"] for _, node in splits(certificate) if "in" in node}
    for index in rng.permutation(len(ordered))[:10]:
        tree, node = ordered[index]
        at = split_threshold(node, tree["reading"])
        if math.isfinite(at) and node["feature"] not in categorical:
            singles = [float(np.nextafter(np.float32(at), np.float32(to))) for to in (-99, 99)]
            values = [at, *singles, *((single + float(np.float32(at))) / 2 for single in singles)]
            for value in values:
                for near in (np.nextafter(value, -99), value, np.nextafter(value, 99)):
                    rows.append(X[rng.integers(len(X))].copy())
                    rows[-1][node["feature"]] = near
    return np.array(rows)


def as_numbers(X):
    if not isinstance(X, pd.DataFrame):
        return X
    return X.assign(colour=X["colour"].cat.codes.replace(-1, np.nan)).to_numpy()


@pytest.mark.parametrize(
    "name",
    [
        *("tree-nan", "adaboost-many", "gradient", "hist-numbered", "hist-categories", "xgb-many"),
        *("xgb-numbered", "lgbm-nan", "lgbm-zero", "lgbm-categories"),
    ],
)
def test_the_libraries(name):
    """The producer refuses a row on which its votes are not the library's own scores."""
    model, form, classes = zoo.grown(name)
    X, y = zoo.rows(form.replace("sparse", "dense"), classes, count=100)
    options = {"seen_by": "model", "method": "first-order"}
    certificate = certified.certify(model, X, y, **options).to_dict()
    if form != "frame":
        edges = near_thresholds(certificate, X)
        X, y = np.vstack([X, edges]), np.concatenate([y, model.predict(edges)])
        certificate = certified.certify(model, X, y, **options).to_dict()
    if name == "lgbm-zero":  # what stands for a missing value is declared, and not described
        X = np.where(np.abs(X) <= FLUSH, np.nan, X)
    assert any("in" in node for _, node in splits(certificate)) == name.endswith(("ed", "ies"))
    verdict = certified.verify(certificate, written(as_numbers(X), y))
    assert verdict.valid, verdict.reason
    assert WAS_RUN in verdict.checked[-2] and "has the stated digests" in verdict.checked[-1]
    swapped = certified.verify(certificate, written(as_numbers(X)[:, ::-1], y))
    assert swapped.status == "invalid" and "the model's column order" in swapped.reason


@pytest.fixture(scope="module")
def stumps():
    X, y = zoo.rows("nan", count=600)
    X = np.column_stack([X, np.zeros(len(X))])
    fitted = CertifiedVoteClassifier(max_voters=8, thresholds=4).fit(X, y)
    return fitted.certificate_.to_dict(), X, y


def test_the_estimator_and_what_is_left_unchecked(stumps):
    certificate, X, y = stumps
    left = " ".join(certified.verify(certificate, written(X, y)).unchecked)
    assert "gets its features as the rows have them" in left
    assert "those of the deployed model" not in left and "forgery" not in left
    assert "those of the deployed model" in " ".join(certified.verify(certificate).unchecked)


def test_the_command_reads_features_as_people_save_them(stumps, run):
    certificate, X, y = stumps
    Path("c.json").write_text(json.dumps(certificate))
    frame = pd.DataFrame(X, columns=list("abcdef")).assign(label=y)
    frame.to_parquet("rows.parquet")
    frame.to_csv("german.csv", sep=";", decimal=",")
    for file in ("rows.parquet", "german.csv"):
        outcome = run("verify", "c.json", "--evidence", file)
        assert outcome.code == 0 and WAS_RUN in outcome.out and "own readers" in outcome.out


def test_the_single_file(stumps):
    certificate, X, y = stumps
    Path("verify.py").write_text(single_file(), "utf-8")
    Path("c.json").write_text(json.dumps(certificate))
    command = [sys.executable, "-I", "-S", "verify.py", "c.json", "--evidence", written(X, y)]
    assert WAS_RUN in subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_other_rows_and_a_forged_tree_are_invalid(stumps):
    certificate, X, y = stumps
    feature, relabelled = splits(certificate)[0][1]["feature"], y.copy()
    edited, relabelled[5] = X.copy(), 7
    edited[np.nanargmin(X[:, feature]), feature] = 99
    for rows in ((edited, y), (X[1:], y[1:]), (X[::-1], y[::-1]), (X, 1 - y)):
        assert certified.verify(certificate, written(*rows)).status == "invalid"
    verdict = certified.verify(certificate, written(X, relabelled))
    assert verdict.status == "invalid" and "in row 6, '7' is not a class" in verdict.reason
    forgery = json.loads(json.dumps(certificate))
    splits(forgery)[0][1]["feature"] = 5
    assert certified.verify(oracle.seal(forgery))
    assert certified.verify(forgery, written(X, y)).status == "invalid"


def test_named_columns_need_only_cover_the_features_in_use(stumps):
    certificate, X, y = stumps
    used = sorted({node["feature"] for _, node in splits(certificate)}, reverse=True)

    def verdict(features):
        file = written(X[:, features], y, [f"feature {f}" for f in features])
        return certified.verify(certificate, file)

    assert verdict(used) and verdict([5, 4, 3, 2, 1, 0])
    lacking = verdict(used[1:])
    assert lacking.status == "undecided" and f"no column 'feature {used[0]}'" in lacking.reason
    assert "not 6" in verdict([*used, used[0]]).reason
    assert certified.verify(certificate, written(X, y, [f"feature {f}" for f in range(1, 7)]))


def test_text_in_a_feature_names_its_row(stumps):
    certificate, X, y = stumps
    X = X.astype(object)
    X[2, 0] = "red"
    verdict = certified.verify(certificate, written(X, y))
    assert verdict.status == "undecided" and "in row 3, 'red' is not a number" in verdict.reason
    X[2, 0] = "0,5"
    with pytest.raises(InputError, match="as a table of features: in row 3, '0,5' is not a number"):
        certified.verify(certificate, written(X, y))


def test_cells():
    assert all(math.isnan(feature_value(cell)) for cell in ("", " ", "NaN", "NA", "null", "None"))
    cells = {"TRUE": 1, "false": 0, " -1E2 ": -100, ".5": 0.5, "1e999": math.inf, "-inf": -math.inf}
    assert {cell: feature_value(cell) for cell in cells} == cells


LARGEST = float(np.finfo(np.float32).max)
FLUSH = float(np.float32(1e-35))


@pytest.mark.parametrize(
    ("reading", "test", "left", "right"),
    [
        ("float32", {"at": [1, 0, 0]}, [1 + 2**-24, -1e300], [1 + 2**-24 + 2**-52, 1e300]),
        ("float32", {"at": [1, 0, -1]}, [1 - 2**-24], [1 - 2**-25]),
        ("float32", {"at": [-1, 0, 2]}, [-1 + 2**-23], [-1 + 3 * 2**-24]),
        ("float32", {"at": [0, 0, -1]}, [-(2**-149)], [-(2**-150), -0.0]),
        ("float32", {"raw": "7f7fffff"}, [LARGEST + 2**102], [LARGEST + 2**103]),
        ("float32", {"raw": "7f800000"}, [1e300, math.inf], [math.nan]),
        ("float32", {"raw": "7fc00000"}, [], [0.0, -math.inf]),
        ("float32", {"in": [0, 3]}, [-0.0, 3 + 2**-30], [1.0, 3.5, -3.0, math.inf, math.nan]),
        ("float64", {"in": [3]}, [3.0], [3 + 2**-30]),
        ("float64", {"at": [1, -1, 0]}, [0.1], [math.nextafter(0.1, 1)]),
        ("float64", {"at": [0, 3, 2]}, [1e-323], [1.5e-323]),
        ("float64", {"raw": "bff0000000000001"}, [-1 - 2**-52], [-1.0]),
        ("float64-flush", {"at": [0, 0, 0]}, [FLUSH], [math.nextafter(FLUSH, 1)]),
        ("float64-flush", {"at": [0, 0, -1]}, [math.nextafter(-FLUSH, -1)], [-FLUSH]),
    ],
)
def test_splits_as_the_format_defines_them(reading, test, left, right):
    tree = {"reading": reading, "nodes": [{"feature": 0, "missing": "right", **test}, 0, 1]}
    trees = DescribedTrees({"features": 1, "support": [{"tree": tree}]}, Layout([*"ab"], "hard", 1))
    assert [trees.votes({0: x})[0] for x in left + right] == [0] * len(left) + [1] * len(right)


def two_stumps(weights):
    """Voter h says 1 where feature h is at most 1/2, so the votes are not the features."""
    X = np.random.default_rng(0).integers(2, size=(30, len(weights)))
    y = (1 - X[:, 0]).tolist()
    votes = {"kind": "hard", "classes": ["0", "1"], "weights": weights}
    votes |= {
        "rows": list(zip(y, map(tuple, (1 - X).tolist()), strict=True)),
        "masses": ["1e-9"] * len(X.T),
    }
    certificate = oracle.certify(votes, "hoeffding")
    certificate["model"] |= {"prior": "code", "features": len(weights)}
    for voter in certificate["model"]["support"]:
        split = {"feature": voter["voter"], "at": [5, -1, 0], "missing": "left"}
        voter["tree"] = {"reading": "float32", "nodes": [split, 1, 0]}
    return oracle.seal(certificate), votes, X, np.array(y)


@pytest.mark.parametrize("weights", [[2, 1], [2, 0, 1]])
def test_votes_still_work_with_as_many_voters_as_features(weights):
    certificate, votes, X, y = two_stumps(weights)
    verdict = certified.verify(certificate, write_csv(Path("votes.csv"), votes))
    assert verdict.valid and WAS_RUN not in str(verdict) and "cast these votes" in str(verdict)
    assert "has the stated digests" in verdict.checked[-1]
    verdict = certified.verify(certificate, written(X, y))
    assert verdict.valid and WAS_RUN in str(verdict)
    assert certified.verify(certificate, written(X[1:], y[1:])).status == "invalid"


def test_a_voter_without_weight_leaves_only_the_summary_to_check():
    certificate, _, X, y = two_stumps([2, 0, 1])
    verdict = certified.verify(certificate, written(X[::-1], y[::-1]))
    assert verdict.valid and "digests were not recomputed" in verdict.checked[-1]
    assert "voters without weight" in verdict.unchecked[0] and "any order" in verdict.unchecked[1]
    wrong = certified.verify(certificate, written(X[:, ::-1], y))
    assert wrong.status == "invalid" and "the model's column order" in wrong.reason
