"""The search for the length of a Gaussian posterior's mean. Every length is valid at once."""

import math
from fractions import Fraction

import numpy as np
from scipy.special import erf

from certified.core.posterior import DeclaredPosterior
from certified.core.statistics import GRID, Summary
from certified.core.theorems import menu
from certified.search.floats import Floats
from certified.search.sharp import best_witness

# From ¼ to 896, four to each doubling.
LENGTHS: list[Fraction] = [Fraction(n << power, 16) for power in range(12) for n in range(4, 8)]


def best_length(cosines: Floats, error: Fraction, delta: Fraction, max_draws: int) -> Fraction:
    """`error` times the length is the slack."""

    def value(length: Fraction) -> float:
        margins = erf(cosines * float(length) / math.sqrt(2))
        bins, counts = np.unique(np.floor(margins * GRID).astype(np.int64), return_counts=True)
        histogram = tuple(zip(bins.tolist(), counts.tolist(), strict=True))
        summary = Summary(None, len(cosines), int((cosines <= 0).sum()), histogram)
        posterior, share = DeclaredPosterior(length**2 / 2), delta / menu.SIZE
        # N draws of a short mean act like one of a longer mean, so a few values of N are enough.
        limit = min(max_draws, 16)
        return best_witness(summary, posterior, share, length * error, limit)[1]

    usable = [length for length in LENGTHS if 2 * length * error < 1]
    return min(usable or LENGTHS[:1], key=value)
