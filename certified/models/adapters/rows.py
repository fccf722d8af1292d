"""Feature rows in the forms that models take: arrays, sparse matrices, frames and lists."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from certified.data.evidence.table import Array, as_array, check_same_order
from certified.errors import InputError

Rows = Any
Numbering = Mapping[int, Sequence[object]]
# Some columns of the rows, as a model's splits read them.
Matrix = Callable[[Rows, list[int]], Array]

# Large, because each call into a library costs about as much as a thousand rows.
_BLOCK_CELLS = 2**22


def checked_rows(features: object, name: str = "X") -> Rows:
    """`features` in a form that can be cut into blocks."""
    rows: Rows = features.tocsr() if sparse.issparse(features) else features  # type: ignore[attr-defined]
    sized = len(getattr(rows, "shape", ())) > 0 or isinstance(rows, list | tuple)
    if not sized or not hasattr(rows, "__getitem__"):
        raise InputError(
            f"{name} must be an array, a sparse matrix, a data frame or a list, "
            f"not of the type {type(features).__name__}"
        )
    if hasattr(rows, "dask") and not isinstance(rows.shape[0], int):
        raise InputError(f"{name} is a Dask collection of unknown length; pass {name}.compute()")
    if count_rows(rows) == 0:
        raise InputError(f"{name} has no rows")
    return rows


def checked_labels(labels: object, rows: Rows) -> Array:
    # Labels are small, and their index must be at hand to compare with that of the rows.
    labels = labels.compute() if hasattr(labels, "dask") else labels  # type: ignore[attr-defined]
    vector = as_array(labels, "y")
    if vector.ndim == 2 and vector.shape[1] == 1:
        vector = vector[:, 0]
    if vector.ndim != 1:
        raise InputError(f"y must be one label per row, not the shape {vector.shape}")
    if len(vector) != count_rows(rows):
        raise InputError(f"X has {count_rows(rows)} rows but y has {len(vector)} labels")
    check_same_order(rows, labels, "X and y")
    return vector


def count_rows(rows: Rows) -> int:
    return int(rows.shape[0]) if hasattr(rows, "shape") else len(rows)


def take(rows: Rows, span: slice) -> Rows:
    return rows.iloc[span] if hasattr(rows, "iloc") else rows[span]


def pick(rows: Rows, places: Array) -> Rows:
    if isinstance(rows, list | tuple):
        return [rows[place] for place in places]
    if hasattr(rows, "iloc"):
        return rows.iloc[places]
    # Arrow's tables have no fancy indexing.
    return rows.take(places) if hasattr(rows, "num_rows") else rows[places]


def own_copy(rows: Rows) -> Rows:
    """The user's code may scale its input in place, and is asked about some rows twice."""
    if type(rows) in (list, tuple):
        return type(rows)(map(_copied, rows))
    return _copied(rows)


def _copied(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.copy("K")
    if isinstance(value, list | dict) or hasattr(value, "iloc") or sparse.issparse(value):
        return value.copy()
    return value.clone() if hasattr(value, "clone") and hasattr(value, "shape") else value


def blocks(rows: Rows, cells_per_row: int) -> Iterator[tuple[slice, Rows]]:
    step = max(64, _BLOCK_CELLS // cells_per_row)
    for start in range(0, count_rows(rows), step):
        span = slice(start, start + step)
        yield span, take(rows, span)


def column_names(rows: Rows) -> list[str] | None:
    names = getattr(rows, "column_names", None) if hasattr(rows, "num_rows") else None
    names = getattr(rows, "columns", None) if names is None else names
    return None if names is None else [str(name) for name in names]


def declared_categories(rows: Rows) -> dict[int, list[object]]:
    """By column, the categories that a frame's types list: pandas categoricals and polars enums."""
    kinds = getattr(rows, "dtypes", ()) if column_names(rows) else ()
    lists: dict[int, Any] = {
        column: getattr(kind, "categories", None) for column, kind in enumerate(kinds)
    }
    return {column: list(found) for column, found in lists.items() if hasattr(found, "__len__")}


def dense(
    rows: Rows, columns: list[int], numbering: Numbering | None = None, absent: float = 0.0
) -> Array:
    """A new float64 matrix of these columns, with NaN for a missing value.

    A column in `numbering` holds each value's place in its list, and is missing for other values.
    `absent` stands for the cells that a sparse matrix leaves out.
    """
    matrix = np.full((count_rows(rows), len(columns)), absent, order="F")
    if sparse.issparse(rows):
        cells = rows.tocsr()[:, columns].tocoo()
        matrix[cells.row, cells.col] = cells.data
        return matrix
    names = column_names(rows)
    if names is None:
        return np.asarray(rows)[:, columns].astype(np.float64)
    for place, index in enumerate(columns):
        column = rows.iloc[:, index] if hasattr(rows, "iloc") else rows[names[index]]
        if numbering and index in numbering:
            numbers = {category: number for number, category in enumerate(numbering[index])}
            matrix[:, place] = [numbers.get(value, np.nan) for value in column.to_list()]
        elif hasattr(rows, "iloc"):
            matrix[:, place] = column.to_numpy(dtype=np.float64, na_value=np.nan)
        else:
            matrix[:, place] = column.to_numpy()
    return matrix
