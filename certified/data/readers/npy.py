"""Arrays in numpy's format, read a few rows at a time and never unpickled."""

import io
import math
import shutil
import tempfile
import tokenize
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy_format

from certified.data.evidence.table import Array
from certified.data.readers import limits
from certified.errors import InputError

_SLAB_BYTES = 2**25

Opener = Callable[[], AbstractContextManager[IO[bytes]]]


@dataclass(frozen=True)
class StoredArray:
    name: str
    open: Opener
    shape: tuple[int, ...]
    by_column: bool
    dtype: np.dtype[Any]
    offset: int

    @property
    def row_bytes(self) -> int:
        return math.prod(self.shape[1:]) * self.dtype.itemsize

    def whole(self, most_cells: int) -> Array:
        cells = math.prod(self.shape)
        limits.check(self.name, cells, most_cells, "values")
        limits.check(self.name, cells * self.dtype.itemsize, 16 * most_cells, "bytes")
        with self.open() as stream:
            stream.read(self.offset)
            values = self._read(stream, cells)
            self._expect_end(stream)
        return values.reshape(self.shape, order="F" if self.by_column else "C")

    def slices(self, step: int) -> Iterator[Array]:
        """Consecutive slices of `step` rows, of an array with one or two axes."""
        rows, rest = self.shape[0], self.shape[1:]
        with self.open() as stream:
            stream.read(self.offset)
            if self.by_column and math.prod(rest) > 1:
                yield from self._transposed(stream, step)
                return
            for start in range(0, rows, step):
                count = min(step, rows - start)
                yield self._read(stream, count * math.prod(rest)).reshape(count, *rest)
            self._expect_end(stream)

    def _transposed(self, stream: IO[bytes], step: int) -> Iterator[Array]:
        """A row needs a value from every column, and a zip member cannot be read out of order."""
        rows, columns = self.shape
        height = step * max(1, _SLAB_BYTES // (step * self.row_bytes))
        with tempfile.SpooledTemporaryFile(_SLAB_BYTES) as copy:
            shutil.copyfileobj(stream, copy, 2**20)
            for top in range(0, rows, height):
                slab = np.empty((columns, min(height, rows - top)), self.dtype)
                for column in range(columns):
                    copy.seek((column * rows + top) * self.dtype.itemsize)
                    slab[column] = self._read(copy, slab.shape[1])
                for start in range(0, slab.shape[1], step):
                    yield slab[:, start : start + step].T.copy()
            self._expect_end(copy)

    def _read(self, stream: IO[bytes], count: int) -> Array:
        data = stream.read(count * self.dtype.itemsize)
        if len(data) < count * self.dtype.itemsize:
            raise InputError(f"{self.name} is cut short: its shape {self.shape} needs more data")
        return np.frombuffer(data, self.dtype)

    def _expect_end(self, stream: IO[bytes]) -> None:
        if stream.read(1):
            raise InputError(f"{self.name} has more data than its shape {self.shape} allows")


def stored_array(name: str, opener: Opener) -> StoredArray:
    with opener() as stream:
        start = io.BytesIO(stream.read(2**16))
    try:
        with warnings.catch_warnings(action="ignore"):
            old = npy_format.read_magic(start) == (1, 0)
            read = npy_format.read_array_header_1_0 if old else npy_format.read_array_header_2_0
            shape, by_column, dtype = read(start)
    except (ValueError, TypeError, SyntaxError, tokenize.TokenError) as error:
        raise InputError(f"{name} is not a valid numpy array") from error
    if dtype.hasobject:
        raise InputError(
            f"{name} holds pickled Python objects, which could run code when read; "
            "save it again after .astype(str) or .astype(float)"
        )
    if dtype.kind not in "biufSU" or not dtype.itemsize or min(shape, default=0) < 0:
        raise InputError(f"{name} has the type {dtype} and shape {shape}, not numbers or text")
    array = StoredArray(name, opener, shape, by_column, dtype, start.tell())
    limits.check(name, array.row_bytes, limits.ROW_BYTES, "bytes in a row")
    return array
