"""The counts that stand for the rows, and whether they are consistent."""

import math
from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction

from .basics import G, Json, require, require_fields, rises


@dataclass
class Summary:
    """The counts of one group, or of all rows."""

    rows: int = 0
    errors: int = 0
    margins: Counter[int] = field(default_factory=Counter)
    wrong: Counter[int] = field(default_factory=Counter)
    leads: Counter[int] = field(default_factory=Counter)
    loss: Fraction | None = None  # out of bag, a mean stands in place of the counts


Samples = dict[str | None, Summary]


def check_group(group: Json, classes: int, slack: Fraction, place: str) -> Summary:
    def histogram(name: str) -> Counter[int]:
        pairs = group.get(name, [])
        require(rises([-G - 1, *(b for b, _ in pairs), G + 1]), f"{place}.{name} has a wrong bin")
        require(all(rows > 0 for _, rows in pairs), f"{place}.{name} has a count below 1")
        return Counter(dict(pairs))

    require_fields(group, place, wrong=classes > 2, leads=classes > 2)
    margins, wrong, leads = map(histogram, ("margins", "wrong", "leads"))
    s = Summary(group["rows"], group["errors"], margins, wrong, leads)
    require(s.margins.total() == s.rows > 0, f"{place}.margins does not account for its rows")
    edge = math.floor(G * slack)
    if classes <= 2:
        surely = sum(rows for b, rows in s.margins.items() if b < edge)
        fits = surely <= s.errors <= surely + s.margins[edge]
    else:
        fits = s.wrong.total() == s.errors and s.wrong <= s.margins
        fits &= s.leads.total() == (classes - 1) * (s.rows - s.errors)
        fits &= max(s.wrong, default=edge) <= edge <= min(s.leads, default=edge)
    require(fits, f"the histograms of {place} do not fit its errors")
    return s


def check_summaries(certificate: Json, slack: Fraction) -> Samples:
    """The summary of all rows, under None, and then that of each class."""
    evidence = certificate["evidence"]
    classes, names = evidence["classes"], [group["class"] for group in evidence["groups"]]
    labels = set(names)
    wanted = [c for c in classes if c in labels] if "per_class" in certificate["claim"] else [None]
    require(names and names == wanted, "the groups do not fit the claim and the classes")
    whole, groups = Summary(), {}
    for index, group in enumerate(evidence["groups"]):
        part = check_group(group, len(classes), slack, f"evidence.groups[{index}]")
        groups[group["class"]] = part
        whole.rows, whole.errors = whole.rows + part.rows, whole.errors + part.errors
        for name in ("margins", "wrong", "leads"):
            getattr(whole, name).update(getattr(part, name))
    require(whole.rows == evidence["rows"], "the groups do not account for evidence.rows")
    return {None: whole, **groups}


def mirrored(sample: Summary) -> Summary:
    """The rows with right and wrong exchanged. An upper bound for them is a lower one for us."""
    margins: Counter[int] = Counter()
    for b, rows in sample.margins.items():
        margins[max(-G, -b - 1)] += rows
    return Summary(sample.rows, sample.rows - sample.errors, margins)
