"""What a model was given, as a table of numbers and texts, and the digests of that table."""

import json
import math
import struct
from collections.abc import Iterator
from hashlib import sha256
from itertools import pairwise
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from certified.data.columns.fingerprints import as_digest, row_digests, sum_of
from certified.data.evidence.table import Array, as_array
from certified.models.adapters.rows import Rows, blocks

_CELLS = 256
# No number has these bytes, as every NaN is written alike.
_TEXT = b"\xff" * 8
_GAPS = ("NoneType", "NAType", "NaTType")
# What reading the cells raises for other objects.
UNDIGESTIBLE = (TypeError, ValueError, AttributeError, RecursionError, OverflowError)


class FeatureDigests(NamedTuple):
    ordered: str
    unordered: str


def feature_digests(rows: Rows) -> FeatureDigests | None:
    """None if they hold objects that are neither numbers, text, nor lists or dicts of those."""
    ordered, total = sha256(), 0
    try:
        for cells in cell_blocks(rows):
            digests = row_digests(map(_mixed_bytes if cells.dtype == object else bytes, cells))
            ordered.update(digests)
            total += sum_of(digests)
    except UNDIGESTIBLE:
        return None
    return FeatureDigests(ordered.hexdigest(), as_digest(total))


def cell_blocks(rows: Rows) -> Iterator[Array]:
    """Matrices of doubles, or of floats and strings. A missing value is NaN."""
    is_sparse = hasattr(rows, "tocsr")
    width = 1 if is_sparse else math.prod(getattr(rows, "shape", (1,))[1:])
    for _, block in blocks(rows, max(_CELLS, width)):
        cells = _sparse_texts(block) if is_sparse else _as_array(block)
        cells = cells.reshape(len(cells), -1)
        if cells.dtype.kind in "biuf":
            numbers = np.ascontiguousarray(cells, "<f8") + 0.0
            yield np.where(np.isnan(numbers), math.nan, numbers)
        else:
            yield np.frompyfunc(_cell, 1, 1)(cells.astype(object))


def _as_array(block: Rows) -> Array:
    if isinstance(block, list | tuple):
        # Rows of unequal lengths, such as lists of tokens, are one cell each in every block.
        return np.fromiter(block, object, len(block))
    return as_array(block, "X")


def _sparse_texts(block: Any) -> Array:
    """Each row is one text, such as `3:0.5 17:1.0`, since there may be millions of columns."""
    matrix = block.tocsr().astype(np.float64)
    matrix.sum_duplicates()
    pairs = list(map("{}:{!r}".format, matrix.indices.tolist(), matrix.data.tolist()))
    return np.array([" ".join(pairs[a:b]) for a, b in pairwise(matrix.indptr.tolist())], object)


def _cell(value: Any) -> float | str:
    if isinstance(value, str):
        return str(value)
    if isinstance(value, Real | np.bool_):
        return float(value) + 0.0 if value == value else math.nan
    if type(value).__name__ in _GAPS:
        return math.nan
    is_single = _is_time_or_decimal(value)
    return str(value) if is_single else json.dumps(value, sort_keys=True, default=_plain)


def _is_time_or_decimal(value: object) -> bool:
    return hasattr(value, "isoformat") or type(value).__name__ == "Decimal"


def _plain(value: Any) -> object:
    is_text = _is_time_or_decimal(value) or type(value).__name__ in _GAPS
    return str(value) if is_text else value.tolist()


def _mixed_bytes(row: Array) -> bytes:
    return b"".join(
        [_TEXT + x.encode() + b"\xff" if type(x) is str else struct.pack("<d", x) for x in row]
    )
