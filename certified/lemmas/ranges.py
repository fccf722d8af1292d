"""Conditions on several variables, as a range for each that uses only those before it."""

from collections.abc import Container, Sequence
from typing import Literal, NamedTuple

import sympy
from sympy import Expr, Symbol, oo

from certified.errors import InputError
from certified.lemmas.balls import sign_of_constant
from certified.lemmas.domain import Domain, Range, check_claim
from certified.lemmas.expressions import is_whole
from certified.lemmas.signs import NOT_NEGATIVE, POSITIVE


class Relation(NamedTuple):
    left: Expr
    sign: Literal["<", "<=", "="]
    right: Expr

    def __str__(self) -> str:
        return f"{self.left} {self.sign} {self.right}"


class _Gap(NamedTuple):
    """The condition that `size` is above 0, or unless `strict` may be 0."""

    size: Expr
    strict: bool


def domain_from(
    relations: Sequence[Relation], variables: Sequence[Symbol], whole: Container[Symbol]
) -> Domain:
    """Exactly the points that meet the relations. Variables are taken out from the last."""
    gaps = [_Gap(right - left, sign == "<") for left, sign, right in relations]
    gaps += [_Gap(left - right, False) for left, sign, right in relations if sign == "="]
    left_over, spans = list(variables), {}
    while True:
        for gap in gaps:
            if gap.size.is_number and not _holds(gap):
                raise InputError(f"no point meets {', '.join(map(str, relations))}")
        gaps = [gap for gap in dict.fromkeys(gaps) if not gap.size.is_number]
        if not left_over:
            break
        options = ((x, _range_of(x, gaps, whole)) for x in reversed(left_over))
        variable, span = next(((x, span) for x, span in options if span), (None, None))
        if variable is None or span is None:
            raise InputError(
                f"cannot read {', '.join(map(str, relations))} as ranges. Give each variable at "
                "most one lower and one upper bound, such as 0 < p < 1 and 0 <= q <= p; those of "
                "an integer must be numbers or integers"
            )
        left_over.remove(variable)
        spans[variable] = span
        gaps = [gap for gap in gaps if not gap.size.has(variable)]
        if span.low != -oo and span.high != oo:
            # That the range is not empty follows, and gives q its upper end in 0 <= q <= p <= 1.
            room = _Gap(span.high - span.low, not (span.has_low and span.has_high))
            free = set(room.size.free_symbols)
            if not free or (len(free) == 1 and _end(free.pop(), room)):
                gaps.append(room)
    domain = dict(reversed(spans.items()))
    check_claim([], domain)
    return domain


def _holds(gap: _Gap) -> bool:
    return gap.size.is_number and sign_of_constant(gap.size) <= (
        POSITIVE if gap.strict else NOT_NEGATIVE
    )


def _end(variable: Symbol, gap: _Gap) -> tuple[int, Expr] | None:
    """1 and a lower end, or −1 and an upper end, if the gap is linear in the variable."""
    rest, term = gap.size.as_independent(variable, as_Add=True)
    slope, unit = term.as_coeff_Mul()
    return (1 if slope > 0 else -1, -rest / slope) if unit == variable else None


def _range_of(variable: Symbol, gaps: list[_Gap], whole: Container[Symbol]) -> Range | None:
    own = [gap for gap in gaps if gap.size.has(variable)]
    for gap in list(own):
        others = [other for other in own if other != gap]
        unrelated = [other for other in gaps if not other.size.has(variable)]
        if any(_implies(variable, other, gap, unrelated) for other in others):
            own = others
    ends: dict[int, tuple[Expr, bool]] = {}
    for gap in own:
        found = _end(variable, gap)
        if found is None or found[0] in ends:
            return None
        (side, end), closed = found, not gap.strict
        if variable in whole:
            if not (is_whole(end, whole) or (end.is_number and abs(end) < 10**300)):
                return None
            if end.is_number:
                end = side * (sympy.ceiling if closed else sympy.floor)(side * end)
            end, closed = end if closed else end + side, True
        ends[side] = end, closed
    (low, has_low), (high, has_high) = ends.get(1, (-oo, False)), ends.get(-1, (oo, False))
    return Range(low, high, has_low, has_high, variable in whole)


def _implies(variable: Symbol, gap: _Gap, weaker: _Gap, facts: list[_Gap]) -> bool:
    """Whether one bound on the variable makes another needless, alone or with one of the facts."""
    first, second = _end(variable, gap), _end(variable, weaker)
    if first is None or second is None or first[0] != second[0]:
        return False
    margin = first[0] * (first[1] - second[1])
    return any(
        _holds(_Gap(margin - fact.size, weaker.strict and not (gap.strict or fact.strict)))
        for fact in (_Gap(sympy.S.Zero, False), *facts)
    )
