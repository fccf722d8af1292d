"""Upper bounds on the mean of losses in [0, 1], valid and not, as f(losses, delta)."""

from math import ceil, log, sqrt
from statistics import NormalDist

import numpy as np
from scipy.special import betaincinv


def hoeffding(losses, delta):
    return losses.mean() + sqrt(log(1 / delta) / (2 * len(losses)))


def exact(losses, delta):
    """Clopper–Pearson, with every loss above 0 as an error. It misses almost as often as it may."""
    errors, rows = np.count_nonzero(losses), len(losses)
    return betaincinv(errors + 1, rows - errors, 1 - delta) if errors < rows else 1.0


def normal(losses, delta):
    return losses.mean() + NormalDist().inv_cdf(1 - delta) * losses.std(ddof=1) / sqrt(len(losses))


def bootstrap(losses, delta, resamples=1000):
    means = np.random.default_rng(0).choice(losses, (resamples, len(losses))).mean(axis=1)
    return np.sort(means)[ceil((1 - delta) * resamples) - 1]


def betting(losses, delta, parts=1):
    """Waudby-Smith and Ramdas's bound. Multiplying the best wealth of several parts is invalid."""
    rows, seen = len(losses), np.arange(2, len(losses) + 2)
    variances = (0.25 + np.cumsum((losses - (0.5 + np.cumsum(losses)) / seen) ** 2)) / seen
    bets = np.minimum(1, np.sqrt(2 * log(1 / delta) / (rows * np.append(0.25, variances[:-1]))))
    means = np.arange(1, 101) / 100
    gains = np.log1p(bets[:, None] * (means - losses[:, None]))
    wealth = sum(part.cumsum(axis=0).max(axis=0) for part in np.array_split(gains, parts))
    return min(means[wealth > log(1 / delta)], default=1.0)


def inflated(bound, factor):
    return lambda losses, delta: bound(losses, factor * delta)
