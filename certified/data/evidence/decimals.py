"""Real outputs that are decimal text, read without a fraction for each cell.

This is only a short cut. Whatever it does not recognise goes to `read_outputs`, with its messages.
"""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from itertools import starmap

import numpy as np

from certified.data.evidence.cells import index_cells
from certified.data.evidence.outputs import Outputs, read_outputs
from certified.data.evidence.table import Array, Chunk, Place

# So short that the nearest double has the same sign, and is 0 only for 0.
_PLAIN = re.compile(
    r"(?:[+-]?+(?:[0-9]{1,40}+(?:\.[0-9]{0,60}+)?+|\.[0-9]{1,60}+)(?:[eE][+-]?+[0-9]{1,2}+)?+\n)*+"
)


@dataclass(frozen=True, kw_only=True)
class _Decimals(Outputs):
    """`cells` are indices into `texts` and into `nearest`, which stand in for `fractions`."""

    texts: Array
    nearest: Array

    def __getitem__(self, selection: object) -> "_Decimals":
        return replace(self, cells=self.cells[selection])  # type: ignore[call-overload]

    def nearest_floats(self) -> Array:
        return self.nearest.take(self.cells)

    def any_negative(self) -> bool:
        return bool((self.nearest_floats() < 0).any())

    def distinct(self) -> tuple[list[Fraction], Array]:
        used, indices = np.unique(self.cells, return_inverse=True)
        ratios = map(Decimal.as_integer_ratio, map(Decimal, self.texts[used].tolist()))
        return list(starmap(Fraction, ratios)), indices.reshape(self.cells.shape)


def read_real(chunk: Chunk, place: Place, limit: Fraction) -> Outputs:
    if chunk.symbols is not None or chunk.votes.dtype.kind == "U":
        cells = index_cells(chunk.votes, chunk.symbols)
        texts = np.fromiter(cells.values, object, len(cells.values))
        texts[cells.counts() == 0] = "0"
        if _are_plain(listed := texts.tolist()):
            nearest = np.fromiter(map(float, listed), float, len(listed)) + 0.0
            # Rounding keeps order, so only these can be outside.
            edge = texts[np.abs(nearest) >= float(limit)]
            if all(abs(Fraction(text)) <= limit for text in edge):
                return _Decimals(cells.indices, (), texts=texts, nearest=nearest)
    return read_outputs(chunk, place, limit)


def _are_plain(texts: list[str]) -> bool:
    try:
        lines = "\n".join(texts) + "\n"
    except TypeError:
        return False
    return lines.count("\n") == len(texts) and _PLAIN.fullmatch(lines) is not None
