"""Finding the table in a file: its delimiter or sheet, its header, and the title above that."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from certified.data.readers.delimited import DELIMITERS, Delimited
from certified.data.readers.grid import Grid, Row, fitted, where
from certified.data.readers.limits import is_exceeded
from certified.data.readers.messages import listed, note, quoted
from certified.data.readers.names import folded
from certified.data.readers.numbers import looks_numeric
from certified.data.readers.options import ReadOptions
from certified.data.readers.source import NoRowsError, Source
from certified.data.readers.text import Text
from certified.data.readers.workbook import Worksheet, worksheets
from certified.errors import InputError

HEAD_ROWS = 100
_HEAD_CELLS = 200_000
_SAMPLE_ROWS = 1000
_SAMPLE_CELLS = 100_000
_LEAST_SAMPLE_ROWS = 20
_TOTALS = frozenset(["total", "totals", "grand total", "sum", "mean", "average"])


@dataclass(frozen=True)
class Head:
    """The first rows of a grid, and the error that ended them early, if one did."""

    grid: Grid
    rows: list[Row]
    error: InputError | None


@dataclass(frozen=True)
class Layout:
    """`header` has "" for a column without a name. `sample` is the first rows below it."""

    grid: Grid
    header: list[str]
    sample: list[Row]

    @property
    def start(self) -> int:
        return self.sample[0].line

    def place(self, line: int, column: int) -> str:
        name = self.header[column]
        return f"{where(self.grid, line)}, column {quoted(name) if name else column + 1}"


def heads(source: Source, options: ReadOptions) -> list[Head]:
    """One for each way to read the file: for each sheet, or for each delimiter."""
    if source.format == "xlsx":
        return [_head(sheet) for sheet in worksheets(source, options.sheet)]
    text = Text(source, options.encoding)
    first = next(text.pieces())
    present = [delimiter for delimiter in DELIMITERS if delimiter in first or delimiter == ","]
    return [_head(Delimited(text, delimiter)) for delimiter in present]


def _head(grid: Grid) -> Head:
    rows: list[Row] = []
    cells = 0
    try:
        for row in itertools.islice(grid.rows(), HEAD_ROWS):
            rows.append(row)
            cells += len(row.cells)
            if cells > _HEAD_CELLS and len(rows) > 2:
                break
    except InputError as error:
        if is_exceeded(error):
            raise
        return Head(grid, rows, error)
    return Head(grid, rows, None)


def find_layout(candidates: Sequence[Head], wanted: Sequence[str]) -> Layout | None:
    """The table whose header has the most of the `wanted` names, or None if none has any."""
    keys = {folded(name) for name in wanted}
    found = []
    for head in candidates:
        scores = [_score(row, keys) for row in head.rows]
        if scores and max(scores)[0]:
            found.append((max(scores), head, scores.index(max(scores))))
    if not found:
        return None
    most = max(score[0] for score, _, _ in found)
    found = [entry for entry in found if entry[0][0] == most]
    refuse_several_sheets([head for _, head, _ in found])
    # Spaces are the last resort: they would find the name in any sentence.
    _, head, at = max(found, key=lambda entry: (not is_spaced(entry[1].grid), entry[0]))
    if is_spaced(head.grid) and not _is_regular(head.rows[at:]):
        return None
    return layout_at(head, at)


def _score(row: Row, keys: set[str]) -> tuple[int, int]:
    return len(keys & {folded(cell) for cell in set(uncommented(row))}), row.filled


def _is_regular(rows: Sequence[Row]) -> bool:
    names = rows[0].filled - (rows[0].cells[0] == "#")
    return len(rows) > 1 and 0 <= rows[1].filled - names <= 1


def is_spaced(grid: Grid) -> bool:
    return isinstance(grid, Delimited) and grid.delimiter == " "


def refuse_several_sheets(candidates: Sequence[Head]) -> None:
    sheets = [head.grid for head in candidates if isinstance(head.grid, Worksheet)]
    if len(sheets) > 1:
        raise InputError(
            f"{sheets[0].source.name} has a table on each of the sheets "
            f"{listed([sheet.title for sheet in sheets])}; choose one with --sheet"
        )


def uncommented(row: Row) -> list[str]:
    """`numpy.savetxt` puts "# " before the header."""
    first, *rest = row.cells
    return [first[2:].lstrip(), *rest] if first.startswith("# ") else row.cells


def layout_at(head: Head, at: int) -> Layout:
    """The table whose header is `head.rows[at]`."""
    grid, row = head.grid, head.rows[at]
    if isinstance(grid, Worksheet):
        grid.refuse_broken_cells()
    header = uncommented(row)[: row.extent]
    if is_spaced(grid) and header[0] == "#":
        header = header[1:]
    skip_title(grid, head.rows[:at], len(header))
    size = max(_LEAST_SAMPLE_ROWS, min(_SAMPLE_ROWS, _SAMPLE_CELLS // len(header)))
    sample = list(itertools.islice(grid.rows(), at + 1, at + 1 + size))
    if not sample:
        raise NoRowsError(f"{grid.name} has a header, on {grid.unit} {row.line}, but no rows")
    if _has_row_names(sample, len(header)):
        header = ["", *header]
    return Layout(grid, header, [Row(r.line, fitted(grid, r, len(header))) for r in sample])


def skip_title(grid: Grid, rows: Sequence[Row], width: int) -> None:
    """Pass over the rows above a header, unless one of them could be a row of the table."""
    for row in rows:
        if row.cells[0].startswith(("# ", "sep=")) or row.cells[0] == "#":
            continue
        full = len(row.cells) >= width and row.filled > max(1, width / 2)
        if full or (all(looks_numeric(cell) for cell in row.cells if cell) and row.filled > 1):
            raise InputError(
                f"{where(grid, row.line)}: this looks like a row of the table, but it is above the "
                'header; move it below, or start it with "# " if it is a title'
            )
    if rows := [row for row in rows if not row.cells[0].startswith("sep=")]:
        first, last = rows[0].line, rows[-1].line
        span = f"{grid.unit} {first}" if first == last else f"{grid.unit}s {first} to {last}"
        note(f"{grid.name}: skipped the title on {span}")


def refuse_second_header(layout: Layout, used: Sequence[int]) -> None:
    """A row of units, types or dashes would count as an example that every model gets right."""
    first = {layout.sample[0].cells[at] for at in used} - {""}
    rest = {row.cells[at] for row in layout.sample[1:] for at in used}
    if not first or not rest or first & rest or any(map(_is_value, first)):
        return
    dashes = not any(character.isalnum() for cell in first for character in cell)
    if all(map(_is_value, rest)) or (dashes and any(map(str.isalnum, rest))):
        raise InputError(
            f"{where(layout.grid, layout.start)}: this row holds only "
            f"{listed(sorted(first), 3)}, unlike the rows below, so it looks like part of the "
            "header; remove it, or move it down if it is an example"
        )


def _is_value(cell: str) -> bool:
    return looks_numeric(cell) or cell.lower() in ("true", "false")


def refuse_totals(layout: Layout, last_line: int, first_cell: str) -> None:
    earlier = (cell for row in layout.sample[:-1] for cell in row.cells)
    if first_cell.casefold().rstrip(":") in _TOTALS and first_cell not in earlier:
        raise InputError(
            f"{where(layout.grid, last_line)}: the last row starts with {quoted(first_cell)}, so "
            "it is not an example; remove it"
        )


def _has_row_names(sample: Sequence[Row], width: int) -> bool:
    """R's `write.table` numbers the rows in a column that the header leaves out."""
    return len(sample) > 2 and all(
        row.extent == width + 1 and row.cells[0] == str(number)
        for number, row in enumerate(sample, 1)
    )


def fullest(candidates: Sequence[Head]) -> Head:
    """The reading that looks most like a table, when no known name points to one."""
    best = max(candidates, key=_tabularity)
    if not best.rows:
        raise best.error or InputError(f"{best.grid.name} is empty")
    return best


def _tabularity(head: Head) -> tuple[bool, bool, float, bool, int]:
    if not head.rows:
        return False, False, 0, False, 0
    numbers = [sum(map(looks_numeric, row.cells)) for row in head.rows]
    last_share = numbers[-1] / head.rows[-1].filled
    return True, any(numbers), last_share, not is_spaced(head.grid), sum(numbers)


def labelled_layout(source: Source, options: ReadOptions) -> Layout:
    candidates = heads(source, options)
    if layout := find_layout(candidates, [options.label]):
        return layout
    head = max(candidates, key=lambda h: (not is_spaced(h.grid), sum(r.filled for r in h.rows)))
    if head.error or not head.rows:
        raise head.error or InputError(f"{source.name} is empty")
    row = max(head.rows, key=lambda row: row.filled + (row.cells[0] == ""))
    raise InputError(
        f"{head.grid.name} has no column {quoted(options.label)}: {head.grid.unit} {row.line} has "
        f"{listed(row.cells[: row.extent])}. The table needs a header; name its column of true "
        "classes with --label"
    )
