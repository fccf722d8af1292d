"""The Gibbs bound for a vote of 100 voters drawn from the posterior.

On a row that the whole vote gets wrong, at least half of the draws err with probability at least ½.
The number of draws is fixed, since choosing it after seeing the rows would have a price.
"""

from collections.abc import Iterable
from fractions import Fraction

from flint import arb

from certified.core.exact.balls import Real, ball, minimum
from certified.core.inequalities.binomial import lower_tail, weighted_lower_tails
from certified.core.theorems.exact_moment import exact_moment
from certified.core.theorems.inputs import DELTA, KL, SAMPLES, Input
from certified.core.theorems.theorem import VOTE_ERROR, Theorem

DRAWN = 100

RANDOMISED_RISK = Input(
    "randomised-risk",
    "r",
    "the chance on the sample that at least 50 of 100 drawn voters err",
    True,
    high=1,
)


def randomised_vote(
    randomised_risk: Real, kl: Real, samples: int, delta: Fraction, slack: Fraction = Fraction(0)
) -> arb:
    caught = minimum(lower_tail(DRAWN // 2, DRAWN, (1 + slack) / 2), arb(0.5))
    return exact_moment(randomised_risk, DRAWN * ball(kl), samples, delta) / caught


def randomised_losses(rows: Iterable[tuple[Fraction, int]]) -> arb:
    """The summed loss of pairs (weight on right voters, number of rows)."""
    return weighted_lower_tails(DRAWN // 2, DRAWN, rows)


RANDOMISED_VOTE = Theorem(
    name="randomised-vote",
    formula="2·kl⁺(r, (100·KL + ln(ξ(m)/δ))/m)",
    bounds=VOTE_ERROR,
    source="Lacasse et al. 2010",
    lemmas=(
        "randomised-vote",
        "binomial-tail-monotone",
        "product-divergence",
        "exact-moment",
        "change-of-measure",
        "kl-convex",
    ),
    inputs=(RANDOMISED_RISK, KL, SAMPLES, DELTA),
    evaluate=randomised_vote,
)
