"""Feature data for a saved model, held in memory.

The features are what pandas reads, since that is what the model's author gave it. The labels are
what our own reader reads, since pandas would merge some classes and lose others.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from certified.data.evidence.ids import is_index_name
from certified.data.evidence.table import Array
from certified.data.readers import limits
from certified.data.readers.columns import Columns
from certified.data.readers.labelled import LabelledGrid
from certified.data.readers.npz import Archive
from certified.data.readers.options import DEFAULTS, ReadOptions
from certified.data.readers.pandas_calls import grid_columns, parquet_columns
from certified.data.readers.parquet import LabelledParquet
from certified.data.readers.source import Source
from certified.data.readers.tables import table_source
from certified.errors import InputError
from certified.system.files import PathLike


@dataclass(frozen=True)
class Frame:
    """A pandas series for each feature or, from NPZ, an array. `place` is as in `Table`.

    `left_out` has the columns that are neither features nor the label, such as an id.
    """

    names: tuple[str, ...] | None
    columns: tuple[Any, ...]
    labels: Array
    place: Callable[[int, int | None], str]
    left_out: dict[str, Any] = field(default_factory=dict)

    def matrix(self) -> Array:
        """Rows × features: numbers if every column holds numbers, and otherwise objects."""
        arrays = [np.asarray(column) for column in self.columns]
        if all(array.dtype.kind in "biuf" for array in arrays):
            return np.column_stack(arrays)
        return np.column_stack([np.asarray(column.astype(object)) for column in self.columns])


def read_frame(
    path: PathLike | Source, options: ReadOptions = DEFAULTS, labelled: bool = True
) -> Frame:
    """Unless it is `labelled`, the column that `options` call the label is a feature too."""
    source = path if isinstance(path, Source) else table_source(path)
    if source.format == "npz":
        return _npz_frame(source, options, labelled)
    if source.format == "parquet":
        return _parquet_frame(source, options, labelled)
    table = LabelledGrid(source, options)
    columns, labels = grid_columns(source, table, options)
    return _frame(columns, table.columns, labels, table.place, labelled)


def _npz_frame(source: Source, options: ReadOptions, labelled: bool) -> Frame:
    archive = Archive(source)
    if not labelled:
        features = archive.need("X", "features").whole(limits.FRAME_CELLS)
        if features.ndim != 2 or not features.size:
            raise InputError(f"{source.name} needs a matrix of features, not {features.shape}")
        return Frame(None, tuple(features.T), features[:, 0], lambda row, at: f"X[{row}, {at}]")
    stored = archive.need("X", "features"), archive.labels(options, "y")
    shape, label_shape = (array.shape for array in stored)
    if len(shape) != 2 or 0 in shape or label_shape not in (shape[:1], (shape[0], 1)):
        raise InputError(
            f"{source.name} needs a matrix of features and one label for each of its rows, "
            f"not the shapes {shape} and {label_shape}"
        )
    features, labels = (array.whole(limits.FRAME_CELLS) for array in stored)
    return Frame(
        None,
        tuple(features.T),
        labels.ravel(),
        lambda row, at: (
            f"{stored[1].name}[{row}]" if at is None else f"{stored[0].name}[{row}, {at}]"
        ),
    )


def _parquet_frame(source: Source, options: ReadOptions, labelled: bool) -> Frame:
    table = LabelledParquet(source, options)
    file = table.file
    limits.check(file.name, file.rows * len(file.header), limits.FRAME_CELLS, "cells")
    labels = file.as_array([part for (part,) in file.batches(2**16, [table.columns.label])])
    frame = _frame(parquet_columns(source, file), table.columns, labels, table.place, labelled)
    if len(file.index) < 2:
        return frame
    # The nameless levels of an index need only tell the rows apart together.
    named = {name: cells for name, cells in frame.left_out.items() if not is_index_name(name)}
    return replace(frame, left_out=named)


def _frame(
    series: Sequence[Any],
    columns: Columns,
    labels: Array,
    place: Callable[[int, int | None], str],
    labelled: bool,
) -> Frame:
    if not labelled:
        at = sum(column < columns.label for column in columns.inputs)
        places, own = [*range(at), None, *range(at, len(columns.inputs))], place
        columns = replace(columns, inputs=sorted([*columns.inputs, columns.label]))
        place = lambda row, column: own(row, places[column or 0])  # noqa: E731
    inputs, used = tuple(series[at] for at in columns.inputs), {*columns.inputs, columns.label}
    left_out = {str(cells.name): cells for at, cells in enumerate(series) if at not in used}
    return Frame(tuple(str(cells.name) for cells in inputs), inputs, labels, place, left_out)
