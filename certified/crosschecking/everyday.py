"""Which inputs are met in practice, so that a report can lead with them."""

import math

from certified.core.theorems.inputs import ERRORS
from certified.crosschecking.axes import Axis
from certified.crosschecking.scalars import ORDINARY, Scalars
from certified.crosschecking.space import Space
from certified.crosschecking.targets import Case

EVERYDAY, MODERATE, EXTREME = range(3)

_RANGES = ORDINARY | {"samples": (100, 10**6), "probability": (1e-3, 0.999), "mu": (-1, 0.4)}
_RATES = (1e-3, 0.5)


def remoteness(space: Space, case: Case) -> int:
    values = dict(zip((axis.item for axis in space.axes), space.coordinates(case), strict=True))
    if not isinstance(space, Scalars):
        usual = space.is_everyday(case)
    else:
        usual = all(_is_usual(axis, values[axis.item]) for axis in space.axes)
        for item, value in values.items():
            if item == ERRORS and item.at_most and not space.axes[0].fixed:
                usual &= _RATES[0] <= value / values[item.at_most] <= _RATES[1]
    return EVERYDAY if usual else MODERATE if space.is_moderate(case) else EXTREME


def _is_usual(axis: Axis, value: float) -> bool:
    item = axis.item
    if item.name in _RANGES:
        low, high = _RANGES[item.name]
    elif item.whole:
        low, high = (1, math.inf) if item.at_most else (10, 10**6)
    elif (item.low, item.high) == (0, 1):
        low, high = _RATES
    elif item.low is None and item.high is None:
        return axis.fixed or 1e-3 <= abs(value) <= 1e3
    else:
        low, high = axis.at(-3), axis.at(3)
        if low < 0 < high and abs(value) < 1e-3 * min(high - low, 1):
            return False
    # A range that the user chose outside the usual one is what is usual for them.
    return low <= value <= high or axis.high <= low or axis.low >= high
