"""The search for K and γ in the Dirichlet margin bound."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from scipy.special import betainc, digamma, gammaln

from certified.core.exact.defaults import own_arithmetic
from certified.core.theorems.dirichlet_margin import GRID
from certified.search.floats import Floats, kl_upper, log_of, log_xi

# Beyond this the proof gets slow, and γ is already below 0.002.
MAX_CONCENTRATION = 10**6

_POINTS = 13
_ZOOMS = 5


@own_arithmetic
def search_dirichlet(
    rows: Sequence[tuple[Fraction, int]], shares: Sequence[Fraction], delta: Fraction, slack: float
) -> tuple[Fraction, int]:
    """The best K and grid point for rising pairs (weight on the label, number of rows)."""
    means, counts = _coarse(rows)
    samples = int(counts.sum())
    price = log_xi(samples) + log_of(GRID / delta)
    weights, repeats = np.unique(
        [max(float(share), 1e-200) for share in shares], return_counts=True
    )

    def value(concentration: Floats, points: Floats) -> Floats:
        """A row for each K, and a column for each of its grid points."""
        k, gamma = concentration[:, None], 1e-4 * 5000 ** (points / GRID)
        a = k * weights
        divergence = (repeats * ((a - 1) * (digamma(a) - digamma(k)) - gammaln(a))).sum(axis=1)
        divergence = divergence[:, None] + gammaln(k) - gammaln(len(shares))
        tails = betainc(k[..., None] * means, k[..., None] * (1 - means), 0.5 + gamma[..., None])
        missed = np.exp(-2 * (k + 1) * np.maximum(gamma - slack / 2, 0) ** 2)
        bound = kl_upper(tails @ counts / samples, (divergence + price) / samples) + missed
        return np.asarray(np.nan_to_num(bound, nan=2.0))

    # The tail's exponent 2(K+1)γ² is a better second axis than γ: its best value hardly moves.
    limits = np.log([[0.1, MAX_CONCENTRATION], [0.25, 64]])
    box = limits
    for _ in range(_ZOOMS):
        axes = np.linspace(box[:, 0], box[:, 1], _POINTS, axis=1)
        concentration, exponent = np.exp(axes)
        gamma = slack / 2 + np.sqrt(exponent / (2 * (concentration[:, None] + 1)))
        points = np.clip(np.round(GRID * np.log(1e4 * gamma) / math.log(5000)), 0, GRID - 1)
        row, column = divmod(int(np.argmin(value(concentration, points))), _POINTS)
        centre, step = axes[[0, 1], [row, column]], axes[:, 1] - axes[:, 0]
        box = np.clip(centre[:, None] + np.outer(step, [-2, 2]), limits[:, :1], limits[:, 1:])
    return Fraction(f"{concentration[row]:.4g}"), int(points[row, column])


def _coarse(rows: Sequence[tuple[Fraction, int]]) -> tuple[Floats, Floats]:
    """The rows in a few groups, each at its mean and strictly between 0 and 1."""
    means, counts = np.array([(float(mean), count) for mean, count in rows]).T
    # A large K resolves fine detail near ½, so the groups are narrowest there.
    groups = np.unique(np.floor(16 * np.arcsinh(1000 * (means - 0.5))), return_inverse=True)[1]
    sizes = np.bincount(groups, counts).astype(float)
    return np.clip(np.bincount(groups, counts * means) / sizes, 1e-15, 1 - 1e-15), sizes
