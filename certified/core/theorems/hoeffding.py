"""Hoeffding's bound for one classifier that was fixed before the rows were seen."""

from fractions import Fraction

from flint import arb

from certified.core.exact.balls import Real, ball, log, square_root
from certified.core.theorems.inputs import DELTA, RISK, SAMPLES
from certified.core.theorems.theorem import FIXED_CLASSIFIER, Theorem


def hoeffding(risk: Real, samples: int, delta: Fraction) -> arb:
    return ball(risk) + square_root(-log(delta) / (2 * samples))


HOEFFDING = Theorem(
    name="hoeffding",
    formula="q + √(ln(1/δ)/2m)",
    bounds=FIXED_CLASSIFIER,
    source="Langford and Seeger 2001, section 4.1",
    lemmas=("hoeffding",),
    inputs=(RISK, SAMPLES, DELTA),
    evaluate=hoeffding,
)
