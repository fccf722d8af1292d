"""A study's certificate of each kind."""

from functools import cache

import numpy as np

from certified import certify, certify_study
from tests.exports.report.examples import MARKUP, features


def rows(count=3000):
    rng = np.random.default_rng(3)
    label = rng.random(count) < 0.3
    score = np.clip(rng.normal(0.25 + 0.5 * label, 0.17), 0, 1).round(3)
    return {
        "label": label.astype(int),
        "score": score,
        "prediction": (score > 0.5).astype(int),
        "old": (score > 0.7).astype(int),
        "never": np.zeros(count, int),
        "site": [f"site {row % 50:02}" for row in range(count)],
        "side": rng.choice(["left", "right"], count),
        MARKUP[0]: rng.choice(MARKUP, count),
    }


def asked(*claims, attach=None, **keys):
    study = {"seen_by": "nobody", "claims": list(claims), **keys}
    return certify_study(study, rows(), attach=attach)


def of_classes(names, count=3000, **keys):
    """The model is right on four rows in five, and otherwise names a class nearby."""
    rng, names = np.random.default_rng(4), np.array(names)
    label = rng.integers(len(names), size=count)
    guess = (label + (rng.random(count) < 0.2) * rng.integers(1, 9, count)) % len(names)
    study = {"seen_by": "nobody", "claims": ["accuracy >= 0.7"], **keys}
    return certify_study(study, {"label": names[label], "prediction": names[guess]})


def numbered(classes):
    return [f"class {number:02}" for number in range(classes)]


def of_a_model():
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression().fit(*features())
    return certify(model, *features(), seen_by="nobody", claims=["recall >= 0.8"])


MET = {"metric": "recall", "at_least": "0.85"}
MISSED = {"metric": "specificity", "at_least": "0.99"}
ABOUT = {"model": "a spam filter", "data": "mail of March", "date": "2026-04-02"}
SITES = [f"site {number:02}" for number in range(50)]
MAKERS = {
    "one": lambda: asked(MET, about=ABOUT),
    "failed": lambda: asked(MET, MISSED),
    "all-goals": lambda: asked(MET, MISSED | {"at_least": "0.8"}, control="all-goals"),
    "all-goals-failed": lambda: asked(MET, MISSED, control="all-goals"),
    "groups": lambda: asked({"metric": "error", "by": "site", "at_most": "0.28"}),
    "buried": lambda: asked(
        {"metric": "error", "by": "site", "at_most": "0.22", "groups": [*SITES, *"abcd"]}, MISSED
    ),
    "10-classes": lambda: of_classes(numbered(10)),
    "50-classes": lambda: of_classes(numbered(50)),
    "markup-classes": lambda: of_classes([*MARKUP, "long" * 40]),
    "no-goal": lambda: asked(
        {"metric": "auc"},
        {"metric": "balanced-accuracy"},
        {"metric": "error", "versus": "old"},
        {"metric": "recall", "by": "side", "gap": True},
        {"metric": "precision", "by": "side"},
        {"metric": "mean", "column": "score", "range": ["-5", "5"]},
    ),
    "vacuous": lambda: asked(
        {"metric": "specificity", "at_least": "0.9"},
        {"metric": "precision"},
        columns={"prediction": "never"},
    ),
    "constant": lambda: asked(
        {"metric": "accuracy", "at_least": "0.6"}, columns={"prediction": "never"}
    ),
    "chosen": lambda: asked(MET, seen_by="selection", candidates={"thresholds": ["0.4", "0.9"]}),
    "markup": lambda: asked(
        {"metric": "error", "name": MARKUP[1], "by": MARKUP[0], "at_most": "0.01"},
        about=dict(zip(MARKUP, reversed(MARKUP), strict=True)),
    ),
    "long": lambda: asked(
        MET | {"name": "long" * 40, "at_least": "1/3"}, about={"key" * 40: "text" * 60}
    ),
    "model": of_a_model,
}


@cache
def study(name):
    return MAKERS[name]()
