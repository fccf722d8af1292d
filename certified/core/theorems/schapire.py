"""The margin bound of Schapire, Freund, Bartlett and Lee, with its constants.

It is Occam's razor over all |H|ᴺ tuples of voters, and holds for all N and θ at once.
"""

from fractions import Fraction

from flint import arb

from certified.core.exact.balls import ball, log, square_root
from certified.core.theorems.averaging import hoeffding_tail, options
from certified.core.theorems.inputs import DELTA, DRAWS, HYPOTHESES, MARGIN, MARGIN_RISK, SAMPLES
from certified.core.theorems.theorem import VOTE_ERROR, Theorem


def schapire(
    margin_risk: Fraction,
    margin: Fraction,
    hypotheses: Fraction | int,
    samples: int,
    delta: Fraction,
    draws: int,
) -> arb:
    cost = draws * log(hypotheses) + log(options(draws) / delta)
    return ball(margin_risk) + 2 * hoeffding_tail(draws, margin) + square_root(cost / (2 * samples))


SCHAPIRE = Theorem(
    name="schapire",
    formula="s + 2e + √(ln(N(N+1)²·|H|ᴺ/δ)/2m), with e = exp(−Nθ²/8)",
    bounds=VOTE_ERROR,
    source="Langford and Seeger 2001, Theorem 1",
    lemmas=(
        "schapire",
        "hoeffding",
        "all-hypotheses",
        "randomised-rounding",
        "averaging-step",
        "delta-shares",
    ),
    inputs=(MARGIN_RISK, MARGIN, HYPOTHESES, SAMPLES, DELTA, DRAWS),
    evaluate=schapire,
    free=(DRAWS,),
)
