"""The steps from Schapire's bound to the sharp one, on the same vote."""

from collections.abc import Iterator
from dataclasses import dataclass

from certified.claims.rules import RULES
from certified.claims.rules.rule import Case
from certified.core.exact.bound import Bound, bound_of
from certified.core.theorems import menu
from certified.core.theorems.sharp import sharp
from certified.search.sharp import best_witness


@dataclass(frozen=True)
class Step:
    name: str
    change: str
    bound: Bound


_PAPER = {
    "schapire": "the margin bound of Schapire, Freund, Bartlett and Lee",
    "averaging-sqrt": "PAC-Bayes in place of a union bound over the voters",
    "averaging": "kl in place of the square root",
    "averaging-binomial": "exact binomial tails, with a free threshold",
}
_DIGITS = 6


def ladder(case: Case) -> Iterator[Step]:
    for method, change in _PAPER.items():
        yield Step(method, change, bound_of(RULES[method].prove(case).evaluate, _DIGITS))
    share = case.delta / menu.SIZE
    product, _ = best_witness(case.summary, case.posterior, share, priors=menu.PRIORS[:1])
    yield Step(
        "sharp, paper's prior",
        "every row's own margin, and the exact moment",
        bound_of(lambda: sharp(case.summary, case.posterior, product, share), _DIGITS),
    )
    yield Step(
        "sharp",
        "a Pólya urn for the prior: a voter drawn again is nearly free",
        bound_of(RULES["sharp"].prove(case).evaluate, _DIGITS),
    )
