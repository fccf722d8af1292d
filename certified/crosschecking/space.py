"""The inputs of a target, in the order in which they are tried."""

from collections.abc import Callable, Iterator
from itertools import cycle
from random import Random

from certified.crosschecking.axes import Where, axes_of
from certified.crosschecking.distributions import Distributions
from certified.crosschecking.histograms import Histograms
from certified.crosschecking.scalars import Scalars
from certified.crosschecking.targets import Case, Target

Space = Scalars | Distributions | Histograms

# So many repeats in a row mean that the ranges hold nothing new.
_PATIENCE = 500


def space_of(target: Target, where: Where | None = None) -> Space:
    axes = axes_of(target, where)
    if target.takes_histogram:
        return Histograms(target, axes[-1])
    return Distributions(target) if target.takes_distributions else Scalars(target, axes)


def explore(
    space: Space, random: Random, is_late: Callable[[], bool] = lambda: False
) -> Iterator[Case]:
    """Distinct valid inputs, from each family in turn, so that every prefix is a fair mixture."""
    seen: set[Case] = set()
    misses = 0
    for family in cycle(space.families(random)):
        if seen and is_late():
            return
        case = next(family)
        if case not in seen and space.target.allows(case):
            seen.add(case)
            misses = 0
            yield case
        elif (misses := misses + 1) > _PATIENCE:
            return
