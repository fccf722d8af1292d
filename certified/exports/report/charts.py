"""The geometry of the plot of margins, in the units of its SVG."""

import math
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from certified.claims.contents import Contents
from certified.core.exact.rounding import exact_text, to_text
from certified.core.statistics import GRID, Histogram

WIDTH, HEIGHT = 720, 250
LEFT, RIGHT, TOP, BOTTOM = 64, 700, 22, 206

_BARS_A_SIDE = 32
_MOST_TICKS = 7
# A logarithmic axis has no zero, so the bar of a single row is given this many decades.
_ONE_ROW = 0.4


class Tick(NamedTuple):
    at: float
    label: str


@dataclass(frozen=True)
class Bar:
    wrong: bool
    rows: int
    margins: str
    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True)
class MarginPlot:
    """Right rows stand on the axis and errors hang from it, on one logarithmic scale."""

    bars: list[Bar]
    axis: float
    margin_ticks: list[Tick]
    row_ticks: list[Tick]
    theta: Tick | None


def margin_plot(certificate: Contents) -> MarginPlot:
    summary = certificate.sample.overall
    theta = Fraction(certificate.events[0].witness.get("margin", 0))
    # A power of two, so that each bar holds whole bins.
    widest = max(-summary.margins[0][0], summary.margins[-1][0] + 1, math.ceil(theta * GRID))
    reach = min(GRID, max(_BARS_A_SIDE, 1 << (widest - 1).bit_length()))
    wrong = _by_bar(summary.wrong_margins(), reach)
    right = _by_bar(summary.margins, reach) - wrong
    above, below = (_decades(max([10, *counts.values()])) + 0.2 for counts in (right, wrong))
    decade = (BOTTOM - TOP) / (above + below)
    axis, width = TOP + above * decade, (RIGHT - LEFT) / (2 * _BARS_A_SIDE)

    def x_of(margin: Fraction) -> float:
        return LEFT + (RIGHT - LEFT) * float(margin * GRID + reach) / (2 * reach)

    def bar(is_wrong: bool, position: int, rows: int) -> Bar:
        low, high = (Fraction(reach * i, _BARS_A_SIDE * GRID) for i in (position, position + 1))
        span = f"{_signed(to_text(low, 3, 'lower'))} to {_signed(to_text(high, 3, 'upper'))}"
        height = _decades(rows) * decade
        y = axis if is_wrong else axis - height
        return Bar(is_wrong, rows, span, x_of(low) + 0.5, y, width - 1, height)

    marks = [Fraction(reach * half, 2 * GRID) for half in range(-2, 3)]
    every = math.ceil((above + below) / _MOST_TICKS)
    return MarginPlot(
        [bar(False, *item) for item in right.items()] + [bar(True, *i) for i in wrong.items()],
        axis,
        [Tick(x_of(mark), _signed(exact_text(mark))) for mark in marks],
        [
            Tick(axis + sign * _decades(10**power) * decade, _power_of_ten(power))
            for sign, extent in ((-1, above), (1, below))
            for power in range(every - 1, math.floor(extent - _ONE_ROW) + 1, every)
        ],
        Tick(x_of(theta), "θ") if theta else None,
    )


def _by_bar(histogram: Histogram, reach: int) -> Counter[int]:
    """Bars are numbered from −32 to 31. The last one also holds the margin 1."""
    counts: Counter[int] = Counter()
    for index, count in histogram:
        counts[min(index * _BARS_A_SIDE // reach, _BARS_A_SIDE - 1)] += count
    return counts


def _decades(rows: int) -> float:
    return _ONE_ROW + math.log10(rows)


def _power_of_ten(power: int) -> str:
    raised = str(power).translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return f"{10**power:,}" if power < 5 else f"10{raised}"


def _signed(number: str) -> str:
    return number.replace("-", "−")
