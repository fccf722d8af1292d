"""The divergence between Gaussians with diagonal covariance."""

from collections.abc import Iterable

from flint import arb

from certified.core.exact.balls import Real, ball

Coordinate = tuple[Real | float, Real | float, Real | float, Real | float]


def gaussian_divergence(coordinates: Iterable[Coordinate]) -> arb:
    """Σ (r² + z² − 1)/2 − ln r over coordinates (mean, std, prior mean, prior std).

    r is the ratio of the standard deviations, and z the gap of the means in the prior's.
    """
    squares, ratios, count = arb(0), arb(1), 0
    for coordinate in coordinates:
        mean, std, prior_mean, prior_std = map(_exactly, coordinate)
        ratio, gap = std / prior_std, (mean - prior_mean) / prior_std
        squares += ratio * ratio + gap * gap
        ratios *= ratio
        count += 1
    return (squares - count) / 2 - ratios.log()


def _exactly(value: Real | float) -> arb:
    return arb(value) if isinstance(value, float) else ball(value)
