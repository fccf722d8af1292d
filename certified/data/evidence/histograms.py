"""Histograms of margins and leads, on the certificate's grid."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from certified.core.statistics import GRID, Histogram
from certified.data.evidence.table import Array

_BINS = 2 * GRID + 1
_BUFFER = 2**20


class Packed(Histogram):
    """A histogram in two arrays. A thousand labels have millions of pairs, seldom read singly."""

    def __init__(self, bins: Array, counts: Array) -> None:
        self.bins, self.counts = bins, counts

    def __len__(self) -> int:
        return len(self.bins)

    def __iter__(self) -> Iterator[tuple[int, int]]:
        return zip(self.bins.tolist(), self.counts.tolist(), strict=True)

    def __getitem__(self, at: Any) -> Any:
        return tuple(self)[at]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and tuple(self) == tuple(other)

    def __hash__(self) -> int:
        return hash(tuple(self))

    @staticmethod
    def sum(parts: Sequence["Packed"]) -> "Packed":
        return Packed(*_merged([(part.bins, part.counts) for part in parts]))


class LabelledHistograms:
    """One histogram for each label, holding only the bins in use."""

    def __init__(self) -> None:
        self._keys: Array = np.empty(0, np.int64)
        self._counts: Array = np.empty(0, np.int64)
        self._single: list[Array] = []
        self._repeated: list[tuple[Array, Array]] = []
        self._pending = 0

    def add(self, labels: Array, values: Array, total: int, repeats: Array | None = None) -> None:
        """Count each of `values`/`total` for its label: once, or as often as `repeats` says."""
        keys = labels.astype(np.int64) * _BINS + (values * GRID // total).astype(np.int64) + GRID
        if repeats is None:
            self._single.append(keys)
        else:
            self._repeated.append((keys[repeats > 0], repeats[repeats > 0]))
        self._pending += len(keys)
        if self._pending > max(_BUFFER, len(self._keys)):
            self._flush()

    def of(self, label: int) -> Histogram:
        self._flush()
        start, stop = np.searchsorted(self._keys, [label * _BINS, (label + 1) * _BINS])
        return Packed(self._keys[start:stop] - label * _BINS - GRID, self._counts[start:stop])

    def _flush(self) -> None:
        if not self._pending:
            return
        parts = [(self._keys, self._counts), *self._repeated]
        if self._single:
            parts.append(np.unique(np.concatenate(self._single), return_counts=True))
        self._keys, self._counts = _merged(parts)
        self._single, self._repeated, self._pending = [], [], 0


def _merged(parts: list[tuple[Array, Array]]) -> tuple[Array, Array]:
    """The distinct keys, rising, and the sum of the counts of each."""
    keys, counts = (np.concatenate(column) for column in zip(*parts, strict=True))
    if not len(keys):
        return keys, counts
    # The stable sort merges runs that are already in order.
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    starts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
    return keys[starts], np.add.reduceat(counts[order], starts)
