"""A plain copy of a table, for the verifier, whose own reader knows only plain files."""

import csv
from collections.abc import Callable
from pathlib import Path

import numpy as np

from certified.core.exact.numbers import to_fraction
from certified.core.exact.rounding import exact_text
from certified.data.evidence.cells import index_cells
from certified.data.evidence.classes import class_name
from certified.data.evidence.table import Array, Chunk
from certified.data.readers.options import ReadOptions
from certified.data.readers.tables import read_table
from certified.errors import InputError
from certified.system.files import PathLike


def tidy_copy(path: PathLike, options: ReadOptions, target: PathLike) -> None:
    """Write the table as UTF-8 CSV with a `label` column. It is for programs, so not escaped."""
    table = read_table(path, options)
    with Path(target).open("w", encoding="utf-8", errors="replace", newline="") as text:
        writer = csv.writer(text)
        writer.writerow([*range(table.voters), "label"])
        for chunk in table.chunks():
            votes = _spelt(chunk.votes, chunk, _exact if options.real else _name)
            writer.writerows(np.column_stack([votes, _spelt(chunk.labels, chunk, _name)]).tolist())


def _spelt(values: Array, chunk: Chunk, spell: Callable[[object], str]) -> Array:
    if not values.size:
        return values
    cells = index_cells(values, chunk.symbols)
    spellings = np.empty(len(cells.values), object)
    for index in cells.used():
        spellings[index] = spell(cells.values[index])
    return spellings.take(cells.indices)


def _name(value: object) -> str:
    return class_name(value) or str(value)


def _exact(value: object) -> str:
    try:
        exact = to_fraction(value, "an output")
    except InputError:
        # The verifier names the row.
        return str(value)
    return f"{exact_text(exact.numerator)}/{exact_text(exact.denominator)}"
