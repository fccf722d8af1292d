"""A plain copy of a table, for the verifier, whose own reader knows only plain files."""

import csv
from decimal import Decimal
from pathlib import Path

import numpy as np

from certified.evidence.table import Array
from certified.files import PathLike
from certified.readers.options import ReadOptions
from certified.readers.tables import read_table


def tidy_copy(path: PathLike, options: ReadOptions, target: PathLike) -> None:
    """Write the table as UTF-8 CSV with a `label` column. It is for programs, so not escaped."""
    table = read_table(path, options)
    with Path(target).open("w", encoding="utf-8", errors="replace", newline="") as text:
        writer = csv.writer(text)
        writer.writerow([*range(table.voters), "label"])
        for chunk in table.chunks():
            votes, labels = chunk.votes, chunk.labels
            if chunk.symbols is not None:
                symbols = np.fromiter(chunk.symbols, object)
                votes, labels = symbols[votes], symbols[labels]
            cells = np.column_stack([_cells(votes, options.real), _cells(labels, exact=False)])
            writer.writerows(cells.tolist())


def _cells(values: Array, exact: bool) -> Array:
    """A float that is a class is named by its shortest form; as an output it is its exact value."""

    def cell(value: object) -> object:
        if isinstance(value, bytes):
            return value.decode(errors="replace")
        if exact and isinstance(value, float | bool):
            return Decimal(value)
        return value

    objects = values.astype(object)
    return objects if values.dtype.kind in "iuU" else np.frompyfunc(cell, 1, 1)(objects)
