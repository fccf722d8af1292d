"""The input that the bounds on a margin's mean and variance share.

With w a row's weight on wrong voters, the risk is g = mean w and the disagreement is
d = mean 2w(1 − w). Each of these bounds rises in g and falls in d, which would not be so with
mean w² in place of either. So inputs that are only known to lie in intervals have a safe corner.
"""

from fractions import Fraction

from certified.core.theorems.inputs import Input
from certified.core.theorems.theorem import Values
from certified.errors import InputError

HALF = Fraction(1, 2)

DISAGREEMENT = Input(
    "disagreement",
    "d",
    "the chance on the sample that exactly one of two drawn voters errs",
    False,
    high=HALF,
)


def check_disagreement(values: Values) -> None:
    risk = min(values["risk"], HALF)
    if values["disagreement"] > 2 * risk * (1 - risk):
        raise InputError(
            "disagreement cannot exceed 2·risk·(1 − risk) on any sample; "
            "if you rounded them, round risk up and disagreement down"
        )
