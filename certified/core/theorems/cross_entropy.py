"""Occam's razor averaged over the posterior: the finite PAC-Bayes bound."""

from fractions import Fraction

from flint import arb

from certified.core.exact.balls import Real, ball, log, square_root
from certified.core.theorems.inputs import CROSS_ENTROPY, DELTA, RISK, SAMPLES
from certified.core.theorems.theorem import GIBBS_RISK, Theorem


def cross_entropy_bound(risk: Real, cross_entropy: Real, samples: int, delta: Fraction) -> arb:
    return ball(risk) + square_root((ball(cross_entropy) - log(delta)) / (2 * samples))


CROSS_ENTROPY_BOUND = Theorem(
    name="cross-entropy",
    formula="q + √((H + ln(1/δ))/2m)",
    bounds=GIBBS_RISK,
    source="Formal Learning Theory Kernel, pac_bayes_finite",
    lemmas=("all-hypotheses", "pac-bayes-finite"),
    inputs=(RISK, CROSS_ENTROPY, SAMPLES, DELTA),
    evaluate=cross_entropy_bound,
)
