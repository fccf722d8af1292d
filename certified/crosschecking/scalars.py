"""Inputs to try for a target that takes a few numbers."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, cycle, product, repeat
from random import Random

from certified.crosschecking.axes import Axis
from certified.crosschecking.targets import MEAN, PROBABILITY, Case, Target

# The ranges met in practice, chosen so that most bounds are below 1 there.
ORDINARY = {
    "samples": (20, 10**6),
    "draws": (20, 2000),
    "budget": (1e-5, 2),
    "kl": (0.05, 50),
    "cross-entropy": (0.5, 100),
    "hypotheses": (2, 1e5),
    "prior-mass": (1e-9, 0.5),
    "margin": (0.2, 0.95),
    "delta": (1e-4, 0.2),
    "sampling-delta": (1e-4, 0.2),
    "dirichlet-kl": (0.5, 100),
    "concentration": (50, 10**5),
    "grid-point": (600, 999),
    "ratio": (1.5, 2.5),
    "power": (3, 14),
}
_USUAL_DELTAS = (0.05, 0.05, 0.01, 0.025, 0.1)

# Libraries switch from one method to another at such counts.
_ROUND = sorted(
    {factor * 10**power for factor in (1, 2, 3, 5) for power in range(1, 19)}
    | {2**power for power in range(3, 60)}
    | {170, 171}  # 171! overflows a float.
)

# Inputs at which a library is known to fail, and which lie too far apart to be met by chance.
_KNOWN_FAULTS = (
    {"errors": 999, "samples": 70_081, "delta": 0.05},  # scipy 1.17, beta.isf
)

# How a chosen value is meant: as itself, or as the distance below the input that limits it.
_Choice = tuple[float, bool]


class Scalars:
    def __init__(self, target: Target, axes: list[Axis]) -> None:
        self.target = target
        self.axes = axes
        self._moving = [at for at, axis in enumerate(axes) if not axis.fixed] or [0]
        self._limit = {
            at: target.inputs.index(item.at_most)
            for at, item in enumerate(target.inputs)
            if item.at_most
        }

    def families(self, random: Random) -> list[Iterator[Case]]:
        """Endless streams of inputs, to be drawn from in turn."""
        ordinary: Iterator[dict[int, _Choice]] = repeat({})
        streams = [ordinary, self._end_points(random), self._mixtures(random)]
        streams += [self._scales(random, fine) for fine in (True, False)]
        if any(self.axes[at].item.whole for at in self._moving):
            streams.append(self._round_counts(random))
        if self.target.signed:
            streams.append(self._landmarks(random))
        return [(self.fill(chosen, random) for chosen in stream) for stream in streams]

    def near(self, case: Case, random: Random) -> Case:
        values = list(case)
        for at in random.sample(self._moving, min(random.choice((1, 1, 2)), len(self._moving))):
            axis = self.axes[at]
            low, high = axis.span
            position = min(max(axis.position(values[at]), low), high)
            step = random.gauss(0, 10 ** random.uniform(-4, 0.5)) * (1 + abs(position) / 20)
            moved = axis.at(position + step)
            if axis.item.whole and moved == values[at]:
                moved = axis.clamp(moved + random.choice((-1, 1)))
            values[at] = moved
        return self._ordered(values)

    def simpler(self, case: Case) -> Iterator[Case]:
        """Inputs that differ in one value, or in a count and its limit, and are shorter."""
        for at in self._moving:
            for value in _shorter(case[at]):
                if self.axes[at].low <= value <= self.axes[at].high:
                    yield self._ordered([*case[:at], value, *case[at + 1 :]])
        for at, limit in self._limit.items():
            for size in _shorter(case[limit]):
                in_proportion = case[at] * size // max(case[limit], 1)
                for count in (size - case[limit] + case[at], in_proportion):
                    values = list(case)
                    values[limit] = self.axes[limit].clamp(size)
                    values[at] = self.axes[at].clamp(count)
                    yield self._ordered(values)

    def coordinates(self, case: Case) -> tuple[float, ...]:
        return case

    def is_moderate(self, case: Case) -> bool:
        """Whether each input is an end point, or within eight decades of the usual scale."""
        positions = (axis.position(value) for axis, value in zip(self.axes, case, strict=True))
        return all(abs(position) <= 8 or math.isinf(position) for position in positions)

    def _ends(self, at: int) -> list[_Choice]:
        axis = self.axes[at]
        if axis.item.whole:
            ends = [(axis.low + step, False) for step in range(3)]
            top = [(0, True), (1, True)] if at in self._limit else [(axis.high, False)]
            return [*ends, *top]
        inside = (math.nextafter(axis.low, axis.high), math.nextafter(axis.high, axis.low))
        values = (axis.low, axis.high, *inside, 1e-300, 0.0, 0.5, 1.0)
        return [(value, False) for value in dict.fromkeys(map(axis.clamp, values))]

    def _end_points(self, random: Random) -> Iterator[dict[int, _Choice]]:
        singles = [{at: end} for at in self._moving for end in self._ends(at)]
        pairs = [
            {first: one, second: other}
            for first, second in combinations(self._moving, 2)
            for one, other in product(self._ends(first), self._ends(second))
        ]
        keywords = self.target.keywords
        for known in _KNOWN_FAULTS:
            if known.keys() <= set(keywords):
                yield {keywords.index(name): (value, False) for name, value in known.items()}
        while True:
            yield from singles
            yield from random.sample(pairs, len(pairs))
            for _ in singles:
                yield {at: random.choice(self._ends(at)) for at in self._moving}

    def _scales(self, random: Random, fine: bool) -> Iterator[dict[int, _Choice]]:
        """Each input in turn, in every decade, or in every eighth of one within 10^±16."""
        steps = []
        for at in self._moving:
            axis = self.axes[at]
            low, high = axis.span
            width = 1.0
            if fine:
                width = 1 / 24 if axis.item.whole else 1 / 8
                if low < 16 and high > -16:
                    low, high = max(low, -16), min(high, 16)
            count = max(1, math.ceil((high - low) / width))
            width = (high - low) / count
            steps += [(at, low + step * width, width) for step in range(count)]
        while True:
            for at, start, width in random.sample(steps, len(steps)):
                value = self.axes[at].at(start + width * random.random())
                yield {at: (value, at in self._limit and random.random() < 0.2)}

    def _round_counts(self, random: Random) -> Iterator[dict[int, _Choice]]:
        choices = [
            {at: (count + offset, from_top)}
            for at in self._moving
            if self.axes[at].item.whole
            for count in _ROUND
            if count <= self.axes[at].high + 1
            # Powers of ten are the likeliest switches, so they are tried more often.
            for offset in (-1, 0, 1) * (6 if count <= 10**6 and str(count).strip("0") == "1" else 1)
            for from_top in ((False, True) if at in self._limit else (False,))
        ] or [{}]
        return cycle(random.sample(choices, len(choices)))

    def _landmarks(self, random: Random) -> Iterator[dict[int, _Choice]]:
        """Terms cancel near 0 and 1, which in a user's formula need not be the ends of a range."""
        while True:
            at, decades = random.choice(self._moving), random.choice((17, 17, 17, 320))
            offset = random.choice((-1, 1)) * 10 ** -random.uniform(0, decades)
            yield {at: (self.axes[at].clamp(random.choice((0, 0, 1)) + offset), False)}

    def _mixtures(self, random: Random) -> Iterator[dict[int, _Choice]]:
        """Several inputs far from the ordinary at once."""
        while True:
            chosen = {}
            for at in self._moving:
                axis, roll = self.axes[at], random.random()
                if roll < 0.25:
                    chosen[at] = random.choice(self._ends(at))
                elif roll < 0.8:
                    position = math.sinh(random.uniform(*map(math.asinh, axis.span)))
                    chosen[at] = (axis.at(position), at in self._limit and roll < 0.4)
            yield chosen

    def fill(self, chosen: dict[int, _Choice], random: Random) -> Case:
        """The chosen values, with ordinary ones for the other inputs."""
        values = [
            chosen[at][0] if at in chosen else _ordinary_value(axis, random)
            for at, axis in enumerate(self.axes)
        ]
        for at, limit in self._limit.items():
            if at in chosen and limit not in chosen and values[at] > 2:
                room = math.log10(max(self.axes[limit].high / values[at], 1))
                values[limit] = values[at] * 10 ** random.uniform(0, random.choice((2, room)))
            values[limit] = self.axes[limit].clamp(values[limit])
            if at not in chosen:
                values[at] = values[limit] * _ordinary_share(self.axes[at], random)
            elif chosen[at][1]:
                values[at] = values[limit] - values[at]
        if PROBABILITY in self.target.inputs and len(values) - 1 not in chosen:
            values[-1] = _likely_probability(values, random)
        if MEAN in self.target.inputs and not chosen and random.random() < 0.5:
            # A posterior close to its prior, where the terms of the divergence cancel.
            values[2:] = [x * (1 + 10 ** random.uniform(-16, 0)) for x in values[:2]]
        if self.target.theorem and "disagreement" in self.target.keywords:
            _fit_disagreement(values, chosen, random)
        return self._ordered([axis.clamp(x) for axis, x in zip(self.axes, values, strict=True)])

    def _ordered(self, values: list[float]) -> Case:
        for at, limit in self._limit.items():
            values[at] = min(values[at], values[limit])
        for at, axis in enumerate(self.axes):
            if self.target.theorem and axis.item.rising is None and not axis.item.whole:
                values[at] = _unambiguous(values[at], axis)
        return tuple(values)


def _ordinary_value(axis: Axis, random: Random) -> float:
    item = axis.item
    if item.name == "delta" and random.random() < 0.7:
        value = random.choice(_USUAL_DELTAS)
    elif item.name in ORDINARY or item.whole:
        low, high = ORDINARY.get(item.name, (10, 10**5))
        value = low * (high / low) ** random.random()
    else:
        value = axis.at(random.uniform(-3, 0.5) if item.high == 1 else random.uniform(-1, 1))
    if axis.fixed or axis.low <= value <= axis.high:
        return axis.clamp(value)
    return axis.at(random.uniform(*axis.span))


def _ordinary_share(axis: Axis, random: Random) -> float:
    if axis.item.name == "threshold":
        return random.uniform(0.5, 0.7)
    return random.random() if random.random() < 0.3 else 10 ** random.uniform(-3, 0)


def _likely_probability(values: list[float], random: Random) -> float:
    """Near the sample's rate, where a tail is neither 0 nor 1, and where kl cancels."""
    if len(values) == 2:
        rate, spread = values[0], min(values[0], 1 - values[0]) * 10 ** random.uniform(-12, 0)
    else:
        rate = min(max(values[0], 0), values[1]) / values[1]
        spread = math.sqrt((rate * (1 - rate) + 1 / values[1]) / values[1])
        spread *= 10 ** random.uniform(0, 1.3)
    value = random.gauss(rate, spread)
    return value if 0 < value < 1 else random.random()


def _fit_disagreement(values: list[float], chosen: dict[int, _Choice], random: Random) -> None:
    """The first two inputs are the risk q and the disagreement, which is at most 2q(1 − q)."""
    if 1 not in chosen:
        risk = min(values[0], 0.5)
        values[1] = 2 * risk * (1 - risk) * min(random.uniform(0, 1.2), 1 - 2**-50)
    elif 0 not in chosen and values[1] > 2 * values[0] * (1 - values[0]):
        values[0] = values[1]


def _unambiguous(value: float, axis: Axis) -> float:
    """A float that prints as its exact value, since the bounds read a parameter as it prints."""
    if Fraction(repr(value)) == value:
        return value
    steps = round(min(max(value, -(2**30)), 2**30) * 2**16)
    for count in (steps, steps + 1, steps - 1):
        short = count / 2**16 if abs(value) < 8 else float(count >> 16)
        if axis.low <= short <= axis.high:
            return short
    return value


def _shorter(value: float) -> list[float]:
    if isinstance(value, int):
        powers = [10**power for power in range(len(str(value)))]
        return [0, 2, *powers, *(round(value, -place) for place in range(len(powers) - 1, 0, -1))]
    rounded = [float(f"{value:.{places}e}") for places in range(16)]
    nines = [1 - 10.0**-places for places in range(2, 16)] if value > 0.9 else []
    scales = [float(f"1e{exponent}") for exponent in (-3, -6, -9, -12, -20, -100, 3, 6, 20)]
    return [0.0, 1.0, 0.5, 0.1, 0.05, 0.01, 10.0, *rounded[:2], *scales, *nines, *rounded[2:]]
