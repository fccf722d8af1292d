"""Early stopping and training on every row, on real data, against the hold-out bound.

    python tests/benchmarks/workflows.py [FOLDER REFERENCE.csv]

FOLDER holds NAME.csv.gz, with the class in `label`. The exit status is 1 if a target is missed.
"""

import sys
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import lightgbm
import pandas as pd
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from certified import AssumptionError, Bound, bounds, certify

TESTS = Path(__file__).parents[1]
DATA, REFERENCE = TESTS / "models" / "data", TESTS / "data" / "workflows.csv"
MODELS = {
    "lightgbm": lambda: lightgbm.LGBMClassifier(verbose=-1),
    "forest": lambda: RandomForestClassifier(random_state=0),
    "adaboost": lambda: AdaBoostClassifier(random_state=0),
    "scaled-logistic": lambda: make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)),
}


class Case(NamedTuple):
    """`hold_out` is of the twin, or of the stopped model as if its rows had not chosen."""

    name: str
    unseen_error: float
    hold_out: Bound
    bound: Bound
    as_vote: Bound | None = None


def split(name, folder=DATA):
    """The first 60% of the shuffled rows are labelled."""
    frame = pd.read_csv(folder / f"{name}.csv.gz").sample(frac=1, random_state=0)
    y, X, end = frame.pop("label"), pd.get_dummies(frame), int(0.6 * len(frame))
    return X[:end], y[:end], X[end:], y[end:]


def early_stopping(data, folder=DATA, as_vote=False):
    X, y, unseen, truth = split(data, folder)
    end = len(X) * 3 // 4
    model = lightgbm.LGBMClassifier(n_estimators=1000, verbose=-1)
    stopping = [lightgbm.early_stopping(20, verbose=False)]
    model.fit(X[:end], y[:end], eval_set=[(X[end:], y[end:])], callbacks=stopping)
    certificate = certify(model, X[end:], y[end:], seen_by="selection")
    vote = _as_vote(model, X[end:], y[end:], "weights") if as_vote else None
    return _case(data, certificate, model.predict(unseen) != truth, vote)


def all_rows(data, name, folder=DATA, as_vote=False):
    X, y, unseen, truth = split(data, folder)
    model = MODELS[name]().fit(X, y)
    certificate = certify(model, X, y, seen_by="model", unlabelled=unseen)
    vote = _as_vote(model, X, y, "model") if as_vote else None
    return _case(f"{data}, {name}", certificate, model.predict(unseen) != truth, vote)


def _as_vote(model, X, y, seen_by):
    try:
        return certify(model, X, y, seen_by=seen_by).bound
    except AssumptionError:
        return None


def _case(name, certificate, errors, vote):
    count = certificate.events[0].sample
    hold_out = bounds.binomial(errors=count.hits, samples=count.rows)
    return Case(name, errors.mean(), hold_out, certificate.bound, vote)


def cases(folder=DATA, reference=REFERENCE, as_vote=False):
    """By workflow, each case with its yardstick."""
    found = {"early-stopping": [], "all-rows": []}
    for row in pd.read_csv(reference).itertuples():
        if row.workflow == "all-rows":
            case = all_rows(row.data, row.model, folder, as_vote)
        else:
            case = early_stopping(row.data, folder, as_vote)
        found[row.workflow].append((case, row.yardstick))
    return found


def over_hold_out(found):
    return geometric_mean(float(case.bound) / float(case.hold_out) for case, _ in found)


if __name__ == "__main__":
    measured = cases(*map(Path, sys.argv[1:]))
    for workflow, found in measured.items():
        for case, yardstick in found:
            print(f"{workflow:15} {case.name:26} {case.bound:.4f}   yardstick {yardstick:.4f}")
    furthest = max(abs(float(c.bound) / aim - 1) for c, aim in measured["early-stopping"])
    ratio = over_hold_out(measured["all-rows"])
    against = geometric_mean(float(c.bound) / aim for c, aim in measured["all-rows"])
    print(f"early stopping is within {furthest:.2%} of the yardstick (target 1%)")
    print(f"all rows: {ratio:.3f} times the twin's hold-out bound (target 1.45)")
    print(f"all rows: {against:.3f} times the yardstick")
    sys.exit(furthest > 0.01 or ratio > 1.45)
