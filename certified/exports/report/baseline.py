"""What always answering the commonest class gives on a valid study's rows, beside the model."""

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, cast

from certified.claims.contents import Contents
from certified.claims.questions.parts import Question
from certified.core.exact.rounding import to_percent
from certified.core.statistics import Count
from certified.exports.report import confusion


class Rarer(NamedTuple):
    """The rarer of two classes. `caught` is how many of its rows the model gets right, if known."""

    name: str
    rows: int
    caught: int | None


@dataclass(frozen=True)
class Comparison:
    """The rows that the constant `answer` gets right and, if that is known, the model."""

    answer: str
    constant: int
    model: int | None
    rarer: Rarer | None


def comparison(certificate: Contents) -> Comparison | None:
    """None if no label was read."""
    labels, matrix = certificate.sample.labels, confusion.matrix(certificate)
    if not labels:
        return None
    # A threshold is not asked to tell the negative classes apart, so neither is the constant.
    positive = confusion.cut_class(certificate) if matrix else None
    merged = positive is not None and len(labels.keys() - {positive}) > 1
    names = {
        label: f"not {positive}" if merged and label != positive else label for label in labels
    }
    rows, right = Counter[str](), Counter[str]()
    for label, count in labels.items():
        rows[names[label]] += count
    for line in matrix.lines if matrix else ():
        right[names[line.label]] += line.right
    (answer, constant), *others = rows.most_common()
    rarer = Rarer(*others[0], right[others[0][0]] if matrix else None) if len(others) == 1 else None
    return Comparison(answer, constant, right.total() if matrix else _right(certificate), rarer)


def share(part: int, whole: int) -> str:
    """Of rows that are right, so it is rounded down."""
    return f"{part:,} of {whole:,} ({to_percent(Fraction(part, whole), 4, 'lower')})"


def _right(certificate: Contents) -> int | None:
    """From a claim that counts all rows, where there are too many classes for a matrix."""
    for event in certificate.events:
        question, sample = cast(Question, event.claim.quantity), event.sample
        if question.is_of_all_rows and isinstance(sample, Count):
            if question.metric == "accuracy":
                return sample.hits
            if question.metric == "error":
                return sample.rows - sample.hits
    return None
