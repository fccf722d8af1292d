"""64-bit keys for cells and rows, equal where they are equal, in any process."""

from collections.abc import Sequence
from functools import reduce
from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.uint64]

_BLOCK_CELLS = 2**17
_SAMPLE_ROWS = 1000


def cell_keys(cells: NDArray[Any]) -> Keys:
    if cells.dtype.kind in "biumM":
        return _mixed(cells.astype(np.int64).view(np.uint64))
    if cells.dtype.kind == "f":
        # Adding 0 turns −0 into +0.
        with np.errstate(all="ignore"):
            return _mixed((cells.astype(np.float64) + 0.0).view(np.uint64))
    if cells.dtype.kind == "S" and cells.ndim == 1:
        # From the last word on, so that padding changes nothing.
        start = np.zeros(len(cells), np.uint64)
        return reduce(lambda keys, word: _mixed(keys ^ word), as_words(cells).T[::-1], start)
    texts = list(map(str, cells.ravel().tolist()))
    distinct = list(dict.fromkeys(texts))
    # Unlike `hash`, a digest is the same in every process.
    digests = [blake2b(t.encode(errors="surrogatepass"), digest_size=8).digest() for t in distinct]
    if len(distinct) < len(texts):
        digests = list(map(dict(zip(distinct, digests, strict=True)).__getitem__, texts))
    return np.frombuffer(b"".join(digests), np.uint64).reshape(cells.shape)


def as_words(cells: NDArray[Any]) -> Keys:
    """A vector of bytes as a matrix, with eight of them to a number."""
    words = -(-cells.itemsize // 8)
    return np.ascontiguousarray(cells, f"S{8 * words}").view(np.uint64).reshape(len(cells), words)


def halves_of_matrix(matrix: NDArray[Any]) -> Keys:
    """For each row, one key for each half of its columns. The halves are about equally varied."""
    factors = _factors(_variety(matrix))
    step = max(1, _BLOCK_CELLS // matrix.shape[1])
    blocks = (matrix[start : start + step] for start in range(0, len(matrix), step))
    return np.concatenate([cell_keys(block) @ factors for block in blocks])


def halves_of_columns(columns: Sequence[NDArray[Any]]) -> Keys:
    factors = _factors(np.concatenate([_variety(column[:, None]) for column in columns]))
    halves = np.zeros((2, len(columns[0])), np.uint64)
    for column, pair in zip(columns, factors, strict=True):
        halves[pair.argmax()] += cell_keys(column) * pair.max()
    return halves.T


def halves_of_sparse(matrix: Any) -> Keys:
    """The key of 0 is 0, so only the stored cells count."""
    matrix = matrix.tocsr()
    used, columns = np.unique(matrix.indices, return_inverse=True)
    width, values = max(1, len(used)), cell_keys(matrix.data)
    step = max(1, len(values) // _BLOCK_CELLS)
    _, firsts = np.unique(values[::step] + columns[::step].astype(np.uint64), return_index=True)
    keys = type(matrix)((values, columns, matrix.indptr), shape=(matrix.shape[0], width))
    return np.asarray(keys @ _factors(np.bincount(columns[::step][firsts], minlength=width)))


def _variety(matrix: NDArray[Any]) -> NDArray[Any]:
    """How often each column's value changes, in a sorted sample from all over the matrix."""
    height = max(16, min(_SAMPLE_ROWS, 16 * _BLOCK_CELLS // matrix.shape[1]))
    sample = np.sort(cell_keys(matrix[:: max(1, len(matrix) // height)]), axis=0)
    return np.asarray((sample[1:] != sample[:-1]).sum(axis=0))


def _factors(variety: NDArray[Any]) -> Keys:
    """Columns × 2: an odd factor in the half to which a column is dealt, and 0 in the other."""
    turns = np.arange(len(variety))
    factors = np.zeros((len(variety), 2), np.uint64)
    odd = _mixed(turns.astype(np.uint64) + np.uint64(1)) | np.uint64(1)
    order = np.argsort(-np.where(variety > 1, variety, 0), kind="stable")
    # Flags keep their neighbours, so that the columns of one category stay together.
    varied = np.count_nonzero(variety > 1)
    later = 2 * turns + 1 >= varied + len(turns)
    factors[order, np.where(turns < varied, turns % 2, later)] = odd
    return factors


def _mixed(bits: Keys) -> Keys:
    """One to one, so distinct numbers keep distinct keys."""
    bits = (bits ^ (bits >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
    return bits ^ (bits >> np.uint64(29))
