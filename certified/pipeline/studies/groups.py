"""Whether groups and units are spelled so that each row falls where it was meant to."""

import logging
from collections.abc import Iterator

import numpy as np

from certified.claims.study import Study
from certified.data.columns.rows import Batch
from certified.data.columns.sums import first_repeat
from certified.data.evidence.classes import looks_missing
from certified.data.readers.messages import listed, quoted
from certified.data.readers.names import look_alikes, look_of
from certified.errors import InputError
from certified.pipeline.studies.tallies import Tallies


def note_groups(study: Study, batch: Batch, tallies: Tallies) -> None:
    """Record which of the listed names occur, and refuse a row that narrowly misses one."""
    for column, names in dict.fromkeys(_lists(study)):
        cells, looks = batch.names[column], {look_of(name): name for name in names}
        for name in cells.counts():
            if name in names:
                tallies.selected.add((column, name))
            elif meant := looks.get(look_of(name)):
                place = batch.place(int(cells.among({name}).argmax()), column)
                raise InputError(
                    f"{place} is {quoted(name)}, which a claim on {quoted(meant)} would leave out. "
                    "Spell them alike, or list both"
                )
    if unit := study.columns.unit:
        cells = batch.names[unit]
        gaps = cells.among({name for name in cells.names if len(name) < 5 and looks_missing(name)})
        if gaps.any():
            row = int(gaps.argmax())
            raise InputError(
                f"{batch.place(row, unit)} is {quoted(cells.names[cells.codes[row]])}, which looks "
                "like a missing value, but every row needs its unit"
            )


def _lists(study: Study) -> Iterator[tuple[str, tuple[str, ...]]]:
    for question in study.questions:
        yield from question.where or ()
        if question.by and question.groups:
            yield question.by, question.groups


def warn_of_groups(study: Study, tallies: Tallies) -> None:
    """Once all the rows are in."""
    warn = logging.getLogger("certified").warning
    for column, names in dict.fromkeys(_lists(study)):
        if absent := [name for name in names if (column, name) not in tallies.selected]:
            warn("no row has %s as its %s", listed(absent), quoted(column))
    for place, question in enumerate(study.questions):
        found = sorted({k.group for k in tallies.sums if k.question == place and k.group})
        for alike in [] if question.groups else list(look_alikes(found))[:1]:
            warn("claim %d: %s and %s count as two groups", place + 1, *map(quoted, alike))
    units = tallies.units.totals()[0]
    lower = np.frombuffer(units.tobytes().lower(), units.dtype)
    if study.columns.unit and (lower != units).any() and (pair := first_repeat(lower)):
        warn(
            "the units %s and %s differ only in letter case, and count as independent. If they "
            "are one, spell them alike, or the bounds are too strong",
            *(quoted(units[at].decode()) for at in pair),
        )
