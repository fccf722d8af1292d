"""The confusion matrix of a valid study, and the forms in which it fits a phone and a sheet."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from certified.claims.contents import OTHER, Contents
from certified.claims.questions.parts import DEFAULT_POSITIVE

# The characters that fit across the counts of a grid, beside the classes' names.
_ACROSS_A_PHONE, _ACROSS_A_SHEET = 30, 78
_MOST_MISTAKES = 5


class Line(NamedTuple):
    """The rows with one label. `answer` is the prediction that is right for them."""

    label: str
    answer: str
    counts: Mapping[str, int]

    @property
    def rows(self) -> int:
        return sum(self.counts.values())

    @property
    def right(self) -> int:
        return self.counts.get(self.answer, 0)

    @property
    def mistakes(self) -> list[tuple[str, int]]:
        """The commonest wrong predictions."""
        wrong = [(name, rows) for name, rows in self.counts.items() if rows and name != self.answer]
        return sorted(wrong, key=lambda pair: -pair[1])[:_MOST_MISTAKES]

    @property
    def other_mistakes(self) -> int:
        return self.rows - self.right - sum(rows for _, rows in self.mistakes)

    def percent(self, prediction: str) -> int:
        """For shading only. It is rounded up, so that a single row leaves a mark."""
        return -(-100 * self.counts.get(prediction, 0) // self.rows)


@dataclass(frozen=True)
class Matrix:
    """`other` names the prediction `OTHER`."""

    lines: list[Line]
    predictions: list[str]
    other: str

    @property
    def fits_a_phone(self) -> bool:
        return self._width <= _ACROSS_A_PHONE

    @property
    def fits_a_sheet(self) -> bool:
        return self._width <= _ACROSS_A_SHEET

    @property
    def has_upright_names(self) -> bool:
        """Otherwise the columns' names are turned on their side."""
        return len(self.predictions) <= 3 or all(0 < len(name) <= 2 for name in self.predictions)

    @property
    def _width(self) -> int:
        columns = [
            max(line.counts.get(name, 0) for line in self.lines) for name in self.predictions
        ]
        return sum(max(len(f"{most:,}"), 2) + 2 for most in columns)


def cut_class(certificate: Contents) -> str | None:
    """The positive class, if a threshold predicts it or else no class in particular."""
    if not isinstance(certificate.chosen, Fraction):
        return None
    return certificate.study.columns.positive or DEFAULT_POSITIVE


def matrix(certificate: Contents) -> Matrix | None:
    """None if the certificate has none, or one that its own counts of labels contradict."""
    sample, positive = certificate.sample, cut_class(certificate)
    totals = {label: sum(counts.values()) for label, counts in sample.confusion.items()}
    if not totals or totals != sample.labels:
        return None
    labels = sorted(totals, key=lambda label: (label == positive, _natural(label)))
    answers = {label: label if positive in (None, label) else OTHER for label in labels}
    given = {name for counts in sample.confusion.values() for name in counts}
    extra = sorted(given, key=lambda name: (name == OTHER, name))
    predictions = [*answers.values(), *extra] if positive is None else [OTHER, positive, *extra]
    return Matrix(
        [Line(label, answers[label], sample.confusion[label]) for label in labels],
        list(dict.fromkeys(predictions)),
        "any other class" if positive is None else f"not {positive}",
    )


def _natural(name: str) -> tuple[int, str]:
    """Puts the class 2 before the class 10."""
    return len(name) if name.isdecimal() else 0, name
