"""The steps from Schapire's bound to the sharp one, on the same vote."""

from collections.abc import Iterator
from dataclasses import dataclass

from certified.exact.bound import Bound, bound_of
from certified.methods import Case, prove
from certified.search.sharp import best_witness
from certified.theorems import menu
from certified.theorems.sharp import sharp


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


def ladder(event: Case) -> Iterator[Step]:
    for method, change in _PAPER.items():
        yield Step(method, change, bound_of(prove(method, event).evaluate, _DIGITS))
    share = event.delta / menu.SIZE
    product, _ = best_witness(event.summary, event.posterior, share, priors=menu.PRIORS[:1])
    yield Step(
        "sharp, paper's prior",
        "every row's own margin, and the exact moment",
        bound_of(lambda: sharp(event.summary, event.posterior, product, share), _DIGITS),
    )
    yield Step(
        "sharp",
        "a Pólya urn for the prior: a voter drawn again is nearly free",
        bound_of(prove("sharp", event).evaluate, _DIGITS),
    )
