"""What a study says was tested, and what identifies its rows."""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from certified.claims.contents import Contents
from certified.claims.questions.metrics import metric_of
from certified.claims.study import Study
from certified.exports.report import facts
from certified.verifier import Verdict, links

# What every page names: its title, and the keys of [about] that state it, the usual one first.
_EXPECTED = {
    "Model": ("model", "modelname", "classifier"),
    "Data set": ("data", "dataset", "testset", "testdata"),
    "Date": ("date", "testdate", "datetested"),
}


class Stated(NamedTuple):
    """A line of [about]. `text` is None if the study lacks this `key`."""

    title: str
    key: str
    text: str | None


def stated(study: Study) -> Iterator[Stated]:
    """The model, data set and date, and then whatever else the study says."""
    left = {key: text for key, text in study.about if text.strip()}
    for title, names in _EXPECTED.items():
        keys = (key for name in names for key in left if re.sub(r"[ _-]", "", key.lower()) == name)
        key = next(keys, names[0])
        yield Stated(title, key, left.pop(key, None))
    yield from (Stated(key, key, text) for key, text in left.items())


def model(certificate: Contents) -> Iterator[str]:
    """Which model the certificate names, and whether it was run."""
    source = certificate.model.source
    files = [file.name for file in certificate.attachments if file.is_model]
    if source:
        yield f"{facts.library_model(source)}. It was run on these rows."
    elif not files:
        yield "None was run or attached. Its outputs were supplied with the rows."
    for name in files:
        yield (
            f"The attached file {name}. It was not run, so nothing shows that it gave the outputs "
            "in these rows."
        )


def columns_read(study: Study) -> list[str]:
    columns, questions = study.columns, study.questions
    metrics = [metric_of(question, columns.unit) for question in questions]
    found = [(columns.label or "label") if any(metric.sees for metric in metrics) else None]
    score, kinds = columns.score or "score", {metric.output for metric in metrics}
    if "prediction" in kinds:
        found += [score if isinstance(way, Fraction) else way for way in study.options]
    if "score" in kinds:
        found.append(score)
    for question in questions:
        found += [question.column, question.versus, question.by, *dict(question.where or ())]
    return [name for name in dict.fromkeys([*found, columns.id, columns.unit]) if name]


def is_anonymous(certificate: Contents) -> bool:
    """Whether any rows with the same cells in the columns read give the same certificate."""
    return not (certificate.study.columns.id or certificate.sample.features)


def features_were_checked(verdict: Verdict) -> bool:
    return bool({links.RUN, links.FEATURES} & verdict.shown)


def fingerprints(certificate: Contents) -> Iterator[tuple[str, str, str]]:
    """Each with its kind, and what it is a hash of."""
    sample = certificate.sample
    split = ", split into these parts" * (len(sample.digests) > 1)
    meanings = {
        "labels": f"the labels in their order{split}; two test sets share it only by sorting or "
        "chance",
        "ids": "each id" + " with its label" * bool(sample.labels) + ", in any order",
        "features": "the model's inputs, with the rows in any order",
    }
    for kind, meaning in meanings.items():
        if kind in sample.fingerprints:
            yield kind, meaning, sample.fingerprints[kind]
