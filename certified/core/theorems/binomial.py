"""The exact test-set bound, for one classifier that was fixed before the rows were seen.

The tail includes the observed count k. The paper's sum stops short of it, which is not sound.
"""

from dataclasses import replace

from certified.core.inequalities.binomial_inverse import binomial_lower, binomial_upper
from certified.core.theorems.inputs import DELTA, ERRORS, SAMPLES
from certified.core.theorems.theorem import FIXED_CLASSIFIER, Theorem

BINOMIAL = Theorem(
    name="binomial",
    formula="the largest p with F(k; m, p) ≥ δ",
    bounds=FIXED_CLASSIFIER,
    source="Langford and Seeger 2001, section 4.1",
    lemmas=("binomial-test-set", "binomial-tail-monotone"),
    inputs=(ERRORS, SAMPLES, DELTA),
    evaluate=binomial_upper,
)

BINOMIAL_LOWER = Theorem(
    name="binomial-lower",
    formula="1 − binomial(m − k)",
    bounds=f"{FIXED_CLASSIFIER}, from below",
    source="Langford and Seeger 2001, section 4.1",
    lemmas=("binomial-test-set", "binomial-tail-monotone"),
    inputs=(ERRORS, SAMPLES, replace(DELTA, rising=True)),
    evaluate=binomial_lower,
    side="lower",
)
