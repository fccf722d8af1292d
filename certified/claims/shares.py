"""The events that a study's question needs, their shares of δ, and what their bounds add up to."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import product
from typing import cast

from certified.claims.contents import Scope
from certified.claims.questions.metrics import metric_of
from certified.claims.questions.parts import Question
from certified.claims.study import Claim, Study
from certified.core.exact.rounding import Side

_SIDES: tuple[Side, ...] = ("lower", "upper")


def share_of(study: Study, question: Question) -> Fraction:
    """Under all-goals a pass needs every goal, so goals that are fixed need not share δ.

    Each way to find groups or classes in the rows is its own chance to pass a goal that is missed.
    """
    if study.control != "all-goals":
        return question.share / sum(other.share for other in study.questions)
    searches = {_search(study, other) for other in study.questions} - {None}
    return Fraction(1, len(searches) if _search(study, question) else 1)


def _search(study: Study, question: Question) -> tuple[object, ...] | None:
    by = None if question.groups else question.by
    classes = metric_of(question, study.columns.unit).among.names is None
    return (question.where, by, classes) if by or classes else None


def claim_delta(study: Study, question: Question) -> Fraction:
    """Before it is divided among the events, and for the candidate that has least."""
    return study.delta * share_of(study, question) / max(study.options.values())


def rule_of(study: Study, question: Question) -> str:
    rule = metric_of(question, study.columns.unit).rule
    is_mean = rule == "gaffke" or question.versus or study.columns.unit
    return (study.method or "gaffke") if is_mean else rule


def parts_of(study: Study, question: Question, classes: Sequence[str]) -> Sequence[str | None]:
    """The AUC's two classes make one sample."""
    metric = metric_of(question, study.columns.unit)
    return (None,) if metric.rule == "u-statistic" else metric.among.names or classes


def events_of(
    study: Study, question: Question, groups: Sequence[str | None], classes: Sequence[str]
) -> Iterator[tuple[Claim, Scope, Fraction]]:
    """In the ledger's order, each with the claim that it serves and its share of δ."""
    parts, sides = parts_of(study, question, classes), question.sides
    share = share_of(study, question) / (len(groups) * len(sides) * len(parts))
    # Groups that must all pass need not share either. A gap's lower bound needs only one pair.
    whole = share * len(groups) if study.control == "all-goals" else share
    if question.gap:
        for side, group, end, part in product(sides, groups, _SIDES, parts):
            own = whole if side == "upper" else share
            yield Claim(None, side, question), Scope(group, part, end), own / 2
    else:
        for group, side, part in product(groups, sides, parts):
            yield Claim(group, side, question), Scope(group, part, side), whole


def value_of(study: Study, question: Question, parts: Sequence[Fraction]) -> Fraction:
    """The metric in one group, from a value in [0, 1] for each of its parts."""
    low, high = question.part_range
    means = [low + part * (high - low) for part in parts]
    return metric_of(question, study.columns.unit).combine(means, question)


def combined(study: Study, claim: Claim, bounds: Mapping[Scope, Fraction]) -> Fraction:
    """A claim's bound, from those of its events."""
    question, side = cast(Question, claim.quantity), claim.side
    parts: dict[Side, dict[str | None, list[Fraction]]] = {"lower": {}, "upper": {}}
    for scope, bound in bounds.items():
        parts[scope.side].setdefault(scope.group, []).append(bound)
    values = {
        end: {group: value_of(study, question, found) for group, found in groups.items()}
        for end, groups in parts.items()
    }
    if not question.gap:
        (value,) = values[side].values()
        return value
    return widest_gap(values[side], values["lower" if side == "upper" else "upper"])


def widest_gap(
    tops: Mapping[str | None, Fraction], bottoms: Mapping[str | None, Fraction]
) -> Fraction:
    """The most by which one group's top is above another's bottom, or 0."""
    lowest = sorted(bottoms, key=bottoms.__getitem__)[:2]
    gaps = (
        top - bottoms[other] for group, top in tops.items() for other in lowest if other != group
    )
    return max([Fraction(0), *gaps])
