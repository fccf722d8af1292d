"""One pass over a study's rows, which tallies every question for every candidate."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache

import numpy as np

from certified.claims.questions.metrics import Metric, metric_of
from certified.claims.questions.parts import DEFAULT_POSITIVE, Question
from certified.claims.questions.reading import MAX_GROUPS
from certified.claims.study import Study
from certified.core.exact.rounding import exact_text
from certified.data.columns.cells import Names, cell_name
from certified.data.columns.fingerprints import sum_of_ids
from certified.data.columns.joining import place_among, repeated_id
from certified.data.columns.outcomes import STEPS, Outcomes
from certified.data.columns.rows import LABEL, Batch, Digest, Rows
from certified.data.columns.sums import first_repeat
from certified.data.evidence.ids import IdCounter, holds_ids, is_id_name
from certified.data.evidence.table import Array
from certified.data.readers.messages import quoted
from certified.errors import InputError
from certified.pipeline.studies.classes import note_classes
from certified.pipeline.studies.confusion import count_confusion
from certified.pipeline.studies.groups import note_groups
from certified.pipeline.studies.needs import Reader, needs_of, output_of
from certified.pipeline.studies.tallies import MEMBERS, Key, Part, Tallies, half_bins, unit_advice
from certified.system.progress import track

# Two parts are not equal by chance if it takes this many bits to say which rows are unusual.
_BITS_OF_CHANCE = 64
_SAMPLE_ROWS, _SURVEYED_COLUMNS = 1000, 100


def measure(study: Study, reader: Reader) -> Tallies:
    tallies = Tallies(readings=list(reader.readings))
    for rows in reader.parts:
        _measure_part(study, reader, rows, tallies)
    reader.finish()
    return tallies


def _measure_part(study: Study, reader: Reader, rows: Rows, tallies: Tallies) -> None:
    id, digest, varied = study.columns.id or "", Digest(), False
    ids, places, suspects = [np.zeros(0, "S1")], [], suspected_ids(study, rows)
    before = tallies.rows
    with track(f"Reading {rows.name}") as advance:
        for batch, raw in reader.batches(rows, suspects):
            digest.add(batch)
            varied = varied or _is_varied(batch)
            for column in suspects:
                tallies.suspects.setdefault(column, IdCounter(column)).add(raw.columns[column])
            if id:
                ids.append(batch.names[id].keys())
                places.append((batch.size, batch.place))
                tallies.sum_of_ids += sum_of_ids(batch, id)
            _tally(study, batch, tallies)
            advance(batch.size)
    if pair := first_repeat(keys := np.concatenate(ids)):
        where = (place_among(places, row, id) for row in pair)
        raise repeated_id(keys[pair[0]], where, unit_advice())
    if tallies.rows > before:
        tallies.parts.append(Part(rows.name, digest.finish(), varied, keys, digest.of_labels()))


def suspected_ids(study: Study, rows: Rows) -> list[str]:
    """The columns whose repeats would show that the rows are not independent."""
    if study.columns.unit or rows.is_array:
        return []
    used = {need.column.casefold() for need in needs_of(study)}
    spare = [name for name in rows.header if name and name.casefold() not in used]
    spare = [name for name in spare if rows.header.count(name) == 1]
    surveyed = sorted(spare, key=lambda name: not is_id_name(name))[:_SURVEYED_COLUMNS]
    return [name for name, cells in rows.sample(surveyed, _SAMPLE_ROWS) if _are_ids(name, cells)]


def _are_ids(name: str, cells: Array) -> bool:
    texts = [cell_name(cell) or "" for cell in cells.tolist()]
    return any(texts) and (is_id_name(name) or holds_ids(name, texts))


def _is_varied(batch: Batch) -> bool:
    columns = [*(cells.codes for cells in batch.names.values()), *batch.numbers.values()]
    commonest = min(np.unique(cells, return_counts=True)[1].max() for cells in columns)
    others = int(batch.size - commonest)
    return others >= _BITS_OF_CHANCE or math.comb(batch.size, others) >= 2**_BITS_OF_CHANCE


def _tally(study: Study, batch: Batch, tallies: Tallies) -> None:
    unit, positive = study.columns.unit, study.columns.positive or DEFAULT_POSITIVE
    tallies.rows += batch.size
    if LABEL in batch.names:
        tallies.labels.update(batch.names[LABEL].counts())
    note_classes(study, batch, tallies)
    note_groups(study, batch, tallies)
    count_confusion(study, batch, tallies)
    if unit:
        tallies.units.add(*_by_unit(batch.names[unit]))

    # Questions often share their groups, and a model's outcomes in each.
    groups_of = cache(lambda *selection: dict(_groups(batch, *selection)))
    outcomes = cache(lambda among, group, *of: Outcomes(groups_of(*among)[group], positive, *of))
    for place, question in enumerate(study.questions):
        metric, among = metric_of(question, unit), (question.where, question.by, question.groups)
        ways = list(study.options)[: None if metric.output == "prediction" else 1]
        if metric.rule == "gaffke" and metric.output != "prediction":
            columns = filter(None, [output_of(study, question, ways[0])[0], question.versus])
            _check_range(batch, columns, place, question)
        for group, rows in groups_of(*among).items():
            members = tallies.sums[Key(0, place, group, MEMBERS)]
            if unit and question.by and not question.groups:
                members.add(*_by_unit(rows.names[unit]))
            theirs = outcomes(among, group, question.versus) if question.versus else None
            for candidate, way in enumerate(ways):
                ours = outcomes(among, group, *output_of(study, question, way))
                for part, keys, amounts in _values(metric, question, ours, theirs, unit):
                    tallies.sums[Key(candidate, place, group, part)].add(keys, amounts)


def _values(
    metric: Metric, question: Question, ours: Outcomes, theirs: Outcomes | None, unit: str | None
) -> Iterator[tuple[str | None, Array, Array | None]]:
    """Each part's name, and what it adds to its `Sums`."""
    values, scale, whole = metric.value(ours, question), STEPS if metric.is_rate else 1, 1
    if theirs:
        difference = np.subtract(values, metric.value(theirs, question), dtype=np.int64)
        values, whole = STEPS + scale * difference, 2
    elif unit:
        values = scale * values.astype(np.int64)
    if unit:
        weights = metric.weight(ours) if metric.weight else np.ones(len(values), np.int64)
        amounts = np.column_stack([weights * values, weights * whole])
    elif theirs or metric.rule == "gaffke":
        values = half_bins(values, whole)
    for part, rows in metric.among.parts(ours):
        if unit:
            yield part, *_by_unit(ours.batch.names[unit][rows], amounts[rows])
        elif values.dtype == bool and not isinstance(rows, slice) and rows.dtype == bool:
            # Counting is several times as fast as selecting.
            hits = np.count_nonzero(values & rows)
            yield part, np.arange(2), np.array([[np.count_nonzero(rows) - hits], [hits]])
        else:
            yield part, values[rows], None


def _by_unit(units: Names, amounts: Array | int = 1) -> tuple[Array, Array]:
    used, places = np.unique(units.codes, return_inverse=True)
    totals = np.zeros((len(used), 2), np.int64)
    np.add.at(totals, places, amounts)
    return Names(used, units.names).keys(), totals


def _groups(
    batch: Batch,
    where: Sequence[tuple[str, Sequence[str]]] | None,
    by: str | None,
    listed: Sequence[str] | None,
) -> Iterator[tuple[str | None, Batch]]:
    for column, names in where or ():
        batch = batch[np.flatnonzero(batch.names[column].among(set(names)))]
    if not batch.size:
        return
    if by is None:
        yield None, batch
        return
    found = [(name, rows) for name, rows in batch.names[by].split() if not listed or name in listed]
    if len(found) > MAX_GROUPS:
        raise too_many_groups(by)
    yield from ((name, batch[rows]) for name, rows in found)


def too_many_groups(by: str) -> InputError:
    return InputError(
        f"by = {quoted(by)} makes more than the limit of {MAX_GROUPS:,} groups. List those that "
        "matter under groups, or make a column of coarser ones"
    )


def _check_range(batch: Batch, columns: Iterator[str], place: int, question: Question) -> None:
    ends: tuple[Fraction, Fraction] = question.value_range
    for column in columns:
        numbers = batch.numbers[column]
        if (outside := (numbers < float(ends[0])) | (numbers > float(ends[1]))).any():
            row, (low, high) = int(outside.argmax()), map(exact_text, ends)
            remedy = (
                f"Declare a range that holds on every input, and not one read off these rows: "
                f"range = [LOW, HIGH], or mean({question.column}, LOW..HIGH)"
                if question.column
                else "The Brier score needs probabilities"
            )
            raise InputError(
                f"{batch.place(row, column)} is {float(numbers[row])!r}, outside the range {low} "
                f"to {high} of claim {place + 1} ({quoted(question.name)}). {remedy}"
            )
