"""The averaging bound: PAC-Bayes for the vote of N voters drawn from the posterior.

It holds for all N and θ at once, since each N and each of its N+1 thresholds has a share of δ.
The paper's second line of (26) fails at N = 1, so this is its first.
"""

from fractions import Fraction

from flint import arb

from certified.core.exact.balls import Real, ball, square_root
from certified.core.theorems.inputs import DELTA, DRAWS, KL, MARGIN, MARGIN_RISK, SAMPLES
from certified.core.theorems.langford_seeger import LANGFORD_SEEGER, budget, langford_seeger
from certified.core.theorems.theorem import VOTE_ERROR, Theorem

# What every form of the averaging bound rests on, whichever tails it uses.
AVERAGING_LEMMAS = (
    "randomised-rounding",
    "averaging-step",
    "delta-shares",
    "product-divergence",
    *LANGFORD_SEEGER.lemmas,
)


def averaging(
    margin_risk: Fraction, margin: Fraction, kl: Real, samples: int, delta: Fraction, draws: int
) -> arb:
    stray = hoeffding_tail(draws, margin)
    share = delta / options(draws)
    return langford_seeger(ball(margin_risk) + stray, draws * ball(kl), samples, share) + stray


def averaging_sqrt(
    margin_risk: Fraction, margin: Fraction, kl: Real, samples: int, delta: Fraction, draws: int
) -> arb:
    if samples == 1:
        return arb(1)
    deviation = square_root(budget(draws * ball(kl), samples, delta / options(draws)) / 2)
    return ball(margin_risk) + 2 * hoeffding_tail(draws, margin) + deviation


def hoeffding_tail(draws: int, margin: Fraction) -> arb:
    """The chance that the margin of N draws strays by θ/2 to one side."""
    return ball(-draws * margin * margin / 8).exp()


def options(draws: int) -> int:
    """The divisor of δ that pays for every N and every threshold."""
    return draws * (draws + 1) ** 2


AVERAGING = Theorem(
    name="averaging",
    formula="kl⁺(s + e, (N·KL + ln(2m·N(N+1)²/δ))/(m−1)) + e, with e = exp(−Nθ²/8)",
    bounds=VOTE_ERROR,
    source="Langford and Seeger 2001, Theorem 5, (26)",
    lemmas=("hoeffding", *AVERAGING_LEMMAS),
    inputs=(MARGIN_RISK, MARGIN, KL, SAMPLES, DELTA, DRAWS),
    evaluate=averaging,
    free=(DRAWS,),
)

AVERAGING_SQRT = Theorem(
    name="averaging-sqrt",
    formula="averaging, with q + √(c/2) for kl⁺(q, c)",
    bounds=VOTE_ERROR,
    source="Langford and Seeger 2001, Corollary 1",
    lemmas=("hoeffding", "pinsker", *AVERAGING_LEMMAS),
    inputs=(MARGIN_RISK, MARGIN, KL, SAMPLES, DELTA, DRAWS),
    evaluate=averaging_sqrt,
    free=(DRAWS,),
)
