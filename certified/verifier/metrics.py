"""The metrics of a study: which rows count, what each row adds, and how the parts combine."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from .basics import Json


class Outcome(NamedTuple):
    """What one model did on one row."""

    label: str | None
    prediction: str | None  # None below a threshold
    positive: bool
    flagged: bool
    correct: bool


COUNTED: dict[str, Callable[[Outcome], bool]] = {
    "all": lambda _: True,
    "positive": lambda o: o.positive,
    "negative": lambda o: not o.positive,
    "flagged": lambda o: o.flagged,
    "not flagged": lambda o: not o.flagged,
    "positive or flagged": lambda o: o.positive or o.flagged,
}


@dataclass(frozen=True)
class Metric:
    words: str
    rows: str = "all"  # those that count, as a key of COUNTED
    hit: Callable[[Outcome], bool] | None = None  # a row's value, where that is 0 or 1
    reads: str = "prediction"  # or "score", or the claim's own "column"
    labelled: bool = True
    paired: bool = True  # whether it allows `versus`
    any_class: bool = False  # whether, without a threshold, no class is the positive one


METRICS = {
    "error": Metric("error", hit=lambda o: not o.correct, any_class=True),
    "accuracy": Metric("accuracy", hit=lambda o: o.correct, any_class=True),
    "recall": Metric("recall", "positive", lambda o: o.flagged),
    "sensitivity": Metric("sensitivity", "positive", lambda o: o.flagged),
    "false-negative-rate": Metric("false negative rate", "positive", lambda o: not o.flagged),
    "specificity": Metric("specificity", "negative", lambda o: not o.flagged),
    "false-positive-rate": Metric("false positive rate", "negative", lambda o: o.flagged),
    "precision": Metric("precision", "flagged", lambda o: o.positive, paired=False),
    "npv": Metric(
        "negative predictive value", "not flagged", lambda o: not o.positive, paired=False
    ),
    "selection-rate": Metric("selection rate", hit=lambda o: o.flagged, labelled=False),
    "f1": Metric("F1", "positive or flagged", lambda o: o.positive and o.flagged, paired=False),
    "balanced-accuracy": Metric("balanced accuracy", hit=lambda o: o.correct, any_class=True),
    "mean": Metric("mean", reads="column", labelled=False),
    "cost": Metric("mean cost", any_class=True),
    "brier": Metric("Brier score", reads="score"),
    "auc": Metric("AUC", reads="score", paired=False),
}


def combined(claim: Json, parts: Sequence[Fraction], side: str, by_unit: bool) -> Fraction:
    """The metric from bounds on its parts, all on one side and on the scale [0, 1]."""
    if "prevalence" in claim:  # only for: prevalence
        (s, t), pi = parts, Fraction(claim["prevalence"])
        if claim["metric"] == "npv":
            s, t, pi = t, s, 1 - pi
        whole = pi * s + (1 - pi) * (1 - t)
        return pi * s / whole if whole else Fraction(side == "upper")
    if claim["metric"] == "f1" and not by_unit:  # only for: f1
        return 2 * parts[0] / (1 + parts[0])
    return sum(parts, Fraction(0)) / len(parts)
