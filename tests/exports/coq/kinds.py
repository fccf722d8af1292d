"""One real certificate of each kind that Coq covers."""

import copy
import json
import tomllib
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np

import certified
from tests.exports.coq.examples import VOTES, stored

STUDIES = Path(__file__).parents[2] / "data" / "studies"
WORKFLOWS = Path(__file__).parents[2] / "models" / "workflows" / "stored"
ROUTES = ("list", "rounds", "compression", "gibbs", "twin", "carry-over")
GOALS = [
    {"metric": "recall", "at_least": "0.6"},
    {"metric": "brier", "at_most": "0.3"},
    {"metric": "npv", "prevalence": "0.3", "at_least": "0.5", "side": "both"},
    {"metric": "error", "by": "site", "at_most": "0.4"},
    {"metric": "auc", "by": "site", "where": {"old": "yes"}, "at_least": "0"},
    {"metric": "balanced-accuracy", "by": "site", "at_least": "0.5"},
    {"metric": "f1", "by": "site", "groups": ["north", "nowhere"], "at_most": "1"},
    {"metric": "recall", "by": "site", "gap": True, "at_least": "0", "at_most": "0.5"},
]
UNITS = [
    {"metric": "balanced-accuracy", "side": "lower"},
    {"metric": "f1", "by": "site", "groups": ["north", "south"], "gap": True, "side": "upper"},
    {"metric": "error", "by": "unit", "where": {"unit": ["226", "144"]}, "side": "upper"},
    {"metric": "mean", "column": "score", "range": [-1, 2]},
]


def votes(table="mushroom-forest", seen_by="weights", **options):
    with np.load(VOTES / f"{table}.npz") as file:
        return certified.certify_votes(file["votes"], file["labels"], seen_by=seen_by, **options)


def study(name, unit=None, **changes):
    stated = tomllib.loads((STUDIES / f"{name}.toml").read_text()) | changes
    stated["columns"] |= {"unit": unit} if unit else {}
    return certified.certify_study(stated, STUDIES / "predictions.csv")


def workflow(name):
    return json.loads((WORKFLOWS / f"{name}.json").read_text())


def carried(base):
    """A new model that differs from the old on one row in 50."""
    base = certified.Certificate.load(base) if isinstance(base, dict) else base
    document = base.to_dict()["evidence"]
    first, second = list(document.get("labels") or document.get("classes") or "01")[:2]
    old = [first, second] * 500
    return certified.carry_over(base, old, [second] * 40 + old[40:])


MARGIN_AND_MOMENT = "schapire averaging averaging-sqrt averaging-binomial first-order tandem"
KINDS = {
    "hold-out": partial(votes, "spambase-forest", "nobody"),
    "per-class-interval": partial(votes, "chess-forest", "nobody", per_class=True, interval=True),
    "sharp": partial(votes, "spambase-forest", max_draws=2**10, interval=True),
    **{method: partial(votes, method=method) for method in MARGIN_AND_MOMENT.split()},
    "averaging-fixed": partial(votes, method="averaging-fixed", draws=64),
    **{name: partial(stored, name) for name in ("sharp-per-class", "sharp-code", "out-of-bag")},
    "study": partial(study, "release", method="chernoff"),
    "candidates": partial(study, "threshold"),
    "all-goals": partial(
        study, "release", method="chernoff", control="all-goals", attempts=2, claims=GOALS
    ),
    "units": partial(study, "release", "unit", method="chernoff", claims=UNITS),
    **{route: partial(workflow, route) for route in ROUTES},
}


def made(certificate):
    return certificate if isinstance(certificate, dict) else certificate.to_dict()


def tighten(entry, key, side):
    entry[key] = str(Fraction(entry[key]) * (101 if side == "lower" else 99) / 100)


def tightened(certificate):
    """The last bound that it claims is made 1% stronger."""
    certificate = copy.deepcopy(certificate)
    claim = certificate.get("claim", {})
    last = (certificate.get("claims") or claim.get("per_class") or [claim])[-1]
    side = "upper" if Fraction(last.get("lower", 0)) <= 0 else "lower"
    assert side == "lower" or Fraction(last["upper"]) != 1
    tighten(last, side, side)
    return certificate
