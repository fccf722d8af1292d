"""Float versions of the inequalities, on arrays."""

import math
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike, NDArray

from certified.core.exact.defaults import own_arithmetic

Floats = NDArray[np.float64]


def approximate(value: Fraction | int) -> float:
    """A float near a value that is not negative, small enough to multiply without overflow."""
    return float(min(value, 10**200))


def log_of(value: Fraction | int) -> float:
    """The logarithm of a rational, also where the rational itself is out of a float's range."""
    return math.log(value.numerator) - math.log(value.denominator)


def log_xi(samples: int) -> float:
    """ln ξ(m), from its sum or its asymptotic series."""
    if samples <= 1000:
        return math.log(1 + np.cumprod(1 - np.arange(samples) / samples).sum())
    root = math.sqrt(math.pi * samples / 2)
    return math.log(root + 2 / 3 + (root / 12 - 4 / 135 + root / (288 * samples)) / samples)


def kl_upper(risk: ArrayLike, budget: ArrayLike) -> Floats:
    """kl⁺ by Newton's method on t = ln((1−q)/(1−p)), from above."""
    q = np.clip(np.asarray(risk, dtype=float), 1e-300, 1 - 2**-53)
    c = np.clip(np.asarray(budget, dtype=float), 1e-300, 1e3)
    rest = 1 - q
    with np.errstate(all="ignore"):
        odds = rest / q
        share = c + np.sqrt(c) * np.sqrt(c + 2 / odds)
        t = np.fmin((c - q * np.log(q)) / rest, -np.log1p(-share))
        for _ in range(40):
            gap = -odds * np.expm1(-t)
            step = (rest * t - q * np.log1p(gap) - c) * (1 + 1 / gap)
            t = t - step
            if not np.any(step > 1e-8 * t):
                break
        return np.asarray(np.fmin(q - rest * np.expm1(-t), 1.0))


@own_arithmetic
def lower_tail(threshold: ArrayLike, draws: ArrayLike, p: ArrayLike) -> Floats:
    """F(j; N, p), for 0 ≤ j ≤ N."""
    from scipy.special import betainc

    j, n = np.asarray(threshold, dtype=float), np.asarray(draws, dtype=float)
    return np.where(j >= n, 1.0, betainc(np.maximum(n - j, 1), j + 1, 1 - np.asarray(p)))


def binomial_terms(draws: int, p: Floats, most: int) -> Floats:
    """P[Binomial(N, p) = n] for n = 0…most, with one row for each p in (0, 1)."""
    n = np.arange(most + 1)
    ways = np.cumsum(np.log(np.append(1.0, (draws + 1 - n[1:]) / n[1:])))
    return np.asarray(np.exp(ways + n * np.log(p[:, None]) + (draws - n) * np.log1p(-p[:, None])))
