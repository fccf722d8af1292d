"""Approximate sizes, in floats, for the goals that are not one binomial rate."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from statistics import NormalDist

from scipy.special import betainccinv

from certified.claims.kl_floats import kl_upper
from certified.claims.plans.overall import MAX_ROWS, first
from certified.core.exact.rounding import Side

_TINY = 1e-300


@dataclass(frozen=True)
class Part:
    """Values in [0, 1]. It has `weight` rows for each row of the smallest part."""

    mean: float
    variance: float
    weight: float = 1


@dataclass(frozen=True)
class Estimate:
    """`value` gives the metric from its parts. Rounding may add `grid` to each part's bound."""

    parts: Sequence[Part]
    value: Callable[[Sequence[Fraction]], Fraction]
    rule: str
    grid: float

    def rows(self, ends: Sequence[Side], room: Fraction, delta: Fraction, miss: Fraction) -> int:
        """The size at which the bounds at `ends` together stray by at most `room`, but for `miss`.

        A gap has two ends, in different groups.
        """
        level, z = max(float(delta), _TINY), -NormalDist().inv_cdf(max(float(miss), _TINY))

        def fits(rows: int) -> bool:
            strays = [self._stray(end, rows, level, max(z, 0)) for end in ends]
            luck = math.hypot(*(move for _, moves in strays for move in moves))
            return sum(width for width, _ in strays) + luck <= room

        return first(lambda rows: rows > MAX_ROWS or (rows > 0 and fits(rows)), 1)

    def _stray(self, end: Side, rows: int, delta: float, z: float) -> tuple[float, list[float]]:
        """How far the bound is on a typical sample, and what each part's bad luck adds."""

        def bound(part: Part, z: float) -> float:
            seen = part if end == "upper" else replace(part, mean=1 - part.mean)
            upper = min(_upper(self.rule, seen, rows * part.weight, delta, z) + self.grid, 1)
            return upper if end == "upper" else 1 - upper

        def value(means: Sequence[float]) -> float:
            return float(self.value([Fraction(mean) for mean in means]))

        usual = [bound(part, 0) for part in self.parts]
        centre = value(usual)
        moves = [
            value([*usual[:at], bound(part, z), *usual[at + 1 :]]) - centre
            for at, part in enumerate(self.parts)
        ]
        return abs(centre - value([part.mean for part in self.parts])), moves


def _upper(rule: str, part: Part, rows: float, delta: float, z: float) -> float:
    """The upper bound on a sample that is `z` standard errors too high.

    The values are taken to be 1 or `low`, which is the most skewed way to have that mean and
    variance. Gaffke's bound on them is a scaled binomial one.
    """
    if part.mean >= 1:
        return 1
    low = max(part.mean - part.variance / (1 - part.mean), 0)
    chance = (part.mean - low) / (1 - low)
    hits = rows * chance
    if chance:
        # Cornish and Fisher's quantile, and half a hit since hits are whole.
        skew = max((z * z - 1) * (1 - 2 * chance) / 6, 0)
        hits += z * math.sqrt(hits * (1 - chance)) + skew + 0.5
    if hits >= rows:
        return 1
    if rule in ("chernoff", "u-statistic"):
        return kl_upper(low + (1 - low) * hits / rows, -math.log(delta) / rows)
    return low + (1 - low) * float(betainccinv(hits + 1, rows - hits, delta))
