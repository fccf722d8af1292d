"""From a table's cells to its votes: classes as indices, and outputs as exact numbers."""

import struct
import unicodedata
from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from operator import itemgetter
from typing import IO, Any

from .basics import Invalid, NotVotes, Unreadable, matches
from .cells import MAX_OUTPUT_LENGTH, OUTPUT, class_name, unmarked
from .form import MAX_CLASSES
from .tables import Layout, Row

SOFT_TOTAL = 2**30
NO_CLASS = 255  # in a table for `translate`. It may be a class too, so such a row is read again


def refused_cell(cell: object, wanted: str) -> Exception:
    """There is no verdict if another reader might see another value, as with a decimal comma."""
    text = str(cell).strip()
    plain = matches('[^",−\ufeff]+', text) and unicodedata.is_normalized("NFC", text)
    return (NotVotes if plain else Unreadable)(f"{cell!r:.60} is not {wanted}")


def in_row(number: int, error: Exception) -> Exception:
    return type(error)(f"in row {number}, {error}")


class ClassReader:
    """The index of the class that a cell names. Each spelling is worked out only once."""

    def __init__(self, classes: Sequence[str]) -> None:
        self.indices = {name: index for index, name in enumerate(classes)}
        self.spellings: dict[object, int] = {}
        self.byte_tables: dict[str, bytes] = {}

    def find(self, cell: object) -> int | None:
        """A spreadsheet's apostrophe is dropped only if the cell is no class as it stands."""
        name = class_name(cell)
        return self.indices.get(name if name in self.indices else class_name(unmarked(str(cell))))

    def one(self, cell: object) -> int:
        if cell not in self.spellings:
            if (index := self.find(cell)) is None:
                raise refused_cell(cell, "a class of the certificate")
            if len(self.spellings) > 2 * MAX_CLASSES:
                self.spellings.clear()
            self.spellings[cell] = index
        return self.spellings[cell]

    def many(self, cells: Sequence[Any]) -> Sequence[int]:
        """`one` of each cell, as bytes if the classes fit. The first two ways are only quicker."""
        if len(self.indices) > 256:
            return list(map(self.one, cells))
        if isinstance(cells, memoryview):
            row = cells.tobytes().translate(self.byte_table(cells.format))
            if NO_CLASS not in row:
                return row
        elif len(cells) > 1:
            try:
                return bytes(itemgetter(*cells)(self.spellings))
            except KeyError:
                pass
        return bytes(map(self.one, cells))

    def byte_table(self, code: str) -> bytes:
        """The class of each of the 256 values that have this `struct` code."""
        if code not in self.byte_tables:
            found = map(self.find, struct.unpack(f"256{code}", bytes(range(256))))
            self.byte_tables[code] = bytes(NO_CLASS if index is None else index for index in found)
        return self.byte_tables[code]


@lru_cache(maxsize=2**16)
def soft_part(cell: str) -> int:
    """One class's part of a soft vote."""
    if not matches("[0-9]{1,10}", digits := class_name(cell)) or int(digits) > SOFT_TOTAL:
        raise refused_cell(cell, "a whole number from 0 to 2^30")
    return int(digits)


def real_output(cell: Any, kind: str) -> float | Fraction:
    if isinstance(cell, str):
        if not matches(OUTPUT, cell.strip(), MAX_OUTPUT_LENGTH):
            raise Unreadable(f"{cell!r:.60} is not a number")
        if kind == "rational" or "/" in cell:
            above, _, below = cell.partition("/")
            cell = Fraction(Decimal(above)) / int(Decimal(below or 1))
    return Fraction(cell) if kind == "rational" else float(cell) + 0.0  # −0 becomes +0


def vote_rows(layout: Layout, stream: IO[bytes], label: str) -> Iterator[Row]:
    """Each row's label and votes, from a file that holds the votes."""

    def soft(cells: Sequence[Any]) -> Sequence[int]:
        return list(map(soft_part, cells)) if isinstance(cells[0], str) else cells

    def real(cells: Sequence[Any]) -> Sequence[float | Fraction]:
        return [real_output(cell, layout.kind) for cell in cells]

    # Labels have their own reader: a large float and an integer can be equal, yet differ in name.
    labels, classes, width = ClassReader(layout.classes), ClassReader(layout.classes), layout.width
    read = classes.many if layout.kind == "hard" else soft if layout.kind == "soft" else real
    for number, (cell, cells) in enumerate(layout.cells(stream, label), 1):
        if len(cells) != width:
            of_voters = layout.kind != "soft" and not layout.single
            unit = "voters" if of_voters else "columns besides the label"
            raise NotVotes(f"it has {len(cells)} {unit}, not {width}")
        try:
            yield labels.one(cell), read(cells)
        except (Invalid, Unreadable) as error:
            raise in_row(number, error) from None
