"""The metrics. Each is a value for every row, the rows that count, and what it reads to know.

A metric with several parts, or with `combine`, rises with each part's mean. So bounds on the parts
give a bound on the metric.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

from certified.claims.questions.parts import Question
from certified.data.columns.outcomes import Outcomes, Parts
from certified.data.evidence.table import Array

Combine = Callable[[Sequence[Fraction], Question], Fraction]
POSITIVE, NEGATIVE = "positive", "negative"


@dataclass(frozen=True)
class Among:
    """The rows that count. `names` are those of the parts, or None if each class is one."""

    words: str
    parts: Callable[[Outcomes], Parts]
    names: tuple[str | None, ...] | None = (None,)
    same_for_all_models: bool = True


def _those(words: str, counts: Callable[[Outcomes], Array], same: bool = True) -> Among:
    return Among(words, lambda rows: [(None, counts(rows))], same_for_all_models=same)


ALL = Among("rows", lambda rows: [(None, slice(None))])
POSITIVES = _those("positive rows", lambda rows: rows.positive)
NEGATIVES = _those("negative rows", lambda rows: ~rows.positive)
FLAGGED = _those("rows predicted positive", lambda rows: rows.flagged, same=False)
UNFLAGGED = _those("rows predicted negative", lambda rows: ~rows.flagged, same=False)
EITHER = _those(
    "rows that are, or are predicted, positive", lambda r: r.positive | r.flagged, same=False
)
EACH_CLASS = Among("rows of each class", lambda rows: rows.label.split(), None)
BOTH_CLASSES = Among(
    "rows of each class",
    lambda rows: [(POSITIVE, rows.positive), (NEGATIVE, ~rows.positive)],
    (POSITIVE, NEGATIVE),
)


@dataclass(frozen=True)
class Metric:
    """`value` gives truths for `binomial`, steps for `gaffke`, and scores for `u-statistic`.

    `output` is what it needs of a model. `sees` is what it needs of the label: whether it is the
    positive class, or which class it is. `better` is the side toward which a model improves.
    """

    words: str
    among: Among
    value: Callable[[Outcomes, Question], Array]
    better: Literal["higher", "lower"] | None
    sees: Literal["positive", "class"] | None = "positive"
    output: Literal["prediction", "score", "column"] = "prediction"
    rule: str = "binomial"
    combine: Combine = lambda means, question: sum(means, Fraction(0)) / len(means)
    weight: Callable[[Outcomes], Array] | None = None

    @property
    def is_rate(self) -> bool:
        return self.rule == "binomial"

    @property
    def needs_positive(self) -> bool:
        by_name = self.sees == "class" and self.among is not BOTH_CLASSES
        return self.output != "column" and not by_name


def _right_side(rows: Outcomes, question: Question) -> Array:
    return ~(rows.flagged ^ rows.positive)


def _precision_at(means: Sequence[Fraction], question: Question) -> Fraction:
    share, (sensitivity, specificity) = question.prevalence or 0, means
    return _share_of(share * sensitivity, (1 - share) * (1 - specificity))


def _npv_at(means: Sequence[Fraction], question: Question) -> Fraction:
    share, (sensitivity, specificity) = question.prevalence or 0, means
    return _share_of((1 - share) * specificity, share * (1 - sensitivity))


def _share_of(right: Fraction, wrong: Fraction) -> Fraction:
    """Only a sample's own means give 0/0: no upper bound is 0, and no lower bound is 1."""
    return right / (right + wrong) if right else Fraction(0)


_RECALL = Metric("recall", POSITIVES, lambda rows, _: rows.flagged, "higher")

METRICS = {
    "error": Metric("error", ALL, lambda rows, _: ~rows.correct, "lower", "class"),
    "accuracy": Metric("accuracy", ALL, lambda rows, _: rows.correct, "higher", "class"),
    "recall": _RECALL,
    "sensitivity": replace(_RECALL, words="sensitivity"),
    "specificity": Metric("specificity", NEGATIVES, lambda rows, _: ~rows.flagged, "higher"),
    "false-positive-rate": Metric(
        "false positive rate", NEGATIVES, lambda rows, _: rows.flagged, "lower"
    ),
    "false-negative-rate": Metric(
        "false negative rate", POSITIVES, lambda rows, _: ~rows.flagged, "lower"
    ),
    "precision": Metric("precision", FLAGGED, lambda rows, _: rows.positive, "higher"),
    "npv": Metric("negative predictive value", UNFLAGGED, lambda r, _: ~r.positive, "higher"),
    "selection-rate": Metric("selection rate", ALL, lambda rows, _: rows.flagged, None, None),
    "f1": Metric(
        "F1", EITHER, _right_side, "higher", combine=lambda means, _: 2 * means[0] / (1 + means[0])
    ),
    "balanced-accuracy": Metric(
        "balanced accuracy", EACH_CLASS, lambda rows, _: rows.correct, "higher", "class"
    ),
    "mean": Metric(
        "mean", ALL, lambda rows, q: rows.steps(*q.value_range), None, None, "column", "gaffke"
    ),
    "cost": Metric(
        "mean cost",
        ALL,
        lambda rows, q: rows.cost_steps(q.cost_table, *q.value_range),
        "lower",
        "class",
        rule="gaffke",
    ),
    "brier": Metric(
        "Brier score", ALL, lambda r, _: r.brier_steps(), "lower", output="score", rule="gaffke"
    ),
    "auc": Metric(
        "AUC", BOTH_CLASSES, lambda r, _: r.numbers, "higher", output="score", rule="u-statistic"
    ),
}

AT_PREVALENCE = {
    name: replace(METRICS[name], among=BOTH_CLASSES, value=_right_side, combine=combine)
    for name, combine in (("precision", _precision_at), ("npv", _npv_at))
}

_OF_UNITS = {
    # 2TP/(2TP + FP + FN), within each unit.
    "f1": Metric(
        "F1", EITHER, _right_side, "higher", weight=lambda r: 1 + (r.positive & r.flagged)
    ),
    # A unit may have rows of several classes, so the classes cannot be counted after the fact.
    "balanced-accuracy": replace(METRICS["balanced-accuracy"], among=BOTH_CLASSES),
}


def metric_of(question: Question, unit: str | None) -> Metric:
    special = AT_PREVALENCE if question.prevalence else _OF_UNITS if unit else METRICS
    return special.get(question.metric) or METRICS[question.metric]
