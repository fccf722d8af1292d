"""The steps that a found proof may take. All are trusted; whatever proposes them is not.

Each takes a goal and returns goals that together imply it, or raises. The goal that carries the
proof on comes last. sympy may cancel an undefined part when it subtracts or substitutes, so each
step first evaluates what it was given, and returns the signs that this needed as goals too.
Whatever evaluation finds defined is continuous in each real variable, but for unknown functions,
which the check for smoothness refuses.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

import sympy
from sympy import Expr, S, Symbol, oo
from sympy.core.function import AppliedUndef

from certified.lemmas.balls import sign_of_constant
from certified.lemmas.cells import Cell, cells
from certified.lemmas.covering import cover, is_box
from certified.lemmas.domain import Domain, Range, check_claim, finite_ends, integers, others_than
from certified.lemmas.expressions import branches, derivative, is_whole
from certified.lemmas.goal import Goal, ordered, positive
from certified.lemmas.limits import limit
from certified.lemmas.ratio import ONE, Ratio, constant
from certified.lemmas.signs import ZERO
from certified.lemmas.verdict import UndecidedError

Product = Sequence[tuple[Expr, int]]
"""Each factor with its power."""


def by_signs(goal: Goal) -> list[Goal]:
    for x, span in goal.ranges:
        for room, closed in ((x - span.low, span.has_low), (span.high - x, span.has_high)):
            if goal.gap == room and not (goal.strict and closed):
                return needs(goal)

    def holds(cell: Cell) -> bool:
        known = cell.algebra.sign(_gap(goal, cell))
        if known <= goal.allowed or (known & cell.sign(goal.gap)) <= goal.allowed:
            return True
        return not goal.gap.free_symbols and sign_of_constant(goal.gap) <= goal.allowed

    return _on_cells(goal.domain, holds)


def by_covering(goal: Goal) -> list[Goal]:
    _require(is_box(goal.domain))
    _require(cover(goal.smaller, goal.larger, goal.allowed, goal.domain) is None)
    return []


def by_products(goal: Goal, *products: Product) -> list[Goal]:
    """The gap is a sum of products of factors ≥ 0. If it must be > 0, so must the last product."""

    def total(cell: Cell) -> Ratio:
        values = ([cell.value(base) ** k for base, k in product] for product in products)
        return sum((math.prod(factors, start=ONE) for factors in values), start=constant(0))

    _require(bool(products))
    goals = _equals(goal, total)
    for place, product in enumerate(products, start=1):
        for base, k in product:
            strict = k < 0 or (goal.strict and place == len(products))
            if (strict or k % 2) and not (base.is_Rational and base > 0):
                goals.append(positive(base, goal.domain, strict))
    return goals


def by_logarithms(goal: Goal, low: Expr, high: Expr) -> list[Goal]:
    goals = _equals(goal, lambda cell: cell.value(high) - cell.value(low))
    goals += [positive(side, goal.domain, strict=True) for side in (low, high)]
    return [*goals, ordered(sympy.log(low), sympy.log(high), goal.domain, goal.strict)]


def by_powers(goal: Goal, low: Expr, high: Expr, k: int) -> list[Goal]:
    _require(k > 0)
    goals = _equals(goal, lambda cell: cell.value(high) - cell.value(low))
    return [*goals, positive(high, goal.domain), ordered(low**k, high**k, goal.domain, goal.strict)]


def by_branch(goal: Goal, call: Expr, chosen: Expr) -> list[Goal]:
    """Abs, Max or Min takes the same branch throughout."""
    _require(chosen in branches(call))
    check_claim([call], goal.domain)
    pairs = [(other, chosen) for other in branches(call) if other != chosen]
    pairs = [pair[::-1] for pair in pairs] if isinstance(call, sympy.Min) else pairs
    goals = [ordered(low, high, goal.domain) for low, high in pairs]
    return [*needs(goal), *goals, _replaced(goal, {call: chosen}, goal.domain)]


def by_every_branch(goal: Goal, call: Expr) -> list[Goal]:
    _require(bool(branches(call)))
    check_claim([call], goal.domain)
    goals = [_replaced(goal, {call: part}, goal.domain) for part in branches(call)]
    return [*needs(goal), *goals]


def by_ends(goal: Goal, x: Symbol) -> list[Goal]:
    """Each end that belongs to the range of x, and what lies between."""
    span = goal.domain[x]
    ends = [span.low] * span.has_low + [span.high] * span.has_high
    goals = [part for end in ends for part in _at(goal, goal.domain, x, end)]
    if span.low == span.high:
        return goals
    inside = integers(span.low + 1, span.high - 1) if span.whole else _open(span)
    return [*goals, goal.on({**goal.domain, x: inside})]


def by_continuity(goal: Goal) -> list[Goal]:
    """If no range shrinks to a point while the earlier ones are open, each end is a limit."""
    _require(not goal.strict and not any(e.has(AppliedUndef) for e in (goal.smaller, goal.larger)))
    goals, inside = needs(goal), dict[Symbol, Range]()
    for x, span in goal.ranges:
        if not span.whole and len(finite_ends(span)) == 2:
            goals.append(ordered(span.low, span.high, inside, strict=True))
        inside[x] = span if span.whole else _open(span)
    return [*goals, goal.on(inside)]


def by_cut(goal: Goal, x: Symbol, cut: Expr) -> list[Goal]:
    """x is at, below or above the cut. If the cut leaves the range, the parts only hold more."""
    domain, span = dict(goal.domain), goal.domain[x]
    if not any(end.has(x) for other in domain.values() for end in finite_ends(other)):
        domain = {**others_than(x, domain), x: span}
    below, above = replace(span, high=cut, has_high=False), replace(span, low=cut, has_low=False)
    if span.whole:
        _require(is_whole(cut, [name for name in domain if domain[name].whole]))
        below, above = integers(span.low, cut - 1), integers(cut + 1, span.high)
    check_claim([], {**domain, x: below})
    goals = _defined(positive(cut, domain), domain) + _at(goal, domain, x, cut)
    return [*goals, goal.on({**domain, x: below}), goal.on({**domain, x: above})]


def by_slope(goal: Goal, x: Symbol, end: Expr, rises_strictly: bool) -> list[Goal]:
    """The mean value theorem: the goal holds at one end, and the gap grows away from it."""
    span = goal.domain[x]
    _require(end in (span.low, span.high))
    goals = _smooth(goal, x) + _toward(replace(goal, strict=goal.strict > rises_strictly), x, end)
    slope = derivative(goal.gap, x) * (1 if end == span.low else -1)
    return [*goals, positive(slope, goal.domain, rises_strictly)]


def by_arch(goal: Goal, x: Symbol, weight: Expr) -> list[Goal]:
    """The slope over a positive weight falls, so the gap cannot rise again after it has fallen."""
    span, scale = goal.domain[x], positive(weight, goal.domain, strict=True)
    goals = [*_smooth(goal, x), scale, *_smooth(replace(scale, ranges=goal.ranges), x)]
    goals += _toward(goal, x, span.low) + _toward(goal, x, span.high)
    return [*goals, positive(-derivative(derivative(goal.gap, x) / weight, x), goal.domain)]


def by_induction(goal: Goal, n: Symbol, factor: Expr) -> list[Goal]:
    span, others = goal.domain[n], others_than(n, goal.domain)
    _require(span.whole and span.has_low)
    steps = {**others, n: integers(span.low, span.high - 1)}
    goals = needs(goal) + _at(goal, goal.domain, n, span.low)
    rise = goal.gap.xreplace({n: n + 1}) - factor * goal.gap
    return [*goals, positive(factor, steps, goal.strict), positive(rise, steps)]


def by_instance(goal: Goal, general: Goal, values: Mapping[Symbol, Expr]) -> list[Goal]:
    """The gap is that of `general` at `values`, which lie in its domain."""
    _require(set(values) == set(general.domain) and general.strict >= goal.strict)
    check_claim([general.smaller, general.larger], general.domain)
    cells(general.domain, coarse=True)  # Raises unless the ends of its ranges are defined.
    gap, whole = general.gap.xreplace(values), [x for x, span in goal.ranges if span.whole]
    check_claim([gap, *values.values()], goal.domain)
    goals = _equals(goal, lambda cell: cell.value(gap))
    for x, span in general.ranges:
        _require(not span.whole or is_whole(values[x], whole))
        goals += _defined(positive(values[x], goal.domain), goal.domain)
        if span.low != -oo:
            goals.append(
                ordered(span.low.xreplace(values), values[x], goal.domain, not span.has_low)
            )
        if span.high != oo:
            high = span.high.xreplace(values)
            goals.append(ordered(values[x], high, goal.domain, not span.has_high))
    return [*goals, general]


def needs(goal: Goal) -> list[Goal]:
    """Goals that together make both sides defined."""
    return _defined(goal, goal.domain)


WORDS: dict[Callable[..., list[Goal]], str] = {
    by_signs: "by exact algebra",
    by_covering: "by a covering with Arb balls",
    by_products: "rewrite the gap in these parts",
    by_logarithms: "take logarithms",
    by_powers: "raise both sides to the power {2}",
    by_branch: "{0} is {1} here",
    by_every_branch: "for each branch of {0}",
    by_ends: "at the ends of the range of {0}, and inside it",
    by_continuity: "by continuity, from the inside of the domain",
    by_cut: "cut the range of {0} at {1}",
    by_slope: "the gap grows as {0} moves away from {1}",
    by_arch: "the gap is least at an end of the range of {0}",
    by_induction: "by induction on {0}",
    by_instance: "a case of a wider claim",
}


def _require(condition: bool) -> None:
    if not condition:
        raise UndecidedError("a step does not apply")


def _on_cells(domain: Domain, holds: Callable[[Cell], bool], x: Symbol = None) -> list[Goal]:
    """Raises unless `holds` on each cell. Returns what was assumed for the parts to be defined."""
    lines = any(not finite_ends(span) for span in domain.values())
    for coarse in (True, False) if lines else (False,):
        owed: list[tuple[Expr, bool]] = []
        if all(holds(replace(cell, owed=owed)) for cell in cells(domain, x, coarse)):
            return [positive(part, domain, strict) for part, strict in dict.fromkeys(owed)]
    raise UndecidedError("exact algebra does not show it")


def _gap(goal: Goal, cell: Cell) -> Ratio:
    return cell.value(goal.larger) - cell.value(goal.smaller)


def _defined(goal: Goal, domain: Domain, smooth_in: Symbol = None) -> list[Goal]:
    return list(_cached_needs(Goal(goal.smaller, goal.larger, tuple(domain.items())), smooth_in))


@lru_cache(maxsize=256)
def _cached_needs(goal: Goal, smooth_in: Symbol | None) -> list[Goal]:
    return _on_cells(goal.domain, lambda cell: _gap(goal, cell) is not None, smooth_in)


def _equals(goal: Goal, other: Callable[[Cell], Ratio]) -> list[Goal]:
    return _on_cells(goal.domain, lambda c: c.algebra.sign(_gap(goal, c) - other(c)) == ZERO)


def _open(span: Range) -> Range:
    return replace(span, has_low=False, has_high=False)


def _smooth(goal: Goal, x: Symbol) -> list[Goal]:
    """x can move alone through an open range of reals, and both sides are smooth in it."""
    span = goal.domain[x]
    _require(not span.whole and span == _open(span))
    return _defined(goal, {**others_than(x, goal.domain), x: span}, smooth_in=x)


def _replaced(goal: Goal, values: Mapping[Expr, Expr], domain: Domain) -> Goal:
    return ordered(goal.smaller.xreplace(values), goal.larger.xreplace(values), domain, goal.strict)


def _at(goal: Goal, domain: Domain, x: Symbol, value: Expr) -> list[Goal]:
    """The goal where x is `value`."""
    goals = _defined(goal, {**domain, x: Range(value, value, True, True, domain[x].whole)})
    rest = {
        name: replace(span, low=span.low.xreplace({x: value}), high=span.high.xreplace({x: value}))
        for name, span in domain.items()
        if name != x
    }
    return [*goals, _replaced(goal, {x: value}, rest)]


def _toward(goal: Goal, x: Symbol, end: Expr) -> list[Goal]:
    """The goal in the limit as x goes to an end of its range."""
    if end not in (oo, -oo):
        return _at(goal, goal.domain, x, end)
    others = others_than(x, goal.domain)
    value = limit(goal.gap, x, end, others)
    _require(value != -oo)
    return [positive(S.One if value == oo else value, others, goal.strict)]
