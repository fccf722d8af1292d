"""Catoni's bound. Its event depends on C, so C must be fixed before the rows are seen."""

from fractions import Fraction

from flint import arb

from certified.core.exact.balls import Real, ball, log
from certified.core.theorems.inputs import DELTA, KL, RISK, SAMPLES, Input
from certified.core.theorems.theorem import GIBBS_RISK, Theorem

SCALE = Input(
    "scale", "C", "Catoni's constant, fixed before the rows were seen", None, low_open=True
)


def catoni(risk: Fraction, kl: Real, samples: int, delta: Fraction, scale: Real) -> arb:
    exponent = ball(scale) * ball(risk) + (ball(kl) - log(delta)) / samples
    if exponent >= ball(scale):
        return arb(1)
    return (-exponent).expm1() / ball(-scale).expm1()


CATONI = Theorem(
    name="catoni",
    formula="(1 − exp(−Cq − (KL + ln(1/δ))/m))/(1 − exp(−C)); C is declared in advance",
    bounds=GIBBS_RISK,
    source="Catoni 2007",
    lemmas=("catoni", "change-of-measure"),
    inputs=(RISK, KL, SAMPLES, DELTA, SCALE),
    evaluate=catoni,
)
