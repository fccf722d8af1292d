"""The PAC-Bayes relative-entropy bound. It says nothing when there is one row."""

from fractions import Fraction

from flint import arb

from certified.core.exact.balls import Real, ball, log
from certified.core.inequalities.kl import kl_upper
from certified.core.theorems.inputs import DELTA, KL, RISK, SAMPLES
from certified.core.theorems.theorem import GIBBS_RISK, Theorem


def langford_seeger(risk: Real, kl: Real, samples: int, delta: Fraction) -> arb:
    return kl_upper(risk, budget(kl, samples, delta)) if samples > 1 else arb(1)


def budget(kl: Real, samples: int, delta: Fraction) -> arb:
    return (ball(kl) + log(2 * samples / delta)) / (samples - 1)


LANGFORD_SEEGER = Theorem(
    name="langford-seeger",
    formula="kl⁺(q, (KL + ln(2m/δ))/(m−1))",
    bounds=GIBBS_RISK,
    source="Langford and Seeger 2001, Theorem 3",
    lemmas=("moment-bound", "change-of-measure", "kl-convex", "kl-monotone"),
    inputs=(RISK, KL, SAMPLES, DELTA),
    evaluate=langford_seeger,
)
