"""A study's digests, counts and samples, recomputed from the rows."""

import math
import re
import struct
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from hashlib import sha256
from typing import NamedTuple

from .basics import File, Invalid, Json, Unreadable, json_digest, matches, require
from .cells import DAMAGE, MAX_OUTPUT_LENGTH, OUTPUT, class_name, csv_columns, seekable
from .metrics import COUNTED, Outcome
from .samples import GRID
from .study import Claim, Study, cost_classes

STEPS = GRID * 2**17
# What another reader might refuse, or take for a number: nothing, a decimal comma, a long minus.
DOUBTFUL = re.compile(r"|(?=.*[,−])(?=.*[0-9])[-+−]?[0-9]*+[.,/]?[0-9]*+([eE][-+−]?[0-9]+)?")


class Record(NamedTuple):
    """The cells of one row that the study reads."""

    label: str | None
    names: dict[str, str]
    numbers: dict[str, float]


def nearest(number: Fraction) -> float:
    try:
        return float(number)
    except OverflowError:
        return math.inf if number > 0 else -math.inf


def cell_number(cell: str) -> float:
    text = cell.strip().lower()
    text = {"true": "1", "false": "0"}.get(text, text)
    if not matches(f"{OUTPUT}|[+-]?inf", text, MAX_OUTPUT_LENGTH):
        raise Unreadable(f"{cell!r:.60} is not a number")
    return (nearest(Fraction(text)) if "/" in text else float(text)) + 0.0  # −0 becomes +0


def is_doubtful(name: str) -> bool:
    loose = name != name.strip("\ufeff") or not unicodedata.is_normalized("NFC", name)
    return loose or bool(DOUBTFUL.fullmatch(name))


def columns_read(stated: Json, study: Study, claims: list[Claim]) -> tuple[list[str], list[str]]:
    """Besides the label: the columns of names, and those of numbers."""
    names, numbers = {stated["columns"].get("id"), study.unit}, set[str | None]()
    for claim in claims:
        fields, reads = claim.fields, claim.metric.reads
        names |= {*fields.get("where", {}), fields.get("by")}
        (names if reads == "prediction" else numbers).add(fields.get("versus"))
        if reads != "prediction" or study.threshold is not None:
            numbers.add(fields.get("column", study.score))
        else:
            names.update(stated.get("candidates", {}).get("predictions", [study.prediction]))
    return sorted(filter(None, names)), sorted(filter(None, numbers))


def outcome(row: Record, study: Study, column: str, threshold: float | None = None) -> Outcome:
    positive = row.label == study.positive
    if threshold is None:
        named = row.names[column]
        return Outcome(row.label, named, positive, named == study.positive, named == row.label)
    flagged = row.numbers[study.score] >= threshold
    prediction = study.positive if flagged else None
    return Outcome(row.label, prediction, positive, flagged, flagged == positive)


def auc_sample(scores: Counter[tuple[float, bool]]) -> Json:
    positives = negatives = points = 0
    for score in sorted({score for score, _ in scores}):
        points += scores[score, True] * (2 * negatives + scores[score, False])
        positives, negatives = positives + scores[score, True], negatives + scores[score, False]
    return {"positives": positives, "negatives": negatives, "points": points}


class Tally:
    """The values of one claim's rows, by group and part."""

    def __init__(self, claim: Claim, study: Study) -> None:
        self.claim, self.study, fields = claim, study, claim.fields
        self.where = [(column, set(names)) for column, names in fields.get("where", {}).items()]
        self.threshold = None if study.threshold is None else nearest(Fraction(study.threshold))
        self.range = [nearest(x) for x in (claim.low, claim.low + claim.width, claim.width)]
        self.zero = round(-claim.low / claim.width * STEPS)
        self.costs = {
            (label, prediction): round((Fraction(cost) - claim.low) / claim.width * STEPS)
            for label, row in fields.get("costs", {}).items()
            for prediction, cost in row.items()
        }
        self.other = min(cost_classes(fields.get("costs", {})) - {study.positive}, default=None)
        self.listed, self.found = set(claim.groups), set[str | None]()
        self.homes: dict[str, str | None] = {}  # each unit's group
        # How many rows have each step or, for an AUC, each score. With units, the steps of each.
        self.steps = defaultdict[object, Counter[int]](Counter)
        self.scores = defaultdict[object, Counter[tuple[float, bool]]](Counter)
        self.units = defaultdict[object, dict[str, tuple[int, int]]](dict)

    def number_step(self, row: Record, column: str) -> int:
        x, (low, high, width) = row.numbers[column], self.range
        if not low <= x <= high:
            raise Invalid(f"{x} in {column!r:.60} is outside its range")
        d = x - (row.label == self.study.positive)
        scaled = d * d if self.claim.fields["metric"] == "brier" else (x - low) / width
        return min(STEPS, max(0, round(scaled * STEPS)))

    def outcome_step(self, o: Outcome) -> int:
        if self.claim.metric.hit is None:
            prediction = self.other if o.prediction is None else o.prediction
            return self.costs.get((o.label, prediction), self.zero)
        prevalence = "prevalence" in self.claim.fields
        return STEPS * (o.flagged == o.positive if prevalence else self.claim.metric.hit(o))

    def value(self, row: Record) -> tuple[str | None, int, int]:
        """The row's part, its step and its weight, which is 0 if it does not count."""
        claim, study, versus = self.claim, self.study, self.claim.fields.get("versus")
        if claim.metric.reads != "prediction":
            step = self.number_step(row, claim.fields.get("column", study.score))
            return None, step + (STEPS - self.number_step(row, versus) if versus else 0), 1
        ours = outcome(row, study, study.prediction, self.threshold)
        step = self.outcome_step(ours)
        step += STEPS - self.outcome_step(outcome(row, study, versus)) if versus else 0
        if claim.by_sign:
            return "positive" if ours.positive else "negative", step, 1
        if claim.fields["metric"] == "balanced-accuracy":
            return row.label, step, 1
        twice = claim.fields["metric"] == "f1" and study.unit is not None and step > 0
        return None, step, 2 if twice else int(COUNTED[claim.metric.rows](ours))

    def add(self, row: Record) -> None:
        claim, study = self.claim, self.study
        if not all(row.names[column] in names for column, names in self.where):
            return
        group = row.names[claim.fields["by"]] if "by" in claim.fields else None
        unit = None if study.unit is None else row.names[study.unit]
        if claim.finds_groups:
            self.found.add(group)
            if unit is not None and self.homes.setdefault(unit, group) != group:
                raise Invalid(f"the unit {unit!r:.60} lies in two groups that were not listed")
        if group not in self.listed:
            return
        if claim.theorem == "u-statistic":
            self.scores[group, None][row.numbers[study.score], row.label == study.positive] += 1
            return
        part, step, weight = self.value(row)
        if weight and unit is not None:
            steps, weights = self.units[group, part].get(unit, (0, 0))
            self.units[group, part][unit] = steps + weight * step, weights + weight
        elif weight:
            self.steps[group, part][step] += 1

    def sample(self, line: Json) -> Json:
        key = line.get("group"), line.get("part")
        if self.claim.theorem == "u-statistic":
            return auc_sample(self.scores[key])
        if self.claim.theorem == "binomial":
            return {"rows": self.steps[key].total(), "hits": self.steps[key][STEPS]}
        values = Counter(self.units[key].values())
        values.update({(step, 1): times for step, times in self.steps[key].items()})
        whole, bins = STEPS * (2 if "versus" in self.claim.fields else 1), Counter[int]()
        for (steps, weight), times in values.items():
            k, rest = divmod(steps * GRID, weight * whole)
            bins[k + (rest > 0 and line["side"] == "upper")] += times
        return {"bins": [[k, bins[k]] for k in sorted(bins)]}


def part_records(
    file: File, label: list[str], names: list[str], numbers: list[str], missing: Counter[str]
) -> Iterator[Record]:
    """The file's rows. After the last, its digest is taken from those that are `missing`."""
    columns, start, end = [*label, *names, *numbers], len(label), len(label) + len(names)
    hashes, doubt = [sha256() for _ in columns], None
    with seekable(file) as stream:
        for cells in csv_columns(stream, columns):
            texts, values = [*map(class_name, cells[:end])], [*map(cell_number, cells[end:])]
            doubt = next(filter(is_doubtful, texts), doubt)
            data = [*(t.encode() + b"\xff" for t in texts), *(struct.pack("<d", x) for x in values)]
            for column, cell in zip(hashes, data, strict=True):
                column.update(cell)
            named = dict(zip(names, texts[start:], strict=True))
            yield Record(
                texts[0] if label else None, named, dict(zip(numbers, values, strict=True))
            )
    found = (column.hexdigest() for column in hashes)
    part: Json = {"label": next(found)} if label else {}
    part |= {"names": {c: next(found) for c in names}, "numbers": {c: next(found) for c in numbers}}
    digest = json_digest(part)
    if digest not in missing and doubt is not None:
        raise Unreadable(f"{doubt!r:.60} could be read in two ways")
    require(digest in missing, "a value, or the order of the rows, differs")
    require(missing[digest], "this part was given too often")
    missing[digest] -= 1


def check_rows(
    certificate: Json, study: Study, claims: list[Claim], files: Sequence[File], label: str
) -> None:
    evidence, key = certificate["evidence"], certificate["study"]["columns"].get("id")
    names, numbers = columns_read(certificate["study"], study, claims)
    label_column = [study.label if label == "label" else label] if "labels" in evidence else []
    tallies, missing = [Tally(claim, study) for claim in claims], Counter(evidence["digests"])
    labels, ids, units = Counter[str | None](), set[str](), set[str]()
    for file in files:
        try:
            for row in part_records(file, label_column, names, numbers, missing):
                labels[row.label] += 1
                if key is not None:
                    require(row.names[key] not in ids, f"the id {row.names[key]!r:.60} repeats")
                    ids.add(row.names[key])
                if study.unit is not None:
                    units.add(row.names[study.unit])
                for tally in tallies:
                    tally.add(row)
        except Invalid as error:
            raise Invalid(f"{file} is not the certificate's evidence: {error}") from None
        except DAMAGE as error:
            raise Unreadable(f"cannot read {file} as the study's rows: {error}") from None
    parts = len(evidence["digests"])
    require(not missing.total(), f"{missing.total()} of {parts} parts were not given")
    other = "is not what the evidence gives"
    require(labels.total() == evidence["rows"], f"evidence.rows {other}")
    require(dict(labels) == evidence.get("labels", labels), f"evidence.labels {other}")
    require(len(units) == evidence.get("units", 0), f"evidence.units {other}")
    for index, tally in enumerate(tallies):
        fits = not tally.claim.finds_groups or tally.found == tally.listed
        require(fits, f"the list of groups of study.claims[{index}] {other}")
        for place, line in tally.claim.lines.items():
            require(line["sample"] == tally.sample(line), f"ledger[{place}].sample {other}")
