"""Markov's inequality on a row's weight on wrong voters, which is at least ½ on an error."""

from fractions import Fraction

from flint import arb

from certified.core.exact.balls import Real, ball
from certified.core.theorems.exact_moment import exact_moment
from certified.core.theorems.inputs import DELTA, KL, RISK, SAMPLES
from certified.core.theorems.theorem import VOTE_ERROR, Theorem


def first_order(
    risk: Real, kl: Real, samples: int, delta: Fraction, slack: Fraction = Fraction(0)
) -> arb:
    return exact_moment(risk, kl, samples, delta) / ball((1 - slack) / 2)


FIRST_ORDER = Theorem(
    name="first-order",
    formula="2·kl⁺(q, (KL + ln(ξ(m)/δ))/m), where q is the Gibbs error on the sample",
    bounds=VOTE_ERROR,
    source="Langford and Shawe-Taylor 2002",
    lemmas=("first-order", "exact-moment", "change-of-measure", "kl-convex", "kl-monotone"),
    inputs=(RISK, KL, SAMPLES, DELTA),
    evaluate=first_order,
)
