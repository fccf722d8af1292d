"""Calling pandas on a file, and making sure that it sees the rows and columns that we see.

Each function gives one series for every column of the file, in the file's order.
"""

import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import takewhile
from typing import Any

import numpy as np

from certified.data.evidence.table import Array
from certified.data.readers import limits
from certified.data.readers.delimited import Delimited
from certified.data.readers.grid import Row, cleaned, where
from certified.data.readers.labelled import LabelledGrid
from certified.data.readers.messages import note, quoted
from certified.data.readers.numbers import decimal_mark
from certified.data.readers.options import ReadOptions
from certified.data.readers.parquet import ParquetFile
from certified.data.readers.source import Source
from certified.errors import CertifiedError, InputError
from certified.system.extras import require

Arguments = dict[str, Any]

_LATER_DIGITS = re.compile(r"(?<=[\d.,])0|[2-9]")
_MARKED = re.compile(r"[+-]?\d*[.,][\d.,]*([eE][+-]?\d+)?", re.ASCII)


def parquet_columns(source: Source, file: ParquetFile) -> list[Any]:
    with source.open() as stream, _calling(file.name, "read_parquet") as read:
        frame = read(stream)
    others = (cells for _, cells in frame.reset_index(drop=True).items())

    def level(name: str) -> Any:
        values = frame.index.get_level_values(file.index.index(name))
        return values.to_series(name=name).reset_index(drop=True)

    return [level(name) if name in file.index else next(others) for name in file.schema.names]


def grid_columns(
    source: Source, table: LabelledGrid, options: ReadOptions
) -> tuple[list[Any], Array]:
    """The columns of a text file or a sheet, and its labels."""
    grid = table.layout.grid
    *_, header = takewhile(lambda row: row.line < table.layout.start, grid.rows())
    lines, cells, marked = _scan(table, options)
    if isinstance(grid, Delimited):
        arguments = _text_arguments(table, grid, header) | _marks(options, marked)
        frame = _read_text(source, table, arguments, cells)
    else:
        frame = _read_sheet(source, table, header, lines)
    names = {cell: table.spelling.class_name(cell) for cell in set(cells)}
    labels = np.array([names[cell] for cell in cells], dtype=object)
    return [column for _, column in frame.reset_index(drop=True).items()], labels


@contextmanager
def _calling(name: str, function: str) -> Iterator[Callable[..., Any]]:
    pandas = require("pandas", "sklearn", "Reading a model's features")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            yield getattr(pandas, function)
        except (CertifiedError, MemoryError):
            raise
        except Exception as error:
            cause = " ".join(str(error).split())[:300]
            raise InputError(
                f"{name}: pandas.{function}, which reads a model's features, fails: {cause}"
            ) from error
    for warning in caught:
        if warning.category is pandas.errors.DtypeWarning:
            found = str(warning.message).partition(" Specify")[0]
            note(f"{name}: pandas.{function} reads equal cells differently in places: {found}")


def _scan(table: LabelledGrid, options: ReadOptions) -> tuple[Array, list[str], set[str]]:
    """Each row's line and label, and the features with a point or a comma, where that matters."""
    grid, columns = table.layout.grid, table.columns
    lines, marked = [], set[str]()
    labels: list[str] = []
    for block in table.blocks():
        lines.append(block.lines)
        labels += [block.symbols[code] for code in block.codes[:, columns.label].tolist()]
        cells = len(labels) * len(table.layout.header)
        limits.check(table.name, cells, limits.FRAME_CELLS, "cells")
        if isinstance(grid, Delimited) and _has_own_marks(grid, options):
            table.numbers(block)
            used = (block.symbols[code] for code in np.unique(block.codes[:, columns.inputs]))
            # The shape of a number is all that counts, and there are few shapes.
            marked |= {_shape(cell) for cell in used if _MARKED.fullmatch(cell)}
    if "" in labels:
        place = table.place(labels.index(""), None)
        raise InputError(f"{place} is empty, but every row needs a label")
    return np.concatenate(lines), labels, marked


def _shape(number: str) -> str:
    """Only a leading zero tells anything, as it does in 0,125."""
    return _LATER_DIGITS.sub("1", number)


def _has_own_marks(grid: Delimited, options: ReadOptions) -> bool:
    """To pandas' defaults, "2,5" in a file with commas between its cells is text."""
    return options.decimal is not None or grid.delimiter != ","


def _marks(options: ReadOptions, marked: set[str]) -> Arguments:
    shown = options.decimal or decimal_mark(marked)
    if shown is None:
        return {}
    decimal, thousands = (",", ".") if shown == "comma" else (".", ",")
    grouped = re.compile(rf"[+-]?[1-9]\d{{0,2}}([{thousands}]\d{{3}})+([{decimal}]\d*)?")
    having = [shape for shape in marked if thousands in shape]
    arguments = {"decimal": decimal} if shown == "comma" else {}
    # pandas drops this mark wherever it stands, and would read the date 1.2.2020 as a number.
    if having and all(map(grouped.fullmatch, having)):
        arguments["thousands"] = thousands
    return arguments


def _text_arguments(table: LabelledGrid, grid: Delimited, header: Row) -> Arguments:
    """Only those that differ from pandas' defaults."""
    layout, arguments = table.layout, Arguments()
    if grid.delimiter != ",":
        arguments["sep"] = r"\s+" if grid.delimiter == " " else grid.delimiter
    if grid.text.encoding != "utf-8":
        arguments["encoding"] = grid.text.encoding
    has_row_names = layout.header[0] == "" and header.cells[0] != ""
    if has_row_names or (grid.delimiter == " " and header.cells[0] == "#"):
        # The header is one cell short after R's write.table, and one too long after savetxt.
        return arguments | {"skiprows": header.line, "names": table.columns.names}
    first = next(row for row in grid.rows() if row.line == layout.start)
    if grid.delimiter != " " and len(first.cells) > len(header.cells):
        raise InputError(
            f"{where(grid, first.line)}: the row has {len(first.cells)} cells and the header "
            f"{len(header.cells)}, so pandas.read_csv would take the first column for an index and "
            "give every feature its neighbour's values. Remove the separators that end the rows"
        )
    return arguments | ({"skiprows": header.line - 1} if header.line > 1 else {})


def _read_text(source: Source, table: LabelledGrid, arguments: Arguments, labels: list[str]) -> Any:
    def read(**more: Any) -> Any:
        with source.open_expanded() as stream, _calling(table.name, "read_csv") as read_csv:
            return read_csv(stream, **arguments, **more)

    frame = read()
    if arguments:
        listed = ", ".join(f"{key}={value!r}" for key, value in arguments.items() if key != "names")
        note(f"{table.name}: the model gets the features as pandas.read_csv(…, {listed}) has them")
    if frame.shape[1] < len(table.layout.header):
        raise _disagreement(table, 0)
    texts = read(usecols=[table.columns.label], dtype=str, na_filter=False).iloc[:, 0].tolist()
    theirs = [cleaned(text) if isinstance(text, str) else "" for text in texts]
    # A row of bare separators is no example, though pandas keeps it.
    filled = [at for at, text in enumerate(theirs) if text]
    for row, label in enumerate(labels):
        if row >= len(filled) or theirs[filled[row]].split() != label.split():
            raise _disagreement(table, row)
    if len(filled) != len(labels) or len(theirs) != len(frame):
        raise _disagreement(table, len(labels) - 1)
    return frame.iloc[filled, : len(table.layout.header)]


def _disagreement(table: LabelledGrid, row: int) -> InputError:
    return InputError(
        f"{table.place(row, None)}: pandas.read_csv, which reads a model's features, finds other "
        "rows or cells here. Look for a space before a quote, or a quote that is out of place"
    )


def _read_sheet(source: Source, table: LabelledGrid, header: Row, lines: Array) -> Any:
    # Without openpyxl, pandas can use the library that our own reader needs.
    engine = None if find_spec("openpyxl") else "calamine"
    title = getattr(table.layout.grid, "title", 0)
    with source.open() as stream, _calling(table.name, "read_excel") as read:
        frame = read(stream, sheet_name=title, skiprows=header.line - 1, engine=engine)
    # pandas starts at column A, and our reader at the first column in use.
    label = table.columns.label
    wanted = header.cells[label]
    found = [at for at, name in enumerate(frame.columns) if cleaned(str(name)) == wanted]
    rows = lines - header.line - 1
    if not found or found[0] < label or rows[-1] >= len(frame):
        raise InputError(
            f"{where(table.layout.grid, header.line)}: pandas.read_excel, which reads a model's "
            f"features, does not find this header with {quoted(wanted)} and all the rows below it; "
            "save the table as CSV"
        )
    start = found[0] - label
    return frame.iloc[rows, start : start + len(table.layout.header)]
