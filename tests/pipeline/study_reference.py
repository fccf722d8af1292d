"""What a study's claims mean, row by row. It imports nothing from the product.

A study and a claim are dicts as in the file, and a row is a dict. Classes are strings, of which
"1" is positive. A `way` to predict is a column's name, or a threshold as a `Fraction`.
"""

from collections import defaultdict
from fractions import Fraction

# Whether a row counts and whether it is a hit, given whether it is positive and flagged.
RATES = {
    "recall": lambda positive, flagged: (positive, flagged),
    "sensitivity": lambda positive, flagged: (positive, flagged),
    "false-negative-rate": lambda positive, flagged: (positive, not flagged),
    "specificity": lambda positive, flagged: (not positive, not flagged),
    "false-positive-rate": lambda positive, flagged: (not positive, flagged),
    "precision": lambda positive, flagged: (flagged, positive),
    "npv": lambda positive, flagged: (not flagged, not positive),
    "selection-rate": lambda positive, flagged: (True, flagged),
}


def columns_of(rows):
    """As a user would hold them, with floats for the fractions."""
    return {
        key: [float(row[key]) if isinstance(row[key], Fraction) else row[key] for row in rows]
        for key in rows[0]
    }


def ways_of(study):
    """Each way to predict, with its prior mass."""
    given = study.get("candidates")
    if not given:
        threshold = study.get("columns", {}).get("threshold")
        return {"prediction" if threshold is None else Fraction(threshold): Fraction(1)}
    ways = given.get("predictions") or [Fraction(cut) for cut in given["thresholds"]]
    masses = given.get("prior") or [Fraction(1, len(ways))] * len(ways)
    return dict(zip(ways, map(Fraction, masses), strict=True))


def has_units(study):
    return "unit" in study.get("columns", {})


def sides_of(claim):
    goals = [side for side, key in (("lower", "at_least"), ("upper", "at_most")) if key in claim]
    side = claim.get("side", goals[0] if len(goals) == 1 else "both")
    return ["lower", "upper"] if side == "both" else [side]


def selected(claim, rows, group=None):
    wanted = [*claim.get("where", {}).items(), *([(claim["by"], [group])] if group else [])]
    return [row for row in rows if all(row[key] in names for key, names in wanted)]


def groups_of(claim, rows):
    if "by" not in claim:
        return [None]
    return claim.get("groups") or sorted({row[claim["by"]] for row in selected(claim, rows)})


def parts_of(claim, rows):
    """The classes that have an event each, or None for all rows together."""
    if "prevalence" in claim:
        return ["1", "not 1"]
    if claim["metric"] == "balanced-accuracy":
        return sorted({row["label"] for row in rows})
    return [None]


def range_of(claim):
    """Of a row's value."""
    ends = claim.get("range", [0, 1])
    if "costs" in claim:
        ends = [0, *(cost for row in claim["costs"].values() for cost in row.values())]
    low, high = min(map(Fraction, ends)), max(map(Fraction, ends))
    return (low - high, high - low) if "versus" in claim else (low, high)


def _outcome(claim, row, way, part):
    """Whether the row counts, and its value."""
    metric, label = claim["metric"], row.get("label")
    if metric == "mean":
        return True, row[way]
    if metric == "brier":
        return True, (row[way] - (label == "1")) ** 2
    predicted = row[way] if isinstance(way, str) else "01"[row["score"] >= way]
    positive, flagged = label == "1", predicted == "1"
    if "prevalence" in claim:
        return RATES["recall" if part == "1" else "specificity"](positive, flagged)
    if metric in RATES:
        return RATES[metric](positive, flagged)
    if metric == "f1":
        return positive or flagged, positive and flagged
    if metric == "cost":
        return True, claim["costs"].get(label, {}).get(predicted, 0)
    return part in (None, label), (predicted == label) != (metric == "error")


def values_of(study, claim, rows, way, part):
    """A value for each row that counts or, with units, for each unit that has such a row."""
    way = {"mean": claim.get("column"), "brier": "score"}.get(claim["metric"], way)
    units = defaultdict(list)
    for place, row in enumerate(rows):
        counts, value = _outcome(claim, row, way, part)
        theirs = _outcome(claim, row, claim["versus"], part)[1] if "versus" in claim else 0
        if counts:
            units[row["unit"] if has_units(study) else place].append(Fraction(value) - theirs)
    means = [sum(values) / len(values) for values in units.values()]
    return [_f1(mean) for mean in means] if claim["metric"] == "f1" and has_units(study) else means


def _f1(jaccard):
    return 2 * jaccard / (1 + jaccard)


def metric_from(study, claim, means):
    """From its parts' means, which are floats or arrays of them."""
    if "prevalence" in claim:
        prevalence, (recall, specificity) = float(claim["prevalence"]), means
        hits, passes = prevalence * recall, (1 - prevalence) * specificity
        if claim["metric"] == "precision":
            return hits / (hits + (1 - prevalence) * (1 - specificity))
        return passes / (passes + prevalence * (1 - recall))
    if claim["metric"] == "f1" and not has_units(study):
        return _f1(means[0])
    return sum(means) / len(means)


def win(positive, negative):
    """What a pair of rows adds to the AUC."""
    ours, theirs = positive["score"], negative["score"]
    return Fraction((ours > theirs) + (ours >= theirs), 2)
