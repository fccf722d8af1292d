"""A small table of recorded values, whole and with its digits as they were printed."""

from collections.abc import Sequence
from dataclasses import dataclass

from certified.data.evidence.ids import is_index_name
from certified.data.readers import limits
from certified.data.readers.delimited import Delimited
from certified.data.readers.grid import Grid, Row, fitted
from certified.data.readers.layout import (
    Head,
    Layout,
    find_layout,
    fullest,
    heads,
    layout_at,
    refuse_several_sheets,
)
from certified.data.readers.messages import quoted
from certified.data.readers.names import find_name
from certified.data.readers.numbers import Spelling, ambiguous_number, looks_numeric
from certified.data.readers.options import DEFAULTS, ReadOptions
from certified.data.readers.parquet import ParquetFile
from certified.data.readers.source import Source
from certified.errors import InputError
from certified.system.files import PathLike


@dataclass(frozen=True)
class Records:
    source: str
    header: tuple[str, ...]
    rows: tuple[Row, ...]
    unit: str = "line"

    def column(self, name: str) -> int | None:
        """The position of `name` in the header, in any letter case."""
        found = find_name(name, self.header)
        if len(found) > 1:
            raise InputError(f"{self.source} has {len(found)} columns named {quoted(name)}")
        return found[0] if found else None

    def place(self, row: Row, column: int | None = None) -> str:
        line = f"{self.source}, {self.unit} {row.line}"
        return line if column is None else f"{line}, column {quoted(self.header[column])}"


def read_records(
    path: PathLike, columns: Sequence[str] = (), options: ReadOptions = DEFAULTS
) -> Records:
    """`columns` are names that the header may hold, by which it is told from a title.

    Columns without a name, such as a pandas index, are left out.
    """
    source = Source(path)
    if source.format == "parquet":
        raw = parquet_records(source)
    elif source.format in ("npy", "npz"):
        raise InputError(f"{source.name} has no header; save it as CSV, xlsx or Parquet")
    else:
        candidates = heads(source, options)
        layout = find_layout(candidates, columns) or _unnamed_layout(candidates)
        grid, width = layout.grid, len(layout.header)
        rows = [
            Row(r.line, fitted(grid, r, width)) for r in all_rows(grid) if r.line >= layout.start
        ]
        raw = Records(grid.name, tuple(layout.header), tuple(rows), grid.unit)
    named = [at for at, name in enumerate(raw.header) if not is_index_name(name)]
    spelling = Spelling({row.cells[at] for row in raw.rows for at in named}, options.decimal)
    for row in raw.rows:
        for at in named:
            if spelling.is_ambiguous(row.cells[at]):
                raise ambiguous_number(raw.place(row, at), row.cells[at])
    return Records(
        raw.source,
        tuple(raw.header[at] for at in named),
        tuple(Row(row.line, [spelling.number(row.cells[at]) for at in named]) for row in raw.rows),
        raw.unit,
    )


def all_rows(grid: Grid) -> list[Row]:
    if isinstance(grid, Delimited):
        limits.check(
            grid.name, grid.text.filled_lines(limits.LIST_CELLS), limits.LIST_CELLS, "cells"
        )
    rows, cells = [], 0
    for row in grid.rows():
        rows.append(row)
        cells += len(row.cells)
        if cells > limits.LIST_CELLS:
            limits.check(grid.name, cells, limits.LIST_CELLS, "cells")
    return rows


def parquet_records(source: Source, exact: bool = False) -> Records:
    """A float is its shortest decimal or, if `exact`, its whole binary value."""
    file = ParquetFile(source)
    limits.check(file.name, file.rows * len(file.header), limits.LIST_CELLS, "cells")
    cells = (
        list(row)
        for batch in file.batches(2**16, range(len(file.header)))
        for row in zip(*(file.as_text(column, exact) for column in batch), strict=True)
    )
    rows = tuple(Row(number, row) for number, row in enumerate(cells, 1))
    return Records(file.name, tuple(file.header), rows, "row")


def numeric_head(candidates: Sequence[Head]) -> Head:
    """The reading with the most numbers. Only one sheet may have any."""
    refuse_several_sheets([head for head in candidates if any(map(has_number, head.rows))])
    return fullest(candidates)


def has_number(row: Row) -> bool:
    return any(map(looks_numeric, row.cells))


def _unnamed_layout(candidates: Sequence[Head]) -> Layout:
    """The header is the last row before the first that has a number."""
    head = numeric_head(candidates)
    first = next((at for at, row in enumerate(head.rows) if has_number(row)), len(head.rows))
    if first == 0:
        raise InputError(f"{head.grid.name} needs a header that names its columns")
    return layout_at(head, first - 1)
