"""The share of all rows that counts for a goal, where it follows from what is expected."""

from fractions import Fraction

from certified.claims.plans.inputs import Given, called, flag, is_of_all, recall_flag
from certified.claims.questions import metrics
from certified.claims.questions.metrics import NEGATIVE, POSITIVE, metric_of
from certified.claims.study import Study
from certified.errors import InputError
from certified.system.caller import option


def fractions_of(
    study: Study, number: int, given: Given, groups: int, parts: int
) -> list[Fraction] | str:
    """For each of its classes, or its one part, in the smallest group. Or else what to add."""
    question, unit, share = study.questions[number - 1], study.columns.unit, given.prevalence
    among, ask = metric_of(question, unit).among, flag("fraction", number, "SHARE")
    if (stated := given.fraction.get(number)) is not None:
        # Only a unit can be in several groups or classes.
        if stated * groups * parts > 1 and not unit:
            raise InputError(
                f"{option('fraction')} for {called(number, question)} is the share of the smallest "
                f"of {groups * parts} groups or classes, so it is at most 1/{groups * parts}"
            )
        return [stated] * parts
    if is_of_all(study, question):
        return [Fraction(1)]
    by_label = question.by == (study.columns.label or "label") and not question.groups
    of_labels = by_label and groups == 2 and among is metrics.ALL
    predicted = among in (metrics.FLAGGED, metrics.UNFLAGGED)
    if question.where or (question.by and not of_labels) or parts > 2 or (unit and predicted):
        return ask
    if share is None:
        needs = f"{option('prevalence')} SHARE"
        if predicted and not given.recalls:
            needs += f" and {recall_flag(study, POSITIVE)}"
        return f"{needs}, or {ask}"
    if predicted:
        found = _predicted(study, number, given, share)
        lacking = NEGATIVE if POSITIVE in given.recalls else POSITIVE
        return [found] if found else f"{recall_flag(study, lacking)}, or {ask}"
    if parts == 2:
        return [share, 1 - share]
    if among is metrics.EITHER and POSITIVE in given.recalls and not unit:
        # The true positives are J of these rows, which include every positive one.
        f1 = given.expected[number]
        either = share * given.recalls[POSITIVE] * (2 - f1) / f1 if f1 else share
        return [min(max(either, share), Fraction(1))]
    if of_labels:
        return [min(share, 1 - share)]
    return [1 - share if among is metrics.NEGATIVES else share]


def _predicted(study: Study, number: int, given: Given, prevalence: Fraction) -> Fraction | None:
    """The rows predicted to be in a class are its hits over the precision, or the other's slips."""
    question, right = study.questions[number - 1], given.expected[number]
    own, other = (POSITIVE, NEGATIVE) if question.metric == "precision" else (NEGATIVE, POSITIVE)
    share = prevalence if own == POSITIVE else 1 - prevalence
    found = []
    if own in given.recalls and right:
        found.append(share * given.recalls[own] / right)
    if other in given.recalls and right < 1:
        found.append((1 - share) * (1 - given.recalls[other]) / (1 - right))
    if not found:
        return None
    least = min(found)
    if least * right > share or least * (1 - right) > 1 - share:
        raise InputError(
            f"no model has the value expected for {called(number, question)} together with that "
            f"recall or specificity; check {option('expected')} and {option('prevalence')}"
        )
    return least
