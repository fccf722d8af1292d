"""Whole numbers added up by key: the one statistic from which a study's samples are made."""

import numpy as np

from certified.data.evidence.hashing import cell_keys
from certified.data.evidence.table import Array

_DENSE_KEYS = 2**16
_FEW_KEYS = 64


class Sums:
    """The keys are small whole numbers, scores or names. Memory follows the distinct ones."""

    def __init__(self) -> None:
        self._parts: list[tuple[Array, Array]] = []
        self._held = self._settled = 0

    def add(self, keys: Array, amounts: Array | None = None) -> None:
        """`amounts` has a row for each key. Without it, the keys are counted."""
        if not len(keys):
            return
        if amounts is None:
            keys, counts = _counted(keys)
            amounts = counts[:, None]
        self._parts.append((keys, amounts))
        self._held += len(keys)
        # A few keys are cheap to add up at once. Many wait until they have doubled.
        if self._held < _FEW_KEYS or self._held > 2 * self._settled:
            self.totals()

    def merge(self, other: "Sums") -> None:
        for keys, amounts in other._parts:
            self.add(keys, amounts)

    def totals(self) -> tuple[Array, Array]:
        """The distinct keys in rising order, and a row of sums for each."""
        if not self._parts:
            return np.zeros(0, np.int64), np.zeros((0, 2), np.int64)
        if self._held > self._settled:
            keys, amounts = (np.concatenate(arrays) for arrays in zip(*self._parts, strict=True))
            order = np.argsort(keys, kind="stable")
            keys = keys[order]
            starts = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1]])
            self._parts = [(keys[starts], np.add.reduceat(amounts[order], starts))]
            self._held = self._settled = len(starts)
        return self._parts[0]


def _counted(keys: Array) -> tuple[Array, Array]:
    if keys.dtype == bool:
        hits = np.count_nonzero(keys)
        counts = np.array([len(keys) - hits, hits])
    elif keys.dtype.kind == "i" and 8 * len(keys) > _DENSE_KEYS:
        counts = np.bincount(keys)
    else:
        return np.unique(keys, return_counts=True)
    return np.flatnonzero(counts), counts[counts > 0]


def first_repeat(keys: Array) -> tuple[int, int] | None:
    """The positions of the earliest name that comes again, and of its second coming."""
    hashes = cell_keys(keys)
    ordered = np.sort(hashes)
    seen: dict[bytes, int] = {}
    # The default kind overflows on large hashes in early releases of NumPy 2.
    repeats = np.isin(hashes, ordered[1:][ordered[1:] == ordered[:-1]], kind="sort")
    for place in np.flatnonzero(repeats).tolist():
        if (first := seen.setdefault(keys[place], place)) != place:
            return first, place
    return None
