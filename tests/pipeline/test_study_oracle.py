"""Random studies on small random tables, against bounds worked out by brute force."""

import math
from fractions import Fraction
from itertools import permutations

import pytest
from hypothesis import Phase, given, note, settings
from hypothesis import strategies as st
from scipy.special import rel_entr
from scipy.stats import beta

from certified import certify_study
from tests.pipeline import study_reference as reference

# Both as shares of a claim's range. The second is for the floats of this file.
CLOSE, ROUNDING = 5e-4, 1e-11
OWN_DENOMINATOR = ["precision", "npv", "f1"]
LOWER_IS_BETTER = ["error", "false-positive-rate", "false-negative-rate", "cost", "brier"]
METRICS = [
    *reference.RATES,
    *["error", "accuracy", "f1", "balanced-accuracy", "mean", "cost", "brier", "auc"],
    *["precision at a prevalence", "npv at a prevalence"],
]
GOALS = {"lower": "at_least", "upper": "at_most"}


def crossing(is_above, low):
    high = 1.0
    for _ in range(46):
        middle = (low + high) / 2
        low, high = (low, middle) if is_above(middle) else (middle, high)
    return high


def kl_upper(mean, budget):
    return crossing(lambda p: rel_entr(mean, p) + rel_entr(1 - mean, 1 - p) > budget, mean)


def gaffke_tail(values, bound):
    """P[Σ (xᵢ − B)·Eᵢ > 0], with the added row of 1. It is exact on fractions."""
    below = [bound - x for x in values if x < bound]
    tails, tail = [0] * len(below), 0
    for a in (x - bound for x in (*values, 1) if x > bound):
        tail = 1
        for j, b in enumerate(below):
            tail = tails[j] = (a * tail + b * tails[j]) / (a + b)
    return tail


def upper_bound(theorem, values, delta):
    if all(value == 1 for value in values):
        return 1.0
    if theorem == "binomial":
        hits = int(sum(values))
        return beta.isf(float(delta), hits + 1, len(values) - hits)
    if theorem == "chernoff":
        return kl_upper(float(sum(values) / len(values)), -math.log(delta) / len(values))
    floats = list(map(float, values))
    found = crossing(lambda bound: gaffke_tail(floats, bound) <= delta, 0.0)
    near, step = Fraction(found), Fraction(1, 2**43)
    assert gaffke_tail(values, near - step) >= delta >= gaffke_tail(values, near + step)
    return found


def auc_bound(rows, side, delta):
    positives, negatives = ([r for r in rows if (r["label"] == "1") == p] for p in (True, False))
    wins = [reference.win(a, b) for a in positives for b in negatives]
    if not wins:
        return float(side == "upper")
    auc, budget = sum(wins) / len(wins), -math.log(delta) / min(len(positives), len(negatives))
    return kl_upper(float(auc), budget) if side == "upper" else 1 - kl_upper(float(1 - auc), budget)


def group_bound(study, claim, rows, way, group, side, delta):
    own, parts = reference.selected(claim, rows, group), reference.parts_of(claim, rows)
    if claim["metric"] == "auc":
        return auc_bound(own, side, delta)
    is_mean = claim["metric"] in ("mean", "cost", "brier") or "versus" in claim
    theorem = study.get("method", "gaffke") if is_mean or reference.has_units(study) else "binomial"
    low, high = reference.range_of(claim)
    start, span = (low, high - low) if side == "upper" else (high, low - high)
    means = []
    for part in parts:
        values = [(x - start) / span for x in reference.values_of(study, claim, own, way, part)]
        means.append(start + span * upper_bound(theorem, values, delta / len(parts)))
    return reference.metric_from(study, claim, means)


def search_of(study, claim):
    """What the claim finds in the rows, if anything."""
    by = None if "groups" in claim else claim.get("by")
    classes = claim["metric"] == "balanced-accuracy" and not reference.has_units(study)
    return (str(claim.get("where")), by, classes) if by or classes else None


def share_of(study, claim):
    if study["control"] == "all-bounds":
        return Fraction(claim["share"], sum(other["share"] for other in study["claims"]))
    searches = {search_of(study, other) for other in study["claims"]} - {None}
    return Fraction(1, len(searches) if search_of(study, claim) else 1)


def claim_bounds(study, claim, rows, way):
    """The ends of each entry, by its group."""
    groups, sides = reference.groups_of(claim, rows), reference.sides_of(claim)
    delta = Fraction(study["delta"]) * reference.ways_of(study)[way] / study["attempts"]
    delta *= share_of(study, claim) / len(sides)
    each = delta if study["control"] == "all-goals" else delta / len(groups)

    def bounds(side, delta):
        return {g: group_bound(study, claim, rows, way, g, side, delta) for g in groups}

    if "gap" not in claim:
        found = {side: bounds(side, each) for side in sides}
        return {group: {side: found[side][group] for side in sides} for group in groups}
    ends = {}
    for side in sides:
        # Any pair may show a least gap, so there the groups share δ under either control.
        other, own = ("lower", each) if side == "upper" else ("upper", delta / len(groups))
        tops, bottoms = bounds(side, own / 2), bounds(other, own / 2)
        ends[side] = max(0, *(tops[g] - bottoms[h] for g, h in permutations(groups, 2)))
    return {None: ends}


def entries(study, rows, way):
    return [
        (claim, group, ends)
        for claim in study["claims"]
        for group, ends in claim_bounds(study, claim, rows, way).items()
    ]


def width_of(claim):
    low, high = reference.range_of(claim)
    return high - low


def strength(claim, side, value):
    """It rises as the bound says more, by 1 over the range."""
    return (value if side == "lower" else -value) / width_of(claim)


def slacks(claim, ends):
    return [
        strength(claim, side, ends[side] - Fraction(claim[key]))
        for side, key in GOALS.items()
        if key in claim
    ]


def least_slack(found):
    return min((slack for claim, _, ends in found for slack in slacks(claim, ends)), default=1)


def lead(study, found):
    """The first claim's bound in its worst group."""
    first = study["claims"][0]
    sides = reference.sides_of(first)
    falls = "gap" in first or first["metric"] in LOWER_IS_BETTER
    side = sides[-1] if falls else sides[0]
    return min(strength(first, side, ends[side]) for claim, _, ends in found if claim is first)


def draw_rows(rng, classes, units):
    """The first rows hold every class in every site, so that no study is refused."""
    scores = [Fraction(x) for x in ("0", "0.25", "0.3", "0.5", "0.777", "1")]
    rows = []
    for place in range(rng.randint(2 * len(classes), 16)):
        fixed = place < 2 * len(classes)
        label = classes[place // 2] if fixed else rng.choice(classes)
        unit = place if fixed else rng.randrange(7)
        row = {"label": label, "site": "ab"[unit % 2] if unit < 6 else "c"}
        row["arm"] = "pq"[unit // 2 % 2]
        row["shift"] = "day" if fixed else rng.choice(["day", "night", "late"])
        for model in ("prediction", "second", "third", "old"):
            row[model] = label if place in (0, 2, 4) or rng.random() < 0.4 else rng.choice(classes)
        row |= {name: rng.choice(scores) for name in ("score", "old score")}
        row |= {name: rng.choice(scores) * 7 - 2 for name in ("x", "old x")}
        rows.append(row | ({"unit": f"u{unit}"} if units else {}))
    rng.shuffle(rows)
    return rows


def draw_claim(rng, kind, name, study):
    metric = kind.split()[0]
    claim = {"metric": metric, "name": name, "share": rng.choice([1, 1, 2, 5])}
    if kind != metric:
        claim["prevalence"] = rng.choice(["0.2", "0.5", "0.7"])
    if metric == "mean":
        claim |= {"column": "x", "range": rng.choice([[-2, 5], [-3, 10]])}
    if metric == "cost":
        claim["costs"] = {"1": {"0": 5, "1": rng.choice([0, -1])}, "0": {"1": rng.choice([1, 7])}}
    if metric not in (*OWN_DENOMINATOR, "auc") and rng.random() < 0.25:
        claim["versus"] = {"mean": "old x", "brier": "old score"}.get(metric, "old")
    if rng.random() < 0.3:
        claim["where"] = {"shift": rng.choice([["day"], ["day", "night"]])}
    if rng.random() < 0.45:
        claim["by"] = rng.choice(["site", "arm"])
        if rng.random() < 0.3:
            claim |= {"by": "shift", "groups": rng.sample(["day", "night", "never"], 2)}
        if rng.random() < 0.4:
            claim["gap"] = True
    ranks = "candidates" in study and metric in ("mean", "selection-rate")
    claim["side"] = rng.choice(["lower", "upper"] + ["both"] * (not ranks))
    low, high = (0, width_of(claim)) if "gap" in claim else reference.range_of(claim)
    if study["control"] == "all-goals" or rng.random() < 0.6:
        sides = reference.sides_of(claim)
        for side in rng.sample(sides, rng.randint(1, len(sides))):
            inward = Fraction(rng.choice([0, 1, 5, 15, 30]), 100) * (high - low)
            claim[GOALS[side]] = str(float(low + inward if side == "lower" else high - inward))
    return claim


def draw_case(rng, kind):
    units = kind != "auc" and rng.random() < 0.25
    study = {
        "seen_by": "nobody",
        "delta": rng.choice(["0.05", "0.3", "0.6"]),
        "control": rng.choice(["all-bounds", "all-goals"]),
        "attempts": rng.choice([1, 1, 3]),
        "columns": {"positive": "1"} | ({"unit": "unit"} if units else {}),
    }
    if rng.random() < 0.4:
        study["method"] = "chernoff"
    way = rng.choice(["prediction", "prediction", "threshold", "thresholds", "predictions"])
    if way == "threshold":
        study["columns"]["threshold"] = rng.choice(["0.3", "0.6"])
    elif way != "prediction":
        ways = (
            ["0.25", "0.3", "0.777"] if way == "thresholds" else ["second", "third", "prediction"]
        )
        prior = rng.choice([{}, {"prior": ["0.1", "0.5", "0.3"]}])
        study |= {"seen_by": "selection", "candidates": {way: ways} | prior}
    others = [other for other in METRICS if not (units and other == "auc")]
    kinds = [kind, *rng.sample(others, rng.choice([0, 1, 1, 2]))]
    study["claims"] = [draw_claim(rng, k, f"claim {at}", study) for at, k in enumerate(kinds)]
    three = not units and "threshold" not in way and rng.random() < 0.3
    return study, draw_rows(rng, "012" if three else "01", units)


def check_entry(stated, claim, group, ends):
    assert (stated["name"], stated.get("group")) == (claim["name"], group)
    assert stated.keys() & GOALS.keys() == ends.keys()
    printed = {side: Fraction(stated[side]) for side in ends}
    for side, end in ends.items():
        assert -ROUNDING <= strength(claim, side, end - printed[side]) <= CLOSE, (stated, ends)
    goals = slacks(claim, printed)
    assert stated.get("met") == (min(goals) >= 0 if goals else None)


def check_choice(study, by_way, chosen, met):
    """Candidates nearer to each other or to a goal than the bounds are known may go either way."""
    slack = {way: least_slack(found) for way, found in by_way.items()}
    passing = [way for way in by_way if slack[way] > CLOSE]
    assert met or not passing
    if met:
        assert all(lead(study, by_way[chosen]) >= lead(study, by_way[w]) - CLOSE for w in passing)
    else:
        assert slack[chosen] >= max(slack.values()) - CLOSE


def check_study(study, rows):
    stated = certify_study(study, reference.columns_of(rows)).to_dict()
    by_way = {way: entries(study, rows, way) for way in reference.ways_of(study)}
    chosen = stated.get("chosen", next(iter(by_way)))
    chosen = chosen if chosen in by_way else Fraction(chosen)
    assert ("chosen" in stated) == ("candidates" in study)
    for entry, expected in zip(stated["claims"], by_way[chosen], strict=True):
        check_entry(entry, *expected)
    assert stated["met"] == all(entry.get("met", True) for entry in stated["claims"])
    check_choice(study, by_way, chosen, stated["met"])


@pytest.mark.parametrize("kind", METRICS)
@settings(max_examples=5, phases=[Phase.generate])
@given(st.randoms(use_true_random=True))
def test_every_claim_is_safe_and_close(kind, rng):
    # Each metric would otherwise get the same seeds.
    rng.seed(f"{kind} {rng.random()}")
    study, rows = draw_case(rng, kind)
    note(f"certify_study({study}, {reference.columns_of(rows)})")
    check_study(study, rows)
