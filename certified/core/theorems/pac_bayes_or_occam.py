"""The smaller of the PAC-Bayes and Occam bounds, each at half of δ."""

from fractions import Fraction

from flint import arb

from certified.core.exact.balls import Real, minimum
from certified.core.theorems.cross_entropy import cross_entropy_bound
from certified.core.theorems.inputs import CROSS_ENTROPY, DELTA, KL, RISK, SAMPLES
from certified.core.theorems.langford_seeger import langford_seeger
from certified.core.theorems.theorem import GIBBS_RISK, Theorem


def pac_bayes_or_occam(
    risk: Real, kl: Real, cross_entropy: Real, samples: int, delta: Fraction
) -> arb:
    return minimum(
        langford_seeger(risk, kl, samples, delta / 2),
        cross_entropy_bound(risk, cross_entropy, samples, delta / 2),
    )


PAC_BAYES_OR_OCCAM = Theorem(
    name="pac-bayes-or-occam",
    formula="min(langford-seeger, cross-entropy), each at δ/2",
    bounds=GIBBS_RISK,
    source="Langford and Seeger 2001, section 4.3",
    lemmas=("moment-bound", "change-of-measure", "kl-convex", "kl-monotone", "pac-bayes-finite"),
    inputs=(RISK, KL, CROSS_ENTROPY, SAMPLES, DELTA),
    evaluate=pac_bayes_or_occam,
)
