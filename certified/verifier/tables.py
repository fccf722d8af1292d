"""The cells of a CSV file, an NPZ file or canonical evidence, row by row."""

import ast
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from decimal import Decimal
from typing import IO, Any

from .basics import NotVotes, Unreadable, canonical, matches, require
from .cells import DAMAGE, MAX_OUTPUT_LENGTH, column_place, csv_lines
from .form import MAX_BYTES, parse_json

Row = tuple[Any, Sequence[Any]]  # a label and its votes
HEAD = b'{"classes":'  # how canonical evidence begins
ROW_NAMES = r"(?i)|Unnamed: [0-9.]+|__\w+__"  # what data frames call an index with no name
NPY_CODES = {"b1": "?", "i1": "b", "u1": "B", "i2": "h", "u2": "H", "i4": "i", "u4": "I"}
NPY_CODES |= {"i8": "q", "u8": "Q", "f2": "e", "f4": "f", "f8": "d"}
NPY_BLOCK = 2**16  # bytes read at once
ZIP_DAMAGE = (*DAMAGE, zipfile.BadZipFile, zlib.error)


def table_form(stream: IO[bytes]) -> str:
    """One of "canonical", "npz" and "csv". The stream is left at its start."""
    stream.seek(0)
    start = stream.read(len(HEAD))
    stream.seek(0)
    return "canonical" if start == HEAD else "npz" if start.startswith(b"PK\3\4") else "csv"


def csv_table(stream: IO[bytes], label: str) -> tuple[list[str], Iterator[Row]]:
    """The names of the columns besides the label, and the rows. Only a plain file is read."""
    stream.seek(0)
    header = next(lines := csv_lines(stream))
    column = column_place(header, label)
    if any(matches(ROW_NAMES, name) for name in header):
        raise Unreadable("a column has no name, so it may be an index")
    return header[:column] + header[column + 1 :], ((cells.pop(column), cells) for cells in lines)


def npy_bytes(
    stream: IO[bytes], rows: int, width: int, size: int, by_column: bool
) -> Iterator[bytes]:
    """The bytes of each row, whose cells have this size."""
    length = width * size
    if by_column:
        columns = stream.read()
        for row in range(rows):
            starts = range(row * size, len(columns), rows * size)
            cells = (columns[i : i + size] for i in starts)
            yield columns[row::rows] if size == 1 else b"".join(cells)
    else:
        height = NPY_BLOCK // length + 1
        for first in range(0, rows, height):
            wanted = min(height, rows - first) * length
            block = stream.read(wanted)
            yield from (block[i : i + length] for i in range(0, wanted, length))


def npy_rows(archive: zipfile.ZipFile, name: str, dimensions: int) -> Iterator[Sequence[Any]]:
    """Numbers of one byte come as a memoryview, so that a row can be translated at once."""
    with archive.open(f"{name}.npy") as stream:
        length = int.from_bytes(stream.read(2 if stream.read(8)[6:7] == b"\x01" else 4), "little")
        header = ast.literal_eval(stream.read(min(length, 1000)).decode())
        kind, shape = header["descr"], header["shape"]
        if len(shape) != dimensions or not (kind[1:] in NPY_CODES or kind[1] in "US"):
            raise Unreadable(f"{name} must be {dimensions}-dimensional, of numbers or text")
        rows, width = shape if dimensions == 2 else (shape[0], 1)
        size, order = int(kind[2:]) * (4 if kind[1] == "U" else 1), kind[0].replace("|", "<")
        codec = "utf-8" if kind[1] == "S" else "utf-32-le" if order == "<" else "utf-32-be"
        code: Any = NPY_CODES.get(kind[1:])
        if width * size <= 0:
            return
        for data in npy_bytes(stream, rows, width, size, header["fortran_order"]):
            if len(data) != width * size:
                raise Unreadable(f"{name} does not have the size that it states")
            if code is None:
                cells = struct.unpack(f"{size}s" * width, data)
                yield [cell.decode(codec).rstrip("\0") for cell in cells]
            elif size == 1:
                yield memoryview(data).cast(code)
            else:
                yield struct.unpack(f"{order}{width}{code}", data)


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

    @property
    def width(self) -> int:
        """The number of cells in a row, besides the label."""
        return self.voters * (len(self.classes) if self.kind == "soft" else 1)

    @property
    def single(self) -> bool:
        """Whether this is one model's predictions, with nothing to weigh."""
        return self.kind == "hard" and self.voters == 1

    @property
    def noun(self) -> str:
        return "predictions" if self.single else "votes"

    def head(self) -> bytes:
        return canonical(asdict(self)) + b"\n"

    def codes(self) -> tuple[str, str]:
        """The `struct` formats of a label and of a row's votes."""
        index = "B" if len(self.classes) <= 256 else "H"
        return f"<{index}", f"<{self.width}" + {"hard": index, "soft": "I"}.get(self.kind, "d")

    def encoder(self) -> Callable[[int, Sequence[Any]], bytes]:
        """A function from a label and its votes to their canonical bytes."""
        label_code, votes_code = self.codes()

        def encode(label: int, votes: Sequence[Any]) -> bytes:
            if self.kind == "rational":
                # Decimal prints an integer of any length, and int does not.
                lines = (f"{Decimal(x.numerator)}/{Decimal(x.denominator)}\n" for x in votes)
                votes = "".join(lines).encode()
            elif not isinstance(votes, bytes):
                votes = struct.pack(votes_code, *votes)
            return struct.pack(label_code, label) + votes

        return encode

    def decode(self, stream: IO[bytes]) -> Iterator[Row]:
        """Rows with classes by name, since a hard shard may list fewer than the certificate."""
        label_code, votes_code = self.codes()

        def names(indices: Sequence[int]) -> list[str]:
            require(max(indices) < len(self.classes), f"the index {max(indices)} is not a class")
            return [self.classes[index] for index in indices]

        while label := stream.read(struct.calcsize(label_code)):
            votes: Sequence[Any]
            if self.kind == "rational":
                votes = [stream.readline(MAX_OUTPUT_LENGTH).decode() for _ in range(self.voters)]
            else:
                votes = struct.unpack(votes_code, stream.read(struct.calcsize(votes_code)))
            votes = names(votes) if self.kind == "hard" else votes
            yield names(struct.unpack(label_code, label))[0], votes

    def cells(self, stream: IO[bytes], label: str) -> Iterator[Row]:
        """The rows of canonical evidence, an NPZ file or a CSV file."""
        form = table_form(stream)
        if form == "canonical":
            own = Layout(**parse_json(stream.readline(MAX_BYTES)))
            wanted = replace(self, classes=own.classes) if self.kind == "hard" else self
            require(own == wanted, f"it has other classes, columns or kind of {self.noun}")
            return own.decode(stream)
        if form == "csv":
            return csv_table(stream, label)[1]
        if self.kind == "soft":
            raise NotVotes("soft votes can be read only as CSV or as canonical evidence")
        return npz_rows(stream, label)
