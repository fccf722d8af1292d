"""Finding a list of numbers in rows of text: a column, a row, or pairs of name and value."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from certified.data.evidence.ids import is_index_name
from certified.data.readers.delimited import Delimited
from certified.data.readers.grid import Grid, Row, fitted, where
from certified.data.readers.layout import Head, skip_title, uncommented
from certified.data.readers.messages import listed, note, quoted
from certified.data.readers.names import folded
from certified.data.readers.numbers import looks_numeric
from certified.data.readers.options import ReadOptions
from certified.data.readers.records import Records, all_rows, has_number, numeric_head
from certified.data.readers.workbook import Worksheet
from certified.data.readers.writing import unescaped
from certified.errors import InputError

_POSITION_NAMES = ("voter", "index", "position", "column", "tree", "estimator")
# Such as 0.5x, 12% or "about 0.5": a value to refuse, and not a heading to pass over.
_MISTYPED = re.compile(r"[+\-−(]?[.,]?\d\S*|\S+ ?[ +\-−]\d+[.,]\d+")


@dataclass(frozen=True)
class Entries:
    """Values as the file has them, their names if it gives any, and the place of each."""

    values: list[Any]
    keys: list[str] | None
    place: Callable[[int], str]


def headings(what: str) -> tuple[str, str]:
    singular = what.removesuffix("s")
    return singular, singular + "s"


def grid_entries(
    candidates: Sequence[Head], what: str, names: Sequence[str] | None, options: ReadOptions
) -> Entries:
    grid = _choose_grid(candidates, what)
    if isinstance(grid, Delimited):
        grid = replace(grid, keeps_quoted_empty=True)
    elif isinstance(grid, Worksheet):
        grid.refuse_broken_cells()
    rows = all_rows(grid)
    if isinstance(grid, Delimited) and grid.delimiter == ",":
        rows = _column_of_decimal_commas(grid, rows, names, options.decimal) or rows
    start = _first_data_row(rows, what, names)
    if start == len(rows):
        raise InputError(f"{grid.name} holds no numbers, only {listed(rows[-1].cells)}")
    width = max(1, rows[start].extent)
    header = None
    if rows[start].filled == 1 and not has_number(rows[start]):
        width = len(rows[start].cells)
    if start and _is_header(rows[start - 1], rows[start], what):
        header = uncommented(rows[start - 1])[: rows[start - 1].extent]
        width = len(header)
    skip_title(grid, rows[: start - (header is not None)], max(2, width))
    body = tuple(Row(row.line, fitted(grid, row, width)) for row in rows[start:])
    if names is None and body[-1].line - body[0].line >= len(body):
        note(f"{grid.name}: skipped empty rows between the {what}, and found {len(body):,} rows")
    records = Records(grid.name, tuple(header or [""] * width), body, grid.unit)
    return record_entries(records, what, names)


def _choose_grid(candidates: Sequence[Head], what: str) -> Grid:
    named = [head for head in candidates if any(_heads_values(row, what) for row in head.rows)]
    if len(named) == 1 and isinstance(named[0].grid, Worksheet):
        return named[0].grid
    # Where a semicolon, tab or bar sets off the last number, the commas are decimal commas.
    split = [
        head
        for head in candidates
        if isinstance(head.grid, Delimited) and head.grid.delimiter in ";\t|"
        if head.rows and len(head.rows[-1].cells) > 1 and has_number(head.rows[-1])
    ]
    return numeric_head(split or candidates).grid


def _heads_values(row: Row, what: str) -> bool:
    return any(folded(cell) in headings(what) for cell in uncommented(row))


def _column_of_decimal_commas(
    grid: Grid, rows: Sequence[Row], names: Sequence[str] | None, mark: str | None
) -> list[Row] | None:
    """The rows joined again, if `0,25` was wrongly split for want of any other separator."""
    joined = [Row(row.line, [",".join(row.cells[: row.extent])]) for row in rows]
    start = next((at for at, row in enumerate(joined) if has_number(row)), len(rows))
    cells = [row.cells[0] for row in joined[start:]]
    split = [row.extent == 2 for row in rows[start:]]
    if mark == "point" or not any(split) or not all(map(looks_numeric, cells)):
        return None
    if cells[0] == ",0" or (start and len(rows[start - 1].cells) > 1):
        return None
    if mark == "comma" or start or not all(split):
        return joined
    if len(cells) == 1 and names is not None:
        return joined if len(names) == 1 else None
    if len(cells) > 1 and not _could_be_keys([row.cells[0] for row in rows], names):
        return joined
    raise InputError(
        f"{where(grid, rows[0].line)}: {quoted(cells[0])} is one number with --decimal comma "
        "and two cells with --decimal point; say which"
    )


def _could_be_keys(cells: Sequence[str], names: Sequence[str] | None) -> bool:
    positions = [{str(first + at) for at in range(len(cells))} for first in (0, 1)]
    return set(cells) in (*positions, set(names or ()))


def _first_data_row(rows: Sequence[Row], what: str, names: Sequence[str] | None) -> int:
    """The first row that has a value or a voter's name, unless that row is itself a header."""
    known = {folded(name) for name in names or ()}
    start = next((at for at, row in enumerate(rows) if _is_data(row, known, what)), len(rows))
    if start >= len(rows) - 1 or (start and _heads_values(rows[start - 1], what)):
        return start
    cells = [folded(unescaped(cell)) for cell in uncommented(rows[start]) if cell]
    # Unless told otherwise, pandas names its columns 0, 1, 2 and so on.
    numbered = cells == [str(at) for at in range(len(cells))]
    if numbered and rows[start].cells[:2] == ["", "0"] and rows[start + 1].cells[0]:
        return start + 1
    heads_a_row = (numbered and len(cells) > 2) or (len(cells) > 1 and set(cells) == known)
    return start + (heads_a_row and start == len(rows) - 2)


def _is_data(row: Row, known: set[str], what: str) -> bool:
    first = row.cells[0]
    named = len(row.cells) > 1 and folded(unescaped(first)) in known
    if first.startswith("# ") and not named:
        return False
    if has_number(row) or not row.filled or _MISTYPED.fullmatch(first):
        return True
    return named and not _heads_values(row, what)


def _is_header(row: Row, below: Row, what: str) -> bool:
    if row.cells[0].startswith("sep="):
        return False
    return row.extent == below.extent or (row.extent > below.extent and _heads_values(row, what))


def record_entries(records: Records, what: str, names: Sequence[str] | None) -> Entries:
    header, rows = records.header, records.rows
    used = [at for at, name in enumerate(header) if name or any(row.cells[at] for row in rows)]
    used = used or [0]
    titled = [at for at in used if folded(header[at]) in headings(what)]
    known = {folded(name) for name in names or ()}
    across = len(known) > 1 and known <= {folded(unescaped(name)) for name in header}
    if len(rows) == 1 and len(used) > 1 and (across or not titled):
        first = rows[0].cells[used[0]]
        if across or len(used) > 2 or looks_numeric(first) or folded(first) in headings(what):
            return _row_entries(records, used, what)
    column = titled[0] if titled else _value_column(rows, used)
    others = [at for at in used if at != column]
    key = _key_column(records, others, known) if others else None
    strays = [at for at in others if at != key and not (any(header) and is_index_name(header[at]))]
    if len(titled) > 1 or (not titled and strays):
        raise InputError(
            f"{records.source} has {len(used)} columns; head the one that holds the {what} "
            f"{quoted(headings(what)[0])}, or give a single column or row"
        )
    keys = None if key is None else [row.cells[key] for row in rows]
    return Entries([row.cells[column] for row in rows], keys, lambda at: records.place(rows[at]))


def _row_entries(records: Records, used: list[int], what: str) -> Entries:
    (row,), header = records.rows, records.header
    if any(header):
        used = [at for at in used if not (at == used[0] and is_index_name(header[at]))]
    elif folded(row.cells[used[0]]) in headings(what):
        used = used[1:]
    else:
        used = list(range(used[0], used[-1] + 1))
    return Entries(
        [row.cells[at] for at in used],
        [header[at] for at in used] if any(header) else None,
        lambda at: f"{records.place(row)}, column {used[at] + 1}",
    )


def _value_column(rows: Sequence[Row], used: list[int]) -> int:
    """The last, unless the names come after the numbers."""
    numeric = [at for at in used if any(looks_numeric(row.cells[at]) for row in rows)]
    return numeric[-1] if numeric else used[-1]


def _key_column(records: Records, others: list[int], known: set[str]) -> int | None:
    """The column that says whose each value is, by name or by position, if there is one."""
    header = records.header
    cells = {at: [row.cells[at] for row in records.rows] for at in others}
    # An index may hold the same numbers as the names, but in another order.
    others = sorted(others, key=lambda at: is_index_name(header[at]))
    matches = {at: len(known & {folded(unescaped(cell)) for cell in cells[at]}) for at in others}
    if any(matches.values()):
        return max(others, key=matches.__getitem__)
    for at in others:
        varied = len(set(cells[at])) > 1 or len(cells[at]) == 1 or folded(header[at]) == "voter"
        if varied and not any(map(looks_numeric, cells[at])):
            return at
    for at in others:
        if all(cell.isdigit() for cell in cells[at]):
            if is_index_name(header[at]) or folded(header[at]) in _POSITION_NAMES:
                return at
            if _could_be_keys(cells[at], None):
                if sorted(cells[at], key=int) == cells[at]:
                    return at
                raise InputError(
                    f"{records.source}: column {quoted(header[at])} may give the voters' "
                    "positions; head it 'voter' if it does, and remove it if not"
                )
    return None
