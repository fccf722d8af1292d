"""A study's certificate in plain sentences. Every bound is rounded toward its safe side."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import cast

from certified.claims.contents import Contents, Event, Finding, Scope
from certified.claims.questions import values
from certified.claims.questions.metrics import NEGATIVES, POSITIVES, metric_of
from certified.claims.questions.parts import DEFAULT_POSITIVE, Question
from certified.claims.shares import value_of, widest_gap
from certified.claims.study import Study
from certified.claims.wording import (
    bullets,
    confidence,
    constant_sentence,
    doubts,
    printable,
    wrapped,
)
from certified.core.exact.rounding import Side, exact_text, to_percent, to_text
from certified.core.statistics import Count, Ranks, Statistic
from certified.errors import InputError

_DIGITS = 4
_MOST_DIGITS = 20
_MOST_CLASSES = 10
_RELATIONS = {"lower": "at least", "upper": "at most"}
_DIGEST_SHOWN = 16


def number(question: Question, value: Fraction, side: Side, digits: int = _DIGITS) -> str:
    """Rates are percentages."""
    is_rate = metric_of(question, None).is_rate
    return (to_percent if is_rate else to_text)(value, digits, side)


def quantity(study: Study, question: Question, group: str | None = None) -> str:
    """What a claim is about, in full."""
    metric, unit = metric_of(question, study.columns.unit), study.columns.unit
    words = metric.words + (f" of {printable(question.column)}" if question.column else "")
    if question.prevalence:
        words += f" at a prevalence of {to_percent(question.prevalence, _MOST_DIGITS, 'lower')}"
    if question.versus:
        words += f", minus that of {printable(question.versus)}"
    if question.gap:
        words = f"largest gap between two values of {printable(question.by or '')} in {words}"
    conditions = [*(question.where or ())]
    if question.by and group is not None:
        conditions.append((question.by, (group,)))
    elif question.by and not question.gap:
        words += f", for each value of {printable(question.by)}"
    spelled = [f"{printable(key)} is {' or '.join(map(printable, of))}" for key, of in conditions]
    words += f", where {' and '.join(spelled)}" if spelled else ""
    return words + (f", averaged over units (by {printable(unit)})" if unit else "")


def title(study: Study, finding: Finding) -> str:
    question = cast(Question, finding.quantity)
    words = quantity(study, question, finding.group)
    return words if question.name == question.metric else f"{printable(question.name)} ({words})"


def span(finding: Finding) -> str:
    return " and ".join(one_side(finding, side) for side in finding.ends)


def goal(question: Question) -> str:
    return " and ".join(
        f"{_RELATIONS[side]} {number(question, aim, side, _MOST_DIGITS)}"
        for side, aim in question.goals.items()
    )


def headline(certificate: Contents) -> str:
    goals = [finding.met for finding in certificate.claims if finding.met is not None]
    if not goals:
        return "This study sets no goal."
    if all(goals):
        count = {1: "the goal is", 2: "both goals are"}.get(len(goals))
        return f"PASS: {count or f'all {len(goals):,} goals are'} met."
    missed = goals.count(False)
    count = "the goal" if len(goals) == 1 else f"{missed:,} of {len(goals):,} goals"
    return f"FAIL: {count} {'is' if missed == 1 else 'are'} not shown to be met."


def guarantee(certificate: Contents) -> str:
    study, source = certificate.study, certificate.model.source
    subject = f"this {printable(source.type)}" if source else "this model"
    if study.control == "all-bounds":
        each = "all of these hold at once" if len(certificate.claims) > 1 else "this holds"
        return f"With probability at least {confidence(study.delta)}, {each} for {subject}:"
    chance = to_percent(study.delta, _MOST_DIGITS, "upper")
    unproved = "" if certificate.met else " As this run failed, it certifies no goal."
    return (
        f"The chance that {subject} passes every goal below, and yet truly misses one, is at most "
        f"{chance}."
        f"{unproved} Each bound only decides its goal, and they are not claimed together:"
    )


def samples(certificate: Contents) -> dict[tuple[object, str | None], list[Event]]:
    """For each finding's quantity and group, one event for each of its groups and parts."""
    found: dict[tuple[object, str | None], dict[object, Event]] = defaultdict(dict)
    for event in certificate.events:
        group, part, _ = cast(Scope, event.scope)
        found[event.claim.quantity, event.claim.label].setdefault((group, part), event)
    return {key: list(events.values()) for key, events in found.items()}


def estimate(study: Study, events: Sequence[Event]) -> Fraction | None:
    """A finding's value on the sample, up to the grid. None if a part has no rows."""
    question = cast(Question, events[0].claim.quantity)
    means: dict[str | None, list[Fraction]] = defaultdict(list)
    for event in events:
        if not (sample := cast(Statistic, event.sample)).rows:
            return None
        means[cast(Scope, event.scope).group].append(sample.mean)
    values = {group: value_of(study, question, parts) for group, parts in means.items()}
    return widest_gap(values, values) if question.gap else values.popitem()[1]


def sample_words(study: Study, events: Sequence[Event]) -> str:
    question = cast(Question, events[0].claim.quantity)
    counted = metric_of(question, study.columns.unit).among.words
    counted = f"units with {counted}".removesuffix(" with rows") if study.columns.unit else counted
    found = [cast(Statistic, event.sample) for event in events]
    if (value := estimate(study, events)) is None:
        scope = cast(Scope, events[[sample.rows for sample in found].index(0)].scope)
        counted = f"rows of the class {printable(scope.part)}" if scope.part else counted
        lacking = f"the group {printable(scope.group or '')} has" if question.gap else "there are"
        counted = "pairs of a positive and a negative row" if question.metric == "auc" else counted
        return f"{lacking} no {counted}, so the bound for them is the trivial one"
    side = cast(Scope, events[0].scope).side
    match found:
        case [Count(rows, hits)]:
            size = f"{hits:,} of {rows:,} {counted}"
        case [Ranks(positives, negatives)]:
            size = f"{positives:,} positive and {negatives:,} negative rows"
        case [sample]:
            size = f"{sample.rows:,} {counted}"
        case _:
            each = " in each group" if question.gap else ""
            size = f"at least {min(sample.rows for sample in found):,} {counted}{each}"
    return f"on the sample {number(question, value, side)} ({size})"


def is_vacuous(finding: Finding) -> bool:
    low, high = cast(Question, finding.quantity).claim_range
    return finding.ends.get("lower", low) <= low and finding.ends.get("upper", high) >= high


def has_empty_goal(finding: Finding) -> bool:
    """As when 1 was typed for 1%."""
    question = cast(Question, finding.quantity)
    ends = dict(zip(("lower", "upper"), question.claim_range, strict=True))
    return bool(question.goals) and all(aim == ends[side] for side, aim in question.goals.items())


def baseline(certificate: Contents, finding: Finding) -> str | None:
    """A warning, if a constant prediction would match a claim on overall error."""
    question, ends = cast(Question, finding.quantity), finding.ends
    if not question.is_of_all_rows or is_vacuous(finding):
        return None
    if question.metric == "error" and "upper" in ends:
        return constant_sentence(certificate.sample.labels, ends["upper"])
    if question.metric == "accuracy" and "lower" in ends:
        return constant_sentence(certificate.sample.labels, 1 - ends["lower"])
    return None


def idle_settings(study: Study) -> Iterator[str]:
    """In TOML, a setting that is typed below [about] belongs to that table."""
    settings = {"delta": study.delta, "attempts": Fraction(study.attempts)}
    for key, text in study.about:
        if (used := settings.get(name := key.lower())) is None:
            continue
        with suppress(InputError):
            if values.number(text, name) == used:
                continue
        in_force = f"{name} = {exact_text(used)}"
        yield f"Caution: {name} under [about] is only text; the bounds use {in_force}."


def _first_cautions(certificate: Contents) -> list[str]:
    return [*doubts(certificate), *idle_settings(certificate.study)]


def outcome(certificate: Contents) -> list[str]:
    """The headline and any cautions, with the worst news first."""
    claims = certificate.claims
    vacuous = sum(map(is_vacuous, claims))
    empty = sum(not is_vacuous(finding) and has_empty_goal(finding) for finding in claims)
    matched = sum(baseline(certificate, finding) is not None for finding in claims)
    cautions = [
        f"Caution: {news.format('a claim' if count == 1 else f'{count:,} claims')}."
        for count, news in (
            (vacuous, "{} would hold for every model"),
            (empty, "every model would meet the goal of {}"),
            (matched, "a constant prediction would match {}"),
        )
        if count
    ]
    cautions = [*_first_cautions(certificate), *cautions]
    result = headline(certificate)
    return [*cautions, result] if certificate.met else [result, *cautions]


def caution(certificate: Contents, finding: Finding) -> str | None:
    """Why a finding says less than it seems to, if it does."""
    if is_vacuous(finding):
        return "that is vacuous: it holds for every model"
    if has_empty_goal(finding):
        return "every model would meet that goal"
    return baseline(certificate, finding)


def one_side(finding: Finding, side: Side) -> str:
    """With more digits where four would make a goal that is met look missed."""
    question, end = cast(Question, finding.quantity), finding.ends[side]
    aim, digits, sign = question.goals.get(side), _DIGITS, 1 if side == "lower" else -1
    if aim is not None and sign * end >= sign * aim:
        while digits < _MOST_DIGITS and sign * Fraction(to_text(end, digits, side)) < sign * aim:
            digits += 1
    return f"{_RELATIONS[side]} {number(question, end, side, digits)}"


def decisions(certificate: Contents) -> Iterator[str]:
    """How the rows were read, and what was chosen."""
    study, sample, chosen = certificate.study, certificate.sample, certificate.chosen
    metrics = [metric_of(question, study.columns.unit) for question in study.questions]
    units = f" of {sample.units:,} units" if sample.units else ""
    parts = f", in {len(sample.digests):,} parts" if len(sample.digests) > 1 else ""
    yield f"There are {sample.rows:,} rows{units}{parts}."
    positive = study.columns.positive or DEFAULT_POSITIVE
    predicts = any(metric.output == "prediction" for metric in metrics)
    if any(metric.needs_positive for metric in metrics) or (
        predicts and isinstance(chosen, Fraction)
    ):
        others = [f"{printable(c)} ({n:,} rows)" for c, n in sample.labels.items() if c != positive]
        rest = ", ".join(others[:_MOST_CLASSES]) + " and more" * bool(others[_MOST_CLASSES:])
        rest = f", and every other class is negative: {rest}" if len(others) > 1 else ""
        yield f"The positive class is {printable(positive)}{rest}."
    if predicts and isinstance(chosen, Fraction):
        score = printable(study.columns.score or "score")
        score = score if score[0].isalpha() else f"the column {score}"
        yield f"A row is predicted positive if {score} is at least {exact_text(chosen)}."
        if sample.confusion:
            flagged = sum(row.get(positive, 0) for row in sample.confusion.values())
            yield f"That holds for {flagged:,} of the rows."
    elif predicts and (
        study.candidates or (study.columns.prediction and not certificate.model.source)
    ):
        yield f"The predictions are the column {printable(str(chosen))}."
    if study.candidates:
        how = "is best on the first claim" if certificate.met else "comes nearest, as none passes"
        passing = " among those that meet every goal" * (certificate.met and _has_goals(study))
        yield f"Of the {len(study.options):,} candidates, that one {how}{passing}."
    if any(question.by for question in study.questions):
        yield "Nothing is claimed of a group that is not listed above."
    if any(metric.among.names is None for metric in metrics):
        yield f"Balanced accuracy is over the {len(sample.labels):,} classes that label some row."
    if study.columns.unit:
        yield (
            "Each quantity is the average over units of each unit's own value, among the units "
            "with a row that counts. A unit with many rows weighs as much as a unit with one."
        )
    is_favourable = all(
        ("lower" if metric.better == "higher" else "upper") in question.sides and not question.gap
        for metric, question in zip(metrics, study.questions, strict=True)
    )
    for among, other, answer in ((POSITIVES, "negative", "every"), (NEGATIVES, "positive", "no")):
        if is_favourable and all(metric.among is among for metric in metrics):
            yield (
                f"No claim is about the {other} rows, so predicting positive for {answer} row "
                "would do at least as well."
            )
    yield from map(printable, sample.readings)


def _has_goals(study: Study) -> bool:
    return any(question.goals for question in study.questions)


def assumptions(certificate: Contents) -> Iterator[str]:
    """What must be true, and no program can check."""
    study, unit = certificate.study, certificate.study.columns.unit
    drawn = f"units (by {printable(unit)}), each with all its rows," if unit else "rows"
    yield f"The {drawn} were drawn independently from the distribution that the model will meet."
    if study.candidates:
        yield (
            "These rows only chose among the candidates, which were all fixed beforehand: they "
            "played no other part in training, tuning or choosing."
        )
    else:
        yield (
            "Nobody saw these rows: they played no part in training, tuning, early stopping or "
            "choosing among models or thresholds."
        )
    yield "The study was fixed before the rows were seen, and not picked after trying several."
    if study.attempts > 1:
        yield (
            f"At most {study.attempts:,} releases are tried on these rows, and their makers learn "
            "only that the earlier ones failed: they do not see those certificates."
        )
    else:
        yield "No other release is tried on these rows."
    yield "The model's output for a row depends on that row alone."
    for column, (low, high) in {q.column: q.range for q in study.questions if q.range}.items():
        ends = f"{exact_text(low)} and {exact_text(high)}"
        yield f"The column {printable(column or '')} is always between {ends}."
    if any(question.metric == "brier" for question in study.questions):
        yield "The score is always between 0 and 1."
    if any(question.prevalence for question in study.questions):
        yield "Where the prevalence differs, the rows of each class are as they are here."
    for by in dict.fromkeys(q.by for q in study.questions if unit and q.by and not q.groups):
        yield f"No unit ever has rows with two values of {printable(by)}."


def findings(certificate: Contents) -> Iterator[tuple[Finding, str, list[str]]]:
    """Each with its sentence, and the remarks that follow it."""
    study, events = certificate.study, samples(certificate)
    for finding in certificate.claims:
        remarks = [sample_words(study, events[finding.quantity, finding.group])]
        if finding.met is not None:
            remarks.insert(0, f"the goal is {goal(cast(Question, finding.quantity))}")
        lines = ["; ".join(remarks), *filter(None, [caution(certificate, finding)])]
        yield finding, f"{title(study, finding)}: {span(finding)}", lines


def pinned(certificate: Contents) -> Iterator[str]:
    """The starts of digests, which are enough to see that two certificates share one."""
    for file in certificate.attachments:
        kind = "Model, not run" if file.is_model else "Attached"
        yield wrapped(f"{kind}: {printable(file.name)} {file.digest[:_DIGEST_SHOWN]}")
    if marks := certificate.sample.fingerprints:
        yield "Rows: " + ", ".join(f"{key} {mark[:_DIGEST_SHOWN]}" for key, mark in marks.items())


def summary_text(certificate: Contents) -> str:
    study, has_goals = certificate.study, _has_goals(certificate.study)
    lines = [wrapped(f"{printable(key)}: {printable(text)}") for key, text in study.about]
    opening = [*_first_cautions(certificate), *[headline(certificate)] * has_goals]
    lines += [""] * bool(lines) + opening + [""] * bool(opening)
    lines += [wrapped(guarantee(certificate))]
    for finding, sentence, remarks in findings(certificate):
        mark = {True: "  PASS ", False: "  FAIL ", None: "     - " if has_goals else "  - "}
        first = mark[finding.met]
        indent = " " * (len(first) + 2)
        lines += [wrapped(sentence, first, indent), *(wrapped(r, indent, indent) for r in remarks)]
    lines += ["", *bullets(decisions(certificate), ""), f"Theorems: {certificate.rule}."]
    lines += [f"Study: {study.digest}", *pinned(certificate), "", "This assumes:"]
    return "\n".join([*lines, *bullets(assumptions(certificate))])
