"""The studies that make no sense, or have no theorem. All of it is known before the rows are."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from certified.claims.questions.metrics import AT_PREVALENCE, metric_of
from certified.claims.questions.parts import (
    DEFAULT_POSITIVE,
    MAX_DELTA,
    Candidates,
    Columns,
    Question,
)
from certified.core.exact.rounding import exact_text
from certified.errors import AssumptionError, InputError

# Beyond this many widths from 0, a float no longer places a value well within its range.
_FURTHEST = 10**4


def check_question(asked: Question, columns: Columns, study: Mapping[str, Any], place: str) -> None:
    candidates = study.get("candidates", Candidates())
    cut = columns.threshold is not None or candidates.thresholds is not None
    _check_keys(asked, place)
    _check_goal(asked, place)
    if study.get("control") == "all-goals" and not asked.goals:
        raise InputError(f"{place} needs at_least or at_most, as the control is all-goals")
    named = {name for pair in asked.cost_table for name in pair}
    if cut and named and len(named - {columns.positive or DEFAULT_POSITIVE}) != 1:
        raise InputError(f"{place}: with a threshold, costs must name the one negative class")
    metric = metric_of(asked, columns.unit)
    own = {"column": asked.column, "score": columns.score or "score"}
    own["prediction"] = own["score"] if cut else columns.prediction or "prediction"
    if asked.versus == own[metric.output] and not candidates.predictions:
        raise InputError(f"{place}: versus names this model's own column")
    if columns.unit and asked.metric == "auc":
        raise AssumptionError(
            f"{place}: auc with unit has no theorem here, as it is about pairs of independent "
            "rows. Give each unit one row, or leave this claim out"
        )
    if asked.versus and (
        asked.prevalence or asked.metric == "auc" or not metric.among.same_for_all_models
    ):
        raise AssumptionError(
            f"{place}: {asked.metric} with versus has no theorem here. It needs a mean over rows "
            "that are the same for both models, such as error, recall, specificity or brier"
        )


def _check_keys(asked: Question, place: str) -> None:
    owners = {"column": ["mean"], "range": ["mean"], "costs": ["cost"]}
    for key, metrics in (owners | {"prevalence": list(AT_PREVALENCE)}).items():
        if getattr(asked, key) is not None and asked.metric not in metrics:
            raise InputError(f"{place}: {key} is only for {' and '.join(metrics)}")
    if asked.metric == "mean" and not asked.column:
        raise InputError(f"{place} needs a column, as in mean(correct)")
    if asked.metric == "cost" and not any(asked.cost_table.values()):
        raise InputError(
            f"{place} needs costs that are not all 0, by label and then prediction. In a study: "
            "costs = { yes = { no = 5 }, no = { yes = 1 } }"
        )
    if (asked.gap or asked.groups) and not asked.by:
        raise InputError(f"{place}: {'gap' if asked.gap else 'groups'} needs by, a column")
    if asked.gap and asked.groups and len(asked.groups) < 2:
        raise InputError(f"{place}: a gap needs two groups or more")
    low, high = asked.value_range
    if max(-low, high) > _FURTHEST * (high - low) or high - low < Fraction(1, 10**100):
        raise InputError(f"{place}: the range is too narrow for its distance from 0; shift it")


def _check_goal(asked: Question, place: str) -> None:
    low, high = asked.claim_range
    for side, goal in asked.goals.items():
        key = "at_least" if side == "lower" else "at_most"
        if side not in asked.sides:
            raise InputError(f"{place}: {key} needs the {side} side, but side is {asked.side}")
        if not low <= goal <= high:
            hint = f"; did you mean {exact_text(goal)}%?" if 1 == high < goal <= 100 else ""
            if asked.metric == "mean" and low == 0 and high == 1:
                hint = f"{hint or '.'} For another range, write it as in mean(grade, 1..5)"
            raise InputError(
                f"{place}: {key} is {exact_text(goal)}, but the quantity lies between "
                f"{exact_text(low)} and {exact_text(high)}{hint}"
            )
    if len(asked.goals) == 2 and asked.goals["lower"] >= asked.goals["upper"]:
        raise InputError(f"{place}: at_least must be below at_most")


def check_study(study: Mapping[str, Any], columns: Columns, first: Question, place: str) -> None:
    candidates = study.get("candidates")
    if study["delta"] > Fraction(MAX_DELTA):
        raise InputError(f"{place}: delta, the chance of failure, must be at most {MAX_DELTA}")
    if (study["seen_by"] == "selection") != (candidates is not None):
        raise InputError(
            f'{place}: [candidates] goes with seen_by = "selection", and that with [candidates]. '
            "They list, in a study, all the thresholds or models that the rows choose among"
        )
    given = {"prediction": columns.prediction, "threshold": columns.threshold}
    ways = [
        key for key, value in (given | {"[candidates]": candidates}).items() if value is not None
    ]
    if len(ways) > 1:
        raise InputError(f"{place}: {' and '.join(ways)} each say what is predicted; give one")
    if columns.id and columns.id == columns.unit:
        raise InputError(f"{place}: an id never repeats and a unit may; name the column as one")
    if candidates is not None:
        _check_candidates(candidates, f"{place}: candidates")
        metric = metric_of(first, columns.unit)
        if first.side == "both" and not (metric.better or first.gap):
            raise InputError(f"{place}: the first claim ranks the candidates, so give it one side")


def _check_candidates(candidates: Candidates, place: str) -> None:
    if (candidates.thresholds is None) == (candidates.predictions is None):
        raise InputError(f"{place} needs either thresholds or predictions")
    count, prior = len(candidates.thresholds or candidates.predictions or ()), candidates.prior
    if prior and len(prior) != count:
        raise InputError(f"{place}: prior has {len(prior)} masses for {count} candidates")
    if prior and sum(prior) > 1:
        raise InputError(f"{place}: prior adds up to {exact_text(sum(prior))}, which is above 1")
