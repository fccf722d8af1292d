"""Files as rows with named columns: text, sheets, Parquet, JSON Lines, arrays, and folders."""

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from certified.data.columns.frames import array_rows, record_rows
from certified.data.columns.rows import Need, Raw, Rows
from certified.data.evidence.table import Array, rows_per_chunk
from certified.data.readers import limits
from certified.data.readers.grid import cleaned
from certified.data.readers.layout import (
    Layout,
    find_layout,
    fullest,
    heads,
    layout_at,
    refuse_second_header,
    refuse_totals,
)
from certified.data.readers.messages import quoted
from certified.data.readers.npy import StoredArray, stored_array
from certified.data.readers.numbers import Spelling, decimal_mark
from certified.data.readers.options import ReadOptions
from certified.data.readers.parquet import ParquetFile
from certified.data.readers.plain import LONGEST
from certified.data.readers.source import NoRowsError, Source, read_errors
from certified.data.readers.tables import json_kind
from certified.data.readers.text import Text
from certified.errors import InputError
from certified.system.files import PathLike


def parts_at(path: PathLike, needs: Sequence[Need], options: ReadOptions) -> Iterator[Rows]:
    """A file, or those of a folder in the order of their paths. `needs` tell a header's line."""
    if not Path(path).is_dir():
        yield file_rows(Source(path), needs, options)
        return
    found = False
    for file in _part_files(Path(path)):
        try:
            yield _with_partition(file_rows(Source(file), needs, options), file.relative_to(path))
            found = True
        except NoRowsError:
            continue
    if not found:
        raise InputError(f"the folder {os.fspath(path)} has no file with rows")


def _part_files(folder: Path) -> Iterator[Path]:
    """Spark and Hadoop start the names of their other files with _ or a dot."""
    with read_errors(str(folder)):
        entries = sorted(entry for entry in folder.iterdir() if entry.name[0] not in "._")
    for entry in entries:
        yield from _part_files(entry) if entry.is_dir() else [entry]


def _with_partition(rows: Rows, path: Path) -> Rows:
    """A folder named `site=north` stands for a column that its files leave out."""
    pairs = (map(unquote, part.split("=", 1)) for part in path.parent.parts if "=" in part)
    fixed = {key: value for key, value in pairs if key not in rows.header}

    def raw(columns: Sequence[str], height: int) -> Iterator[Raw]:
        stored = [column for column in columns if column not in fixed] or rows.header[:1]
        for batch in rows.raw(stored, height):
            size = len(batch.columns[stored[0]])
            added = {key: np.full(size, fixed[key].encode()) for key in columns if key in fixed}
            yield replace(batch, columns={**batch.columns, **added})

    return replace(rows, header=[*rows.header, *fixed], raw=raw)


def file_rows(source: Source, needs: Sequence[Need], options: ReadOptions) -> Rows:
    if source.format == "npy":
        array = stored_array(source.name, source.open_expanded)
        return array_rows(source.name, array.shape, partial(_slices, array), needs)
    if source.format == "npz":
        raise InputError(
            f"{source.name} is NPZ, and a study reads named columns. Save them as CSV or Parquet, "
            "or the predictions and the labels each with numpy.save"
        )
    if source.format == "parquet":
        return _parquet_rows(ParquetFile(source))
    if source.format == "text" and (kind := json_kind(source)):
        text = Text(source, options.encoding)
        return record_rows(source.name, partial(_json_lines, text, kind))
    candidates = heads(source, options)
    layout = find_layout(candidates, [need.column for need in needs])
    if layout is None:
        # The caller takes or lists the columns that there are. An index may have no name.
        head = fullest(candidates)
        filled = [row.filled + (row.cells[0] == "") for row in head.rows]
        layout = layout_at(head, filled.index(max(filled)))
    return Rows(layout.grid.name, layout.header, partial(_grid_batches, layout, options))


def _slices(array: StoredArray, height: int) -> Iterator[Array]:
    return array.slices(min(height, rows_per_chunk(array.row_bytes // array.dtype.itemsize)))


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        raise ValueError
    return fields


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats)


def _json_lines(text: Text, kind: str) -> Iterator[tuple[str, Any]]:
    lines = (line for piece in text.pieces() for line in piece[:-1].split("\n"))
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                record = _DECODER.decode(line)
            except (ValueError, RecursionError) as error:
                record = getattr(error, "msg", "too long, too deep, or with a key twice")
            if not isinstance(record, dict):
                cause = f" ({record})" if isinstance(record, str) and kind != "JSON" else ""
                raise InputError(
                    f"{text.name}, line {number} is not a whole JSON object{cause}. Rows are read "
                    "from JSON Lines, which has one object on each line"
                )
            yield f"line {number}", record


def _parquet_rows(file: ParquetFile) -> Rows:
    def place(start: int, row: int, column: str) -> str:
        return f"{file.name}, row {start + row + 1}, column {quoted(column)}"

    def raw(columns: Sequence[str], height: int) -> Iterator[Raw]:
        start = 0
        for batch in file.batches(height, [file.header.index(column) for column in columns]):
            cells = {name: file.as_array([part]) for name, part in zip(columns, batch, strict=True)}
            yield Raw(cells, partial(place, start))
            start += len(batch[0])

    return Rows(file.name, file.header, raw)


def _grid_batches(
    layout: Layout, options: ReadOptions, columns: Sequence[str], height: int
) -> Iterator[Raw]:
    wanted = [layout.header.index(column) for column in columns]
    refuse_second_header(layout, wanted)
    sample = {row.cells[at] for row in layout.sample for at in wanted}
    if decimal_mark(sample) is None:
        sample = {cell for row in layout.sample for cell in row.cells}
    spelling = Spelling(sample, options.decimal)

    def joined(pieces: list[list[Array]]) -> Raw:
        lines, _, *cells = (_concatenated(arrays) for arrays in zip(*pieces, strict=True))
        return Raw(
            dict(zip(columns, cells, strict=True)),
            lambda row, column: layout.place(lines[row], layout.header.index(column)),
            spelling,
        )

    held: list[list[Array]] = []
    rows = 0
    for piece in _grid_pieces(layout, [0, *wanted]):
        if sum(len(lines) for lines, *_ in held) >= height:
            yield joined(held)
            held = []
        held.append(piece)
        rows += len(piece[0])
        limits.check_table(layout.grid.name, rows, len(layout.header))
    line, first = held[-1][0][-1], held[-1][1][-1]
    refuse_totals(layout, line, cleaned(first.decode() if isinstance(first, bytes) else first))
    yield joined(held)


def _grid_pieces(layout: Layout, wanted: list[int]) -> Iterator[list[Array]]:
    """The lines, and then each column."""
    for block in layout.grid.blocks(layout.start, len(layout.header), wanted):
        cells = block.cells or (_short(block.raw, block.codes[:, at]) for at in wanted)
        yield [block.lines, *cells]


def _short(symbols: list[str], codes: Array) -> Array:
    """Short cells as bytes, like those of the quick way, so that a batch of both stays quick."""
    used, places = np.unique(codes, return_inverse=True)
    texts = [symbols[code] for code in used.tolist()]
    if max(map(len, texts)) > LONGEST or "\0" in "".join(texts):
        return np.array(texts, dtype=object)[places]
    return np.array([text.encode(errors="surrogatepass") for text in texts], "S")[places]


def _concatenated(arrays: Sequence[Array]) -> Array:
    if len({array.dtype.kind for array in arrays}) > 1:
        arrays = [
            np.strings.decode(array, "utf-8").astype(object) if array.dtype.kind == "S" else array
            for array in arrays
        ]
    return np.concatenate(arrays)
