"""Looking for a distribution on which the bound misses. Its estimates only choose what to test.

A sample depends on the weight only through its count k of adverse rows. So one call, made for a
chosen k, says something about every weight, and stands for the counts nearest to k.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr, expit, logit

from certified.crosschecking.coverage.mixtures import WEIGHTS, Family, Floats

_GRID, _EDGES = 40, 24
_TOP = 0.9999
# An estimate that rests on one lucky call is discounted by this share of its doubt.
CAUTION = 0.7


@dataclass(frozen=True)
class Guess:
    weight: int = WEIGHTS // 2
    rate: float = 0.0
    doubt: float = 0.0


class Survey:
    """What the function has returned on one family."""

    def __init__(self, family: Family) -> None:
        self.family, self.guess, self.calls = family, Guess(), 0
        self._counts: list[int] = []
        self._covered: list[float] = []
        self._cleared: list[int] = []
        # Below one adverse row in a sample, a miss is a corner and shows nothing new.
        self._least = min(1 / family.rows, 0.5)

    def spread(self, rng: np.random.Generator, calls: int) -> list[int]:
        """Counts from the whole range, and at first the least, where most bounds are weakest."""
        shares = (np.arange(calls) + rng.random(calls)) / calls
        counts = np.rint(np.sin(shares * np.pi / 2) ** 2 * self.family.rows).astype(int).tolist()
        return list(counts) if self.calls else [0, *counts[1:]]

    def focused(self, rng: np.random.Generator, calls: int) -> list[int]:
        """Counts that are likely under the suspected weight, and more often the low ones."""
        likely = rng.binomial(self.family.rows, self.guess.weight / WEIGHTS, (calls, 4))
        return [int(min(row[: 4 if at % 4 else 1])) for at, row in enumerate(likely)]

    def add(self, counts: list[int], values: list[float]) -> None:
        """Each value is kept as the greatest weight whose mean it covers."""
        mild, adverse = float(self.family.mild.mean), float(self.family.adverse.mean)
        self.calls += len(counts)
        self._counts += counts
        self._covered += [min(max((value - mild) / (adverse - mild), -2), 2) for value in values]
        self.guess = self._best()

    def clear(self) -> None:
        """The suspected weight was tested, and the bound held there."""
        self._cleared.append(self.guess.weight)
        self.guess = self._best()

    def _best(self) -> Guess:
        rows = self.family.rows
        counts, covered = np.array(self._counts), np.array(self._covered)
        weights = self._weights(counts, covered)
        if not len(weights):
            return Guess()
        distinct, cell, sizes = np.unique(counts, return_inverse=True, return_counts=True)
        tops = np.append((distinct[:-1] + distinct[1:]) // 2, rows)
        bottoms = np.append(-1, tops[:-1])
        p = weights[:, None] / WEIGHTS
        # A count near that of a call is taken to move the value as it moves the sample's mean.
        missing = np.ceil(counts + (p - covered) * rows - 1e-9).astype(int) - 1
        some, every = missing > bottoms[cell], missing >= tops[cell]
        start = np.where(bottoms < 0, 0, bdtr(np.maximum(bottoms, 0), rows, p))[:, cell]
        end = np.where(every, bdtr(tops, rows, p)[:, cell], start)
        partly = np.nonzero(some & ~every)
        end[partly] = bdtr(missing[partly], rows, p[partly[0], 0])
        shares = (end - start) / sizes[cell]
        rates, doubts = shares.sum(axis=1), np.sqrt((shares**2).sum(axis=1))
        at = int(np.argmax(rates - CAUTION * doubts))
        return Guess(int(weights[at]), float(rates[at]), float(doubts[at]))

    def _weights(self, counts: Floats, covered: Floats) -> Floats:
        """A grid, and weights just above the tightest values, where the rate of misses jumps."""
        grid = expit(np.linspace(logit(self._least), logit(_TOP), _GRID))
        edges, first = np.unique(np.clip(covered, self._least, _TOP), return_index=True)
        tightest = np.argsort(-bdtr(counts[first], self.family.rows, edges))[:_EDGES]
        found = np.concatenate([grid, edges[tightest] + 1e-9]) * WEIGHTS
        # Three digits of the distance to the nearer end are enough, and easier to read.
        unit = 10 ** np.maximum(np.floor(np.log10(np.minimum(found, WEIGHTS - found))) - 2, 0)
        weights = np.unique(np.append(np.ceil(found / unit) * unit, self.guess.weight))
        for cleared in self._cleared:
            spread = np.sqrt(cleared * (WEIGHTS - cleared) / self.family.rows)
            weights = weights[abs(weights - cleared) > spread / 2]
        return weights
