"""The page of a cross-check: its summary, and maps of the error over the inputs."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from certified.crosschecking.axes import Axis
from certified.crosschecking.judge import GRADES, Finding, Kind, approximate, inputs_text
from certified.crosschecking.space import space_of
from certified.crosschecking.targets import Target

COLUMNS, ROWS = 44, 28

_MAX_MAPS = 6
_TICK_DECADES = (0, 1, 2, 4, 8, 16, 50, 300)


@dataclass(frozen=True)
class Scale:
    """A cell for each value of one input. The end points have the outer cells to themselves."""

    name: str
    cells: list[int]
    ticks: list[tuple[int, str]]


@dataclass(frozen=True)
class Cell:
    column: int
    row: int
    kind: str
    strength: float
    title: str


@dataclass(frozen=True)
class Map:
    across: Scale
    up: Scale
    cells: list[Cell]


def fill(template: str, **words: object) -> bytes:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("certified.crosschecking", "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template(template).render(words, grades=GRADES)
    return page.encode(errors="backslashreplace")


def render(target: Target, findings: Sequence[Finding], **words: object) -> bytes:
    space = space_of(target)
    values = zip(
        *(map(approximate, space.coordinates(item.case)) for item in findings), strict=True
    )
    inputs = list(zip(space.axes, values, strict=True))
    inputs = [pair for pair in inputs if len(set(pair[1])) > 1] or inputs[:1]
    # The inputs that tell the most about where the faults are come first.
    inputs.sort(key=lambda pair: -_influence(_scale(pair[0], pair[1], COLUMNS // 4), findings))
    pairs = sorted(combinations(inputs, 2), key=lambda pair: inputs.index(pair[1]))[:_MAX_MAPS]
    errors = _error_scale(findings)
    return fill(
        "page.html",
        **words,
        formula=target.formula,
        maps=[
            _map(_scale(*across, COLUMNS), _scale(*up, ROWS), findings, target)
            for across, up in pairs
        ],
        profiles=[_map(_scale(*pair, COLUMNS), errors, findings, target) for pair in inputs],
        columns=COLUMNS,
        rows=ROWS,
    )


def _map(across: Scale, up: Scale, findings: Sequence[Finding], target: Target) -> Map:
    worst: dict[tuple[int, int], Finding] = {}
    for column, row, finding in zip(across.cells, up.cells, findings, strict=True):
        worst[column, row] = max(worst.get((column, row), finding), finding, key=_gravity)
    cells = [
        Cell(column, row, item.grade, _strength(item), _title(item, target))
        for (column, row), item in sorted(worst.items())
    ]
    return Map(across, up, cells)


def _gravity(finding: Finding) -> tuple[int, float]:
    return finding.rank, finding.error.relative


def _strength(finding: Finding) -> float:
    """A material error is pale at 1e-6 of the truth, and full at the size of the truth."""
    if finding.grade != "unsafe":
        return 1
    return round(min(1, 1 + math.log10(finding.error.relative) / 14), 2)


def _title(finding: Finding, target: Target) -> str:
    if finding.kind is Kind.SAFE:
        return ""
    what = finding.failure or f"{GRADES[finding.grade]} by {finding.error.absolute:.3g}"
    return f"{inputs_text(target, finding.case)}: {what}"


def _influence(scale: Scale, findings: Sequence[Finding]) -> float:
    """How much of the variation in the verdicts lies between the cells of one input."""
    groups: dict[int, list[int]] = {}
    for cell, finding in zip(scale.cells, findings, strict=True):
        groups.setdefault(cell, []).append(finding.kind in (Kind.UNSAFE, Kind.FAILED))
    return sum(sum(group) ** 2 / len(group) for group in groups.values())


def _scale(axis: Axis, values: Sequence[float], size: int) -> Scale:
    def stretched(value: float) -> float:
        position = axis.position(value)
        return position if axis.item.whole else math.asinh(position / 2)

    finite = [place for place in map(stretched, values) if math.isfinite(place)] or [0.0]
    low, high = min(finite), max(finite)

    def cell(value: float) -> int:
        place = stretched(value)
        if math.isinf(place):
            return 0 if place < 0 else size - 1
        share = (place - low) / (high - low) if high > low else 0.5
        return 1 + round(share * (size - 3))

    least, most = min(values), max(values)
    marks = [(least, _label(least, axis)), (most, _label(most, axis)), *_round_values(axis)]
    ticks: list[tuple[int, str]] = []
    room = 7 if size == COLUMNS else 3
    for value, label in marks:
        if least <= value <= most and all(abs(cell(value) - at) >= room for at, _ in ticks):
            ticks.append((cell(value), label))
    return Scale(axis.item.name, list(map(cell, values)), ticks)


def _round_values(axis: Axis) -> Iterator[tuple[float, str]]:
    decades = range(19) if axis.item.whole else _TICK_DECADES
    for decade in decades:
        for value in (axis.at(-decade), axis.at(decade)):
            short = value if _is_near_top(value, axis) else float(f"{value:.0e}")
            yield short, _label(short, axis)


def _is_near_top(value: float, axis: Axis) -> bool:
    high = axis.item.high
    return not axis.item.whole and high is not None and 0 < high - value < high / 200


def _label(value: float, axis: Axis) -> str:
    if _is_near_top(value, axis):
        high = float(axis.item.high or 0)
        return f"{high:g}−{_short(high - value, 1)}"
    return _short(value, 3 if 1e-3 < abs(value) < 1000 else 1)


def _short(value: float, digits: int) -> str:
    return f"{value:.{digits}g}".replace("e+0", "e").replace("e+", "e").replace("e-0", "e-")


def _error_scale(findings: Sequence[Finding]) -> Scale:
    """Relative error: unsafe upward from the middle and safe downward, with failures on top."""
    middle = (ROWS - 2) // 2

    def steps(relative: float) -> int:
        decades = min(max(math.log10(relative), -17), 0) if relative else -17
        return 1 + round((decades + 17) / 17 * (middle - 2))

    def row(finding: Finding) -> int:
        if finding.kind is Kind.FAILED:
            return ROWS - 1
        if finding.unsafe:
            return middle + steps(finding.error.relative)
        return middle - steps(finding.error.relative) if finding.error.relative else middle

    ticks = [(ROWS - 1, "failed"), (middle, "exact")]
    for size, label in ((1, "1"), (1e-6, "1e-6"), (1e-12, "1e-12")):
        ticks += [(middle + steps(size), label), (middle - steps(size), label)]
    return Scale("← safe · relative error · unsafe →", list(map(row, findings)), ticks)
