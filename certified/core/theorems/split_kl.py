"""The PAC-Bayes-split-kl bound: Maurer's bound on the parts of a loss above and below μ.

A loss x in [0, 1] is μ + (1 − μ)·x₊ − μ·x₋, where x₊ = max(x − μ, 0)/(1 − μ) and
x₋ = max(μ − x, 0)/μ are in [0, 1] too. Each has an event at δ/2. Both events mention μ, so it must
be fixed before the rows are seen.
"""

from fractions import Fraction

from flint import arb

from certified.core.exact.balls import Real, ball
from certified.core.theorems.inputs import DELTA, KL, SAMPLES, Input
from certified.core.theorems.maurer import MAURER, maurer
from certified.core.theorems.theorem import GIBBS_RISK, Theorem, Values
from certified.errors import InputError

# The safe readings of two floats such as 0.1 and 0.9 can add up to a little more than 1.
_ROUNDING = Fraction(1, 2**50)

EXCESS = Input("excess", "q₊", "the sample's mean of max(loss − μ, 0)/(1 − μ)", True, high=1)
SHORTFALL = Input("shortfall", "q₋", "the sample's mean of max(μ − loss, 0)/μ", False, high=1)
SPLIT = Input(
    "split",
    "μ",
    "where the loss is split, fixed before the rows were seen",
    True,
    high=1,
    low_open=True,
    high_open=True,
)


def split_kl(
    excess: Fraction, shortfall: Fraction, split: Fraction, kl: Real, samples: int, delta: Fraction
) -> arb:
    # 1 − kl⁻(q₋) is kl⁺(1 − q₋). On a sample 1 − q₋ ≥ q₊, which makes the value rise with μ.
    low, high = (maurer(q, kl, samples, delta / 2) for q in (max(1 - shortfall, excess), excess))
    return ball(split) * low + ball(1 - split) * high


def _check(values: Values) -> None:
    if values["excess"] + values["shortfall"] > 1 + _ROUNDING:
        raise InputError(
            "excess and shortfall cannot add up to more than 1 on any sample; "
            "if you rounded them, round shortfall further down"
        )


SPLIT_KL = Theorem(
    name="split-kl",
    formula="μ + (1 − μ)·kl⁺(q₊, c) − μ·kl⁻(q₋, c), where c = (KL + ln(4√m/δ))/m; μ is declared in "
    "advance",
    bounds=GIBBS_RISK,
    source="Wu and Seldin 2022",
    lemmas=("split-kl", *MAURER.lemmas),
    inputs=(EXCESS, SHORTFALL, SPLIT, KL, SAMPLES, DELTA),
    evaluate=split_kl,
    check=_check,
)
