"""Maurer's PAC-Bayes bound, which has 2√m for ξ(m), and its relaxation by Pinsker's inequality."""

from fractions import Fraction

from flint import arb

from certified.core.exact.balls import Real, ball, log, square_root
from certified.core.inequalities.kl import kl_upper
from certified.core.theorems.inputs import DELTA, KL, RISK, SAMPLES
from certified.core.theorems.theorem import GIBBS_RISK, Theorem


def maurer(risk: Real, kl: Real, samples: int, delta: Fraction) -> arb:
    return kl_upper(risk, budget(kl, samples, delta))


def mcallester_sqrt(risk: Real, kl: Real, samples: int, delta: Fraction) -> arb:
    return ball(risk) + square_root(budget(kl, samples, delta) / 2)


def budget(kl: Real, samples: int, delta: Fraction) -> arb:
    return (ball(kl) + log(2 / delta) + log(samples) / 2) / samples


MAURER = Theorem(
    name="maurer",
    formula="kl⁺(q, (KL + ln(2√m/δ))/m)",
    bounds=GIBBS_RISK,
    source="Maurer 2004",
    lemmas=("exact-moment", "xi-bound", "change-of-measure", "kl-convex", "kl-monotone"),
    inputs=(RISK, KL, SAMPLES, DELTA),
    evaluate=maurer,
)

MCALLESTER_SQRT = Theorem(
    name="mcallester-sqrt",
    formula="q + √((KL + ln(2√m/δ))/2m)",
    bounds=GIBBS_RISK,
    source="Formal Learning Theory Kernel, the TODO of PACBayes.lean",
    lemmas=("pac-bayes-sqrt", "pinsker", "xi-bound"),
    inputs=(RISK, KL, SAMPLES, DELTA),
    evaluate=mcallester_sqrt,
)
