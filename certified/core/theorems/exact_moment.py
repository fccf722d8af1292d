"""The PAC-Bayes-kl bound with the exact moment ξ(m), for any loss in [0, 1]."""

from fractions import Fraction

from flint import arb

from certified.core.exact.balls import Real, ball, log
from certified.core.inequalities.kl import kl_upper
from certified.core.inequalities.moment import log_xi
from certified.core.theorems.inputs import DELTA, KL, RISK, SAMPLES
from certified.core.theorems.theorem import GIBBS_RISK, Theorem


def exact_moment(risk: Real, kl: Real, samples: int, delta: Fraction) -> arb:
    return kl_upper(risk, budget(kl, samples, delta))


def budget(kl: Real, samples: int, delta: Fraction) -> arb:
    return (ball(kl) + log_xi(samples) - log(delta)) / samples


EXACT_MOMENT = Theorem(
    name="exact-moment",
    formula="kl⁺(q, (KL + ln(ξ(m)/δ))/m)",
    bounds=GIBBS_RISK,
    source="Langford and Seeger 2001, section 6, problem 1",
    lemmas=("exact-moment", "xi-closed-form", "change-of-measure", "kl-convex", "kl-monotone"),
    inputs=(RISK, KL, SAMPLES, DELTA),
    evaluate=exact_moment,
)
