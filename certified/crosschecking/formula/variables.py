"""The ranges of a formula's variables, as inputs to try."""

import keyword
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from flint import arb
from sympy import Expr, Rational, Symbol, oo

from certified.core.exact.balls import ball, point
from certified.core.exact.numbers import as_printed, shown
from certified.core.exact.precision import working_precision
from certified.core.theorems.inputs import Input, python_name
from certified.crosschecking.axes import LARGEST_REAL, Excluded
from certified.errors import InputError
from certified.lemmas.balls import BITS, enclose
from certified.lemmas.domain import Domain, Range, check_claim, finite_ends
from certified.lemmas.parsing import parse_domain
from certified.lemmas.reader import plain_name
from certified.lemmas.verdict import UndecidedError

# Enough to add any two floats exactly.
_EXACT_BITS = 2200
# A range this much longer than 1, such as 1..1e6, is laid out by decades from its lower end.
_WIDE = 1000


def domain_of(where: object, last: Symbol | None = None) -> Domain:
    """From conditions as text, the lemma kit's ranges, or values and pairs by name."""
    if isinstance(where, str) or where is None:
        where = [where] if where else []
    if isinstance(where, list | tuple):
        return parse_domain(where, last=last)
    if not isinstance(where, Mapping):
        raise InputError(f'where must be conditions such as "0 < x <= 1", not {shown(where)}')
    domain = {}
    for name, limits in where.items():
        span = limits if isinstance(limits, Range) else _range(str(name), limits)
        span = replace(span, low=plain(span.low), high=plain(span.high))
        domain[Symbol(plain_name(str(name)))] = span
    check_claim([], domain)
    return domain


def plain(expression: Expr) -> Expr:
    """With the symbols that the parser would give."""
    return expression.xreplace({x: Symbol(plain_name(x.name)) for x in expression.free_symbols})


def _range(name: str, limits: object) -> Range:
    pair = limits if isinstance(limits, tuple | list) else (limits, limits)
    if len(pair) != 2:
        raise InputError(f"{name} needs one value or a pair (low, high), not {shown(limits)}")
    low, high = (None if end is None else Rational(as_printed(end, name)) for end in pair)
    ends = -oo if low is None else low, oo if high is None else high
    return Range(*ends, low is not None, high is not None)


def limits_of(conditions: object) -> dict[str, object]:
    """Conditions such as `0 < risk <= 0.5`, as the ranges that a bound of the catalogue takes."""
    limits: dict[str, object] = {}
    for variable, span in domain_of(conditions).items():
        if not all(end.is_Rational for end in finite_ends(span)):
            raise InputError(f"the range of {variable} must lie between plain numbers")
        low, high = (
            None if end.is_infinite else _number(end) if closed else Excluded(_number(end))
            for end, closed in ((span.low, span.has_low), (span.high, span.has_high))
        )
        limits[variable.name] = low if span.low == span.high else (low, high)
    return limits


def inputs_of(variables: Sequence[Symbol], domain: Domain) -> tuple[list[Input], dict[str, object]]:
    """Inputs whose ranges hold the domain, and the `where` that narrows them further."""
    inputs: dict[Symbol, Input] = {}
    where: dict[str, object] = {}
    boxes: dict[Symbol, Range] = {}
    for variable, span in domain.items():
        boxes[variable] = box = _box(span, boxes)
        if variable not in variables:
            continue
        name = variable.name
        if name in ("f", "np", "math") or keyword.iskeyword(python_name(name)):
            raise InputError(f"{name} has another meaning in a call; rename that variable")
        low, high = (None if end.is_infinite else _number(end) for end in (box.low, box.high))
        if span.whole and (low is None or low < 0):
            raise InputError(f"the integer {name} needs a lower end of 0 or more")
        item = Input(name, name, "", None, low, high, not box.has_low, not box.has_high, span.whole)
        if low is not None and low == high:
            where[name], item = low, replace(item, low=0 if span.whole else None, high=None)
        elif low is not None and high is not None and not span.whole and high - low > _WIDE:
            where[name], item = (None, high), replace(item, high=None)
        inputs[variable] = item
    for variable, span in domain.items():
        for smaller, larger in ((variable, span.high), (span.low, variable)):
            counts = all(x in inputs and inputs[x].whole for x in (smaller, larger))
            limiting = [item.at_most for item in inputs.values()]
            if counts and not inputs[larger].at_most and inputs[smaller] not in limiting:
                inputs[smaller] = replace(inputs[smaller], at_most=inputs[larger])
    return [inputs[variable] for variable in variables], where


def _box(span: Range, boxes: Domain) -> Range:
    """A range with constant ends that holds this one."""
    if span.low.free_symbols:
        wider = boxes.get(span.low)
        span = replace(span, low=wider.low if wider else -oo, has_low=True)
    if span.high.free_symbols:
        wider = boxes.get(span.high)
        span = replace(span, high=wider.high if wider else oo, has_high=True)
    return span


def _number(end: Expr) -> Fraction:
    try:
        with working_precision(BITS):
            value = enclose(end, {})
    except UndecidedError:
        raise InputError(f"the end {end} of a range is not a real number") from None
    if not abs(value) < 10 * arb(LARGEST_REAL):
        raise InputError(f"the end of a range must be within ±1e300, not {shown(end)}")
    return Fraction(end.p, end.q) if end.is_Rational else point(value.mid())


def range_text(entry: tuple[Symbol, Range]) -> str:
    variable, span = entry
    low, high = (
        f"{float(end):.15g}" if end.is_Rational else str(end).replace("oo", "inf")
        for end in (span.low, span.high)
    )
    if span.low == span.high:
        return f"{variable} = {low}"
    ends = f"{'[' if span.has_low else '('}{low}, {high}{']' if span.has_high else ')'}"
    return f"{'integer ' * span.whole}{variable} in {ends}"


def holds(domain: Domain, values: Mapping[Symbol, Fraction | int]) -> bool:
    """Whether the point is proved to be in the domain."""
    for variable, span in domain.items():
        for end, side, closed in ((span.low, 1, span.has_low), (span.high, -1, span.has_high)):
            room: Fraction | int | arb
            if end.is_infinite:
                continue
            if end.is_Rational or end.is_Symbol:
                limit = values[end] if end.is_Symbol else Fraction(end.p, end.q)
                room = side * (values[variable] - limit)
            else:
                try:
                    with working_precision(_EXACT_BITS):
                        balls = {name: ball(value) for name, value in values.items()}
                        room = side * (balls[variable] - enclose(end, balls))
                except UndecidedError:
                    return False
            if not (room >= 0 if closed else room > 0):
                return False
    return True
