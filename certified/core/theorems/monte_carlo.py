"""Maurer's bound for a posterior whose error on the sample is itself estimated.

Given the rows, the errors of n predictors drawn afresh from the final posterior are i.i.d. in
[0, 1], so Chernoff's bound applies to their mean. It is a second event, with its own δ′.
"""

from fractions import Fraction

from flint import arb

from certified.core.exact.balls import Real, log
from certified.core.inequalities.kl import kl_upper
from certified.core.theorems.inputs import DELTA, KL, RISK, SAMPLES, Input
from certified.core.theorems.maurer import MAURER, maurer
from certified.core.theorems.theorem import Theorem

PREDICTORS = Input(
    "predictors", "n", "the number of drawn predictors that risk averages", False, low=1, whole=True
)
SAMPLING_DELTA = Input(
    "sampling-delta",
    "δ′",
    "the probability that the drawn predictors mislead",
    False,
    high=1,
    low_open=True,
    high_open=True,
)


def monte_carlo(
    risk: Real, kl: Real, samples: int, delta: Fraction, predictors: int, sampling_delta: Fraction
) -> arb:
    return maurer(kl_upper(risk, log(2 / sampling_delta) / predictors), kl, samples, delta)


MONTE_CARLO = Theorem(
    name="monte-carlo",
    formula="maurer at the risk kl⁺(q, ln(2/δ′)/n); it fails with probability δ + δ′",
    bounds="the Gibbs risk of the posterior that the predictors were drawn from",
    source="Langford and Caruana 2001",
    lemmas=("monte-carlo", *MAURER.lemmas),
    inputs=(RISK, KL, SAMPLES, DELTA, PREDICTORS, SAMPLING_DELTA),
    evaluate=monte_carlo,
)
