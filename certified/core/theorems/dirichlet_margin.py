"""The margin bound that draws the weights from Dirichlet(KQ), repaired.

The loss is "the drawn weights put at most ½ + γ on the label". It does not mention K, which only
shapes the posterior, so K is free. It does mention γ, so the 1000 values of γ share δ.

A row's drawn weight is a beta variable, sub-Gaussian with the variance proxy 1/(4(K+1)). So it
exceeds its mean by γ with probability at most exp(−2(K+1)γ²). With 4 for 2 the bound is false.
"""

from fractions import Fraction

from flint import arb

from certified.core.exact.balls import Real, ball, log, maximum
from certified.core.theorems.exact_moment import exact_moment
from certified.core.theorems.inputs import DELTA, SAMPLES, Input
from certified.core.theorems.theorem import VOTE_ERROR, Theorem

GRID = 1000

DIRICHLET_RISK = Input(
    "dirichlet-risk",
    "r",
    "the chance on the sample that weights from Dirichlet(KQ) put at most ½ + γ on the label",
    True,
    high=1,
)
DIRICHLET_KL = Input("dirichlet-kl", "KD", "D(Dirichlet(KQ)‖Dirichlet(1, …, 1)), in nats", True)
CONCENTRATION = Input(
    "concentration", "K", "the sum of the Dirichlet posterior's parameters", False, low_open=True
)
GRID_POINT = Input(
    "grid-point", "i", "the index of γ = 10⁻⁴·5000^(i/1000)", False, high=GRID - 1, whole=True
)


def dirichlet_margin(
    dirichlet_risk: Real,
    dirichlet_kl: Real,
    samples: int,
    delta: Fraction,
    concentration: Fraction,
    grid_point: int,
    slack: Fraction = Fraction(0),
) -> arb:
    gap = maximum(gamma(grid_point) - ball(slack / 2), arb(0))
    missed = (-2 * ball(concentration + 1) * gap * gap).exp()
    return exact_moment(dirichlet_risk, dirichlet_kl, samples, delta / GRID) + missed


def gamma(grid_point: int) -> arb:
    return (log(5000) * grid_point / GRID).exp() / 10_000


DIRICHLET_MARGIN = Theorem(
    name="dirichlet-margin",
    formula="kl⁺(r, (KD + ln(1000·ξ(m)/δ))/m) + exp(−2(K+1)γ²)",
    bounds=VOTE_ERROR,
    source="Biggs, Zantedeschi and Guedj 2022, with the tail's exponent halved",
    lemmas=("dirichlet-margin", "exact-moment", "change-of-measure", "kl-convex"),
    inputs=(DIRICHLET_RISK, DIRICHLET_KL, SAMPLES, DELTA, CONCENTRATION, GRID_POINT),
    evaluate=dirichlet_margin,
)
