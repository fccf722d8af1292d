"""The p at which a binomial tail equals δ.

It is solved for t = −ln(1−p). In t, ln F is concave and falling, so Newton's method converges
from any start, and p and 1 − p both follow without cancellation.
"""

import math
from fractions import Fraction

from flint import arb

from certified.core.exact.balls import ball, point
from certified.core.exact.defaults import own_arithmetic
from certified.core.exact.precision import goal_bits
from certified.core.inequalities.binomial import log_choose, lower_tail, tail_over_term, term
from certified.core.inequalities.kl import kl_lower, kl_upper

_MAX_NEWTON_STEPS = 200


def binomial_upper(errors: int, samples: int, delta: Fraction, bits: int = 0) -> arb:
    """The largest p with F(errors; samples, p) ≥ δ/2^bits. That fraction is never written out."""
    if errors == samples:
        return arb(1)
    if not bits and 2 * delta.numerator > delta.denominator:
        return (-_exponent(samples - errors - 1, samples, 1 - delta)).exp()
    return -(-_exponent(errors, samples, delta, bits)).expm1()


def binomial_lower(errors: int, samples: int, delta: Fraction) -> arb:
    """1 − binomial_upper(samples − errors)."""
    return binomial_upper(errors - 1, samples, 1 - delta) if errors else arb(0)


def _exponent(k: int, n: int, delta: Fraction, bits: int = 0) -> arb:
    """The t at which F(k; n, 1 − e^−t) = δ/2^bits ≤ ½, for k < n; NaN if it is not proved."""
    target = ball(delta) * arb((1, -bits))
    if k == 0:
        return -target.log() / n
    odds = None if bits else _guess_odds(k, n, delta)
    if odds is not None and (t := _newton(k, n, target, odds, steps=8)).is_finite():
        return t
    return _newton(k, n, target, _chernoff_odds(k, n, target), _MAX_NEWTON_STEPS)


def _newton(k: int, n: int, target: arb, odds: Fraction, steps: int) -> arb:
    goal = goal_bits() + 1
    # The tail is steep: it needs fewer bits than the root, by about log₂ √min(k, n − k).
    tail_bits = goal + 1 - min(min(k, n - k).bit_length() // 2, goal // 2)
    log_ways = log_choose(n, k)
    for _ in range(steps):
        p = Fraction(odds.numerator, odds.numerator + odds.denominator)
        t = ball(odds).log1p()
        last = term(k, n, p, log_ways)
        if (n + 1) * p.numerator > k * p.denominator:
            tail = last * tail_over_term(k, n, p, tail_bits)
        else:
            tail = lower_tail(k, n, p)
        slope, excess = (n - k) * last, tail - target
        # dF/dt = −(n−k)·(last term). If its mean value over `around` leads to a root
        # inside `around`, then the root is there.
        around = t + arb(0, (2 * excess / slope).abs_upper())
        slopes = (n - k) * (log_ways + k * (-(-around).expm1()).log() - (n - k) * around).exp()
        root = t + excess / slopes
        if around.contains(root) and root.rel_accuracy_bits() >= goal:
            return root
        better = (t + (tail / target).log() * tail / slope).mid()
        if not better > 0:
            break
        odds = point(better.expm1().mid())
    return arb.nan()


def _guess_odds(k: int, n: int, delta: Fraction) -> Fraction | None:
    """Untrusted: p/(1−p) from scipy, if it lies between the median and the Chernoff bound."""
    from scipy.special import SpecialFunctionError, SpecialFunctionWarning, betainccinv

    level = delta.numerator / delta.denominator
    try:
        p = float(betainccinv(k + 1.0, float(n - k), level))
    except (SpecialFunctionError, SpecialFunctionWarning):
        # Setting the caller's settings aside every time would add a fifth to this bound's time.
        p = float(own_arithmetic(betainccinv)(k + 1.0, float(n - k), level))
    q = k / n
    if not (level > 0 and q < p < 1):
        return None
    if k * math.log(q / p) + (n - k) * math.log1p((p - q) / (1 - p)) > 1 - math.log(level):
        return None
    return Fraction(*(p / (1 - p)).as_integer_ratio())


def _chernoff_odds(k: int, n: int, target: arb) -> Fraction:
    budget = -target.log() / n
    odds = kl_upper(Fraction(k, n), budget) / kl_lower(Fraction(n - k, n), budget)
    return point(odds.mid()) if odds.is_finite() and odds > 0 else Fraction(k + 1, n - k)
