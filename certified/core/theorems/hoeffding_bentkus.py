"""The Hoeffding–Bentkus bound on the mean of a loss in [0, 1].

If the true mean is p, the sample's mean is at most q with probability at most exp(−m·kl(q‖p)), and
at most e·F(⌈mq⌉; m, p). Both bound the same event, so taking the smaller costs nothing.
"""

import math
from fractions import Fraction

from flint import arb

from certified.core.exact.balls import ends, minimum
from certified.core.inequalities.binomial_inverse import binomial_upper
from certified.core.theorems.chernoff import chernoff
from certified.core.theorems.inputs import DELTA, RISK, SAMPLES
from certified.core.theorems.theorem import FIXED_LOSS, Theorem


def hoeffding_bentkus(risk: Fraction, samples: int, delta: Fraction) -> arb:
    return minimum(chernoff(risk, samples, delta), bentkus(risk, samples, delta))


def bentkus(risk: Fraction, samples: int, delta: Fraction) -> arb:
    errors = math.ceil(risk * samples)
    # The inverse takes a rational level, and is monotone in it.
    above, below = (binomial_upper(errors, samples, delta * end) for end in ends(arb(-1).exp()))
    return above.union(below)


HOEFFDING_BENTKUS = Theorem(
    name="hoeffding-bentkus",
    formula="the smaller of kl⁺(q, ln(1/δ)/m) and the largest p with e·F(⌈mq⌉; m, p) ≥ δ",
    bounds=FIXED_LOSS,
    source="Bentkus 2004; in this form, Bates et al. 2021",
    lemmas=("hoeffding-bentkus", "chernoff", "kl-monotone", "binomial-tail-monotone"),
    inputs=(RISK, SAMPLES, DELTA),
    evaluate=hoeffding_bentkus,
)
