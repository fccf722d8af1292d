"""Certificates of small studies, built from the format's text with scipy's floats."""

import csv
import json
import math
import random
import struct
from collections import Counter
from fractions import Fraction
from functools import cache
from hashlib import sha256

from scipy import optimize, special, stats

from certified.verifier.gaffke import gaffke_holds

S = 20000 * 2**17
SIDES = ["lower", "upper"]
NUMBERS = {"score", "old score", "hours", "old hours"}
# The cells of the confusion matrix that count, and those among them that are hits.
RATES = {
    "recall": ("TP FN", "TP"),
    "sensitivity": ("TP FN", "TP"),
    "false-negative-rate": ("TP FN", "FN"),
    "specificity": ("TN FP", "TN"),
    "false-positive-rate": ("TN FP", "FP"),
    "precision": ("TP FP", "TP"),
    "npv": ("TN FN", "TN"),
    "selection-rate": ("TP FP TN FN", "TP FP"),
    "f1": ("TP FP FN", "TP"),
}


def make_rows():
    rng = random.Random(2)
    for i in range(240):
        label = rng.choice(["yes", "no"])
        score = round(rng.betavariate(*((6, 2) if label == "yes" else (2, 6))), 1)
        yield {
            "id": f"r{i}",
            "patient": f"p{i % 90}",
            "site": ["north", 'Paris, "TX"', "Åre"][i % 3],
            "shift": rng.choice(["1", "night"]),
            "label": label,
            "new": "yes" if score > 0.5 else "no",
            "old": label if rng.random() < 0.7 else rng.choice(["yes", "no"]),
            "score": score,
            "old score": rng.choice([0.25, 0.5, 1.0]),
            "hours": rng.choice([-2.0, 0.1, 1 / 3, 8.0]),
            "old hours": rng.choice([0.0, 7.7]),
        }


ROWS = list(make_rows())


def digest(value):
    text = json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return sha256(text.encode()).hexdigest()


def part_digest(rows, read):
    def column(name):
        cells = (row[name] for row in rows)
        data = (struct.pack("<d", x) if name in NUMBERS else x.encode() + b"\xff" for x in cells)
        return sha256(b"".join(data)).hexdigest()

    names, numbers = ({c: column(c) for c in cs} for cs in (read - NUMBERS, read & NUMBERS))
    label = {"label": names.pop("label")} if "label" in names else {}
    return digest(label | {"names": names, "numbers": numbers})


def limits(claim):
    costs = [Fraction(c) for row in claim.get("costs", {}).values() for c in row.values()]
    return (min(0, *costs), max(0, *costs)) if costs else map(Fraction, claim.get("range", (0, 1)))


def step(claim, row, guess, number):
    """The part that the row counts for, or False, and its step."""
    metric, (low, high), truth = claim["metric"], limits(claim), row["label"]
    cell = "FT"[(guess == "yes") == (truth == "yes")] + "NP"[guess == "yes"]
    if metric == "mean":
        return None, round((row[number] - float(low)) / float(high - low) * S)
    if metric == "brier":
        return None, round((row[number] - (truth == "yes")) ** 2 * S)
    if metric == "cost":
        cost = Fraction(claim["costs"].get(truth, {}).get(guess, 0))
        return None, round((cost - low) / (high - low) * S)
    if "prevalence" in claim or metric == "balanced-accuracy":
        return truth, S * (guess == truth)
    if metric in RATES:
        return None if cell in RATES[metric][0] else False, S * (cell in RATES[metric][1])
    return None, S * ((guess == truth) == (metric == "accuracy"))


def sample(claim, columns, rows, part, side, theorem):
    if theorem == "u-statistic":
        plus, minus = ([r["score"] for r in rows if r["label"] == y] for y in ("yes", "no"))
        points = sum(2 * (a > b) + (a == b) for a in plus for b in minus)
        return {"positives": len(plus), "negatives": len(minus), "points": points}
    values = {}
    for index, row in enumerate(rows):
        guess = row.get(columns.get("prediction"))
        if "threshold" in columns:
            guess = "yes" if row["score"] >= float(columns["threshold"]) else "no"
        own, value = step(claim, row, guess, claim.get("column", "score"))
        if other := claim.get("versus"):
            value = Fraction(S + value - step(claim, row, row[other], other)[1], 2)
        if own == {"positive": "yes", "negative": "no"}.get(part, part):
            twice = claim["metric"] == "f1" and value == S
            unit = row[columns["unit"]] if "unit" in columns else index
            values.setdefault(unit, []).extend([value] * (1 + twice))
    means = [Fraction(sum(own), len(own) * S) for own in values.values()]
    if theorem == "binomial":
        return {"rows": len(means), "hits": int(sum(means))}
    bins = Counter((math.ceil if side == "upper" else math.floor)(x * 20000) for x in means)
    return {"bins": sorted(map(list, bins.items()))}


def bound(theorem, sample, side, delta):
    """The theorem's value, and about 2·10⁻⁵ more."""
    bins = [(k if side == "upper" else 20000 - k, n) for k, n in sample.get("bins", [])]
    if "bins" in sample:
        m = sum(n for _, n in bins)
        k, most = sum(k * n for k, n in bins), 20000 * m
    else:
        m = sample["rows"] if "rows" in sample else min(sample["positives"], sample["negatives"])
        most = m if "rows" in sample else 2 * sample["positives"] * sample["negatives"]
        k = sample.get("hits", sample.get("points"))
        k = k if side == "upper" else most - k

    def surplus(p):
        if theorem == "gaffke":
            return gaffke_holds(bins, 20000, Fraction(p), delta) - 0.5
        return special.rel_entr([k / most, 1 - k / most], [p, 1 - p]).sum() + math.log(delta) / m

    if k == most:
        value = 1
    elif theorem == "binomial":
        value = stats.beta.isf(float(delta), k + 1, m - k)
    else:
        value = optimize.bisect(surplus, k / most, 1, xtol=1e-5)
    value = min(1, Fraction(math.ceil(value * 10**7) + 200, 10**7))
    return value if side == "upper" else 1 - value


def metric_value(claim, columns, parts):
    low, high = limits(claim)
    value, pi = sum(parts) / Fraction(len(parts)), Fraction(claim.get("prevalence", 0))
    if pi and claim["metric"] == "precision":
        value = pi * parts[0] / (pi * parts[0] + (1 - pi) * (1 - parts[1]))
    elif pi:
        value = (1 - pi) * parts[1] / ((1 - pi) * parts[1] + pi * (1 - parts[0]))
    elif claim["metric"] == "f1" and "unit" not in columns:
        value = 2 * value / (1 + value)
    return (2 * value - 1) * (high - low) if "versus" in claim else low + value * (high - low)


def certify_claim(index, study, columns, rows, options):
    claim, all_goals = study["claims"][index], study["control"] == "all-goals"
    metric, by, gap = claim["metric"], claim.get("by"), "gap" in claim
    rows = [r for r in rows if all(r[c] in names for c, names in claim.get("where", {}).items())]
    groups = claim.get("groups") or sorted({row.get(by) for row in rows}) or [None]
    sides, parts = SIDES if claim["side"] == "both" else [claim["side"]], [None]
    if "prevalence" in claim or metric == "balanced-accuracy":
        parts = ["positive", "negative"] if {"prevalence", "unit"} & {*claim, *columns} else None
        parts = parts or ["no", "yes"]
    theorem = "u-statistic" if metric == "auc" else "binomial"
    if metric in ("mean", "cost", "brier") or "versus" in claim or "unit" in columns:
        theorem = study.get("method", "gaffke")
    events = [(s, g, s) for g in groups for s in sides]
    events = [(s, g, own) for s in sides for g in groups for own in SIDES] if gap else events
    whole = sum(Fraction(c["share"]) for c in study["claims"])
    ledger, values = [], {}
    for serves, group, side in events:
        share = (1 if all_goals else Fraction(claim["share"]) / whole) * Fraction(1, len(events))
        share *= Fraction(len(groups) if all_goals and (serves, gap) != ("lower", True) else 1)
        share /= len(parts)
        delta, bounds = Fraction(study["delta"]) * share / options, []
        for part in parts:
            own = [row for row in rows if row.get(by) == group]
            counts = sample(claim, columns, own, part, side, theorem)
            bounds.append(bound(theorem, counts, side, delta))
            line = {"claim": index, "metric": metric, "for": serves, "group": group, "part": part}
            line |= {"side": side, "theorem": theorem, "sample": counts}
            line |= {"bound": str(float(bounds[-1])), "share": str(share), "delta": str(delta)}
            ledger.append({k: v for k, v in line.items() if v is not None})
            ledger[-1]["options"] = str(options)
        values[serves, group, side] = metric_value(claim, columns, bounds)
    results = []
    for group in [None] if gap else groups:
        result = {"name": claim["name"]} | ({"group": group} if group else {})
        for s, other in ((s, SIDES[s == "lower"]) for s in sides):
            pairs = ((g, h) for g in groups for h in groups if g != h)
            gaps = (values[s, g, s] - values[s, h, other] for g, h in pairs)
            result[s] = str(max(0, *gaps) if gap else values[s, group, s])
        goals = [(claim.get("at_least"), result.get("lower"))]
        goals += [(result.get("upper"), claim.get("at_most"))]
        met = [Fraction(a) <= Fraction(b) for a, b in goals if a and b]
        results.append(result | ({"met": all(met)} if met else {}))
    return ledger, results


def certify(claims, columns, read, parts=(ROWS,), chosen=None, **study):
    """`read` names the columns that are hashed, between bars."""
    claims = [{"name": c["metric"], "side": "both", "share": "1"} | c for c in claims]
    study = {"delta": "0.05", "control": "all-bounds", "attempts": 1, "claims": claims} | study
    study["seen_by"] = "selection" if chosen else "nobody"
    study["columns"] = columns = {"positive": "yes"} | columns
    rows, read = [row for part in parts for row in part], set(read.split("|"))
    certificate = {"format": "certified-certificate", "version": 2, "claims": [], "ledger": []}
    options = Fraction(study["attempts"])
    if chosen:
        key = "threshold" if "thresholds" in study["candidates"] else "prediction"
        listed, prior = study["candidates"][f"{key}s"], study["candidates"].get("prior")
        options *= 1 / Fraction(prior[listed.index(chosen)]) if prior else len(listed)
        columns, certificate["chosen"] = columns | {key: chosen}, chosen
    for index in range(len(claims)):
        ledger, results = certify_claim(index, study, columns, rows, options)
        certificate["ledger"] += ledger
        certificate["claims"] += results
    evidence = {"rows": len(rows), "digests": sorted(part_digest(part, read) for part in parts)}
    if "label" in read:
        evidence["labels"] = dict(Counter(row["label"] for row in rows))
    if "unit" in columns:
        evidence["units"] = len({row[columns["unit"]] for row in rows})
    met = all(result.get("met", True) for result in certificate["claims"])
    return sealed(certificate | {"study": study, "evidence": evidence, "met": met})


def sealed(certificate):
    return certificate | {"study_digest": digest(certificate["study"])}


def write_rows(path, rows=ROWS):
    with path.open("w", newline="", encoding="utf-8") as stream:
        writer = csv.DictWriter(stream, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


COSTS = {"yes": {"no": "1", "yes": "-1/3"}, "no": {"yes": "4"}}
MEAN = {"metric": "mean", "column": "hours", "range": ["-2", "8"]}
PLAIN = [{"metric": name} for name in ("error", "accuracy", *RATES, "balanced-accuracy")]
PLAIN += [{"metric": name, "prevalence": "0.02"} for name in ("precision", "npv")]
PLAIN += [{"metric": "cost", "costs": COSTS}, MEAN, {"metric": "brier"}]
PAIRED = [{"metric": name, "versus": "old"} for name in ("error", "recall", "balanced-accuracy")]
PAIRED += [{"metric": "cost", "costs": COSTS, "versus": "old"}, MEAN | {"versus": "old hours"}]
PAIRED += [{"metric": "brier", "versus": "old score"}]
GOALS = [
    {"metric": "recall", "side": "lower", "at_least": "0.6", "share": "2"},
    {"metric": "error", "side": "upper", "by": "site", "at_most": "0.4"},
    {"metric": "error", "by": "shift", "groups": ["night", "1"], "at_most": "0.5"},
    {"metric": "recall", "by": "site", "gap": True, "at_least": "0", "at_most": "0.7"},
    {"metric": "npv", "side": "lower", "where": {"shift": ["1"]}, "at_least": "0.5"},
]
NEW, UNIT = {"prediction": "new"}, {"prediction": "new", "unit": "patient"}
ALL, GROUPED = "label|score|old|old score|hours|old hours", "label|new|site|shift"
EVERY, CHERNOFF = PLAIN + PAIRED, {"method": "chernoff"}
STUDIES = {
    "metrics": lambda: certify([*EVERY, {"metric": "auc"}], NEW, f"{ALL}|new", **CHERNOFF),
    "threshold": lambda: certify(EVERY, {"threshold": "0.6"}, ALL, **CHERNOFF),
    "units": lambda: certify(EVERY, UNIT, f"{ALL}|new|patient", **CHERNOFF),
    "gaffke": lambda: certify([MEAN | {"at_most": "1"}], {}, "hours", about={"note": ""}),
    "goals": lambda: certify(GOALS, NEW | {"id": "id"}, f"{GROUPED}|id", (ROWS[:99], ROWS[99:])),
    "all-goals": lambda: certify(GOALS, NEW, GROUPED, control="all-goals", attempts=2),
    "unit-groups": lambda: certify(GOALS, UNIT, f"{GROUPED}|patient", **CHERNOFF),
    "thresholds": lambda: certify(
        GOALS[:1], {}, "label|score", chosen="0.5", candidates={"thresholds": ["0.2", "0.5"]}
    ),
    "predictions": lambda: certify(
        [*GOALS[:1], {"metric": "auc", "by": "site", "side": "lower"}],
        {},
        "label|old|new|score|site",
        chosen="new",
        candidates={"predictions": ["old", "new"], "prior": ["1/3", "0.4"]},
    ),
}


@cache
def study_example(name):
    """Shared between tests, so it must not be changed in place."""
    return STUDIES[name]()


def study_evidence(folder, name):
    parts = (ROWS[99:], ROWS[:99]) if name == "goals" else (ROWS,)
    return [write_rows(folder / f"{i}.csv", part) for i, part in enumerate(parts)]
