"""A valid study's results, claim by claim, with the scales of their plots."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple, cast

from certified.claims import study_wording as wording
from certified.claims.contents import Contents, Event, Finding, Scope
from certified.claims.questions.metrics import metric_of
from certified.claims.questions.parts import Question
from certified.claims.study import Study
from certified.core.exact.rounding import Side, to_decimal

# The ends of a plot's axis, in the units of its SVG.
LEFT, RIGHT = 5, 135

# The opening table shows up to this many groups of a claim, and otherwise the worst few.
_FEW_GROUPS, _WORST_GROUPS = 4, 3


class Scale(NamedTuple):
    low: Fraction
    high: Fraction

    def x(self, value: Fraction) -> float:
        return LEFT + (RIGHT - LEFT) * float((value - self.low) / (self.high - self.low))


@dataclass(frozen=True)
class Row:
    """`value` is the estimate, and `counted` says of which rows, or why there is none."""

    finding: Finding
    value: Fraction | None
    estimate: str
    counted: str
    caution: str | None


@dataclass(frozen=True)
class Block:
    """One of the study's claims. Its groups share a scale, so that they can be compared.

    A gap has one row, and in `compared` each group with its estimate and the rows counted.
    """

    question: Question
    title: str
    rows: list[Row]
    scale: Scale
    compared: list[tuple[str, str, str]]

    @property
    def is_grouped(self) -> bool:
        return self.rows[0].finding.group is not None

    @property
    def is_abridged(self) -> bool:
        return len(self.rows) > _FEW_GROUPS

    @property
    def failed(self) -> list[Row]:
        return [row for row in self.rows if row.finding.met is False]

    @property
    def cautioned(self) -> list[Row]:
        return [row for row in self.rows if row.caution]

    @property
    def weak_side(self) -> Side:
        """The side whose bound ranks the groups of a claim that has no goal."""
        sides, better = self.question.sides, metric_of(self.question, None).better
        return sides[0] if better == "higher" else sides[-1]

    @property
    def worst(self) -> list[Row]:
        """Those that miss the goal by most, or pass it by least, with the worst first."""
        aims = self.question.goals or {self.weak_side: Fraction(0)}

        def lead(row: Row) -> Fraction:
            return min(
                (row.finding.ends[side] - aim) * (1 if side == "lower" else -1)
                for side, aim in aims.items()
            )

        return sorted(self.rows, key=lead)[:_WORST_GROUPS]

    @property
    def tally(self) -> str:
        """How the groups fared."""
        groups, failed, vacuous = len(self.rows), len(self.failed), len(self.cautioned)
        words = "1 group" if groups == 1 else f"{groups:,} groups"
        if self.question.goals:
            words = f"{groups - failed:,} of {words} {'passes' if groups - failed == 1 else 'pass'}"
        if failed:
            words += f" and {failed:,} {'fails' if failed == 1 else 'fail'}"
        if vacuous:
            words += f"; {vacuous:,} of the bounds {'is' if vacuous == 1 else 'are'} vacuous"
        return words


def blocks(certificate: Contents) -> Iterator[Block]:
    study, events = certificate.study, wording.samples(certificate)
    for quantity, findings in groupby(certificate.claims, lambda finding: finding.quantity):
        question = cast(Question, quantity)
        rows = [_row(certificate, found, events[question, found.group]) for found in findings]
        title = wording.title(study, replace(rows[0].finding, group=None))
        compared = list(_compared(study, events[question, None])) if question.gap else []
        yield Block(question, title, rows, _scale(question, rows), compared)


def concerns(blocks: Sequence[Block]) -> list[tuple[Block, Row]]:
    """What a reader must not miss, with missed goals first. Many groups have only their worst."""
    flagged = [
        (block, row)
        for block in blocks
        for row in (block.worst[:1] if block.is_abridged else block.rows)
        if row.finding.met is False or row.caution or (block.is_abridged and block.cautioned)
    ]
    return sorted(flagged, key=lambda pair: pair[1].finding.met is not False)


def _row(certificate: Contents, finding: Finding, events: Sequence[Event]) -> Row:
    value, estimate, counted = _estimate(certificate.study, events)
    return Row(finding, value, estimate, counted, wording.caution(certificate, finding))


def _estimate(study: Study, events: Sequence[Event]) -> tuple[Fraction | None, str, str]:
    value, words = wording.estimate(study, events), wording.sample_words(study, events)
    if value is None:
        return None, "none", words
    estimate, _, counted = words.removeprefix("on the sample ")[:-1].partition(" (")
    return value, estimate, counted


def _compared(study: Study, events: Sequence[Event]) -> Iterator[tuple[str, str, str]]:
    """A gap's events, read as those of a claim on each group."""
    claim, by_group = events[0].claim, defaultdict[str, list[Event]](list)
    each = replace(claim, quantity=replace(cast(Question, claim.quantity), gap=None))
    for event in events:
        by_group[cast(Scope, event.scope).group or ""].append(replace(event, claim=each))
    for group, own in by_group.items():
        _, estimate, counted = _estimate(study, own)
        yield group, estimate, counted


def _scale(question: Question, rows: Sequence[Row]) -> Scale:
    """Round ends, a little beyond all that is drawn."""
    values = [*question.goals.values(), *(end for row in rows for end in row.finding.ends.values())]
    values += [row.value for row in rows if row.value is not None]
    (least, most), low, high = question.claim_range, min(values), max(values)
    width = high - low or most - least
    step = Fraction(10) ** to_decimal(width, 1, "lower").adjusted()
    start = max(math.floor((low - width / 10) / step) * step, min(least, low))
    end = min(math.ceil((high + width / 10) / step) * step, max(most, high))
    return Scale(_short(start, "lower"), _short(end, "upper"))


def _short(value: Fraction, side: Side) -> Fraction:
    return Fraction(to_decimal(value, 4, side))
