"""Occam's razor: a test-set bound for every voter at once, each at its prior's share of δ."""

from fractions import Fraction

from flint import arb

from certified.core.inequalities.binomial_inverse import binomial_upper
from certified.core.statistics import CodedCount
from certified.core.theorems.hoeffding import hoeffding
from certified.core.theorems.inputs import DELTA, ERRORS, PRIOR_MASS, RISK, SAMPLES
from certified.core.theorems.theorem import EVERY_VOTER, Theorem


def occam(risk: Fraction, prior_mass: Fraction, samples: int, delta: Fraction) -> arb:
    return hoeffding(risk, samples, prior_mass * delta)


def occam_binomial(errors: int, prior_mass: Fraction, samples: int, delta: Fraction) -> arb:
    return binomial_upper(errors, samples, prior_mass * delta)


def of_coded_count(count: CodedCount, delta: Fraction) -> arb | Fraction:
    """With the prior mass 2^−bits. F(k; m, p) ≥ (1 − p)^m, so past this cut p > 1 − 2⁻⁴⁰."""
    if count.bits > 40 * count.rows:
        return Fraction(1)
    return binomial_upper(count.hits, count.rows, delta, count.bits)


OCCAM = Theorem(
    name="occam",
    formula="q + √(ln(1/(pδ))/2m)",
    bounds=EVERY_VOTER,
    source="Langford and Seeger 2001, Theorem 4; Formal Learning Theory Kernel, "
    "pac_bayes_all_hypotheses",
    lemmas=("hoeffding", "per-hypothesis", "all-hypotheses"),
    inputs=(RISK, PRIOR_MASS, SAMPLES, DELTA),
    evaluate=occam,
)

OCCAM_BINOMIAL = Theorem(
    name="occam-binomial",
    formula="binomial at pδ",
    bounds=EVERY_VOTER,
    source="Langford and Seeger 2001, section 4.1",
    lemmas=("binomial-test-set", "binomial-tail-monotone", "all-hypotheses"),
    inputs=(ERRORS, PRIOR_MASS, SAMPLES, DELTA),
    evaluate=occam_binomial,
)
