"""The cells of a CSV file, and the one name of a class."""

import csv
import io
import math
import shutil
import struct
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import IO

from .basics import File, Unreadable, matches

WHOLE = r"[+-]?(0|[1-9][0-9]*)(\.[0-9]*)?([eE][+-]?[0-9]{1,3})?"
OUTPUT = r"[+-]?([0-9]+/[0-9]+|([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,4})?)"
MAX_OUTPUT_LENGTH = 2**17
MARKED = r"(?s)'+(\s*[=+\-@＝＋－＠]|[\t\r\n]).*"  # so that a spreadsheet sees no formula
# What the standard library raises on a damaged file.
DAMAGE = (
    *(OSError, EOFError, ValueError, LookupError, TypeError, SyntaxError, ArithmeticError),
    *(RuntimeError, csv.Error, struct.error),
)


def unmarked(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and matches(MARKED, cell, len(cell)) else cell


def class_name(cell: object) -> str:
    text = str(cell).strip()
    if matches(WHOLE, text) and Fraction(text).denominator == 1:
        return str(Fraction(text))
    return {"true": "1", "false": "0"}.get(text.lower(), text)


def nearest(number: Fraction) -> float:
    try:
        return float(number)
    except OverflowError:
        return math.inf if number > 0 else -math.inf


@contextmanager
def seekable(file: File) -> Iterator[IO[bytes]]:
    with Path(file).open("rb") as stream:
        if stream.seekable():
            yield stream
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(stream, copy)
            yield copy


def csv_lines(stream: IO[bytes]) -> Iterator[list[str]]:
    """The header, and then each row."""
    text = io.TextIOWrapper(stream, "utf-8-sig", newline="")
    try:
        lines = filter(None, csv.reader(text, skipinitialspace=True, strict=True))
        yield (header := [unmarked(name.strip()) for name in next(lines, [])])
        for number, cells in enumerate(lines, 1):
            if len(cells) != len(header):
                raise Unreadable(f"row {number} has {len(cells)} cells, not {len(header)}")
            yield cells
    finally:
        if not stream.closed:
            text.detach()


def column_place(header: list[str], name: str) -> int:
    if header.count(name) != 1:
        raise Unreadable(f"its first line must name one column {name!r}, between commas")
    return header.index(name)


def csv_columns(stream: IO[bytes], names: Sequence[str]) -> Iterator[list[str]]:
    """Each row's cells in these columns."""
    header = next(lines := csv_lines(stream))
    places = [column_place(header, name.strip()) for name in names]
    for cells in lines:
        yield [cells[place] for place in places]
