"""One input's range of floats or counts, laid out by scale."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from certified.core.exact.numbers import shown, to_fraction
from certified.core.theorems.inputs import Input
from certified.crosschecking.targets import Target
from certified.errors import InputError

# Unless a range is given. Counts pass 2^32, where fixed-width integers overflow.
LARGEST_COUNT = 10**10
LARGEST_REAL = 1e300

# An input's name, and one value or a pair (low, high).
Where = Mapping[str, object]


@dataclass(frozen=True)
class Excluded:
    """An end of a range that is itself left out."""

    end: Fraction


@dataclass(frozen=True)
class Axis:
    """A position is in decades of the distance from the ends of the input's whole domain."""

    item: Input
    low: float
    high: float

    @property
    def fixed(self) -> bool:
        return self.low == self.high

    def position(self, value: float) -> float:
        """Infinite at an end point of the domain."""
        low, high = self.item.low, self.item.high
        if self.item.whole:
            return _decades(value)
        if low is None and high is None:
            return math.copysign(math.log10(1 + abs(value)), value)
        above = 0.0 if low is None else _decades(value - float(low))
        return above - (0.0 if high is None else _decades(float(high) - value))

    def at(self, position: float) -> float:
        low, high = self.item.low, self.item.high
        position = min(max(position, -330), 308)
        if low is None and high is None:
            return self.clamp(math.copysign(10.0 ** min(abs(position), 308) - 1, position))
        if self.item.whole or high is None:
            return self.clamp((0 if self.item.whole else float(low or 0)) + 10.0**position)
        if low is None:
            return self.clamp(float(high) - 10.0 ** min(-position, 308))
        share = float(high - low) * 10.0 ** -abs(position) / (1 + 10.0 ** -abs(position))
        return self.clamp(float(low) + share if position < 0 else float(high) - share)

    def clamp(self, value: float) -> float:
        return min(max(round(value) if self.item.whole else float(value), self.low), self.high)

    @property
    def span(self) -> tuple[float, float]:
        """The positions of the values that lie next to the two ends."""
        if self.item.whole:
            return self.position(max(self.low, 1)), self.position(max(self.high, 1))
        first, last = math.nextafter(self.low, self.high), math.nextafter(self.high, self.low)
        return max(self.position(first), -324), min(self.position(last), 308)


def _decades(distance: float) -> float:
    return math.log10(distance) if distance > 0 else -math.inf


def axes_of(target: Target, where: Where | None) -> list[Axis]:
    if where is not None and not isinstance(where, Mapping):
        raise InputError(f"where must map inputs to values or ranges, not {shown(where)}")
    given = {target.input(name): limits for name, limits in (where or {}).items()}
    if given and target.takes_distributions:
        raise InputError(f"{target.name} takes distributions, which cannot be given a range")
    if lists := [item.name for item in given if item.many]:
        raise InputError(f"{lists[0]} is a sequence, which cannot be given a range")
    axes = {item: _axis(item, given.get(item)) for item in target.inputs}
    for item, axis in axes.items():
        if item.at_most:
            larger = axes[item.at_most]
            if axis.low > larger.high:
                raise InputError(f"{item.name} cannot exceed {item.at_most.name}")
            axes[item] = Axis(item, axis.low, min(axis.high, larger.high))
            axes[item.at_most] = Axis(item.at_most, max(larger.low, axis.low), larger.high)
    return list(axes.values())


def _axis(item: Input, limits: object) -> Axis:
    low, high = _whole_range(item)
    if limits is None:
        return Axis(item, low, high)
    if not isinstance(limits, tuple | list):
        limits = (limits, limits)
    if len(limits) != 2:
        raise InputError(f"{item.name} needs one value or a pair (low, high), not {shown(limits)}")
    low = low if limits[0] is None else _end(item, limits[0], 1)
    high = max(high, low) if limits[1] is None else _end(item, limits[1], -1)
    if low > high:
        raise InputError(f"the range of {item.name} is empty: {low} is above {high}")
    return Axis(item, low, high)


def _whole_range(item: Input) -> tuple[float, float]:
    if item.whole:
        return int(item.low or 0), int(item.high or max(LARGEST_COUNT, 1000 * (item.low or 0)))
    low = -LARGEST_REAL if item.low is None else float(item.low)
    high = LARGEST_REAL if item.high is None else float(item.high)
    first = low if item.allows(Fraction(low)) else math.nextafter(low, high)
    last = high if item.allows(Fraction(high)) else math.nextafter(high, low)
    if not (item.allows(Fraction(first)) and first <= last):
        raise InputError(f"the range of {item.name} holds no float")
    return first, last


def _end(item: Input, value: object, inward: int) -> float:
    if isinstance(value, Excluded):
        if item.whole:
            return _end(item, inward * (math.floor(inward * value.end) + 1), inward)
        value = math.nextafter(float(value.end), inward * math.inf)
    exact = item.read(value)
    if item.whole:
        return int(exact)
    limit = Fraction(10**308)
    nearest = float(min(max(to_fraction(value, item.name), -limit), limit))
    if not item.allows(Fraction(nearest)):
        raise InputError(f"{item.name} must be {item.domain} as a float, not {shown(value)}")
    return nearest


def ranges_text(target: Target, where: Where | None) -> tuple[str, ...]:
    """The ranges that were asked for, as the command takes them."""
    named = {target.input(name) for name in where or {}}
    return tuple(
        f"{axis.item.name}={axis.low}" + ("" if axis.fixed else f"..{axis.high}")
        for axis in axes_of(target, where)
        if axis.item in named
    )
