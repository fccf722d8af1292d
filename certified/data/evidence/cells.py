"""A block of raw cells as small integers that index its distinct values."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from certified.data.evidence.table import Array

_SMALL_RANGE = 1024


@dataclass(frozen=True)
class Cells:
    """`values[indices[i]]` is cell i. Some values may be unused."""

    indices: Array
    values: Sequence[object]

    def counts(self) -> Array:
        return np.bincount(self.indices.ravel(), minlength=len(self.values))

    def used(self) -> list[int]:
        if self.indices.itemsize == 1 and len(self.values) <= 256:
            raw = self.indices.tobytes()
            return [index for index in range(len(self.values)) if index in raw]
        return list(np.flatnonzero(self.counts()).tolist())

    def firsts(self, wanted: Sequence[int]) -> list[tuple[tuple[int, ...], int]]:
        """The first position of each of some values in use, with its index, in the cells' order."""
        if len(wanted) <= 16:
            return sorted((self.first(index), index) for index in wanted)
        indices, flat = np.unique(self.indices, return_index=True)
        flat = np.sort(flat[np.isin(indices, wanted)])
        positions = np.transpose(np.unravel_index(flat, self.indices.shape)).tolist()
        return list(zip(map(tuple, positions), self.indices.flat[flat].tolist(), strict=True))

    def first(self, index: int) -> tuple[int, ...]:
        """The position of the first cell that holds this value."""
        flat = np.argmax(self.indices == index)
        return tuple(int(axis) for axis in np.unravel_index(flat, self.indices.shape))

    def translated(self, codes: Array) -> Array:
        """`codes[indices]`, with short cuts for tables of single bytes."""
        if self.indices.itemsize == 1 == codes.itemsize and len(codes) <= 256:
            if np.array_equal(codes, np.arange(len(codes))):
                return self.indices.view(codes.dtype)
            raw = self.indices.tobytes().translate(codes.tobytes().ljust(256, b"\0"))
            return np.frombuffer(raw, codes.dtype).reshape(self.indices.shape)
        return codes.take(self.indices)


def index_cells(array: Array, symbols: Sequence[object] | None = None) -> Cells:
    if symbols is not None:
        return Cells(array, symbols)
    if array.dtype == bool:
        array = array.astype(np.uint8)
    if array.dtype.kind == "f":
        with np.errstate(all="ignore"):
            whole = array.astype(np.int16)
        if np.array_equal(whole, array):
            array = whole
    if array.dtype.kind in "iu":
        low, high = int(array.min()), int(array.max())
        if high - low < 256:
            # Subtraction wraps around in a byte, and the difference fits one.
            narrow = array.view(np.uint8) if array.itemsize == 1 else array.astype(np.uint8)
            return Cells(narrow - np.uint8(low % 256) if low else narrow, range(low, high + 1))
        if high - low < _SMALL_RANGE:
            return Cells((array - array.dtype.type(low)).astype(np.intp), range(low, high + 1))
    if array.dtype.kind in "iufSU":
        values, indices = np.unique(array, return_inverse=True)
        return Cells(indices.reshape(array.shape), list(values))
    return _index_objects(array)


def _index_objects(array: Array) -> Cells:
    cells = list(array.flat)
    positions: dict[object, int] = {}
    try:
        flat = [positions.setdefault((type(cell), cell), len(positions)) for cell in cells]
    except TypeError:
        return Cells(np.arange(array.size).reshape(array.shape), cells)
    values = [key[1] for key in positions if isinstance(key, tuple)]
    return Cells(np.array(flat, dtype=np.intp).reshape(array.shape), values)
