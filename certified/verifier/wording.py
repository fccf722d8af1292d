"""A study's claims in words."""

from collections.abc import Iterable, Iterator

from .basics import Json
from .events import result_groups
from .samples import sample_sizes
from .study import Claim, Study


def quoted(text: str | None) -> str:
    """A user's text, on one line and within quotes that it cannot close."""
    return f"{text[:200]!r}..." if text and text[200:] else repr(text)


def listing(texts: Iterable[str | None], joint: str = ", ") -> str:
    return joint.join(map(quoted, texts)) or "nothing"


def study_sentence(certificate: Json) -> str:
    study, model = certificate["study"], certificate.get("model")
    subject = f"the study of this {quoted(model['type'])}" if model else "the study"
    if study["control"] == "all-goals":  # only for: all-goals
        return (
            f"If some goal of {subject} is truly missed, all are passed with probability at most "
            f"{study['delta']}. Its bounds do not hold all at once, and nothing follows unless "
            "every goal is passed."
        )
    return f"With probability at least 1 - {study['delta']}, all bounds of {subject} hold at once."


def quantity_words(claim: Claim, study: Study, selects: bool) -> Iterator[str]:
    fields, metric, chosen = claim.fields, claim.metric, "chosen " if selects else ""
    by_score = metric.reads == "prediction" and study.threshold is not None
    column = study.score if by_score or metric.reads == "score" else study.prediction
    if metric.reads == "prediction" and not by_score:
        yield f"the {metric.words} of the {chosen}column {quoted(column)}"
    else:
        yield f"the {metric.words} of the column {quoted(fields.get('column', column))}"
    if by_score:  # only for: threshold, candidates
        yield f"which flags a row from the {chosen}threshold {study.threshold} up"
    if "versus" in fields:  # only for: versus
        yield f"less that of the column {quoted(fields['versus'])} on the same rows"
    if metric.labelled:
        yield f"against the labels in {quoted(study.label)}"
    if metric.reads != "column" and (by_score or claim.by_sign or not metric.any_class):
        yield f"with {quoted(study.positive)} as the positive class"
    if "prevalence" in fields:  # only for: prevalence
        yield f"at a prevalence of {fields['prevalence']}"
    if fields["metric"] == "balanced-accuracy" and not claim.by_sign:  # only for: balanced-accuracy
        yield f"over the classes found in the rows ({listing(claim.parts)})"
    for label, row in fields.get("costs", {}).items():  # only for: costs
        for prediction, cost in row.items():
            yield f"where predicting {quoted(prediction)} for {quoted(label)} costs {cost}"
    for name, values in fields.get("where", {}).items():  # only for: where
        yield f"among rows whose {quoted(name)} is {listing(values, ' or ')}"
    if study.unit is not None:  # only for: unit
        how = "from each class's recall as" if claim.by_sign else "as"
        own = "rate" if metric.hit else "mean"
        yield f"{how} the average over units ({quoted(study.unit)}) of each unit's own {own}"
        yield "among units with a row that counts"


def claim_heading(claim: Claim, study: Study, selects: bool) -> str:
    fields, words = claim.fields, ", ".join(quantity_words(claim, study, selects))
    if "by" in fields:  # only for: by
        how = "found in the rows" if claim.finds_groups else "listed"
        groups = f"the groups of {quoted(fields['by'])} that were {how}"
        if "gap" in fields:
            words = f"the largest gap between two of {groups} ({listing(claim.groups)}) in {words}"
        else:
            words += f", in each of {groups}"
    goal = span_words(fields.get("at_least"), fields.get("at_most"))
    return f"{quoted(fields['name'])}: {words}." + (f" Goal: {goal}." if goal else "")


def span_words(lower: str | None, upper: str | None) -> str:
    ends = ("at least", lower), ("at most", upper)
    return " and ".join(f"{words} {end}" for words, end in ends if end is not None)


def result_lines(certificate: Json, study: Study, claims: list[Claim]) -> Iterator[str]:
    """For each claim a heading, and under it a line for each result. Then what was tested."""
    results = iter(certificate["claims"])
    for claim in claims:
        yield f"- {claim_heading(claim, study, 'chosen' in certificate)}"
        lines = claim.lines.values()
        empty = {line.get("group") for line in lines if 0 in sample_sizes(line["sample"])}
        for group in result_groups(claim):
            result = next(results)
            mark = {True: "PASS", False: "FAIL", None: "(no goal)"}[result.get("met")]
            text = "" if group is None else f"in {quoted(group)}, "
            text += span_words(result.get("lower"), result.get("upper"))
            if empty and (group is None or group in empty):
                text += "; a sample is empty, and has only the trivial bound"
            yield f"    {mark} {text}"
    yield f"Rows: {certificate['evidence']['rows']:,}"
    for key, text in certificate["study"].get("about", {}).items():
        yield f"As the study states it, {quoted(key)}: {quoted(text)}"
