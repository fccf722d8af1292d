"""Each row's weight on each class, in integers.

Exact scores can be thousands of bits long. So each row is first scored in fixed point, with a known
error, and only a row whose histogram bin or verdict is within that error is scored exactly.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from certified.core.posterior import Weights
from certified.core.statistics import GRID
from certified.data.evidence.coding import CodedChunk
from certified.data.evidence.outputs import Outputs
from certified.data.evidence.summary import Coding
from certified.data.evidence.table import SOFT_TOTAL, Array

# A difference of two scores, times GRID, must fit in an int64.
_ONE = 2**46
_MAX_SCORES = 2**21


@dataclass(frozen=True)
class Scores:
    """W_c on row i is `by_class[i, c]` / `total`.

    If `renumbered`, the columns are each row's own, as `renumber` gives them. The last of them has
    no weight, and nor has any class that is left out.
    """

    labels: Array
    by_class: Array
    total: int
    renumbered: bool = False

    def on_label(self) -> Array:
        if self.renumbered:
            return self.by_class[:, 0]
        return np.asarray(self.by_class[np.arange(len(self.labels)), self.labels])

    def margins(self) -> Array:
        """2W_y − 1, times `total`."""
        return np.asarray(2 * self.on_label() - self.total)

    def leads(self) -> Array:
        """W_y − W_c for each other column c, times `total`."""
        if self.renumbered:
            return np.asarray(self.by_class[:, :1] - self.by_class[:, 1:])
        rows, classes = self.by_class.shape
        if classes <= 2:
            return self.margins()[:, None]
        others = np.arange(classes) != self.labels[:, None]
        gaps: Array = self.on_label()[:, None] - self.by_class[others].reshape(rows, classes - 1)
        return gaps


class Scorer:
    def __init__(self, coding: Coding, weights: Weights) -> None:
        self._coding, self._weights = coding, weights
        # With more classes than voters, a row's work follows the voters.
        self._renumbered = coding.kind == "hard" and len(coding.classes) > len(weights.support) + 2
        self._width = len(weights.support) + 2 if self._renumbered else len(coding.classes)
        self._columns = np.array(weights.support)
        self._integers = np.array(weights.integers, dtype=object)
        self._rounded = (self._integers * _ONE // weights.total).astype(np.int64)
        # Digits so short that their sums are whole numbers below 2^53, which doubles add exactly.
        self._digit_bits = 53 - len(weights.support).bit_length()
        self._digits = [
            ((self._integers >> shift) % (1 << self._digit_bits)).astype(np.float64)
            for shift in range(0, max(weights.integers).bit_length(), self._digit_bits)
        ]

    def exact(self, chunk: CodedChunk) -> Scores:
        return self._exact(chunk.labels, self._supported(chunk))

    def decisive(self, chunk: CodedChunk, slack: Fraction) -> Iterator[Scores]:
        """Every row once, in any order, with scores that give its exact bins and verdict."""
        votes = self._supported(chunk)
        step = max(1, _MAX_SCORES // self._width)
        for start in range(0, len(chunk.labels), step):
            rows = slice(start, start + step)
            yield from self._decisive(chunk.labels[rows], votes[rows], slack)

    def _decisive(self, labels: Array, votes: Array | Outputs, slack: Fraction) -> Iterator[Scores]:
        unit = SOFT_TOTAL if self._coding.kind == "soft" else 1
        if not isinstance(votes, Outputs) and self._weights.total * unit <= _ONE:
            yield self._exact(labels, votes)
            return
        rough, error = self._rough(labels, votes)
        unsure = _near_a_boundary(rough, 2 * error, slack)
        yield self._scores(labels[~unsure], rough.by_class[~unsure], _ONE)
        labels, votes = labels[unsure], votes[unsure]
        if len(labels) and not isinstance(votes, Outputs):
            # A unanimous row is always on a boundary, is common, and is scored by any one voter.
            agreed = (votes == votes[:, :1]).reshape(len(labels), -1).all(axis=1)
            yield self._scores(labels[agreed], self._tally(votes[agreed, :1], np.ones(1)), unit)
            labels, votes = labels[~agreed], votes[~agreed]
        if len(labels):
            yield self._exact(labels, votes)

    def _supported(self, chunk: CodedChunk) -> Array | Outputs:
        votes = chunk.votes
        if len(self._columns) < self._weights.voters:
            votes = votes[:, self._columns]
        if self._renumbered and not isinstance(votes, Outputs):
            return renumber(votes, chunk.labels)
        return votes

    def _scores(self, labels: Array, by_class: Array, total: int) -> Scores:
        return Scores(labels, by_class, total, self._renumbered)

    def _exact(self, labels: Array, votes: Array | Outputs) -> Scores:
        total = self._weights.total
        if isinstance(votes, Outputs):
            values, indices = votes.distinct()
            scaled = [value / (self._coding.range or 1) for value in values]
            unit = math.lcm(*(value.denominator for value in scaled))
            whole = np.array([int(value * unit) for value in scaled], dtype=object)
            sums = whole.take(indices) @ self._integers
            by_class = np.stack([total * unit - sums, total * unit + sums], axis=1)
            return Scores(labels, by_class, 2 * total * unit)
        if self._coding.kind == "soft":
            weights = self._integers
            if total * SOFT_TOTAL <= _ONE:
                weights = weights.astype(np.int64)
            return Scores(labels, weights @ votes, total * SOFT_TOTAL)
        if total <= _ONE:
            return self._scores(
                labels, self._tally(votes, self._integers.astype(np.float64)), total
            )
        by_class = np.zeros((len(labels), self._width), dtype=object)
        for digits in reversed(self._digits):
            by_class = (by_class << self._digit_bits) + self._tally(votes, digits).astype(object)
        return self._scores(labels, by_class, total)

    def _rough(self, labels: Array, votes: Array | Outputs) -> tuple[Scores, int]:
        """Scores out of _ONE, and a bound on the error of each."""
        voters = len(self._columns)
        if not isinstance(votes, Outputs) and self._coding.kind == "hard":
            rounded = self._rounded.astype(np.float64)
            return self._scores(labels, self._tally(votes, rounded), _ONE), voters
        # Two digits, so that each sum of products stays below 2^63.
        high, low = np.divmod(self._rounded, 2**14)
        if not isinstance(votes, Outputs):
            return Scores(labels, ((high @ votes) >> 16) + ((low @ votes) >> 30), _ONE), voters + 2
        # Four roundings of 2^-53 and one truncation: each share is off by under 2 in SOFT_TOTAL.
        unit_outputs = votes.nearest_floats() / float(self._coding.range or 1)
        shares = ((unit_outputs + 1) * (SOFT_TOTAL // 2)).astype(np.int64)
        positive = ((shares @ high) >> 16) + ((shares @ low) >> 30)
        by_class = np.stack([_ONE - positive, positive], axis=1)
        return Scores(labels, by_class, _ONE), voters + 2 + 2 * _ONE // SOFT_TOTAL

    def _tally(self, votes: Array, weights: Array) -> Array:
        """Each class's sum of `weights`, which are whole numbers that add up to less than 2^53."""
        rows = len(votes)
        if votes.ndim == 3:
            return np.asarray(weights.astype(np.int64) @ votes)
        if self._width == 2:
            second = votes.astype(np.float64) @ weights
            return np.stack([weights.sum() - second, second], axis=1).astype(np.int64)
        slots = votes + np.arange(rows)[:, None] * self._width
        sums = np.bincount(slots.ravel(), np.tile(weights, rows), rows * self._width)
        return sums.reshape(rows, self._width).astype(np.int64)


def renumber(votes: Array, labels: Array) -> Array:
    """Hard votes with each row's own numbers: 0 for its label, and 1, 2, … for the other classes
    that its voters name."""
    keys = np.where(votes == labels[:, None], 0, votes.astype(np.int32) + 1)
    order = np.argsort(keys, axis=1)
    firsts = np.diff(np.take_along_axis(keys, order, axis=1), axis=1, prepend=0) != 0
    np.put_along_axis(keys, order, np.cumsum(firsts, axis=1), axis=1)
    return keys


def _near_a_boundary(rough: Scores, error: int, slack: Fraction) -> Array:
    """The rows in which an error of this size could change a bin or the verdict."""
    values = rough.leads()
    if values.shape[1] > 1:
        values = np.column_stack([values, rough.margins()])
    width = _ONE // GRID
    near = (values - error) // width != (values + error) // width
    near |= np.abs(values - math.floor(slack * _ONE)) <= error + 1
    return np.asarray(near.any(axis=1))
