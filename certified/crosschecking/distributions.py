"""Inputs to try for a target that takes distributions."""

from collections.abc import Iterator, Sequence
from random import Random

from certified.core.theorems.inputs import Input
from certified.crosschecking.axes import Axis
from certified.crosschecking.targets import Case, Target

Masses = tuple[float, ...]

_SIZES = (2, 2, 2, 3, 3, 4, 5, 8, 10, 16, 17)
_LARGE_SIZES = (31, 32, 33, 99, 100, 101, 127, 128, 129, 256, 1000)


def normalised(weights: Sequence[float], bits: int = 53) -> Masses:
    """Multiples of 2^-bits in those proportions. They sum to 1 exactly, in any order."""
    whole, total = 1 << bits, sum(weights)
    units = [int(weight / total * whole) if total else 0 for weight in weights]
    units[units.index(max(units))] += whole - sum(units)
    return tuple(unit / whole for unit in units)


class Distributions:
    def __init__(self, target: Target) -> None:
        self.target = target
        names = ["smallest positive mass", "largest |Q − P|"][: len(target.inputs)]
        self.axes = [
            *(Axis(Input(name, "", "", None, high=1), 0.0, 1.0) for name in names),
            Axis(Input("outcomes", "", "", None, low=1, whole=True), 1, max(_LARGE_SIZES)),
        ]

    def families(self, random: Random) -> list[Iterator[Case]]:
        def stream(family: str) -> Iterator[Case]:
            while True:
                yield _pair(family, random)[: len(self.target.inputs)]

        return [stream(family) for family in ("ordinary", "close", "zeros", "peaked", "tiny")]

    def near(self, case: Case, random: Random) -> Case:
        spread = 10 ** random.uniform(-9, 0)
        return tuple(normalised(_shaken(masses, spread, random)) for masses in case)

    def simpler(self, case: Case) -> Iterator[Case]:
        size = len(case[0])
        halves = [range(size // 2), range(size // 2, size)]
        all_but_one = [[at for at in range(size) if at != out] for out in range(min(size, 10))]
        for kept in (*halves, *all_but_one):
            if kept:
                yield tuple(normalised([masses[at] for at in kept]) for masses in case)
        for bits in (1, 2, 3, 4, 6, 8, 12, 16, 24, 32):
            coarse = tuple(normalised(masses, bits) for masses in case)
            yield coarse
            for at in range(len(case)):
                yield (*case[:at], coarse[at], *case[at + 1 :])

    def is_everyday(self, case: Case) -> bool:
        smallest, *apart, _ = self.coordinates(case)
        return smallest >= 1e-6 and min(map(min, case)) > 0 and min(apart, default=1) >= 1e-3

    def is_moderate(self, case: Case) -> bool:
        return self.coordinates(case)[0] >= 1e-8

    def coordinates(self, case: Case) -> tuple[float, ...]:
        smallest = min((mass for masses in case for mass in masses if mass), default=0)
        if len(case) == 1:
            return smallest, len(case[0])
        return smallest, max(abs(q - p) for q, p in zip(*case, strict=True)), len(case[0])


def _pair(family: str, random: Random) -> tuple[Masses, Masses]:
    size = random.choice(_LARGE_SIZES if random.random() < 0.01 else _SIZES)
    first, second = ([random.expovariate(1) for _ in range(size)] for _ in range(2))
    if random.random() < 0.2:
        second = [1.0] * size
    if family == "close":
        first = _shaken(second, 10 ** random.uniform(-17, -1), random)
    elif family == "peaked":
        power = 10 ** random.uniform(0, 1.5)
        first, second = ([x**power for x in weights] for weights in (first, second))
    elif family == "zeros":
        if random.random() < 0.02:
            return (1.0,), (1.0,)
        first = [x * (random.random() < 0.5) for x in first]
        if random.random() < 0.5:
            second = [x * (random.random() < 0.7) for x in second]
    elif family == "tiny":
        # Below 2^-60, a mass takes the sum past 1 by less than any float can show.
        mass = 10 ** random.choice((random.uniform(-323, -19), random.uniform(-50, -19)))
        return normalised(first), (mass, *normalised(second[1:]))
    return normalised(first), normalised(second)


def _shaken(weights: Sequence[float], spread: float, random: Random) -> list[float]:
    return [weight * (1 + spread * random.uniform(-1, 1)) for weight in weights]
