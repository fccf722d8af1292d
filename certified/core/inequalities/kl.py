"""The relative entropy of two coins, and its inverses.

Both inverses are solved for t = ln((1−q)/(1−p)). In t the divergence is convex and rising, so
Newton's method converges from above, and p and 1 − p both follow without cancellation.
"""

from fractions import Fraction

from flint import arb

from certified.core.exact.balls import Real, ball, log
from certified.core.exact.precision import goal_bits

_MAX_NEWTON_STEPS = 100


def kl(q: Fraction, p: Fraction) -> arb:
    """kl(q‖p), with 0 ln 0 = 0. It is +∞ if p rules out what q allows."""
    total = arb(0)
    for mass, reference in ((q, p), (1 - q, 1 - p)):
        if mass and not reference:
            return arb.pos_inf()
        if mass:
            total += ball(mass) * log(mass / reference)
    return total


def kl_upper(risk: Real, budget: Real) -> arb:
    """kl⁺(q, c): the largest p with kl(q‖p) ≤ c, and 1 if q ≥ 1. It rises in q and in c."""
    q, c = ball(risk), ball(budget)
    if not (q.is_finite() and c.is_finite()):
        return arb.nan()
    return _upper_at(q.lower(), c.lower()).union(_upper_at(q.upper(), c.upper()))


def kl_lower(risk: Real, budget: Real) -> arb:
    """kl⁻(q, c): the smallest p with kl(q‖p) ≤ c, and 0 if q ≤ 0. It rises in q, falls in c."""
    q, c = ball(risk), ball(budget)
    if not (q.is_finite() and c.is_finite()):
        return arb.nan()
    return _lower_at(q.lower(), c.upper()).union(_lower_at(q.upper(), c.lower()))


def _upper_at(q: arb, c: arb) -> arb:
    if q >= 1:
        return arb(1)
    if q < 0:
        q = arb(0)
    return q - (1 - q) * (-_exponent(q, 1 - q, c)).expm1()


def _lower_at(q: arb, c: arb) -> arb:
    if q <= 0:
        return arb(0)
    if q > 1:
        q = arb(1)
    return q * (-_exponent(1 - q, q, c)).exp()


def _exponent(q: arb, rest: arb, c: arb) -> arb:
    """The t ≥ 0 at which the divergence from q is c, where rest = 1 − q is positive."""
    if c <= 0:
        return arb(0)
    if q.is_zero():
        return c

    def excess(t: arb) -> tuple[arb, arb]:
        """The divergence at t less c, and its slope."""
        gap = -rest * (-t).expm1()
        return rest * t - q * (gap / q).log1p() - c, gap / (q + gap)

    ceiling = _exponent_ceiling(q, rest, c)
    t = ceiling.mid()
    tolerance = arb((1, -goal_bits() - 20))
    for _ in range(_MAX_NEWTON_STEPS):
        # An error of q·tolerance in t is already negligible in p.
        radius = (tolerance * (t + q)).mid()
        if not t > radius:
            break
        value, slope = excess(t)
        step = (value / slope).mid()
        t = (t - step).mid()
        if not abs(step) > radius / 4:
            below, above = (t - radius).mid(), (t + radius).mid()
            if below > 0 and excess(below)[0] < 0 and excess(above)[0] > 0:
                return below.union(above)
            break
    return arb(0).union(ceiling)


def _exponent_ceiling(q: arb, rest: arb, c: arb) -> arb:
    """A proved upper bound on t, from kl ≥ (1−q)t + q ln q and kl ≥ (p−q)²/(2p(1−q))."""
    far = (c + q * (rest / q).log1p()) / rest
    share = c + (c * c + 2 * c * q / rest).sqrt()
    if share < 1 and (near := -(-share).log1p()) < far:
        return near
    return far
