"""A source of rows with named columns, and its batches once they are read as a study needs."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from certified.data.columns.cells import Names, as_names, as_numbers
from certified.data.evidence.spellings import Spellings
from certified.data.evidence.table import Array
from certified.data.readers.messages import listed, quoted
from certified.data.readers.names import find_name
from certified.data.readers.numbers import Spelling, is_number
from certified.errors import InputError

BATCH_ROWS = 2**17
# The key of the labels, which may share their column's name with the predictions in another file.
LABEL = ""


@dataclass(frozen=True)
class Raw:
    """Some columns of consecutive rows. `place` names a row, from 0, and a column."""

    columns: Mapping[str, Array]
    place: Callable[[int, str], str]
    spelling: Spelling | None = None


@dataclass(frozen=True)
class Rows:
    """`raw(columns, height)` starts from the first row, and may give batches of any height.

    `readings` say what a column means, where that was decided for the user. An array, and a model's
    outputs, have no names or ids of their own.
    """

    name: str
    header: Sequence[str]
    raw: Callable[[Sequence[str], int], Iterator[Raw]]
    readings: Mapping[str, str] = field(default_factory=dict)
    is_file: bool = True
    is_array: bool = False
    is_model: bool = False

    def has(self, column: str) -> bool:
        return bool(find_name(column, self.header))

    def sample(self, columns: Sequence[str], height: int) -> Iterator[tuple[str, Array]]:
        """The first cells of each of these columns, as far as they can be read."""
        for group in [columns] if self.is_file and columns else [[name] for name in columns]:
            with suppress(InputError, TypeError, ValueError):
                for raw in islice(self.raw(group, height), 1):
                    yield from ((name, raw.columns[name][:height]) for name in group)


class Need(NamedTuple):
    """A column that is read. `role` says who asks for it, and `hint` how to name another."""

    key: str
    column: str
    as_numbers: bool
    role: str
    hint: str = ""


@dataclass(frozen=True)
class Batch:
    """Each column stands under its need's key. `place` names a row and a key."""

    size: int
    names: Mapping[str, Names]
    numbers: Mapping[str, Array]
    place: Callable[[int, str], str]

    def __getitem__(self, rows: Array) -> "Batch":
        return Batch(
            len(rows),
            {key: column[rows] for key, column in self.names.items()},
            {key: column[rows] for key, column in self.numbers.items()},
            lambda row, key: self.place(int(rows[row]), key),
        )


def find_column(rows: Rows, need: Need) -> str:
    found = find_name(need.column, rows.header)
    if len(found) == 1:
        return rows.header[found[0]]
    if found:
        raise InputError(f"{rows.name} has {len(found)} columns named {quoted(need.column)}")
    near = get_close_matches(need.column, rows.header, n=1)
    raise InputError(
        f"{rows.name} has no column {quoted(need.column)}, for {need.role}"
        + (f"; did you mean {quoted(near[0])}?" if near else ".")
        + f" It has {listed([name for name in rows.header if name], 12)}"
        + (need.hint and f". {need.hint}")
    )


def read(
    rows: Rows, needs: Sequence[Need], also: Sequence[str] = ()
) -> Iterator[tuple[Batch, Raw]]:
    """The raw batch has the columns `also` as well."""
    columns = {need.key: find_column(rows, need) for need in needs}
    spellings = Spellings(rows.name if rows.is_file else None)
    for raw in rows.raw(list(dict.fromkeys([*columns.values(), *also])), BATCH_ROWS):
        names, numbers = {}, {}
        for need in needs:
            column = columns[need.key]
            cells, place = raw.columns[column], partial(_row_in, raw, column)
            if need.as_numbers:
                numbers[need.key] = as_numbers(cells, place, raw.spelling)
                continue
            names[need.key], respelled = as_names(cells, place, raw.spelling)
            spellings.check(respelled, f"values of {quoted(column)}")
            if raw.spelling and column in names[need.key].names:
                row = int(names[need.key].among({column}).argmax())
                _refuse_repeated_header(raw, row, column)
        for key in names.keys() & numbers.keys():
            _refuse_other_numbers(names[key], partial(_row_in, raw, columns[key]))
        yield Batch(len(cells), names, numbers, partial(_key_in, raw.place, columns)), raw


def _refuse_other_numbers(cells: Names, place: Callable[[int], str]) -> None:
    """A verifier reads the name and the number from one cell, and knows only plain numbers."""
    for name in (name for name in cells.counts() if not is_number(name) or " " in name):
        raise InputError(
            f"{place(int(cells.among({name}).argmax()))} is {quoted(name)}, but a column that is "
            "read both as groups and as numbers must hold plain numbers"
        )


def _row_in(raw: Raw, column: str, row: int) -> str:
    return raw.place(row, column)


def _key_in(
    place: Callable[[int, str], str], columns: Mapping[str, str], row: int, key: str
) -> str:
    return place(row, columns[key])


def _refuse_repeated_header(raw: Raw, row: int, column: str) -> None:
    cells = (cells[row] for cells in raw.columns.values())
    texts = {(cell.decode() if isinstance(cell, bytes) else cell).strip() for cell in cells}
    if len(texts & raw.columns.keys()) >= min(2, len(raw.columns)):
        raise InputError(
            f"{raw.place(row, column)}: {quoted(column)} repeats the header, as when files are "
            "joined. Remove that line, or give the files in a folder"
        )


class Digest:
    """Of the rows as they were read: the same whatever file or frame held them."""

    def __init__(self) -> None:
        self._hashes: dict[tuple[str, str], Any] = {}

    def add(self, batch: Batch) -> None:
        self._update("names", ((key, cells.canonical()) for key, cells in batch.names.items()))
        self._update("numbers", ((k, v.astype("<f8").tobytes()) for k, v in batch.numbers.items()))

    def _update(self, kind: str, columns: Iterable[tuple[str, bytes]]) -> None:
        for key, content in columns:
            self._hashes.setdefault((kind, key), hashlib.sha256()).update(content)

    def of_labels(self) -> str | None:
        found = self._hashes.get(("names", LABEL))
        return found and str(found.hexdigest())

    def finish(self) -> str:
        fields: dict[str, Any] = {"names": {}, "numbers": {}}
        for (kind, key), found in self._hashes.items():
            (fields if key == LABEL else fields[kind])[key or "label"] = found.hexdigest()
        return digest_of(fields)


def digest_of(value: object) -> str:
    """As version 2 of the formats digests JSON."""
    text = json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return hashlib.sha256(text.encode()).hexdigest()
