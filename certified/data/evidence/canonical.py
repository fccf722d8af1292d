"""The canonical bytes of a table, which are the same whatever file it came from."""

import hashlib
from fractions import Fraction
from typing import Any

import numpy as np
import rfc8785

from certified.core.exact.rounding import exact_text
from certified.data.evidence.coding import CodedChunk
from certified.data.evidence.outputs import Outputs
from certified.data.evidence.summary import Coding


def header_bytes(coding: Coding, voters: int) -> bytes:
    header: Any = {"classes": list(coding.classes), "kind": coding.kind, "voters": voters}
    return rfc8785.dumps(header) + b"\n"


def row_bytes(chunk: CodedChunk, coding: Coding) -> bytes | memoryview:
    rows = len(chunk.labels)
    labels = np.ascontiguousarray(chunk.labels).view(np.uint8).reshape(rows, -1)
    if not isinstance(chunk.votes, Outputs):
        votes = chunk.votes.astype("<u4") if coding.kind == "soft" else chunk.votes
    elif coding.kind == "binary64":
        votes = chunk.votes.cells.astype("<f8", copy=False)
    else:
        values, indices = chunk.votes.distinct()
        lines = np.array([_line(value) for value in values], dtype=object).take(indices)
        return b"".join(
            label.tobytes() + b"".join(row)
            for label, row in zip(labels, lines.tolist(), strict=True)
        )
    cells = np.ascontiguousarray(votes).reshape(rows, -1).view(np.uint8)
    return np.concatenate([labels, cells], axis=1).reshape(-1).data


def json_digest(value: Any) -> str:
    return hashlib.sha256(rfc8785.dumps(value)).hexdigest()


def _line(value: Fraction) -> bytes:
    top, bottom = value.as_integer_ratio()
    try:
        return b"%d/%d\n" % (top, bottom)
    except ValueError:
        # Python refuses to print thousands of digits.
        return f"{exact_text(top)}/{exact_text(bottom)}\n".encode()
