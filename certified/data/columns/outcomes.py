"""What one model did on a batch of rows, in the terms that metrics are written in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from certified.core.statistics import LOSS_GRID
from certified.data.columns.cells import Names
from certified.data.columns.rows import LABEL, Batch
from certified.data.evidence.table import Array

# A range has this many steps. docs/reference/formats/study.md bounds the error of the nearest.
STEPS = LOSS_GRID * 2**17

# Each part's name, and its rows as a mask, a slice or positions.
Parts = Sequence[tuple[str | None, Array | slice]]


@dataclass(frozen=True)
class Outcomes:
    """`output` is the column of its predictions, or of its numbers, which `threshold` may cut."""

    batch: Batch
    positive_class: str
    output: str
    threshold: Fraction | None = None

    @property
    def label(self) -> Names:
        return self.batch.names[LABEL]

    @property
    def numbers(self) -> Array:
        return self.batch.numbers[self.output]

    @cached_property
    def positive(self) -> Array:
        return self.label.among({self.positive_class})

    @cached_property
    def flagged(self) -> Array:
        if self.threshold is None:
            return self.batch.names[self.output].among({self.positive_class})
        return self.numbers >= float(self.threshold)

    @cached_property
    def correct(self) -> Array:
        if self.threshold is None:
            return self.label.same_as(self.batch.names[self.output])
        return np.asarray(self.flagged == self.positive)

    def steps(self, low: Fraction, high: Fraction) -> Array:
        return _nearest_steps((self.numbers - float(low)) / float(high - low))

    def brier_steps(self) -> Array:
        distance = self.numbers - self.positive
        return _nearest_steps(distance * distance)

    def cost_steps(
        self, costs: Mapping[tuple[str, str], Fraction], low: Fraction, high: Fraction
    ) -> Array:
        def step(cost: Fraction | int) -> int:
            return round((cost - low) / (high - low) * STEPS)

        named = {name for pair in costs for name in pair} | {self.positive_class}
        places = {name: place for place, name in enumerate(named, 1)}
        table = np.full((len(places) + 1,) * 2, step(0))
        for (label, prediction), cost in costs.items():
            table[places[label], places[prediction]] = step(cost)
        if self.threshold is None:
            predicted = self.batch.names[self.output]
        else:
            (negative,) = named - {self.positive_class}
            predicted = Names(self.flagged.view(np.uint8), [negative, self.positive_class])
        rows, columns = (
            np.array([places.get(name, 0) for name in cells.names]).take(cells.codes)
            for cells in (self.label, predicted)
        )
        return np.asarray(table[rows, columns])


def _nearest_steps(shares: Array) -> Array:
    return np.asarray(np.rint(shares * STEPS).clip(0, STEPS).astype(np.int64))
