"""The fixed list from which the sharp bound's N, j and prior are chosen after seeing the data.

It is part of the certificate format: every entry has an equal share of δ.
"""

import math
from dataclasses import dataclass

DRAWS = tuple(2**power for power in range(19))
_THRESHOLD_STEPS = range(6)
PRIORS: tuple[tuple[str, int | None], ...] = (
    ("product", None),
    *(("urn", 4**power) for power in range(7)),
    *(("support", 2**power) for power in range(4)),
)
SIZE = len(DRAWS) * len(_THRESHOLD_STEPS) * len(PRIORS)


def thresholds(draws: int) -> list[int]:
    """j at 0, ½, …, 5/2 standard deviations above the middle of N fair coins."""
    return sorted(
        {
            min(draws - 1, (2 * (draws - 1) + math.isqrt(step * step * draws)) // 4)
            for step in _THRESHOLD_STEPS
        }
    )


@dataclass(frozen=True)
class Witness:
    """An entry of the menu. No other can be built, so a faulty search cannot go unpaid."""

    draws: int
    threshold: int
    prior: str
    strength: int | None

    def __post_init__(self) -> None:
        if (
            self.draws not in DRAWS
            or self.threshold not in thresholds(self.draws)
            or (self.prior, self.strength) not in PRIORS
        ):
            raise ValueError(f"{self} is not on the menu")
