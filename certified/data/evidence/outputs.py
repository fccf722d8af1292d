"""Real outputs in [−A, A], held exactly."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from certified.core.exact.numbers import shown, to_fraction
from certified.core.exact.rounding import exact_text
from certified.data.evidence.cells import index_cells
from certified.data.evidence.table import Array, Chunk, Place
from certified.errors import InputError


@dataclass(frozen=True)
class Outputs:
    """`cells` are the outputs as doubles or, with `fractions`, indices into those."""

    cells: Array
    fractions: tuple[Fraction, ...] | None = None

    def __getitem__(self, selection: object) -> "Outputs":
        return Outputs(self.cells[selection], self.fractions)  # type: ignore[call-overload]

    def nearest_floats(self) -> Array:
        if self.fractions is None:
            return self.cells
        return np.array([float(value) for value in self.fractions]).take(self.cells)

    def any_negative(self) -> bool:
        if self.fractions is None:
            return bool((self.cells < 0).any())
        return any(value < 0 for value in self.fractions)

    def distinct(self) -> tuple[list[Fraction], Array]:
        """The exact values in use, and each cell's index among them."""
        used, indices = np.unique(self.cells, return_inverse=True)
        exact = Fraction if self.fractions is None else self.fractions.__getitem__
        return [exact(value) for value in used.tolist()], indices.reshape(self.cells.shape)


def read_outputs(chunk: Chunk, place: Place, limit: Fraction) -> Outputs:
    if chunk.symbols is None and (doubles := _as_doubles(chunk.votes)) is not None:
        largest = float(limit)
        largest = largest if largest <= limit else math.nextafter(largest, 0)
        outside = ~(np.abs(doubles) <= largest)
        if outside.any():
            row, voter = np.argwhere(outside)[0].tolist()
            _read_output(doubles[row, voter], place(row, voter), limit)
        return Outputs(doubles)
    cells = index_cells(chunk.votes, chunk.symbols)
    fractions = [Fraction(0)] * len(cells.values)
    for index in cells.used():
        try:
            fractions[index] = _read_output(cells.values[index], "", limit)
        except InputError as error:
            raise InputError(f"{place(*cells.first(index))}{error}") from None
    return Outputs(cells.indices, tuple(fractions))


def _read_output(value: object, place: str, limit: Fraction) -> Fraction:
    exact = to_fraction(value, place)
    if abs(exact) > limit:
        written = exact_text(exact) if float(limit) == value else value
        raise InputError(f"{place} is {shown(written)}, outside the range ±{exact_text(limit)}")
    return exact


def _as_doubles(votes: Array) -> Array | None:
    """The same values as doubles, if that loses nothing."""
    if votes.dtype == object:
        exact = all(
            isinstance(cell, float | np.float32) or (type(cell) is int and abs(cell) <= 2**53)
            for cell in votes.flat
        )
    elif votes.dtype.kind in "iu":
        exact = max(int(votes.max()), -int(votes.min())) <= 2**53
    else:
        exact = votes.dtype.kind == "f" and votes.itemsize <= 8
    # Adding 0 turns −0 into +0.
    return votes.astype(np.float64) + 0.0 if exact else None
