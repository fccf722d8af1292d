"""The two inverses of kl, on which most of the other bounds rest."""

from dataclasses import replace
from fractions import Fraction

from flint import arb

from certified.core.inequalities.kl import kl_lower, kl_upper
from certified.core.theorems.inputs import BUDGET, RISK
from certified.core.theorems.theorem import Theorem


def largest(risk: Fraction, budget: Fraction) -> arb | Fraction:
    return kl_upper(risk, budget) if budget else risk


def smallest(risk: Fraction, budget: Fraction) -> arb | Fraction:
    return kl_lower(risk, budget) if budget else risk


KL_UPPER = Theorem(
    name="kl-upper",
    formula="kl⁺(q, c), the largest p ≥ q with kl(q‖p) ≤ c",
    bounds="any p with kl(q‖p) ≤ c, from above",
    source="the inverse of kl",
    lemmas=("kl-monotone",),
    inputs=(RISK, BUDGET),
    evaluate=largest,
)

KL_LOWER = Theorem(
    name="kl-lower",
    formula="kl⁻(q, c), the smallest p ≤ q with kl(q‖p) ≤ c",
    bounds="any p with kl(q‖p) ≤ c, from below",
    source="the inverse of kl",
    lemmas=("kl-monotone",),
    inputs=(RISK, replace(BUDGET, rising=False)),
    evaluate=smallest,
    side="lower",
)
