"""Validating a table's raw chunks and turning their classes into indices."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from typing import TypeVar

import numpy as np

from certified.core.exact.numbers import larger_reading, shown
from certified.data.evidence.cells import Cells, index_cells
from certified.data.evidence.census import Census, warn_of_one_sign
from certified.data.evidence.classes import MAX_CLASSES, class_name, not_a_class, read_classes
from certified.data.evidence.decimals import read_real
from certified.data.evidence.outputs import Outputs
from certified.data.evidence.summary import Coding
from certified.data.evidence.table import SIGNS, SOFT_TOTAL, Array, Chunk, Place, Table
from certified.errors import InputError

Result = TypeVar("Result")

# With more classes, the first chunk seldom shows them all, and work on it is costly to lose.
_FEW_CLASSES = 256


@dataclass(frozen=True)
class CodedChunk:
    """`labels` are class indices. `votes` are class indices, soft votes or real outputs."""

    labels: Array
    votes: Array | Outputs


@dataclass(frozen=True)
class Declared:
    """What the user said of the classes and of the range."""

    classes: tuple[str, ...] | None
    range: Fraction | None

    @classmethod
    def read(cls, classes: object, range: object) -> "Declared":
        limit = None if range is None else _read_range(range)
        return cls(None if classes is None else read_classes(classes, real=bool(limit)), limit)


def find_coding(table: Table, classes: object = None, range: object = None) -> Coding:
    """The coding of the whole table, which takes a pass over it."""
    declared = Declared.read(classes, range)
    return coding_of(take_census(table, declared), declared)


def with_coding(
    table: Table, classes: object, range: object, work: Callable[[Coding], Result]
) -> Result:
    """`work(coding)`, which reads the table, mostly without a pass to find the coding first.

    The first chunk usually shows every class. If the rest does not fit it, `work` starts again.
    """
    declared = Declared.read(classes, range)
    start, guess = take_census(table, declared, chunks=1), None
    if len(start.names()) <= _FEW_CLASSES:
        with suppress(InputError):
            guess = coding_of(start, declared)
    if guess is not None:
        try:
            return work(guess)
        except InputError as error:
            if not isinstance(error.__cause__, _MisfitError):
                raise
    return work(coding_of(take_census(table, declared), declared))


def take_census(table: Table, declared: Declared, chunks: int | None = None) -> Census:
    census = Census()
    for chunk, place in islice(_placed(table), chunks):
        if chunk.votes.ndim == 3:
            return Census(kinds={"soft"})
        labels = _checked_cells(table, chunk.labels, chunk, "labels")
        if declared.range is not None:
            if declared.classes is None:
                census.labels.add(labels, place)
            outputs = read_real(chunk, place, declared.range)
            census.kinds.add("binary64" if outputs.fractions is None else "rational")
            census.signs |= _signs(outputs)
            continue
        votes = _checked_cells(table, chunk.votes, chunk, "votes")
        if declared.classes is None:
            census.add_votes(votes, labels, place)
        if len(census.labels.places) > MAX_CLASSES or len(census.votes.places) > MAX_CLASSES:
            break
    return census


def coding_of(census: Census, declared: Declared) -> Coding:
    classes = declared.classes
    if "soft" in census.kinds:
        if classes is None or list(classes) != sorted(classes):
            raise InputError("soft votes need their classes, in order of code points")
        return Coding("soft", classes)
    if declared.range is None:
        return Coding("hard", tuple(sorted(classes or census.classes_of_votes())))
    kind = "rational" if "rational" in census.kinds else "binary64"
    return Coding(kind, classes or census.classes_of_outputs(), declared.range)


def coded_chunks(table: Table, coding: Coding) -> Iterator[CodedChunk]:
    index_of = {name: index for index, name in enumerate(coding.classes)}
    signs: set[int] = set()
    for chunk, place in _placed(table):
        cells = _checked_cells(table, chunk.labels, chunk, "labels")
        labels = _coded(cells, place, index_of, coding)
        if coding.range is not None:
            outputs = read_real(chunk, place, coding.range)
            if coding.kind == "binary64" and outputs.fractions is not None:
                message = "the table's outputs changed while it was being read"
                raise InputError(message) from _MisfitError()
            if SIGNS in table.doubts and len(signs) < 2:
                signs |= _signs(outputs)
            yield CodedChunk(labels, outputs)
        elif coding.kind == "soft":
            yield CodedChunk(labels, _soft(chunk.votes, place, coding))
        else:
            cells = _checked_cells(table, chunk.votes, chunk, "votes")
            yield CodedChunk(labels, _coded(cells, place, index_of, coding))
    settle_signs(table, coding, signs)


def settle_signs(table: Table, coding: Coding, signs: set[int]) -> None:
    """`signs` are those of all the table's outputs."""
    if coding.range is not None and SIGNS in table.doubts:
        table.doubts.remove(SIGNS)
        warn_of_one_sign(signs, coding.classes)


class _MisfitError(Exception):
    """The cause of an error that a coding found from more of the table might not have."""


def _checked_cells(table: Table, array: Array, chunk: Chunk, what: str) -> Cells:
    cells = index_cells(array, chunk.symbols)
    if not isinstance(cells.values, range):
        table.spellings.check((cells.values[index] for index in cells.used()), what)
    return cells


def _signs(outputs: Outputs) -> set[int]:
    nearest = outputs.nearest_floats()
    negative = outputs.any_negative()
    return {sign for sign, found in ((-1, negative), (1, (nearest > 0).any())) if found}


def _placed(table: Table) -> Iterator[tuple[Chunk, Place]]:
    """Each chunk that has rows, with a way to name its cells."""
    start = 0
    for chunk in table.chunks():

        def place(row: int, voter: int | None = None, start: int = start) -> str:
            return table.place(start + row, voter)

        if len(chunk.labels):
            yield chunk, place
        start += len(chunk.labels)
    if not start:
        raise InputError("the table is empty: it has no rows")


def _read_range(value: object) -> Fraction:
    limit = larger_reading(value, "range")
    if not Fraction(1, 10**100) <= limit <= 10**100:
        raise InputError(f"range must be positive, from 1e-100 to 1e100, not {shown(value)}")
    return limit


def _coded(cells: Cells, place: Place, index_of: dict[str, int], coding: Coding) -> Array:
    codes = np.zeros(len(cells.values), coding.index_type)
    unknown = []
    for index in cells.used():
        if (code := index_of.get(class_name(cells.values[index]) or "")) is None:
            unknown.append(index)
        else:
            codes[index] = code
    for position, index in cells.firsts(unknown):
        value = cells.values[index]
        if class_name(value) is None:
            raise InputError(not_a_class(value, place(*position), len(position)))
        raise InputError(
            f"{place(*position)} is {shown(value)}, which is not one of the classes "
            f"{shown(', '.join(coding.classes))}"
        ) from _MisfitError()
    return cells.translated(codes)


def _soft(votes: Array, place: Place, coding: Coding) -> Array:
    if votes.dtype.kind not in "iu" or votes.shape[2:] != (len(coding.classes),):
        raise InputError("soft votes must be integers, one for each class")
    shares = votes.astype(np.int64)
    bad = ((shares < 0) | (shares > SOFT_TOTAL)).any(axis=2) | (shares.sum(axis=2) != SOFT_TOTAL)
    if bad.any():
        raise InputError(f"{place(*np.argwhere(bad)[0].tolist())} is not a distribution")
    return shares
