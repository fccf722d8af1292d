"""The Chebyshev–Cantelli bound with the tandem loss: Markov's inequality on (w − μ)².

Two events share δ: one bounds the tandem risk E w², and the other bounds the Gibbs risk E w from
both sides. Neither mentions μ, so μ is free.
"""

from fractions import Fraction

from flint import arb

from certified.core.exact.balls import Real, ball
from certified.core.inequalities.kl import kl_lower, kl_upper
from certified.core.theorems.disagreement import DISAGREEMENT, HALF, check_disagreement
from certified.core.theorems.exact_moment import budget, exact_moment
from certified.core.theorems.inputs import DELTA, KL, RISK, SAMPLES, Input
from certified.core.theorems.theorem import VOTE_ERROR, Theorem

MU = Input("mu", "μ", "the centre of the parabola", None, low=None, high=HALF, high_open=True)


def cc_tandem(
    risk: Fraction,
    disagreement: Fraction,
    kl: Real,
    samples: int,
    delta: Fraction,
    mu: Fraction,
    slack: Fraction = Fraction(0),
) -> arb:
    threshold = (1 - slack) / 2
    if max(risk, mu) >= threshold:
        return arb(1)
    tandem_risk = exact_moment(risk - disagreement / 2, 2 * ball(kl), samples, delta / 2)
    gibbs_risk = (kl_lower if mu >= 0 else kl_upper)(risk, budget(kl, samples, delta / 2))
    return (tandem_risk - ball(2 * mu) * gibbs_risk + ball(mu**2)) / ball((threshold - mu) ** 2)


CC_TANDEM = Theorem(
    name="cc-tandem",
    formula=(
        "(E − 2μG + μ²)/(½ − μ)², where E = kl⁺(q − d/2, (2·KL + ln(2ξ(m)/δ))/m) and "
        "G = kl⁻(q, (KL + ln(2ξ(m)/δ))/m), with kl⁺ for kl⁻ if μ < 0"
    ),
    bounds=VOTE_ERROR,
    source="Wu et al. 2021",
    lemmas=("cc-tandem", "product-divergence", "exact-moment", "change-of-measure", "kl-convex"),
    inputs=(RISK, DISAGREEMENT, KL, SAMPLES, DELTA, MU),
    evaluate=cc_tandem,
    free=(MU,),
    check=check_disagreement,
)
