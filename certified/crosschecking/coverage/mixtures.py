"""The distributions that are tried: mixtures of two parts of [0, 1], with exact means."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# A loss is a whole number of thousandths, and a weight a whole number of millionths.
_STEPS, WEIGHTS = 1000, 10**6


@dataclass(frozen=True)
class Part:
    """Uniform on the thousandths from `first` to `last`."""

    first: int
    last: int

    @cached_property
    def mean(self) -> Fraction:
        """Of the floats that the function is given."""
        losses = [Fraction(step / _STEPS) for step in range(self.first, self.last + 1)]
        return sum(losses, start=Fraction(0)) / len(losses)

    def draw(self, rng: np.random.Generator, rows: int) -> Floats:
        return rng.integers(self.first, self.last + 1, rows) / _STEPS

    def mirrored(self) -> "Part":
        return Part(_STEPS - self.last, _STEPS - self.first)

    def code(self, rows: int) -> str:
        if self.first == self.last:
            return repr(self.first / _STEPS)
        return f"rng.integers({self.first}, {self.last + 1}, {rows}) / {_STEPS}"

    def __str__(self) -> str:
        low, high = self.first / _STEPS, self.last / _STEPS
        return f"{low:g}" if low == high else f"uniform in [{low:g}, {high:g}]"


@dataclass(frozen=True)
class Family:
    """Samples whose rows are `adverse` with some weight, and `mild` otherwise."""

    mild: Part
    adverse: Part
    rows: int
    delta: float

    @property
    def varied(self) -> bool:
        return any(part.first != part.last for part in (self.mild, self.adverse))

    def mean(self, weight: int) -> Fraction:
        return self.mild.mean + Fraction(weight, WEIGHTS) * (self.adverse.mean - self.mild.mean)

    def independent(self, rng: np.random.Generator, weight: int) -> Floats:
        """Integers decide, so each row has exactly the distribution that is reported."""
        return self._losses(rng, rng.integers(WEIGHTS, size=self.rows) < weight)

    def with_count(self, rng: np.random.Generator, count: int) -> Floats:
        """A sample given its number of adverse rows, which is the same under every weight."""
        return self._losses(rng, rng.permutation(self.rows) < count)

    def _losses(self, rng: np.random.Generator, adverse: NDArray[np.bool_]) -> Floats:
        return np.where(adverse, self.adverse.draw(rng, self.rows), self.mild.draw(rng, self.rows))

    def words(self, weight: int) -> str:
        return f"{self.adverse} with probability {weight / WEIGHTS:g}, and otherwise {self.mild}"

    def code(self, weight: int) -> str:
        parts = f"{self.adverse.code(self.rows)}, {self.mild.code(self.rows)}"
        return f"np.where(rng.random({self.rows}) < {weight / WEIGHTS:g}, {parts})"


_ZERO, _HALF, _ONE = Part(0, 0), Part(500, 500), Part(1000, 1000)
# For an upper bound, the likeliest to break it first. Those with many values can be slow to bound.
SHAPES = (
    (_ZERO, _ONE),
    (_HALF, _ONE),
    (_ZERO, _HALF),
    (Part(100, 100), Part(900, 900)),
    (Part(0, 200), _ONE),
    (_ZERO, Part(0, 1000)),
    (Part(0, 500), Part(500, 1000)),
    (_ZERO, Part(50, 50)),
)
