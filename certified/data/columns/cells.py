"""Raw cells as names or as numbers, whatever held them."""

import datetime
import hashlib
import math
import re
import uuid
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from numbers import Real
from pathlib import PurePath

import numpy as np

from certified.core.exact.numbers import shown
from certified.data.evidence.cells import Cells, index_cells
from certified.data.evidence.classes import class_name
from certified.data.evidence.table import Array
from certified.data.readers.grid import cleaned
from certified.data.readers.numbers import Spelling, ambiguous_number, is_number, is_sheet_error
from certified.data.readers.plain import index_bytes, short_decimals
from certified.errors import InputError

# Names a row of the column, for an error.
Place = Callable[[int], str]

# Lines that are all their own names, which spares millions of ids a closer look.
_PLAIN_NAMES = re.compile(r"(?:(?:0|[1-9][0-9]*+|(?!(?i:true|false)\n)[A-Za-z][!-~]*+)\n)*+")
_LONGEST_KEY = 32
_PLAIN = Spelling((), None)


@dataclass(frozen=True)
class Names:
    """Row i holds `names[codes[i]]`. The names are distinct, and some may be unused."""

    codes: Array
    names: Sequence[str]

    def __getitem__(self, rows: Array | slice) -> "Names":
        return Names(self.codes[rows], self.names)

    def among(self, wanted: Collection[str]) -> Array:
        marks = np.array([name in wanted for name in self.names])
        return Cells(self.codes, self.names).translated(marks)

    def same_as(self, other: "Names") -> Array:
        places = {name: code for code, name in enumerate(other.names)}
        theirs = np.array([places.get(name, -1) for name in self.names], np.int32)
        return np.asarray(theirs.take(self.codes) == other.codes)

    def counts(self) -> dict[str, int]:
        counts = np.bincount(self.codes).tolist()
        return {name: count for name, count in zip(self.names, counts, strict=False) if count}

    def split(self) -> list[tuple[str, Array]]:
        """The rows of each name in use."""
        counts = self.counts()
        order = np.argsort(self.codes.astype(np.min_scalar_type(len(self.names))), kind="stable")
        return list(zip(counts, np.split(order, np.cumsum([*counts.values()])), strict=False))

    def compact(self) -> "Names":
        """With no more names than rows, for a few rows that were taken from many."""
        if len(self.names) <= len(self.codes):
            return self
        used, codes = np.unique(self.codes, return_inverse=True)
        return Names(codes, [self.names[code] for code in used.tolist()])

    def keys(self) -> Array:
        """Each row's name as bytes, or the hash of a long one, to sort many of them quickly."""
        names, codes = (compact := self.compact()).names, compact.codes
        keys = "\n".join(names).encode().split(b"\n")
        if max(map(len, keys)) > _LONGEST_KEY:
            keys = [key if len(key) <= _LONGEST_KEY else _hashed(key) for key in keys]
        return np.array(keys, "S").take(codes)

    def canonical(self) -> bytes:
        """Each row's name, and then the byte 0xFF. No name holds a line feed or a NUL."""
        ended = ("\udcff\n".join(self.names) + "\udcff").encode(errors="surrogateescape")
        spelled = ended.split(b"\n")
        if max(map(len, spelled)) > _LONGEST_KEY:
            return b"".join(np.array(spelled, dtype=object).take(self.codes).tolist())
        return np.array(spelled, "S").take(self.codes).tobytes().translate(None, b"\0")


def _hashed(name: bytes) -> bytes:
    return f"{name[:20].decode(errors='ignore')}…{hashlib.sha256(name).hexdigest()[:32]}".encode()


def cell_name(value: object, spelling: Spelling = _PLAIN) -> str | None:
    """None for a cell that is missing, or is no single value."""
    if isinstance(value, bytes):
        value = value.decode(errors="surrogateescape")
    is_span = type(value).__name__ in ("Interval", "Period")
    if is_span or isinstance(value, datetime.date | np.datetime64 | uuid.UUID | PurePath):
        # Only a missing time differs from itself.
        value = re.sub(r"[ T]00:00:00(\.0+)?$", "", str(value)) if value == value else None
    if isinstance(value, str) and ("\0" in value or "\n" in value.strip()):
        return None
    return class_name(spelling.class_name(cleaned(value)) if isinstance(value, str) else value)


def as_names(cells: Array, place: Place, spelling: Spelling | None) -> tuple[Names, list[object]]:
    """Also the values that are not spelled as their names are, and so may share one."""
    indexed = _indexed(cells)
    used = indexed.used()
    values = [indexed.values[index] for index in used]
    codes = np.zeros(len(indexed.values), np.min_scalar_type(len(used)))
    with suppress(TypeError):
        lines = "\n".join(values) + "\n"  # type: ignore[arg-type]
        if _PLAIN_NAMES.fullmatch(lines) and lines.count("\n") == len(values):
            codes[used] = np.arange(len(used))
            return Names(indexed.translated(codes), list(map(str, values))), []
    found: dict[str, int] = {}
    for index, value in zip(used, values, strict=True):
        name = cell_name(value, spelling or _PLAIN)
        if name is None or is_sheet_error(name):
            raise _unfit(place(indexed.first(index)[0]), value, "a single name")
        codes[index] = found.setdefault(name, len(found))
    return Names(indexed.translated(codes), list(found)), values


def as_numbers(cells: Array, place: Place, spelling: Spelling | None) -> Array:
    """The nearest doubles, all finite."""
    numbers = _plain_numbers(widened(cells), spelling or _PLAIN)
    if numbers is None or not np.isfinite(numbers).all():
        indexed = _indexed(cells)
        table = np.zeros(len(indexed.values))
        for (row,), index in indexed.firsts(indexed.used()):
            table[index] = _number(indexed.values[index], spelling or _PLAIN, lambda: place(row))  # noqa: B023
        numbers = table.take(indexed.indices)
    # Adding 0 turns −0 into +0.
    return np.asarray(numbers + 0.0)


def widened(cells: Array) -> Array:
    """A short float is the decimal that it prints as, so that 0.7 meets a threshold of 0.7."""
    is_short = cells.dtype.kind == "f" and cells.itemsize < 8
    return cells.astype("S").astype(np.float64) if is_short else cells


def _indexed(cells: Array) -> Cells:
    if cells.dtype.kind == "S":
        codes, examples = index_bytes(cells)
        texts = b"\xff".join(cells[examples].tolist()).decode(errors="surrogateescape")
        if len(values := texts.split("\udcff")) == len(examples):
            return Cells(codes, values)
    return index_cells(widened(cells))


def _plain_numbers(cells: Array, spelling: Spelling) -> Array | None:
    kind = cells.dtype.kind
    if kind == "S" and spelling.is_plain(()):
        cells = np.ascontiguousarray(cells)
        if (numbers := short_decimals(cells)) is not None:
            return numbers
    is_plain_text = kind == "S" and not cells.tobytes().translate(None, b"0123456789.eE+-\0")
    is_plain_objects = kind == "O" and set(map(type, cells.tolist())) <= {int, float, bool}
    if kind in "biuf" or is_plain_objects or (is_plain_text and spelling.is_plain(())):
        with suppress(ValueError, OverflowError):
            return cells.astype(np.float64)
    return None


def _number(value: object, spelling: Spelling, place: Callable[[], str]) -> float:
    given, scale = value, 1
    if isinstance(value, str):
        text = cleaned(value)
        scale = 100 if text.endswith("%") else 1
        if spelling.is_ambiguous(text := text.removesuffix("%").strip()):
            raise ambiguous_number(place(), text)
        text = {"true": "1", "false": "0"}.get(text.lower()) or spelling.number(text)
        with suppress(ZeroDivisionError, ValueError):
            if is_number(text):
                exact = "/" in text or (scale > 1 and "e" not in text.lower())
                value = Fraction(text.replace(" ", "")) / scale if exact else float(text) / scale
    with suppress(OverflowError, ValueError):
        if isinstance(value, Real | Decimal | np.bool_) and math.isfinite(number := float(value)):
            return float(str(value)) if isinstance(value, np.floating) else number
    raise _unfit(place(), given, "a finite number")


def _unfit(place: str, value: object, need: str) -> InputError:
    if isinstance(value, list | tuple | dict | np.ndarray):
        return InputError(
            f"{place} is {shown(value)}, but must be {need}. Name what is inside a list or an "
            "object with a dot, as in reply.0 or prompt.text"
        )
    found = "empty" if value is None or not str(value).strip() else shown(value)
    return InputError(
        f"{place} is {found}, but every row needs {need} there. Dropping such rows can make a "
        "bound false. Where your model's output is missing, write a wrong answer or the worst "
        "value. Where that of a versus column is unknown, write the right answer or the best value"
    )
