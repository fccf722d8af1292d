"""Markov's inequality on the square of a row's weight on wrong voters.

That square is the chance that two voters drawn from the posterior both err, so it costs 2·KL.
"""

from fractions import Fraction

from flint import arb

from certified.core.exact.balls import Real, ball
from certified.core.theorems.exact_moment import exact_moment
from certified.core.theorems.inputs import DELTA, KL, SAMPLES, Input
from certified.core.theorems.theorem import VOTE_ERROR, Theorem

TANDEM_RISK = Input(
    "tandem-risk", "e", "the chance on the sample that two drawn voters both err", True, high=1
)


def tandem(
    tandem_risk: Real, kl: Real, samples: int, delta: Fraction, slack: Fraction = Fraction(0)
) -> arb:
    return exact_moment(tandem_risk, 2 * ball(kl), samples, delta) / ball((1 - slack) ** 2 / 4)


TANDEM = Theorem(
    name="tandem",
    formula="4·kl⁺(e, (2·KL + ln(ξ(m)/δ))/m)",
    bounds=VOTE_ERROR,
    source="Masegosa et al. 2020",
    lemmas=("tandem", "product-divergence", "exact-moment", "change-of-measure", "kl-convex"),
    inputs=(TANDEM_RISK, KL, SAMPLES, DELTA),
    evaluate=tandem,
)
