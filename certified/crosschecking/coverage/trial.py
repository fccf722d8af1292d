"""The test that decides: fresh samples from one distribution, and a binomial bound on the misses.

The distribution is chosen before its samples are drawn, so the search cannot bias the count. The
count is read only at set sizes, and every reading of every trial pays its own share of `RISK`.
"""

import math
from dataclasses import dataclass, field
from fractions import Fraction

from certified.core.exact.precision import enclose
from certified.core.inequalities.binomial_inverse import binomial_lower
from certified.crosschecking.coverage.mixtures import Family
from certified.crosschecking.judge import Value, approximate

# The most probability, over a whole run, that any stated rate of misses is above the true one.
RISK = Fraction(1, 10**6)
LOOKS = tuple(round(100 * 2 ** (step / 2)) for step in range(25))


@dataclass
class Trial:
    """`number` counts a run's trials from 1. The misses are at least `rate`, by the last look."""

    family: Family
    weight: int
    upward: bool
    number: int
    values: list[float] = field(default_factory=list)
    misses: int = 0
    calls: int = 0
    rate: Fraction = Fraction(0)
    looked: tuple[int, int] = (0, 0)

    @property
    def mean(self) -> Fraction:
        return self.family.mean(self.weight)

    @property
    def delta(self) -> Fraction:
        """The float or its decimal, whichever favours the function."""
        return max(Fraction(self.family.delta), Fraction(repr(self.family.delta)))

    @property
    def refutes(self) -> bool:
        return self.rate > self.delta

    @property
    def surprise(self) -> float:
        """How many standard deviations the misses are above δ. It only steers the run."""
        delta = self.family.delta
        return (self.misses - delta * self.calls) / math.sqrt(delta * (1 - delta) * self.calls or 1)

    def is_hopeful(self, more: float) -> bool:
        """Whether a kind reading of the misses so far would refute within that many more calls."""
        return (self.surprise + 1.2) * math.sqrt(1 + more / self.calls) >= 5.5

    def add(self, value: Value | None) -> None:
        """A call that gave no value is no miss."""
        self.calls += 1
        if value is not None:
            self.values.append(approximate(value))
            self.misses += value < self.mean if self.upward else value > self.mean
        if self.calls in LOOKS:
            share = RISK / (self.number * (self.number + 1) * len(LOOKS))
            rate = enclose(lambda: binomial_lower(self.misses, self.calls, share), 6, 1)[0]
            if rate >= self.rate:
                self.rate, self.looked = rate, (self.misses, self.calls)
