"""Whether the labels and predictions are classes, and the ones that the study speaks of."""

import logging
import re
from collections.abc import Mapping
from fractions import Fraction

from certified.claims.questions.metrics import NEGATIVES, UNFLAGGED, metric_of
from certified.claims.questions.parts import DEFAULT_POSITIVE, Question
from certified.claims.study import Study
from certified.data.columns.rows import LABEL, Batch
from certified.data.evidence.classes import MAX_CLASSES, is_fractional, looks_missing
from certified.data.readers.messages import listed, quoted
from certified.data.readers.names import look_alikes, look_of
from certified.errors import AssumptionError, InputError
from certified.pipeline.studies.needs import outputs_of
from certified.pipeline.studies.tallies import Tallies
from certified.system.caller import option


def note_classes(study: Study, batch: Batch, tallies: Tallies) -> None:
    """Record where each class first stands, and refuse what cannot be one."""
    of_classes = [q for q in study.questions if metric_of(q, None).output == "prediction"]
    theirs = [question.versus for question in of_classes if question.versus]
    ours = [need.key for need in outputs_of(study) if not need.as_numbers]
    for key in (key for key in dict.fromkeys([LABEL, *ours, *theirs]) if key in batch.names):
        cells, known = batch.names[key], tallies.classes[key]
        if known.keys() >= set(cells.names):
            continue
        for name, rows in cells.split():
            if name not in known:
                known[name] = batch.place(int(rows[0]), key)
                _check_class(study, name, known[name], key, tallies.classes[LABEL])
            if len(known) > MAX_CLASSES:
                raise InputError(f"{known[name]}: there are more than {MAX_CLASSES:,} classes")


def _check_class(study: Study, name: str, place: str, key: str, labels: Mapping[str, str]) -> None:
    if looks_missing(name) and name not in _named(study):
        raise InputError(
            f"{place} is {quoted(name)}, which looks like a missing value, but every row needs a "
            "class. Dropping such rows can make a bound false; where a model gave no answer, write "
            "a wrong label. If it is a real class, rename it"
        )
    if key != LABEL and is_fractional(name) and not is_fractional(next(iter(labels), "")):
        remedy = f"name it with {option('score')}, and give the model's {option('threshold')}"
        if any(question.versus == key for question in study.questions):
            remedy = "versus needs the classes that the other model predicts"
        if name not in labels:
            raise InputError(f"{place} is {name}, which is a score and not a class; {remedy}")


def _named(study: Study) -> set[str]:
    costed = {name for question in study.questions for pair in question.cost_table for name in pair}
    return costed | {study.columns.positive or DEFAULT_POSITIVE}


def check_classes(study: Study, tallies: Tallies) -> list[str]:
    """Once all the rows are in. The result is what the certificate must say of stray classes."""
    labels, remarks = sorted(tallies.labels), []
    places = {name: place for found in tallies.classes.values() for name, place in found.items()}
    _check_look_alikes(study, places)
    for key, found in sorted(tallies.classes.items()):
        strays = sorted(found.keys() - tallies.labels.keys()) if labels else []
        unused = tallies.labels.keys() - found.keys()
        if strays and (len(strays) == len(found) or (unused and len(labels) == 2)):
            raise InputError(
                f"{found[strays[0]]} is {quoted(strays[0])}, but the labels are {listed(labels)}. "
                "Code the predictions and the labels alike"
            )
        # A model's free text may quote a private row, and a certificate is passed around.
        words = [name for name in strays if re.fullmatch(r"[^\W\d]{1,20}|-?\d{1,4}", name)]
        if words:
            remarks.append(f"no row has the label {listed(words)}, which {quoted(key)} predicts")
        if texts := [name for name in strays if name not in words]:
            _warn(f"{found[texts[0]]} is {quoted(texts[0])}, which is no row's label")
            count = "a text that is" if len(texts) == 1 else "texts that are"
            remarks.append(f"the column {quoted(key)} predicts {count} no row's label")
        if unused and len(labels) > 2:
            remarks.append(f"the label {listed(sorted(unused))} never occurs in {quoted(key)}")
    for place, question in enumerate(study.questions, 1):
        _check_question(study, question, f"claim {place} ({quoted(question.name)})", labels, places)
    if (positive := study.columns.positive) and labels and positive not in places:
        raise InputError(
            f"the positive class {quoted(positive)} never occurs; the labels are {listed(labels)}"
        )
    for remark in remarks:
        _warn(remark)
    return [f"{remark[0].upper()}{remark[1:]}." for remark in remarks]


def _check_look_alikes(study: Study, places: Mapping[str, str]) -> None:
    named = set(map(look_of, _named(study)))
    for other, name in look_alikes(places):
        how = "letter case" if other.casefold() == name.casefold() else "their spelling"
        clash = f"the classes {quoted(other)} ({places[other]}) and {quoted(name)} ({places[name]})"
        if look_of(name) in named or len(places) <= 4:
            raise InputError(f"{clash} differ only in {how}. Spell them alike")
        _warn(f"{clash} differ only in {how}, and count as two")
        return


def _check_question(
    study: Study, question: Question, claim: str, labels: list[str], places: Mapping[str, str]
) -> None:
    metric, positive = metric_of(question, study.columns.unit), study.columns.positive
    cut = metric.output == "prediction" and isinstance(next(iter(study.options)), Fraction)
    found = f"the classes are {listed(sorted(places))}"
    if (metric.needs_positive or cut) and places:
        if positive is None and not places.keys() <= {"0", DEFAULT_POSITIVE}:
            each = ". For the recall of each, claim 'accuracy by label'" * (len(places) > 2)
            raise InputError(
                f"{claim} needs {option('positive')}, the class that counts, which a study's file "
                f"has under [columns]: {found}{each}"
            )
        if (positive or DEFAULT_POSITIVE) not in places:
            name = quoted(positive or DEFAULT_POSITIVE)
            raise InputError(f"{claim}: the positive class {name} never occurs; {found}")
    costed = {name for pair in question.cost_table for name in pair}
    for name in sorted(costed - places.keys()):
        raise InputError(f"{claim}: costs names the class {quoted(name)}, but {found}")
    for name in sorted(places.keys() - costed if costed else ()):
        raise InputError(
            f"{claim}: {places[name]} is {quoted(name)}, which costs does not name, so it would be "
            "free. Give it a cost, even if that is 0"
        )
    rewards_negatives = metric.among in (NEGATIVES, UNFLAGGED) or question.prevalence
    if rewards_negatives and len(labels) == 2:
        for name in sorted(places.keys() - set(labels)):
            raise InputError(
                f"{claim}: {places[name]} is {quoted(name)}, which would count as right on every "
                f"negative row, but the labels are {listed(labels)}. Where a model gave no answer, "
                "write the wrong one of those"
            )
    if metric.sees == "class" and cut and len(labels) > 2:
        raise AssumptionError(f"{claim}: a threshold tells two classes apart, but {found}")
    if question.metric == "balanced-accuracy" and len(labels) < 2:
        raise InputError(f"{claim} needs two classes or more, but every label is {listed(labels)}")
    if question.metric == "balanced-accuracy" and study.columns.unit and len(labels) > 2:
        raise AssumptionError(
            f"{claim}: with unit, balanced-accuracy has a theorem for two classes only, but {found}"
        )


def _warn(message: str) -> None:
    logging.getLogger("certified").warning("%s", message)
