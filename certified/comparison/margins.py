"""What a histogram says about each row's weight on its label."""

import math
from dataclasses import dataclass
from fractions import Fraction

from certified.evidence.statistics import GRID, Summary

_STEPS = 2 * GRID


@dataclass(frozen=True)
class Span:
    """`count` rows put a weight from `low` to `high` on their label."""

    low: Fraction
    high: Fraction
    count: int


def spans_of(summary: Summary, denominator: int | None) -> list[Span]:
    """A rising span for each bin. `denominator`, if known, is one that all the weights share.

    If that is small, as in a forest, a bin holds only one possible weight, so nothing is lost.
    """
    spans = []
    for index, count in summary.margins:
        low, high = (Fraction(min(GRID + index + step, _STEPS), _STEPS) for step in (0, 1))
        if denominator is not None and denominator <= _STEPS:
            only = Fraction(math.ceil(low * denominator), denominator)
            if only < high:
                low = high = only
        spans.append(Span(low, high, count))
    return spans


def largest_risk(spans: list[Span]) -> Fraction:
    """The most that the mean weight on wrong voters can be."""
    return 1 - _mean(spans, [span.low for span in spans])


def least_disagreement(spans: list[Span]) -> Fraction:
    """The least that the mean of 2w(1 − w) can be."""
    return _mean(spans, [2 * min(w * (1 - w) for w in (span.low, span.high)) for span in spans])


def lowest_weights(spans: list[Span]) -> list[tuple[Fraction, int]]:
    return [(span.low, span.count) for span in spans]


def _mean(spans: list[Span], values: list[Fraction]) -> Fraction:
    total = sum(span.count * value for span, value in zip(spans, values, strict=True))
    return Fraction(total, sum(span.count for span in spans))
