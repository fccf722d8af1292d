"""Rows of text cells: what a CSV file and a sheet of a workbook have in common."""

import itertools
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from certified.data.evidence.table import Array
from certified.data.readers.messages import counted, quoted
from certified.errors import InputError


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def extent(self) -> int:
        """The number of cells up to the last that is not empty."""
        return next((at for at in range(len(self.cells), 0, -1) if self.cells[at - 1]), 0)


@dataclass(frozen=True)
class Block:
    """Rows of one width. Cell (i, j) is `symbols[codes[i, j]]`, and row i is on `lines[i]`.

    `raw` are the symbols before they were `cleaned`. A reader that was asked for only some
    columns may give `cells`, an array of raw bytes for each, in place of all that.
    """

    lines: Array
    codes: Array
    symbols: list[str]
    raw: list[str]
    cells: list[Array] | None = None


class Grid(Protocol):
    """Empty rows are left out, and cells are `cleaned`."""

    @property
    def name(self) -> str: ...

    @property
    def unit(self) -> str:
        """What users call a row's number: "line" or "row"."""

    def rows(self) -> Iterator[Row]: ...

    def blocks(self, start: int, width: int, only: list[int] | None = None) -> Iterator[Block]:
        """The rows from line `start` on, which must each have `width` cells."""


def where(grid: Grid, line: int) -> str:
    return f"{grid.name}, {grid.unit} {line}"


def cleaned(cell: str) -> str:
    cell = cell.strip()
    # A byte-order mark stands inside files that were joined end to end.
    return cell if cell.isascii() else unicodedata.normalize("NFC", cell.strip("\ufeff"))


def all_cleaned(cells: list[str]) -> list[str]:
    return list(map(str.strip if "".join(cells).isascii() else cleaned, cells))


def fitted(grid: Grid, row: Row, width: int) -> list[str]:
    """The row's `width` cells. Only empty cells may follow them."""
    if len(row.cells) == width:
        return row.cells
    extra = next((cell for cell in row.cells[width:] if cleaned(cell)), None)
    if len(row.cells) > width and extra is None:
        return row.cells[:width]
    found = len(row.cells) if extra is None else row.extent
    raise InputError(
        f"{where(grid, row.line)}: the row has {counted(found, 'cell')} but the table has "
        f"{counted(width, 'column')}; "
        + (
            f"it starts with {quoted(row.cells[0])}"
            if extra is None
            else f"{quoted(extra)} is extra"
        )
    )


def block_of(grid: Grid, rows: Sequence[Row], width: int) -> Block:
    index: dict[str, int] = defaultdict(itertools.count().__next__)
    cells: Iterable[str] = itertools.chain.from_iterable(fitted(grid, row, width) for row in rows)
    codes = np.fromiter(map(index.__getitem__, cells), np.int32, len(rows) * width)
    lines = np.array([row.line for row in rows])
    return Block(lines, codes.reshape(len(rows), width), all_cleaned(list(index)), list(index))
