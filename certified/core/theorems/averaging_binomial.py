"""The averaging bound with exact binomial tails and a free threshold j.

If N is declared before the rows are seen, only its N+1 thresholds share δ.
"""

from fractions import Fraction
from functools import partial

from flint import arb

from certified.core.exact.balls import Real, ball
from certified.core.inequalities.binomial import lower_tail, upper_tail
from certified.core.theorems.averaging import AVERAGING_LEMMAS, options
from certified.core.theorems.inputs import DELTA, DRAWS, KL, MARGIN, MARGIN_RISK, SAMPLES, THRESHOLD
from certified.core.theorems.langford_seeger import langford_seeger
from certified.core.theorems.theorem import VOTE_ERROR, Theorem


def averaging_binomial(
    margin_risk: Fraction,
    margin: Fraction,
    kl: Real,
    samples: int,
    delta: Fraction,
    draws: int,
    threshold: int,
    declared: bool = False,
) -> arb:
    share = delta / (draws + 1 if declared else options(draws))
    risk = ball(margin_risk) + lower_tail(threshold, draws, (1 + margin) / 2)
    missed = upper_tail(threshold, draws, Fraction(1, 2))
    return langford_seeger(risk, draws * ball(kl), samples, share) + missed


AVERAGING_BINOMIAL = Theorem(
    name="averaging-binomial",
    formula="kl⁺(s + F(j; N, (1+θ)/2), the budget of averaging) + 1 − F(j; N, ½)",
    bounds=VOTE_ERROR,
    source="Langford and Seeger 2001, sections 4.1 and 4.2",
    lemmas=("binomial-tail-monotone", *AVERAGING_LEMMAS),
    inputs=(MARGIN_RISK, MARGIN, KL, SAMPLES, DELTA, DRAWS, THRESHOLD),
    evaluate=averaging_binomial,
    free=(DRAWS, THRESHOLD),
)

AVERAGING_FIXED = Theorem(
    name="averaging-fixed",
    formula="averaging-binomial with N+1 for N(N+1)²; N is declared in advance",
    bounds=VOTE_ERROR,
    source="Langford and Seeger 2001, section 4.4",
    lemmas=("binomial-tail-monotone", *AVERAGING_LEMMAS),
    inputs=(MARGIN_RISK, MARGIN, KL, SAMPLES, DELTA, DRAWS, THRESHOLD),
    evaluate=partial(averaging_binomial, declared=True),
    free=(THRESHOLD,),
)
