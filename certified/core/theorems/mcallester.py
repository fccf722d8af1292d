"""McAllester's PAC-Bayes bound, as Langford and Seeger state it."""

from fractions import Fraction

from flint import arb

from certified.core.exact.balls import Real, ball, log, square_root
from certified.core.theorems.inputs import DELTA, KL, RISK, SAMPLES
from certified.core.theorems.theorem import GIBBS_RISK, Theorem


def mcallester(risk: Real, kl: Real, samples: int, delta: Fraction) -> arb:
    return ball(risk) + square_root((ball(kl) + log(samples / delta) + 2) / (2 * samples - 1))


MCALLESTER = Theorem(
    name="mcallester",
    formula="q + √((KL + ln(m/δ) + 2)/(2m−1))",
    bounds=GIBBS_RISK,
    source="Langford and Seeger 2001, Theorem 2",
    lemmas=("mcallester", "pac-bayes-sqrt"),
    inputs=(RISK, KL, SAMPLES, DELTA),
    evaluate=mcallester,
)
