"""A table of votes as a stream of raw chunks: what readers and adapters produce."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from certified.core.posterior import Weights
from certified.data.evidence.spellings import Spellings
from certified.data.evidence.summary import Evidence
from certified.errors import InputError

Array = NDArray[Any]
# Names a cell from its row in a chunk and, unless it is the label, its voter.
Place = Callable[..., str]

SOFT_TOTAL = 2**30
# The doubt about a user's real outputs: that they may not vote by their sign.
SIGNS = "signs"
_CHUNK_CELLS = 2**19


@dataclass(frozen=True)
class Chunk:
    """Consecutive rows, not yet validated.

    `votes` is rows × voters and holds classes or real outputs: numbers, booleans, text or objects.
    Soft votes are rows × voters × classes, integers that add up to SOFT_TOTAL for each voter.
    With `symbols`, `votes` and `labels` are integer indices into it, which spares a reader of text
    from making a string for each cell. Unused symbols are ignored.
    """

    votes: Array
    labels: Array
    symbols: Sequence[object] | None = None


def array_place(row: int, voter: int | None) -> str:
    return f"labels[{row}]" if voter is None else f"votes[{row}, {voter}]"


@dataclass(frozen=True)
class Table:
    """`chunks` starts from the first row each time that it is called.

    `place(row, voter)` names a cell for an error message; both count from 0 over the whole table,
    and the voter None is the label. `weights` and `prior` are those stored with the table, if any.
    `summariser` replaces the one pass of `summarise`, for a table whose parts live elsewhere.
    After that, `shards` gives a table for each digest.
    `spellings` and `doubts` outlast a pass, so that each warning is given once.
    """

    voters: int
    chunks: Callable[[], Iterator[Chunk]]
    place: Callable[[int, int | None], str] = array_place
    names: tuple[str, ...] | None = None
    weights: Sequence[object] | Array | None = None
    prior: Sequence[object] | Array | None = None
    summariser: Callable[[Weights, object, object, object], Evidence] | None = None
    shards: Callable[[], Iterator["Table"]] | None = None
    spellings: Spellings = field(default_factory=Spellings)
    doubts: set[str] = field(default_factory=set)


def rows_per_chunk(cells_per_row: int) -> int:
    """Few enough rows for the work on a chunk to stay in the cache."""
    return max(16, _CHUNK_CELLS // max(1, cells_per_row))


def table_from_arrays(votes: object, labels: object) -> Table:
    """The table of anything that numpy reads as a matrix and a vector."""
    matrix, vector = as_array(votes, "votes"), as_array(labels, "labels")
    check_shapes(matrix.shape, vector.shape)
    check_same_order(votes, labels, "votes and labels")
    columns = getattr(votes, "columns", None)
    if hasattr(type(votes), "column_names"):
        # An Arrow table's `columns` are the values themselves.
        columns = getattr(votes, "column_names", None)
    names = None if columns is None else tuple(str(name) for name in columns)
    return Table(matrix.shape[1], partial(_slices, matrix, vector), names=names)


def check_shapes(votes: tuple[int, ...], labels: tuple[int, ...]) -> None:
    if 0 in votes:
        raise InputError(f"the table is empty: votes has the shape {votes}")
    if len(votes) != 2:
        raise InputError(
            f"votes must have one row per example and one column per voter, not the shape {votes}"
        )
    if len(labels) != 1:
        raise InputError(f"labels must be one value per row, not the shape {labels}")
    if votes[0] != labels[0]:
        hint = "; is it transposed?" if votes[1] == labels[0] else ""
        raise InputError(f"votes has {votes[0]} rows but there are {labels[0]} labels{hint}")


def check_same_order(first: object, second: object, what: str) -> None:
    """Refuse two pandas objects that pair up one way by position and another by index."""
    one, other = _index_of(first), _index_of(second)
    if one is None or other is None or one.equals(other):
        return
    ones, others = set(one), set(other)
    # An index that only counts, or that starts again, does not say whose a row is.
    telling = all(index.is_unique and not _only_counts(index) for index in (one, other))
    if ones == others or (telling and ones & others):
        problem = "the same index in different orders" if ones == others else "different indexes"
        raise InputError(
            f"{what} have {problem}. Align them, as second.loc[first.index] does. Only if an "
            "index says nothing of its rows, pass .to_numpy() to pair them by position"
        )
    if telling:
        logging.getLogger("certified").warning(
            "%s have indexes with nothing in common, and are paired by position", what
        )


def _index_of(table: object) -> Any:
    columns = table.values() if isinstance(table, Mapping) else [table]
    indexes = (getattr(column, "index", None) for column in columns)
    return next((index for index in indexes if hasattr(index, "isin")), None)


def _only_counts(index: Any) -> bool:
    if index.name is not None or index.dtype.kind not in "iu":
        return False
    return bool((np.diff(np.asarray(index)) == 1).all())


def as_array(values: object, name: str) -> Array:
    """Like `np.asarray`, but it keeps each value of a list as it is and drops no mask."""
    if isinstance(values, np.ma.MaskedArray) and np.ma.getmaskarray(values).any():
        index = np.argwhere(np.ma.getmaskarray(values))[0].tolist()
        raise InputError(f"{name}{index} is masked, but every value is needed")
    if hasattr(values, "detach") and hasattr(values, "cpu"):
        # A torch tensor may be on a GPU, carry gradients, or have a type that numpy lacks.
        tensor = values.detach().cpu()
        return np.asarray(tensor.float() if "bfloat" in str(tensor.dtype) else tensor)
    if hasattr(values, "combine_chunks"):
        return np.asarray(_without_dictionaries(values))
    if not isinstance(values, list | tuple):
        return np.asarray(values)
    lengths = [
        len(row) if isinstance(row, list | tuple) or getattr(row, "ndim", 0) > 0 else None
        for row in values
    ]
    for index, length in enumerate(lengths):
        if length != lengths[0]:
            raise InputError(
                f"{name} is ragged: row {index} has {1 if length is None else length} values "
                f"and row 0 has {1 if lengths[0] is None else lengths[0]}"
            )
    if values and hasattr(values[0], "iloc"):
        for index, row in enumerate(values):
            check_same_order(values[0], row, f"{name}[0] and {name}[{index}]")
    return np.array(values, dtype=object)


def _without_dictionaries(arrow: Any) -> Any:
    """Arrow gives numpy some other value in place of a null in a chunked dictionary."""
    if hasattr(arrow, "column_names"):
        return arrow.from_arrays([*map(_without_dictionaries, arrow.columns)], arrow.column_names)
    return arrow.cast(arrow.type.value_type) if hasattr(arrow.type, "index_type") else arrow


def _slices(votes: Array, labels: Array) -> Iterator[Chunk]:
    step = rows_per_chunk(votes.shape[1])
    for start in range(0, len(labels), step):
        yield Chunk(votes[start : start + step], labels[start : start + step])
