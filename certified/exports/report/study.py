"""What a study's page shows. Only `commands` takes a certificate that is not valid."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple, cast

from certified.claims import study_wording as wording
from certified.claims.contents import Contents, Event, Finding
from certified.claims.questions.parts import Question
from certified.core.exact.rounding import Side, to_decimal
from certified.exports.report import facts

# The ends of a plot's axis, in the units of its SVG.
LEFT, RIGHT = 5, 135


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
    """One of the study's claims. Its groups share a scale, so that they can be compared."""

    question: Question
    title: str
    rows: list[Row]
    scale: Scale


class Tone(NamedTuple):
    """The page's class, the notebook's colour, and the words on the tab and on every sheet."""

    css: str
    colour: str
    words: str


def tone(certificate: Contents) -> Tone:
    claims = certificate.claims
    if not certificate.met:
        return Tone("failed", "#d4622a", "FAIL: a goal is not shown to be met")
    if any(map(wording.is_vacuous, claims)):
        return Tone("vacuous", "#c99a1c", "CAUTION: a claim would hold for every model")
    if any(wording.baseline(certificate, finding) for finding in claims):
        return Tone("vacuous", "#c99a1c", "CAUTION: a constant prediction would match a claim")
    has_goals = any(finding.met for finding in claims)
    return Tone("", "#3f7cb8", "PASS: every goal is met" if has_goals else "No goal was set")


def blocks(certificate: Contents) -> Iterator[Block]:
    events = wording.samples(certificate)
    for quantity, findings in groupby(certificate.claims, lambda finding: finding.quantity):
        question = cast(Question, quantity)
        rows = [_row(certificate, found, events[question, found.group]) for found in findings]
        title = wording.title(certificate.study, replace(rows[0].finding, group=None))
        yield Block(question, title, rows, _scale(question, rows))


def concerns(blocks: Sequence[Block]) -> list[Row]:
    """The rows that a reader must not miss, with the missed goals first."""
    rows = [row for block in blocks for row in block.rows]
    flagged = [row for row in rows if row.finding.met is False or row.caution]
    return sorted(flagged, key=lambda row: row.finding.met is not False)


def digests(certificate: Contents) -> Iterator[tuple[str, str]]:
    sample = certificate.sample
    yield "Study", certificate.study.digest
    for number, digest in enumerate(sample.digests, 1):
        yield f"Rows, part {number}" if len(sample.digests) > 1 else "Rows", digest
    if sample.features:
        yield "Features", sample.features
    yield from facts.model_digests(certificate.model)
    for name, digest, _ in certificate.attachments:
        yield f"Attachment {name}", digest


def commands(certificate: Contents | None, file_name: str) -> Iterator[tuple[str, list[str]]]:
    deeper = []
    if certificate and certificate.model.source:
        deeper.append(facts.WITH_MODEL)
    elif certificate:
        parts = len(certificate.sample.digests) > 1
        flags = "--evidence PART1 --evidence PART2 …" if parts else "--evidence ROWS"
        deeper.append(("Also recount the rows. Add --labels FILE if the labels are apart.", flags))
    if certificate and certificate.attachments:
        deeper.append(("Also compare an attachment. Repeat the flag for each.", "--attach FILE"))
    yield from facts.checks(file_name, deeper)
    if certificate:
        purpose = "Print the digest of the study that was agreed beforehand, and compare it."
        yield purpose, ["certified study STUDY.toml"]


def _row(certificate: Contents, finding: Finding, events: Sequence[Event]) -> Row:
    value = wording.estimate(certificate.study, events)
    words = wording.sample_words(certificate.study, events)
    estimate, counted = "none", words
    if value is not None:
        estimate, _, counted = words.removeprefix("on the sample ")[:-1].partition(" (")
    return Row(finding, value, estimate, counted, wording.caution(certificate, finding))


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
