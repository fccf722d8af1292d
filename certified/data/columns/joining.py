"""Columns from a second source, such as a file of labels, joined on an id or by position."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np

from certified.data.columns.cells import Names
from certified.data.columns.rows import Batch, Need, Rows, read
from certified.data.columns.sums import first_repeat
from certified.data.evidence.table import Array
from certified.data.readers.messages import quoted
from certified.errors import InputError


class Join:
    """Holds the second source whole. Each of its rows must be taken exactly once."""

    def __init__(self, parts: Sequence[Rows], needs: Sequence[Need], id: str | None) -> None:
        self._name, self._id = parts[0].name, id
        self._whole = _concatenated([batch for rows in parts for batch, _ in read(rows, needs)])
        self._taken = np.zeros(self._whole.size, bool)
        self._rows = 0
        if id is not None:
            keys = self._whole.names[id].keys()
            if pair := first_repeat(keys):
                raise repeated_id(keys[pair[0]], [self._whole.place(row, id) for row in pair])
            self._order = np.argsort(keys)
            self._keys = keys[self._order]

    def extended(self, batch: Batch) -> Batch:
        rows = self._by_position(batch) if self._id is None else self._by_id(batch, self._id)
        self._taken[rows] = True
        self._rows += batch.size
        other = self._whole[rows]
        added = {key: cells.compact() for key, cells in other.names.items() if key != self._id}
        # The places outlive the batch, so they must not hold its cells.
        keys, own = {*added, *other.numbers}, batch.place

        def place(row: int, key: str) -> str:
            return self._whole.place(int(rows[row]), key) if key in keys else own(row, key)

        names, numbers = {**batch.names, **added}, {**batch.numbers, **other.numbers}
        return Batch(batch.size, names, numbers, place)

    def finish(self) -> None:
        if self._taken.all():
            return
        if self._id is None:
            raise self._other_length(f"{self._rows:,}")
        row, left = int(self._taken.argmin()), np.count_nonzero(~self._taken)
        raise InputError(
            f"{self._whole.place(row, self._id)}: the id {_id_at(self._whole, row, self._id)} has "
            f"no prediction ({left:,} in all have none). Leaving such rows out can make a bound "
            "false; where a model gave no answer, write a wrong one"
        )

    def _by_position(self, batch: Batch) -> Array:
        if self._rows + batch.size > self._whole.size:
            raise self._other_length(f"{self._rows + batch.size:,} or more")
        return np.arange(self._rows, self._rows + batch.size)

    def _by_id(self, batch: Batch, id: str) -> Array:
        keys = batch.names[id].keys()
        places = np.searchsorted(self._keys, keys).clip(0, len(self._keys) - 1)
        if (unmatched := np.flatnonzero(self._keys[places] != keys)).size:
            row = int(unmatched[0])
            raise InputError(
                f"{batch.place(row, id)}: the id {_id_at(batch, row, id)} is not in {self._name}"
            )
        return np.asarray(self._order[places])

    def _other_length(self, rows: str) -> InputError:
        return InputError(
            f"{self._name} has {self._whole.size:,} rows and the predictions have {rows}, so they "
            "cannot be paired by position"
        )


def repeated_id(key: bytes, places: Iterable[str], advice: str = "") -> InputError:
    return InputError(f"the id {quoted(key.decode())} repeats: {' and '.join(places)}{advice}")


def place_among(places: Sequence[tuple[int, Callable[[int, str], str]]], row: int, key: str) -> str:
    """Of a row among consecutive batches, given the size and the `place` of each."""
    ends = np.cumsum([size for size, _ in places])
    size, place = places[at := int(np.searchsorted(ends, row, "right"))]
    return place(row - int(ends[at]) + size, key)


def _id_at(batch: Batch, row: int, id: str) -> str:
    return quoted(batch.names[id].names[batch.names[id].codes[row]])


def _concatenated(batches: Sequence[Batch]) -> Batch:
    if not batches:
        raise InputError("there are no labels")
    places = [(batch.size, batch.place) for batch in batches]

    def names(key: str) -> Names:
        index: dict[str, int] = {}
        codes = [
            np.array([index.setdefault(name, len(index)) for name in cells.names], np.int32)[
                cells.codes
            ]
            for cells in (batch.names[key] for batch in batches)
        ]
        return Names(np.concatenate(codes), list(index))

    numbers = {key: np.concatenate([b.numbers[key] for b in batches]) for key in batches[0].numbers}
    size, named = sum(batch.size for batch in batches), {k: names(k) for k in batches[0].names}
    return Batch(size, named, numbers, partial(place_among, places))
