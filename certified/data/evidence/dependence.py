"""Signs that rows are not independent: ids that repeat, and rows of features that do.

Every bound counts each row as a draw of its own. No test can show that this holds, so these only
warn.
"""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from certified.data.evidence.hashing import (
    Keys,
    cell_keys,
    halves_of_columns,
    halves_of_matrix,
    halves_of_sparse,
)
from certified.data.evidence.ids import IdCounter, is_id_name
from certified.data.evidence.table import as_array
from certified.system.caller import option

# Fewer copies than this share of the rows hardly move a bound, and much real data has them.
_HARMLESS_SHARE = 0.09
_FAR_MORE = 8
_LONG_TEXT = 40
# How a certificate's reading starts if it repeats a warning, so that the auditor sees that too.
WARNING = "Warning: "


def warn_of_dependence(features: Any, labels: Any = None) -> tuple[str, ...]:
    """Look at a model's rows: a data frame, an Arrow table, an array, a sparse matrix or a list.

    Not for votes, whose rows repeat as a matter of course. Returns any warning as a reading.
    """
    if warned := _warn_of_first([*_index_columns(features), *_index_columns(labels)]):
        return warned
    columns = _named_columns(features)
    ids = [(f"column {name!r}", name, cells) for name, cells in columns or () if is_id_name(name)]
    if warned := _warn_of_first(ids):
        return warned
    if columns is None:
        found = _unnamed_halves(features)
    else:
        # A serial number would make every row differ from its copies.
        others = [cells for name, cells in columns if not is_id_name(name)]
        found = _halves(others) if others else None
    if found is None or not (copies := _unexplained_copies(*found)):
        return ()
    sign = f"{copies:,} of the {len(found[0]):,} rows repeat the features of another row"
    _warn(
        f"{sign}, far more than chance explains, unless columns are derived from one another. If "
        "they are copies, as after oversampling or a join, they",
        "Only then keep one row per example",
    )
    return _reading(sign)


def warn_of_index(table: Any) -> None:
    _warn_of_first(_index_columns(table))


def warn_of_ids_among_votes(votes: Any, labels: Any) -> None:
    _warn_of_first(ids_among_votes(votes, labels))


def ids_among_votes(votes: Any, labels: Any) -> list[tuple[str, str, NDArray[Any]]]:
    """The place, name and values of the index, and of each id that was left among the votes."""
    found = list(_index_columns(votes)) or list(_index_columns(labels))
    for name, cells in _named_columns(votes, is_id_name) or ():
        whole = cells.dtype.kind != "f" or np.array_equal(cells, cells.round(), equal_nan=True)
        # A voter may be named "image" or "user", but has about as many values as the labels.
        if whole and _variety(cells) > 2 * _variety(np.asarray(labels)):
            found.append((f"column {name!r}", name, cells))
    return found


def _variety(cells: NDArray[Any]) -> int:
    return len(np.unique(cell_keys(cells)))


def _index_columns(table: Any) -> Iterator[tuple[str, str, NDArray[Any]]]:
    """The place, name and values of each part of a pandas index that should not repeat."""
    index = getattr(table, "index", None)
    if index is None or not hasattr(index, "nlevels"):
        return
    if index.nlevels > 1:
        for level, name in enumerate(index.names):
            if name and is_id_name(str(name)):
                values = np.asarray(index.get_level_values(level))
                yield f"the index level {name!r}", str(name), values
    yield "the index" + (f" {index.name!r}" if index.name else ""), "", np.asarray(index)


def warn_of_counted(counters: Iterable[tuple[str, IdCounter]]) -> tuple[str, ...]:
    """Warn of the first place whose ids repeat. Returns that as a reading, which holds no id."""
    for place, counter in counters:
        if repeats := counter.repeats():
            _warn(f"{place} repeats: {repeats}. If rows that share an id belong together, they")
            return _reading(f"{place} repeats")
    return ()


def _reading(sign: str) -> tuple[str, ...]:
    return (f"{WARNING}{sign}. If such rows are not independent, the bound may be false.",)


def consequence(remedy: str = "Keep one row per id") -> str:
    return (
        f"are not independent, so the bound may be too low. {remedy}, chosen without looking at "
        f"the results, or for one model on held-out rows name their id with {option('unit')}"
    )


def _warn(finding: str, *remedy: str) -> None:
    logging.getLogger("certified").warning("%s %s", finding, consequence(*remedy))


def _warn_of_first(columns: Iterable[tuple[str, str, NDArray[Any]]]) -> tuple[str, ...]:
    return warn_of_counted((place, IdCounter(name, [cells])) for place, name, cells in columns)


def _named_columns(
    features: Any, wanted: Callable[[str], bool] = lambda name: True
) -> list[tuple[str, NDArray[Any]]] | None:
    if hasattr(type(features), "column_names"):
        pairs = zip(features.column_names, features.columns, strict=True)
    elif hasattr(type(features), "get_columns"):
        pairs = zip(features.columns, features.get_columns(), strict=True)
    elif hasattr(type(features), "columns") and hasattr(features, "items"):
        pairs = features.items()
    else:
        return None
    return [(str(name), np.asarray(cells)) for name, cells in pairs if wanted(str(name))]


def _unnamed_halves(features: Any) -> tuple[Keys, int] | None:
    if hasattr(features, "tocsr"):
        return halves_of_sparse(features), features.shape[1]
    if isinstance(features, list | tuple):
        try:
            features = np.array(features, dtype=object)
        except ValueError:
            features = np.fromiter(features, object, len(features))
    matrix = as_array(features, "X")
    if not matrix.ndim or not matrix.size:
        return None
    matrix = matrix.reshape(len(matrix), -1)
    if matrix.dtype == object:
        # Numbers are hashed much faster than their text.
        with suppress(ValueError, TypeError, OverflowError):
            matrix = matrix.astype(np.float64)
    if matrix.shape[1] == 1:
        return _halves([matrix[:, 0]])
    return halves_of_matrix(matrix), matrix.shape[1]


def _halves(columns: list[NDArray[Any]]) -> tuple[Keys, int]:
    """Keys for the two halves of each row, and the number of columns."""
    columns = [cells if cells.ndim == 1 else _as_text(cells) for cells in columns]
    if len(columns) == 1 and columns[0].dtype.kind in "OUT":
        texts = [str(cell) for cell in columns[0].tolist()]
        if sum(map(len, texts)) > _LONG_TEXT * len(texts):
            # A document is a row of features by itself.
            parts = [(text[: len(text) // 2], text[len(text) // 2 :]) for text in texts]
            return cell_keys(np.array(parts, dtype=object)), _LONG_TEXT
    return halves_of_columns(columns), len(columns)


def _as_text(cells: NDArray[Any]) -> NDArray[Any]:
    return np.fromiter(map(str, cells.tolist()), object, len(cells))


def _unexplained_copies(halves: Keys, width: int) -> int:
    """The number of rows that copy an earlier one, or 0 if chance could have made them."""
    rows, whole = len(halves), halves[:, 0] + halves[:, 1]
    ordered = np.sort(whole)
    copies = int(np.count_nonzero(ordered[1:] == ordered[:-1]))
    if copies <= _HARMLESS_SHARE * rows:
        return 0
    _, firsts, counts = np.unique(whole, return_index=True, return_counts=True)
    # A few narrow rows that each repeat are the levels of a category.
    enough = 20 if width < 5 else 5
    expected = _repeated_by_chance(halves, firsts, counts)
    far_more = np.count_nonzero(counts > 1) >= enough + _FAR_MORE * expected
    return copies if far_more or _too_even(counts) else 0


def _repeated_by_chance(halves: Keys, firsts: NDArray[Any], counts: NDArray[Any]) -> float:
    """About how many distinct rows would repeat if the halves of a row were drawn apart.

    Where chance repeats a row, it also makes near misses: rows that share just one of its halves.
    """
    others = len(halves) - counts
    near = []
    for half in halves.T:
        _, kinds, sizes = np.unique(half, return_inverse=True, return_counts=True)
        near.append(sizes[kinds[firsts]] - counts)
    expected = near[0] * near[1] / np.maximum(1, others - near[0] - near[1])
    # A half that many rows share says little, and the other half may be one category, one-hot.
    expected[np.maximum(*near) >= 0.35 * others] = 1
    return float(np.minimum(expected, 1).sum())


def _too_even(counts: NDArray[Any]) -> bool:
    """Whether many rows occur exactly k times and few k ± 1 times, as when a table is doubled.

    Independent draws from any distribution give f(k)² ≤ 1.5 f(k − 1) f(k + 1), up to noise.
    """
    f = np.r_[np.bincount(counts), 0].astype(float)
    return bool((f[2:-1] ** 2 > 16 * (f[1:-2] + 4) * (f[3:] + 4)).any())
