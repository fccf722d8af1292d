"""The rows of a CSV file, an NPZ file or canonical evidence."""

import ast
import struct
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import IO, Any

from .basics import Invalid, NotVotes, Unreadable, canonical, matches, require
from .cells import DAMAGE, MAX_OUTPUT_LENGTH, OUTPUT, class_name, column_place, csv_lines
from .form import MAX_BYTES, MAX_CLASSES, parse_json

Row = tuple[Any, Sequence[Any]]  # a label and its votes
HEAD = b'{"classes":'  # how canonical evidence begins
ROW_NAMES = r"(?i)|Unnamed: [0-9.]+|__\w+__"  # what data frames call an index with no name
NPY_CODES = {"b1": "?", "i1": "b", "u1": "B", "i2": "h", "u2": "H", "i4": "i", "u4": "I"}
NPY_CODES |= {"i8": "q", "u8": "Q", "f2": "e", "f4": "f", "f8": "d"}
ZIP_DAMAGE = (*DAMAGE, zipfile.BadZipFile, zlib.error)


def is_plain(cell: object) -> bool:
    """False if another reader might see another value: a decimal comma, a loose accent."""
    text = str(cell).strip()
    return matches('[^",−\ufeff]+', text) and unicodedata.is_normalized("NFC", text)


def csv_rows(stream: IO[bytes], label: str) -> Iterator[Row]:
    """Only a plain file is read. One that could be read in two ways gets no verdict."""
    header = next(lines := csv_lines(stream))
    column = column_place(header, label)
    if any(matches(ROW_NAMES, name) for name in header):
        raise Unreadable("a column has no name, so it may be an index and not a voter")
    for cells in lines:
        yield cells.pop(column), cells


def npy_rows(archive: zipfile.ZipFile, name: str, dimensions: int) -> Iterator[Sequence[Any]]:
    with archive.open(f"{name}.npy") as stream:
        length = int.from_bytes(stream.read(2 if stream.read(8)[6:7] == b"\x01" else 4), "little")
        header = ast.literal_eval(stream.read(min(length, 1000)).decode())
        kind, shape = header["descr"], header["shape"]
        if len(shape) != dimensions or not (kind[1:] in NPY_CODES or kind[1] in "US"):
            raise Unreadable(f"{name} must be {dimensions}-dimensional, of numbers or text")
        rows, width = shape if dimensions == 2 else (shape[0], 1)
        size, order = int(kind[2:]) * (4 if kind[1] == "U" else 1), kind[0].replace("|", "<")
        codec = "utf-8" if kind[1] == "S" else "utf-32-le" if order == "<" else "utf-32-be"
        columns = stream.read() if header["fortran_order"] else b""
        for row in range(rows if width * size else 0):
            starts = range(row * size, len(columns), rows * size)
            data = b"".join(columns[i : i + size] for i in starts) or stream.read(width * size)
            if kind[1:] in NPY_CODES:
                yield struct.unpack(f"{order}{width}{NPY_CODES[kind[1:]]}", data)
            else:
                cells = struct.unpack(f"{size}s" * (len(data) // size or 1), data)
                yield [cell.decode(codec).rstrip("\0") for cell in cells]


def npz_rows(stream: IO[bytes], label: str) -> Iterator[Row]:
    with zipfile.ZipFile(stream) as archive:
        named = label != "label" and f"{label}.npy" in archive.namelist()
        labels = (cells[0] for cells in npy_rows(archive, label if named else "labels", 1))
        yield from zip(labels, npy_rows(archive, "votes", 2), strict=True)


@dataclass(frozen=True)
class Layout:
    """The head of canonical evidence, which fixes how its rows are written."""

    classes: list[str]
    kind: str
    voters: int

    def head(self) -> bytes:
        return canonical(asdict(self)) + b"\n"

    def codes(self) -> tuple[str, str]:
        """The `struct` formats of a label and of a row's votes."""
        index = "B" if len(self.classes) <= 256 else "H"
        cells = self.voters * (len(self.classes) if self.kind == "soft" else 1)
        return f"<{index}", f"<{cells}" + {"hard": index, "soft": "I"}.get(self.kind, "d")

    def encode(self, label: int, votes: Sequence[Any]) -> bytes:
        label_code, votes_code = self.codes()
        if self.kind != "rational":
            return struct.pack(label_code, label) + struct.pack(votes_code, *votes)
        # Decimal prints an integer of any length, and int does not.
        lines = "".join(f"{Decimal(x.numerator)}/{Decimal(x.denominator)}\n" for x in votes)
        return struct.pack(label_code, label) + lines.encode()

    def decode(self, stream: IO[bytes]) -> Iterator[Row]:
        """Rows with classes by name, since a hard shard may list fewer than the certificate."""
        label_code, votes_code = self.codes()

        def name(index: int) -> str:
            require(index < len(self.classes), f"the index {index} is not a class")
            return self.classes[index]

        while label := stream.read(struct.calcsize(label_code)):
            votes: Sequence[Any]
            if self.kind == "rational":
                votes = [stream.readline(MAX_OUTPUT_LENGTH).decode() for _ in range(self.voters)]
            else:
                votes = struct.unpack(votes_code, stream.read(struct.calcsize(votes_code)))
            votes = list(map(name, votes)) if self.kind == "hard" else votes
            yield name(*struct.unpack(label_code, label)), votes

    def output(self, cell: Any) -> float | Fraction:
        if isinstance(cell, str):
            if not matches(OUTPUT, cell.strip(), MAX_OUTPUT_LENGTH):
                raise Unreadable(f"{cell!r:.60} is not a number")
            if self.kind == "rational" or "/" in cell:
                above, _, below = cell.partition("/")
                cell = Fraction(Decimal(above)) / int(Decimal(below or 1))
        return Fraction(cell) if self.kind == "rational" else float(cell) + 0.0  # −0 becomes +0

    def cells(self, stream: IO[bytes], label: str) -> Iterator[Row]:
        """The rows of canonical evidence, an NPZ file or a CSV file."""
        stream.seek(0)
        start = stream.read(len(HEAD))
        stream.seek(0)
        if start.startswith(HEAD):
            own = Layout(**parse_json(stream.readline(MAX_BYTES)))
            wanted = replace(self, classes=own.classes) if self.kind == "hard" else self
            require(own == wanted, "it has other classes, voters or kind of votes")
            return own.decode(stream)
        if self.kind == "soft":
            raise NotVotes("soft votes can be read only as canonical evidence")
        return npz_rows(stream, label) if start.startswith(b"PK\3\4") else csv_rows(stream, label)

    def rows(self, stream: IO[bytes], label: str) -> Iterator[Row]:
        """The file's rows, with classes as indices and outputs as exact numbers."""
        indices = {name: index for index, name in enumerate(self.classes)}

        @lru_cache(maxsize=MAX_CLASSES)
        def index(cell: object) -> int:
            if class_name(cell) not in indices:
                problem = NotVotes if is_plain(cell) else Unreadable
                raise problem(f"{cell!r:.60} is not a class of the certificate")
            return indices[class_name(cell)]

        readers: dict[str, Callable[[Any], Any]] = {"hard": index, "soft": int}
        width = self.voters * (len(self.classes) if self.kind == "soft" else 1)
        for number, (cell, cells) in enumerate(self.cells(stream, label), 1):
            if len(cells) != width:
                raise NotVotes(f"it has {len(cells)} voters, not {self.voters}")
            try:
                yield index(cell), list(map(readers.get(self.kind, self.output), cells))
            except (Invalid, Unreadable) as error:
                raise type(error)(f"in row {number}, {error}") from None
