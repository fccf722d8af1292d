"""The relative-entropy Chernoff bound for one classifier fixed before the rows were seen."""

from fractions import Fraction

from flint import arb

from certified.core.exact.balls import Real, log
from certified.core.inequalities.kl import kl_upper
from certified.core.theorems.inputs import DELTA, RISK, SAMPLES
from certified.core.theorems.theorem import FIXED_CLASSIFIER, Theorem


def chernoff(risk: Real, samples: int, delta: Fraction) -> arb:
    return kl_upper(risk, -log(delta) / samples)


CHERNOFF = Theorem(
    name="chernoff",
    formula="kl⁺(q, ln(1/δ)/m)",
    bounds=FIXED_CLASSIFIER,
    source="Langford and Seeger 2001, (28)",
    lemmas=("chernoff", "kl-monotone"),
    inputs=(RISK, SAMPLES, DELTA),
    evaluate=chernoff,
)
