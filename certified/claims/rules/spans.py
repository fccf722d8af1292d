"""What a histogram says about each row's weight on its label."""

import math
from collections.abc import Iterator
from fractions import Fraction

from certified.claims.rules.rule import Case
from certified.core.posterior import Posterior
from certified.core.statistics import GRID

_STEPS = 2 * GRID


def largest_risk(case: Case) -> Fraction:
    """The most that the mean weight on wrong voters can be."""
    return 1 - Fraction(sum(low * count for low, _, count in _spans(case)), case.summary.rows)


def least_disagreement(case: Case) -> Fraction:
    """The least that the mean of 2w(1 − w) can be."""
    terms = (2 * min(w * (1 - w) for w in ends) * count for *ends, count in _spans(case))
    return Fraction(sum(terms), case.summary.rows)


def lowest_weights(case: Case) -> list[tuple[Fraction, int]]:
    return [(low, count) for low, _, count in _spans(case)]


def _spans(case: Case) -> Iterator[tuple[Fraction, Fraction, int]]:
    """For each bin, rising: the least and the most weight on the label, and the rows.

    If a hard vote's whole weights add up to little, as in a forest, a bin holds only one possible
    weight, so nothing is lost.
    """
    vote = case.posterior
    total = vote.weights.total if case.hard and isinstance(vote, Posterior) else None
    for index, count in case.summary.margins:
        low, high = (Fraction(min(GRID + index + step, _STEPS), _STEPS) for step in (0, 1))
        if total is not None and total <= _STEPS:
            only = Fraction(math.ceil(low * total), total)
            if only < high:
                low = high = only
        yield low, high, count
