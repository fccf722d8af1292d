"""Judging a table of inputs and outputs, allowing for the digits that were printed."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from typing import Any

from certified.core.exact.numbers import shown, to_fraction
from certified.core.theorems.inputs import Input
from certified.crosschecking.alternatives import find_alternative
from certified.crosschecking.axes import Where, axes_of, ranges_text
from certified.crosschecking.everyday import EVERYDAY
from certified.crosschecking.hunt import examples
from certified.crosschecking.judge import Finding, Kind, Tolerance, Value, approximate, judge
from certified.crosschecking.result import Crosscheck
from certified.crosschecking.targets import Case, Target
from certified.data.readers.numbers import is_missing, is_sheet_error
from certified.data.readers.options import ReadOptions
from certified.data.readers.records import Records, read_records
from certified.errors import InputError
from certified.system.caller import option
from certified.system.files import PathLike
from certified.system.progress import track

_OUTPUT_NAMES = ("value", "output", "result", "bound")
# The columns of `certified vectors`, which hold the truth and not what is being judged.
_ENCLOSURE_NAMES = ("lower", "upper")
# A program that prints this many digits somewhere has dropped only zeros elsewhere.
_FULL_DIGITS = 15
_FLOAT_DIGITS = (15, 16, 17)
_MAX_LISTED = 20
_SECONDS = 10


@dataclass(frozen=True)
class _Printed:
    """A number, and half a unit of its last digit."""

    value: Any
    half_unit: Fraction = Fraction(0)
    digits: int = 0


def judge_records(
    path: PathLike,
    target: Target,
    *,
    columns: Mapping[str, str],
    where: Where,
    rounded: Sequence[str],
    tolerance: Tolerance,
    options: ReadOptions,
) -> Crosscheck:
    """`columns` maps our names to the file's; `rounded` names inputs that were printed short."""
    names = [*(item.name for item in target.inputs), *target.keywords, *_OUTPUT_NAMES]
    records = read_records(path, [*columns.values(), *names], options)
    if not records.rows:
        raise InputError(f"{records.source} has no rows")
    constants = _constants(target, where)
    target = _as_tabled(target, records, columns)
    found, output = _locate(records, target, columns, constants)
    inexact = {_monotonic(target, name) for name in rounded} & found.keys()
    outputs = [_output(row.cells[output], records.place(row, output)) for row in records.rows]
    longest = max(item.digits for item in outputs)

    findings, excused = [], 0
    with track("Judging rows", len(outputs)) as advance:
        for row, printed in zip(records.rows, outputs, strict=True):
            given = {
                item: _input(row.cells[at], item, target, records.place(row, at))
                for item, at in found.items()
            }
            case = tuple(given[x].value if x in given else constants[x] for x in target.inputs)
            doubts = [given[x].half_unit if x in inexact else 0 for x in target.inputs]
            try:
                finding, allowed = _judge_rounded(target, case, doubts, printed, longest)
            except InputError as error:
                raise InputError(f"{records.place(row)}: {error}") from None
            findings.append(replace(finding, place=records.place(row), everyday=True))
            excused += allowed
            advance(1)

    notes = target.notes()
    if excused and longest < _FULL_DIGITS:
        notes.append(
            f"{excused:,} of the values are on the unsafe side as printed, but by less than their "
            "last digit allows, and count as safe. Round a bound outward when you print it."
        )
    rejected = [
        str(row.line)
        for row, finding in zip(records.rows, findings, strict=True)
        if not tolerance.allows(finding)
    ]
    if len(rejected) > 1:
        more = f" and {len(rejected) - _MAX_LISTED:,} more" if len(rejected) > _MAX_LISTED else ""
        notes.append(f"{records.unit}s that fail: {', '.join(rejected[:_MAX_LISTED])}{more}.")
    return Crosscheck(
        records.source,
        target.name,
        tuple(notes),
        tuple(findings),
        tuple((item, "") for item in examples(findings, tolerance, lambda case: EVERYDAY)),
        tolerance,
        None,
        target.ranges or ranges_text(target, where),
        target.outline(),
        find_alternative(target, findings, tolerance, _SECONDS),
    )


def _constants(target: Target, where: Where) -> dict[Input, Any]:
    axes_of(target, where)
    if any(isinstance(value, tuple) for value in where.values()):
        raise InputError(
            f"for recorded values, {option('where')} gives an input one value, not a range"
        )
    return {target.input(name): target.input(name).read(value) for name, value in where.items()}


def _as_tabled(target: Target, records: Records, columns: Mapping[str, str]) -> Target:
    """Without the free inputs that have no column, unless one of them limits another."""
    shown_inputs = [
        item
        for item in target.inputs
        if item.name in columns
        or any(records.column(x) is not None for x in (item.name, item.keyword))
    ]
    needed = [*shown_inputs, *(item.at_most for item in shown_inputs)]
    return target.leaving([item for item in target.free if item not in needed])


def _monotonic(target: Target, name: str) -> Input:
    item = target.input(name)
    if item.whole or item.many or item.rising is None or target.theorem is None:
        raise InputError(f"{item.name} cannot be taken as rounded: it must be given exactly")
    return item


def _locate(
    records: Records, target: Target, columns: Mapping[str, str], constants: Mapping[Input, Any]
) -> tuple[dict[Input, int], int]:
    """The column of each input, and that of the output."""
    header = ", ".join(records.header)

    def position(*names: str) -> int | None:
        return next((at for name in names if (at := records.column(name)) is not None), None)

    named = {}
    for ours, theirs in columns.items():
        if (at := position(theirs)) is None:
            raise InputError(f"{records.source} has no column {theirs!r}; it has {header}")
        named[ours if ours == "value" else target.input(ours).name] = at
    found = {}
    for item in target.inputs:
        at = named.get(item.name, position(item.name, item.keyword, item.name.replace("-", " ")))
        if at is not None and item in constants:
            raise InputError(
                f"{item.name} is both a column of {records.source} and in {option('where')}"
            )
        if at is not None:
            found[item] = at
        elif item not in constants:
            raise InputError(
                f"{records.source} has no column {item.name}; it has {header}. Name it with "
                f"{option('column', f'{item.name}=COLUMN')}, or give its value with "
                f"{option('where', f'{item.name}=VALUE')}"
            )
    if "value" in named:
        return found, named["value"]
    others = [at for at in range(len(records.header)) if at not in found.values()]
    likely = [at for at in others if records.header[at].lower() in (*_OUTPUT_NAMES, target.name)]
    if not likely and None in map(position, _ENCLOSURE_NAMES):
        likely = others
    if len(likely) != 1:
        raise InputError(
            f"{records.source} has the columns {header}; say which holds the outputs "
            f"with {option('column', 'value=COLUMN')}"
        )
    return found, likely[0]


def _number(cell: str, name: str) -> _Printed:
    text = cell.removesuffix("%").strip()
    scale = Fraction(1) if text == cell else Fraction(1, 100)
    if scale != 1:
        text = text.replace(",", ".")
    value = to_fraction(text, name) * scale
    if "/" in text or cell in ("0", "1"):
        return _Printed(value)
    _, digits, exponent = Decimal(text.replace("−", "-")).as_tuple()
    return _Printed(value, scale * Fraction(10) ** int(exponent) / 2, len(digits))


def _output(cell: str, place: str) -> _Printed:
    if not cell:
        raise InputError(f"{place} is empty; write NaN if the program gave no value")
    if is_missing(cell.lstrip("+-")) or is_sheet_error(cell):
        return _Printed(math.nan)
    if cell.lower().lstrip("+-") in ("inf", "infinity"):
        return _Printed(float(cell))
    return _number(cell, place)


def _input(cell: str, item: Input, target: Target, place: str) -> _Printed:
    parts = cell.strip("[]()").replace(", ", " ").replace(";", " ").split()
    if item.many:
        try:
            return _Printed(item.read_all(parts))
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
    if target.takes_distributions:
        masses = tuple(to_fraction(part, place) for part in parts)
        if not masses or min(masses) < 0 or not 1 - 1e-6 <= sum(masses) <= 1 + 1e-6:
            raise InputError(f"{place} must be masses that sum to 1, not {shown(cell)}")
        return _Printed(masses)
    printed = _number(cell, place)
    try:
        value = item.read(printed.value)
    except InputError:
        raise InputError(f"{place}: {item.name} must be {item.domain}, not {shown(cell)}") from None
    return replace(printed, value=value)


def _judge_rounded(
    target: Target, case: Case, doubts: Sequence[Fraction | int], printed: _Printed, longest: int
) -> tuple[Finding, bool]:
    """Judge a row at the ends of its rounded inputs, if it is not safe as it stands."""
    finding, allowed = _judge_row(target, case, printed, longest)
    if not any(doubts) or finding.kind in (Kind.SAFE, Kind.FAILED):
        return finding, allowed
    lowering = finding.unsafe == (target.side == "upper")
    moved = list(case)
    for at, (item, doubt) in enumerate(zip(target.inputs, doubts, strict=True)):
        moved[at] += -doubt if item.rising == lowering else doubt
        if not _in_range(target, tuple(moved)):
            moved[at] = case[at]
    nearest, allowed = _judge_row(target, tuple(moved), printed, longest)
    if nearest.unsafe != finding.unsafe:
        return Finding(case, Kind.SAFE, finding.value, finding.truth), False
    return nearest, allowed


def _judge_row(target: Target, case: Case, printed: _Printed, longest: int) -> tuple[Finding, bool]:
    """The finding, and whether only the allowance for printing made it safe."""
    target.exact(case)
    value, half_unit = printed.value, printed.half_unit
    if isinstance(value, float) and math.isnan(value):
        return Finding(case, Kind.FAILED, failure="recorded NaN"), False
    # The program may have computed with the floats that lie nearest to these digits.
    binary = tuple(map(_nearest_float, case))
    readings = [binary, case] if binary != case and _in_range(target, binary) else [case]
    if longest >= _FULL_DIGITS and printed.digits:
        half_unit = half_unit / 10 ** (longest - printed.digits) if value else Fraction(0)

    def kindest(candidate: Value) -> Finding:
        findings = (judge(target, reading, candidate) for reading in readings)
        return min(findings, key=lambda item: (item.unsafe, item.error.absolute))

    as_printed = kindest(value)
    if as_printed.unsafe and longest in _FLOAT_DIGITS and math.isfinite(approximate(value)):
        # The shortest text that names a float can be half an ulp away from it.
        as_float = kindest(Fraction(float(value)))
        if not as_float.unsafe:
            return replace(as_float, case=case), False
    if not half_unit or as_printed.kind is Kind.SAFE:
        return replace(as_printed, case=case), False
    # The end of the printed interval that lies toward the truth.
    upward = as_printed.unsafe == (target.side == "upper")
    nearest = kindest(value + (half_unit if upward else -half_unit))
    if nearest.unsafe != as_printed.unsafe:
        return Finding(case, Kind.SAFE, value, as_printed.truth), as_printed.unsafe
    return replace(nearest, case=case, value=value), False


def _nearest_float(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_nearest_float, value))
    return value if isinstance(value, int) or abs(value) > 10**308 else Fraction(float(value))


def _in_range(target: Target, case: Case) -> bool:
    pairs = zip(target.inputs, case, strict=True)
    each = target.takes_distributions or all(item.many or item.allows(x) for item, x in pairs)
    return each and target.allows(case)
