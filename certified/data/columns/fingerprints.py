"""What shows that two certificates come from the same rows, whatever model and study they have."""

from collections.abc import Iterable
from hashlib import sha256

import numpy as np

from certified.data.columns.rows import LABEL, Batch

_WORDS = 8


def row_digests(rows: Iterable[bytes]) -> bytes:
    return b"".join([sha256(row).digest() for row in rows])


def sum_of(digests: bytes) -> int:
    """A sum does not depend on the order of the rows, or on how they were split into parts."""
    words = np.frombuffer(digests, ">u4").reshape(-1, _WORDS).sum(axis=0, dtype=np.uint64)
    return sum(int(word) << 32 * place for place, word in enumerate(words[::-1]))


def as_digest(total: int) -> str:
    return f"{total % 2**256:064x}"


def sum_of_ids(batch: Batch, id: str) -> int:
    """With each row's label, since two sets of rows may both be numbered from 1."""
    columns = (batch.names[key] for key in (id, LABEL) if key in batch.names)
    cells = (column.canonical().split(b"\xff")[:-1] for column in columns)
    return sum_of(row_digests(map(b"\xff".join, zip(*cells, strict=True))))
