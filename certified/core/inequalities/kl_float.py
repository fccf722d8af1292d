"""kl⁺ as a float: a guess by Newton's method, proved by one sign check in Arb."""

from collections.abc import Iterable
from fractions import Fraction
from math import expm1, inf, log, log1p, nextafter, sqrt

from flint import arb

from certified.core.exact.precision import enclose, working_precision
from certified.core.exact.rounding import to_float
from certified.core.inequalities.kl import kl_upper

# The check must resolve an ulp of p; log1p keeps cancellation from eating the other 11 bits.
_CHECK_BITS = 64
_ONE = arb(1)
_TWO_ULPS_UP = 1 + 2**-51


def kl_upper_float(q: float, c: float) -> float:
    """A float at least kl⁺(q, c), for 0 ≤ q ≤ 1 and finite c ≥ 0, however the floats are read."""
    with working_precision(_CHECK_BITS):
        return _proved(q, c, guess(q, c))


def kl_upper_floats(
    risks: Iterable[float], budgets: Iterable[float], guesses: Iterable[float]
) -> list[float]:
    with working_precision(_CHECK_BITS):
        return list(map(_proved, risks, budgets, guesses))


def guess(q: float, c: float) -> float:
    """Untrusted: kl⁺(q, c) to a few ulps, or NaN."""
    if q <= 0.0:
        return -expm1(-c)
    if q >= 1.0 or c <= 0.0:
        return q
    rest = 1.0 - q
    odds = rest / q
    t = (c - q * log(q)) / rest
    share = c + sqrt(c) * sqrt(c + 2.0 / odds)
    if share < 1.0:
        t = min(t, -log1p(-share))
    try:
        for _ in range(40):
            gap = -odds * expm1(-t)
            step = (rest * t - q * log1p(gap) - c) * (1.0 + 1.0 / gap)
            t -= step
            if not step > 1e-8 * t:
                break
        return q - rest * expm1(-t)
    except (ArithmeticError, ValueError):
        return float("nan")


def _proved(q: float, c: float, p: float) -> float:
    if q == 1.0:
        return 1.0
    if c > 0.0:
        # The next float up is above both the binary value and the printed decimal.
        q_up, c_up = nextafter(q, 1.0) if q else 0.0, nextafter(c, inf)
        risk = arb(q_up)
        rest = _ONE - risk
        for _ in range(3):
            p *= _TWO_ULPS_UP
            if p >= 1.0:
                # 1 is always safe. It is also tight, unless the guess was far off.
                p = 1.0 - 2**-49
                if q_up >= p or _divergence(risk, rest, p) < c:
                    return 1.0
                break
            if p > q_up and _divergence(risk, rest, p) >= c_up:
                return nextafter(p, 1.0)
    risk_read, budget_read = (max(Fraction(value), Fraction(repr(value))) for value in (q, c))
    if not budget_read:
        return to_float(risk_read, "upper")
    return to_float(enclose(lambda: kl_upper(risk_read, budget_read), 17, ceiling=1)[1], "upper")


def _divergence(risk: arb, rest: arb, p: float) -> arb:
    candidate = arb(p)
    gap = candidate - risk
    total = rest * (gap / (_ONE - candidate)).log1p()
    return total if risk.is_zero() else total - risk * (gap / risk).log1p()
