"""Catoni's bound at every C = αⁱ/m at once, for i = 0, 1, 2, …

The event for i has the share 1/((i+1)(i+2)) of δ, and those add up to 1. So i is free. The ratio α
makes the grid, and must be fixed before the rows are seen.
"""

from fractions import Fraction

from flint import arb

from certified.core.exact.balls import Real, log
from certified.core.theorems.catoni import CATONI, catoni
from certified.core.theorems.inputs import DELTA, KL, RISK, SAMPLES, Input
from certified.core.theorems.theorem import GIBBS_RISK, Theorem

RATIO = Input(
    "ratio",
    "α",
    "the ratio of the grid, fixed before the rows were seen; 2 by default",
    None,
    low=1,
    low_open=True,
    default="2",
)
POWER = Input("power", "i", "the place of C = αⁱ/m in the grid", None, whole=True)


def catoni_grid(
    risk: Fraction, kl: Real, samples: int, delta: Fraction, ratio: Fraction, power: int
) -> arb:
    scale = (power * log(ratio)).exp() / samples
    return catoni(risk, kl, samples, delta / ((power + 1) * (power + 2)), scale)


CATONI_GRID = Theorem(
    name="catoni-grid",
    formula="catoni at C = αⁱ/m and δ/((i+1)(i+2)); α is declared in advance",
    bounds=GIBBS_RISK,
    source="Catoni 2007",
    lemmas=("catoni-grid", *CATONI.lemmas),
    inputs=(RISK, KL, SAMPLES, DELTA, RATIO, POWER),
    evaluate=catoni_grid,
    free=(POWER,),
)
