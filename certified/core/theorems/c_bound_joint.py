"""The C-bound with one event for both of the margin's moments.

Two drawn voters both err, disagree, or are both right. The PAC-Bayes-kl bound for three outcomes
has the moment ξ(m) + m, and confines their true chances to a ball. The bound is the largest value
of Cantelli's inequality in that ball.
"""

from fractions import Fraction

from flint import arb

from certified.core.exact.balls import Real, ball, log
from certified.core.inequalities.cantelli import largest_cantelli
from certified.core.inequalities.moment import xi
from certified.core.theorems.disagreement import DISAGREEMENT, check_disagreement
from certified.core.theorems.inputs import DELTA, KL, RISK, SAMPLES
from certified.core.theorems.theorem import VOTE_ERROR, Theorem


def c_bound_joint(
    risk: Fraction, disagreement: Fraction, kl: Real, samples: int, delta: Fraction
) -> arb:
    budget = (2 * ball(kl) + (xi(samples) + samples).log() - log(delta)) / samples
    return largest_cantelli(risk - disagreement / 2, disagreement, budget)


C_BOUND_JOINT = Theorem(
    name="c-bound-joint",
    formula=(
        "the supremum of 1 − (1 − 2E − D)²/(1 − 2D) over D ≤ 2(√E − E) with "
        "kl(q − d/2, d‖E, D) ≤ (2·KL + ln((ξ(m)+m)/δ))/m; 1 if that set reaches 2E + D ≥ 1"
    ),
    bounds=VOTE_ERROR,
    source="Germain et al. 2015, PAC-bound 2",
    lemmas=("c-bound-joint", "c-bound", "product-divergence", "change-of-measure"),
    inputs=(RISK, DISAGREEMENT, KL, SAMPLES, DELTA),
    evaluate=c_bound_joint,
    check=check_disagreement,
)
