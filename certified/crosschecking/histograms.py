"""Inputs to try for a target that takes values, their counts and δ."""

from collections.abc import Iterator
from random import Random

from certified.core.theorems.inputs import RISK, SAMPLES
from certified.crosschecking.axes import LARGEST_COUNT, Axis
from certified.crosschecking.targets import Case, Target


class Histograms:
    def __init__(self, target: Target, delta: Axis) -> None:
        self.target, self.delta = target, delta
        self.axes = [Axis(RISK, 0.0, 1.0), Axis(SAMPLES, 1, LARGEST_COUNT), delta]

    def families(self, random: Random) -> list[Iterator[Case]]:
        def stream(family: str) -> Iterator[Case]:
            while True:
                yield self._draw(family, random)

        return [stream(family) for family in ("few", "many", "rare", "ends", "extreme")]

    def _draw(self, family: str, random: Random) -> Case:
        values = sorted(random.random() for _ in range(random.randint(1, 6)))
        counts = [random.randint(1, 5) for _ in values]
        delta = random.choice((0.05, 0.01, 10 ** random.uniform(-8, -0.3)))
        if family == "many":
            counts = [round(10 ** random.uniform(1, 9)) for _ in values]
        elif family == "rare":
            values[0], counts[0] = 0.0, round(10 ** random.uniform(2, 10))
        elif family == "ends":
            values = [round(2 * value) / 2 for value in values]
        elif family == "extreme":
            delta = self.delta.at(random.uniform(*sorted(self.delta.span)))
        return tuple(values), tuple(counts), self.delta.clamp(delta)

    def near(self, case: Case, random: Random) -> Case:
        values, counts, delta = case
        spread = 10 ** random.uniform(-6, 0)

        def factor() -> float:
            return 1 + spread * random.uniform(-1, 1)

        return (
            tuple(min(value * factor(), 1.0) for value in values),
            tuple(max(round(count * factor()), 1) for count in counts),
            self.delta.clamp(delta * factor()),
        )

    def simpler(self, case: Case) -> Iterator[Case]:
        values, counts, delta = case
        for at in range(len(values)):
            yield values[:at] + values[at + 1 :], counts[:at] + counts[at + 1 :], delta
            yield values, (*counts[:at], 10 ** (len(str(counts[at])) - 1), *counts[at + 1 :]), delta
        for places in (0, 1, 2, 4, 8):
            yield tuple(round(value, places) for value in values), counts, delta
        for simple in (0.05, float(f"{delta:.0e}")):
            yield values, counts, self.delta.clamp(simple)

    def is_everyday(self, case: Case) -> bool:
        mean, rows, delta = self.coordinates(case)
        usual_delta = self.delta.clamp(1e-4) <= delta <= self.delta.clamp(0.2)
        return 1e-3 <= mean <= 0.5 and 10 <= rows <= 10**6 and usual_delta

    def is_moderate(self, case: Case) -> bool:
        _, rows, delta = self.coordinates(case)
        return rows <= 10**7 and 1e-8 <= delta <= 0.5

    def coordinates(self, case: Case) -> tuple[float, ...]:
        values, counts, delta = case
        total = sum(value * count for value, count in zip(values, counts, strict=True))
        return min(total / sum(counts), 1), sum(counts), delta
