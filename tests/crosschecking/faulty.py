"""Small functions with the faults that published code has, and some that are always safe."""

import math

import numpy as np

from certified import bounds, kl_upper


def kl(q, p):
    return sum(a * math.log(a / b) for a, b in ((q, p), (1 - q, 1 - p)) if a)


def bisect(q, c, top=1 - 2**-53, width=0.0, divergence=kl):
    low, high = q, top
    while high - low > width and low < (middle := (low + high) / 2) < high:
        low, high = (low, middle) if divergence(q, middle) > c else (middle, high)
    return low, high


def nearest(q, c):
    """As accurate as a float can be, and so below the truth half the time."""
    return float(bounds.kl_upper(q, c, digits=20).upper + 0)


def midpoint(q, c):
    return max(q, sum(bisect(q, c, width=1e-5)) / 2)


def fixed_tolerance(q, c):
    low, high, middle = q, 1.0, 0.0
    while high - low > 1e-5:
        middle = (low + high) / 2
        low, high = (low, middle) if kl(q, middle) > c else (middle, high)
    return high if middle else 0.0


def clamped_logarithms(q, c):
    def clamped(q, p):
        return sum(a * math.log(max(a / b, 0.01)) for a, b in ((q, p), (1 - q, 1 - p)))

    return min(1.0, bisect(q, c, width=1e-9, divergence=clamped)[1] + 1e-7)


def capped_bracket(q, c):
    if q >= 1 - 1e-9:
        raise ValueError("f(a) and f(b) must have different signs")
    return kl_upper(q, c)


def padded_binomial(k, m, delta):
    """Hoeffding's bound is above the exact one."""
    return k / m + math.sqrt(-math.log(delta) / (2 * m)) * (1 + 1e-9) + 1e-9 + (delta > 0.5) / m


def nan_at_all_errors(k, m, delta):
    return math.nan if k == m else padded_binomial(k, m, delta)


def switch_at_a_thousand(k, m, delta):
    return k / m / 5 if k + 1 == 1000 and m > 40_000 else padded_binomial(k, m, delta)


def single_precision_kl(posterior, prior):
    from scipy.special import rel_entr

    return rel_entr(np.float32(posterior), np.float32(prior)).sum()


def one_less_the_other_tail(k, m, p):
    from scipy.special import betainc

    return 1 - betainc(k + 1, m - k, p) if k < m else 1.0


NARROW = {
    "risk 0": lambda q, c: q == 0,
    "risk 1": lambda q, c: q == 1,
    "budget 0": lambda q, c: c == 0,
    "risk 0 and budget 1": lambda q, c: q == 0 and c == 1,
    "half a decade of budget": lambda q, c: 1e-13 < c < 3e-13,
    "one far decade of budget": lambda q, c: 1e-201 < c < 1e-200,
    "half a decade of risk": lambda q, c: 2e-7 < q < 6e-7,
    "a decade near risk 1": lambda q, c: 1e-12 < 1 - q < 1e-11,
    "a budget at which exp overflows": lambda q, c: 700 < c < 1400,
}


def halved_where(*conditions):
    return lambda q, c: kl_upper(q, c) / (2 if any(test(q, c) for test in conditions) else 1)
