"""Maurer and Pontil's bound on the mean of a loss in [0, 1].

Two events share δ: Bernstein's inequality, which needs the true variance, and a bound on that
variance from the sample's. The sample's must be the unbiased one, which is the larger.
"""

from fractions import Fraction

from flint import arb

from certified.core.exact.balls import ball, log, square_root
from certified.core.theorems.inputs import DELTA, RISK, SAMPLES, Input
from certified.core.theorems.theorem import FIXED_LOSS, Theorem

VARIANCE = Input(
    "variance", "V", "the sample's variance, with the divisor m − 1", True, high=Fraction(1, 2)
)


def empirical_bernstein(risk: Fraction, variance: Fraction, samples: int, delta: Fraction) -> arb:
    if samples == 1:
        return arb(1)
    cost = log(2 / delta)
    spread = square_root(ball(2 * variance / samples) * cost)
    return ball(risk) + spread + 7 * cost / (3 * (samples - 1))


EMPIRICAL_BERNSTEIN = Theorem(
    name="empirical-bernstein",
    formula="q + √(2V·ln(2/δ)/m) + 7·ln(2/δ)/(3(m−1))",
    bounds=FIXED_LOSS,
    source="Maurer and Pontil 2009, Theorem 4",
    lemmas=("empirical-bernstein", "bernstein", "u-statistic"),
    inputs=(RISK, VARIANCE, SAMPLES, DELTA),
    evaluate=empirical_bernstein,
)
