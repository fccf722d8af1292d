"""CSV and its relatives, as a grid."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from certified.data.evidence.table import Array
from certified.data.readers import limits
from certified.data.readers.grid import Block, Row, all_cleaned, block_of, cleaned, where
from certified.data.readers.plain import split_columns, split_plain
from certified.data.readers.text import Text
from certified.errors import InputError

DELIMITERS = (",", ";", "\t", "|", " ")

# Each quoted cell of a line is matched whole, so that nothing inside one is taken for its end.
_SPACE_AROUND_QUOTES = {
    mark: re.compile(f'(?<![^{mark}]) *("(?:[^"]|"")*+"?)(?: +(?![^{mark}]))?')
    for mark in DELIMITERS
}


@dataclass(frozen=True)
class Delimited:
    text: Text
    delimiter: str
    # In a single column, pandas writes a missing value as "" so that it is no empty row.
    keeps_quoted_empty: bool = False
    unit: str = "line"

    @property
    def name(self) -> str:
        return self.text.name

    def rows(self) -> Iterator[Row]:
        parser = _Parser(self)
        for piece in parser.pieces:
            for line, cells in parser.rows(piece):
                yield Row(line, all_cleaned(cells))

    def blocks(self, start: int, width: int, only: list[int] | None = None) -> Iterator[Block]:
        parser = _Parser(self)
        for piece in parser.pieces:
            *above, piece = piece.split("\n", max(start - 1 - parser.line, 0))
            parser.line += len(above)
            if not piece:
                continue
            if (block := parser.plain_block(piece, width, only)) is not None:
                yield block
            elif rows := list(parser.rows(piece)):
                yield block_of(self, rows, width)


class _Parser:
    """One pass over a file. `line` counts the lines consumed."""

    def __init__(self, grid: Delimited) -> None:
        self._grid = grid
        self._empty_rows = 0
        self._last_line = 0
        self._text = ""
        self._inside_quotes = False
        self.pieces = grid.text.pieces()
        self.line = 0

    def plain_block(self, piece: str, width: int, only: list[int] | None) -> Block | None:
        """None if any row needs a closer look, which `rows` then gives it."""
        if only:
            cells = split_columns(piece, self._grid.delimiter, width, only)
            return Block(self._taken(len(cells[0])), np.empty(0), [], [], cells) if cells else None
        found = split_plain(piece, self._grid.delimiter)
        if found is None or found[0].shape[1] < width:
            return None
        codes, symbols = found[0], all_cleaned(found[1])
        if "" in symbols:
            filled = np.array([bool(symbol) for symbol in symbols])[codes]
            if filled[:, width:].any() or not filled.any(axis=1).all():
                return None
        elif codes.shape[1] > width:
            return None
        return Block(self._taken(len(codes)), codes[:, :width], symbols, found[1])

    def _taken(self, count: int) -> Array:
        self.line += count
        self._empty_rows = 0
        return np.arange(self.line - count + 1, self.line + 1)

    def rows(self, piece: str) -> Iterator[Row]:
        """The rows of `piece`, and of the pieces into which a quoted cell runs on."""
        mark = self._grid.delimiter
        lines = self._lines(piece)
        reader = csv.reader(lines, delimiter=mark, skipinitialspace=mark == " ", strict=True)
        before = self.line
        self._last_line = before + piece.count("\n")
        while self.line < self._last_line:
            line, self._inside_quotes = self.line + 1, False
            try:
                cells = next(reader)
            except csv.Error as error:
                raise InputError(f"{where(self._grid, line)}: {_explained(error)}") from None
            self.line = before + reader.line_num
            if len(cells) > limits.COLUMNS:
                limits.check_table(self._grid.name, 1, len(cells))
            if any(map(cleaned, cells)) or (self._grid.keeps_quoted_empty and self._text == '""'):
                self._empty_rows = 0
                yield Row(line, cells)
            else:
                self._count_empty(cells)

    def _count_empty(self, cells: list[str]) -> None:
        # Long rows count for more, so that a file of bare separators is refused as soon.
        self._empty_rows += 1 + len(cells) // 256
        if self._empty_rows > limits.EMPTY_ROWS:
            limits.check(
                self._grid.name, self._empty_rows, limits.EMPTY_ROWS, "empty rows in a run"
            )

    def _lines(self, piece: str) -> Iterator[str]:
        while piece:
            for text in piece[:-1].split("\n"):
                self._text = self._unpadded(text)
                # Only a quoted cell makes the reader ask for a second line of one row.
                self._inside_quotes = True
                yield self._text + "\n"
            piece = next(self.pieces, "")
            self._last_line += piece.count("\n")

    def _unpadded(self, text: str) -> str:
        if self._grid.delimiter == " " or not ('" ' in text or ' "' in text):
            return text
        opening = '"' * self._inside_quotes
        pattern = _SPACE_AROUND_QUOTES[self._grid.delimiter]
        return pattern.sub(r"\1", opening + text)[len(opening) :]


def _explained(error: csv.Error) -> str:
    if "end of data" in str(error):
        return 'a quote (") opens here and is never closed'
    if "field limit" in str(error):
        return (
            f"a cell is over {csv.field_size_limit():,} characters long, or a quote is not closed"
        )
    return 'a quote (") is out of place; inside a quoted cell it must be doubled'
