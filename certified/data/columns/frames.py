"""What is in memory as rows with named columns: frames, dicts, records, arrays and tensors."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from certified.core.exact.numbers import shown
from certified.data.columns.rows import LABEL, Need, Raw, Rows
from certified.data.evidence.table import Array, as_array, check_same_order
from certified.data.readers.messages import quoted
from certified.data.readers.source import NoRowsError
from certified.errors import InputError

_SURVEYED_RECORDS = 1000
_RECORDS_AT_ONCE = 2**13
_DEEPEST, _LONGEST_LIST = 8, 16
LARGEST = (
    "The prediction is the position, from 0, of the first largest of a row's {:,} values, as "
    "argmax gives it."
)


def frame_rows(data: Any, name: str, needs: Sequence[Need]) -> Rows:
    """`name` is the argument's, for errors."""
    if hasattr(data, "collect_schema") and hasattr(data, "collect"):
        data = data.collect()
    if isinstance(data, list | tuple) and data and isinstance(data[0], Mapping):
        numbered = lambda: ((f"row {at} (from 0)", record) for at, record in enumerate(data))  # noqa: E731
        return replace(record_rows(name, numbered), is_file=False)
    if (getters := named_columns(data, name)) is not None:
        return column_rows(name, getters)
    array = as_array(data, name)
    if not array.ndim:
        raise InputError(
            f"{name} must be a file, a data frame, a dict of columns or an array, not {shown(data)}"
        )

    def slices(height: int) -> Iterator[Array]:
        return (array[start : start + height] for start in range(0, len(array), height))

    return replace(array_rows(name, array.shape, slices, needs), is_file=False)


def named_columns(data: Any, name: str) -> list[tuple[object, Callable[[], Any]]] | None:
    """Columns are converted only when they are asked for."""
    if isinstance(data, Mapping):
        indexed = [(key, cells) for key, cells in data.items() if hasattr(cells, "iloc")]
        for key, cells in indexed[1:]:
            check_same_order(indexed[0][1], cells, f"{name}[{indexed[0][0]!r}] and {name}[{key!r}]")
        names: Any = list(data)
    elif hasattr(data, "iloc") and data.ndim == 2:
        levels = [level for level in data.index.names if level and level not in data.columns]
        return [
            *((key, cells.to_numpy) for key, cells in data.items()),
            *((level, partial(data.index.get_level_values, level)) for level in levels),
        ]
    elif hasattr(type(data), "column_names"):
        names = data.column_names
    else:
        names = data.columns if hasattr(data, "get_columns") else None
        names = names or getattr(getattr(data, "dtype", None), "names", None)
    return None if names is None else [(key, partial(data.__getitem__, key)) for key in names]


def column_rows(name: str, getters: Sequence[tuple[object, Callable[[], Any]]]) -> Rows:
    header = [str(key).strip() for key, _ in getters]

    def place(start: int, row: int, column: str) -> str:
        return f"{name}, row {start + row} (from 0), column {quoted(column)}"

    def raw(columns: Sequence[str], height: int) -> Iterator[Raw]:
        whole = {key: _vector(getters[header.index(key)][1](), name, key) for key in columns}
        if len(sizes := {len(cells): key for key, cells in whole.items()}) > 1:
            lengths = " and ".join(f"{quoted(key)} has {size:,}" for size, key in sizes.items())
            raise InputError(f"the columns of {name} differ in length: {lengths}")
        for start in range(0, max(sizes), height):
            span = slice(start, start + height)
            yield Raw({key: cells[span] for key, cells in whole.items()}, partial(place, start))

    return Rows(name, header, raw, is_file=False)


def _vector(values: Any, name: str, column: str) -> Array:
    cells = as_array(values, f"{name}[{column!r}]")
    if cells.shape[1:] not in ((), (1,)) or not cells.ndim:
        raise InputError(
            f"{name}: column {quoted(column)} must have one value for each row, not the shape "
            f"{cells.shape}. Of logits, take the argmax"
        )
    return cells.reshape(-1)


def array_rows(
    name: str,
    shape: tuple[int, ...],
    slices: Callable[[int], Iterator[Array]],
    needs: Sequence[Need],
) -> Rows:
    """A vector is the first column that is needed. A matrix has a score for each class."""
    if len(shape) not in (1, 2):
        raise InputError(f"{name} must be a vector or a matrix, not of the shape {shape}")
    if 0 in shape:
        raise NoRowsError(f"{name} has no rows")
    first, is_matrix = needs[0], shape[1:] not in ((), (1,))
    if is_matrix and first.key == LABEL:
        raise InputError(f"{name} must have one label for each row, not the shape {shape}")
    classes = list(map(str, range(shape[1]))) if is_matrix else []
    own = [] if is_matrix and (first.as_numbers or first.column in classes) else [first.column]

    def place(start: int, row: int, column: str) -> str:
        return f"{name}[{start + row}{f', {column}' if column in classes else ''}]"

    def raw(columns: Sequence[str], height: int) -> Iterator[Raw]:
        start = 0
        for part in slices(height):
            cells = {key: part[:, int(key)] for key in columns if key in classes}
            if own and own[0] in columns:
                cells[own[0]] = largest(part, name, start) if is_matrix else part.reshape(-1)
            yield Raw(cells, partial(place, start))
            start += len(part)

    readings = {column: LARGEST.format(shape[1]) for column in own if is_matrix}
    return Rows(name, [*own, *classes], raw, readings, is_array=True)


def largest(scores: Array, name: str, start: int) -> Array:
    try:
        scores = scores if scores.dtype.kind in "biuf" else scores.astype(np.float64)
    except (ValueError, TypeError):
        raise InputError(f"{name} is a matrix, so it must hold a score for each class") from None
    if (missing := np.argwhere(np.isnan(scores))).size:
        raise InputError(f"{name}[{start + missing[0][0]}, {missing[0][1]}] is NaN, not a score")
    return np.asarray(scores.argmax(axis=1))


def record_rows(name: str, records: Callable[[], Iterable[tuple[str, Any]]]) -> Rows:
    """Each record comes with its place. A nested field is named by its path: `prompt.text`."""
    paths: dict[str, tuple[object, ...]] = {}
    for _, record in islice(records(), _SURVEYED_RECORDS):
        for path in _paths(record, ()):
            # A key that holds a dot goes before a path that is spelled alike.
            column = ".".join(map(str, path))
            paths[column] = min(paths.get(column, path), path, key=len)

    def raw(columns: Sequence[str], height: int) -> Iterator[Raw]:
        left = iter(records())
        while part := list(islice(left, min(height, _RECORDS_AT_ONCE))):
            cells = {
                key: np.fromiter((_field(record, paths[key]) for _, record in part), object)
                for key in columns
            }
            yield Raw(cells, partial(_record_place, name, [place for place, _ in part]))

    return Rows(name, list(paths), raw)


def _record_place(name: str, places: list[str], row: int, column: str) -> str:
    return f"{name}, {places[row]}, field {quoted(column)}"


def _paths(value: object, path: tuple[object, ...]) -> Iterator[tuple[object, ...]]:
    if isinstance(value, Mapping | list) and len(path) < _DEEPEST:
        inner = value.items() if isinstance(value, Mapping) else enumerate(value[:_LONGEST_LIST])
        for key, item in inner:
            yield (*path, key)
            yield from _paths(item, (*path, key))


def _field(record: Any, path: tuple[object, ...]) -> object:
    try:
        for key in path:
            record = None if isinstance(record, str) else record[key]
    except (LookupError, TypeError):
        return None
    return record
