"""The C-bound: Cantelli's inequality on the margin, whose moments are 1 − 2G and 1 − 2D.

G is the Gibbs risk, bounded from above, and D the disagreement, bounded from below, at δ/2 each.
"""

from fractions import Fraction

from flint import arb

from certified.core.exact.balls import Real, ball, maximum
from certified.core.inequalities.kl import kl_lower
from certified.core.theorems.disagreement import DISAGREEMENT, check_disagreement
from certified.core.theorems.exact_moment import budget, exact_moment
from certified.core.theorems.inputs import DELTA, KL, RISK, SAMPLES
from certified.core.theorems.theorem import VOTE_ERROR, Theorem


def c_bound(
    risk: Fraction,
    disagreement: Fraction,
    kl: Real,
    samples: int,
    delta: Fraction,
    slack: Fraction = Fraction(0),
) -> arb:
    mean = 1 - 2 * exact_moment(risk, kl, samples, delta / 2)
    if mean <= ball(slack):
        return arb(1)
    square = 1 - 2 * kl_lower(disagreement, budget(2 * ball(kl), samples, delta / 2))
    lead = maximum(mean - ball(slack), arb(0))
    return 1 - lead * lead / (square - mean * mean + lead * lead)


C_BOUND = Theorem(
    name="c-bound",
    formula=(
        "1 − (1 − 2G)²/(1 − 2D), where G = min(½, kl⁺(q, (KL + ln(2ξ(m)/δ))/m)) and "
        "D = kl⁻(d, (2·KL + ln(2ξ(m)/δ))/m)"
    ),
    bounds=VOTE_ERROR,
    source="Germain et al. 2015, PAC-bound 1",
    lemmas=("c-bound", "product-divergence", "exact-moment", "change-of-measure", "kl-convex"),
    inputs=(RISK, DISAGREEMENT, KL, SAMPLES, DELTA),
    evaluate=c_bound,
    check=check_disagreement,
)
