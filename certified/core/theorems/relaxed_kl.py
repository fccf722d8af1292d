"""Two relaxations of Maurer's bound, by kl(q‖p) ≥ (p − q)²/(2p).

Solving for p gives `quadratic`. Bounding √(2pε) by λp/2 + ε/λ gives `lambda`, on the same event
for every λ, so λ is free. At the best λ the two are equal.
"""

from fractions import Fraction

from flint import arb

from certified.core.exact.balls import Real, ball, square_root
from certified.core.theorems.inputs import DELTA, KL, RISK, SAMPLES, Input
from certified.core.theorems.maurer import MAURER, budget
from certified.core.theorems.theorem import GIBBS_RISK, Theorem

TRADE_OFF = Input(
    "lambda", "λ", "the trade-off between risk and KL", None, high=2, low_open=True, high_open=True
)


def lambda_bound(risk: Real, kl: Real, samples: int, delta: Fraction, lambda_: Fraction) -> arb:
    return (ball(risk) + budget(kl, samples, delta) / ball(lambda_)) / ball(1 - lambda_ / 2)


def quadratic(risk: Real, kl: Real, samples: int, delta: Fraction) -> arb:
    half = budget(kl, samples, delta) / 2
    root = square_root(ball(risk) + half) + square_root(half)
    return root * root


LAMBDA = Theorem(
    name="lambda",
    formula="q/(1 − λ/2) + ε/(λ(1 − λ/2)), where ε = (KL + ln(2√m/δ))/m",
    bounds=GIBBS_RISK,
    source="Thiemann et al. 2017",
    lemmas=("lambda-bound", *MAURER.lemmas),
    inputs=(RISK, KL, SAMPLES, DELTA, TRADE_OFF),
    evaluate=lambda_bound,
    free=(TRADE_OFF,),
)

QUADRATIC = Theorem(
    name="quadratic",
    formula="(√(q + ε/2) + √(ε/2))², where ε = (KL + ln(2√m/δ))/m",
    bounds=GIBBS_RISK,
    source="Rivasplata et al. 2019",
    lemmas=("quadratic", *MAURER.lemmas),
    inputs=(RISK, KL, SAMPLES, DELTA),
    evaluate=quadratic,
)
