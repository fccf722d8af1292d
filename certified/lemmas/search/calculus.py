"""Moves along one real variable: slopes from an end, cuts at a turning point, and coverings."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np
import sympy
from sympy import Expr, Rational, S, Symbol, oo

from certified.lemmas import steps
from certified.lemmas.balls import sign_of_constant
from certified.lemmas.covering import is_box
from certified.lemmas.domain import Range, finite_ends
from certified.lemmas.goal import Goal, Step
from certified.lemmas.ratio import Ratio
from certified.lemmas.search.floats import Sample
from certified.lemmas.search.forms import Form
from certified.lemmas.search.regions import (
    cut_at,
    freed,
    has_dependents,
    simplest_between,
    widened,
    zeros,
)
from certified.lemmas.search.shapes import Move, Shapes
from certified.lemmas.signs import POSITIVE

_USUAL_TOUCHES = [S(0), S(1), S.Half, S(-1), S(2), sympy.E, Rational(1, 3)]


def coverings(goal: Goal, sample: Sample) -> Iterator[Move]:
    """A covering works only on a box on whose closure the gap stays away from 0."""
    ends = [end for _, span in goal.ranges for end in (span.low, span.high)]
    if not ends or any(end in (oo, -oo) or end.free_symbols for end in ends):
        return
    values = sample[goal.gap].value
    values = values[~np.isnan(values)]
    if len(values) and not values.min() > 1e-7 * np.median(values):
        return
    corners = [goal.gap]
    for x, span in goal.ranges:
        corners = [corner.xreplace({x: end}) for corner in corners for end in finite_ends(span)]
    if any(sign_of_constant(corner) != POSITIVE for corner in corners):
        return
    box = {x: _outward(span) for x, span in goal.ranges}
    before = [] if is_box(goal.domain) else [widened(goal.on(box))]
    yield Move(0, *before, Step(steps.by_covering))


def _outward(span: Range) -> Range:
    low, high = (
        end if end.is_Rational else Rational(round(float(end) * 2**20) + side, 2**20)
        for end, side in ((span.low, -1), (span.high, 1))
    )
    return replace(span, low=low, high=high)


def along_each_variable(shapes: Shapes) -> Iterator[Move]:
    """First each slope of one sign, then each cut or arch that may lead to one."""
    goal, sample = shapes.goal, shapes.sample
    later: list[Iterator[Move]] = []
    names = [x for x, span in reversed(goal.ranges) if not span.whole and goal.gap.has(x)]
    for x in sorted(names, key=lambda x: has_dependents(x, goal.domain)):
        span, freeing = goal.domain[x], None
        if has_dependents(x, goal.domain):
            if (freeing := freed(goal, x, sample)) is None:
                continue
            span = freeing.domain[x]
        for gap, before in shapes.along(x):
            if freeing is not None:
                sides = (S.Zero, gap) if before else (goal.smaller, goal.larger)
                before = [*before, widened(Goal(*sides, freeing.ranges, goal.strict))]
            slope = gap.diff(x)
            signs = sample.signs(slope)
            if len(signs) < 2:
                end = span.high if signs == {-1} else span.low
                yield from _from_end(goal, sample, x, gap, end, before)
            else:
                shaped = Goal(S.Zero, gap, (freeing or goal).ranges, goal.strict)
                later.append(_turning(shaped, sample, x, slope, before))
    while later:
        for moves in list(later):
            if (move := next(moves, None)) is None:
                later.remove(moves)
            else:
                yield move


def _from_end(
    goal: Goal, sample: Sample, x: Symbol, gap: Expr, end: Expr, before: list[Step]
) -> Iterator[Move]:
    if end in (oo, -oo):
        before = [*before, Step(steps.by_products, [(_far_form(gap, x, sample), 1)])]
    elif gap.xreplace({x: end}).has(S.NaN, S.ComplexInfinity, oo, -oo):
        return
    for strictly in (True, False) if goal.strict else (False,):
        yield Move(1, *before, Step(steps.by_slope, x, end, strictly))


def _far_form(gap: Expr, x: Symbol, sample: Sample) -> Expr:
    """The gap in terms of 1/x, so that its limit follows from those of its parts."""
    inverse = {x: 1 / x}
    kept = {call: sympy.Dummy() for call in gap.atoms(sympy.exp, sympy.erf, sympy.erfc)}
    if gap.has(sympy.erf, sympy.erfc):
        near = sample.moved(x, 1 / x)
        near = Sample(near.size, near.variables | {u: sample[call] for call, u in kept.items()})
        form = Form(gap.xreplace(kept | inverse), near)
        terms = sympy.Add.make_args(sympy.expand(form.written(form.value.top)))
        written = form.written(form.value) if len(terms) else gap
        return written.xreplace(inverse | {u: call for call, u in kept.items()})
    form = Form(gap.xreplace(inverse), sample.moved(x, 1 / x))
    return form.collected(form.value, x).xreplace(inverse)


def _turning(
    goal: Goal, sample: Sample, x: Symbol, slope: Expr, before: list[Step]
) -> Iterator[Move]:
    """The slope takes both signs."""
    others = [y for y in goal.domain if y != x]
    places = [*others, *_USUAL_TOUCHES, *(1 - y for y in others), *(-y for y in others)]
    places += [1 / y for y in others] + (_minima(sample, x, slope) if not others else [])
    for place in dict.fromkeys(places):
        if sample.moved(x, place).vanishes(goal.gap) and (cut := cut_at(goal, x, place, sample)):
            yield Move(0, *before[len(before) if not others else 0 :], cut)
            return
    if others:
        if sample.sign(slope.diff(x)) < 0:
            yield Move(1, *before, Step(steps.by_arch, x, S.One))
    elif cut := _away_from_ends(goal, sample, x, slope):
        yield Move(1, *before, cut)
    for place in zeros(slope, x, sample):
        if cut := cut_at(goal, x, place, sample):
            yield Move(1, *before, cut)
            break
    for place in _USUAL_TOUCHES[:3] + others:
        if sample.moved(x, place).vanishes(slope) and (cut := cut_at(goal, x, place, sample)):
            yield Move(1, *before, cut)
            break
    form = Form(slope, sample)
    main = form.value.top.factor()[1]
    for factor, _ in main:
        core = form.written(factor)
        weight = form.written(form.value / Ratio(factor))
        if (side := sample.sign(weight)) and sample.sign(core.diff(x)) == -side:
            yield Move(1, *before, Step(steps.by_arch, x, side * weight))


def _changes(sample: Sample, x: Symbol, expression: Expr) -> list[tuple[float, float]]:
    """Neighbouring points of the one variable between which the sign changes."""
    signs = sample.each_sign(expression)
    places, signs = sample[x].value[signs != 0], signs[signs != 0]
    return [(places[i], places[i + 1]) for i in np.flatnonzero(signs[1:] != signs[:-1])]


def _minima(sample: Sample, x: Symbol, slope: Expr) -> list[Expr]:
    middles = [Fraction(low + high) / 2 for low, high in _changes(sample, x, slope)[:6]]
    return [Rational(middle.limit_denominator(most)) for middle in middles for most in (1, 4, 12)]


def _away_from_ends(goal: Goal, sample: Sample, x: Symbol, slope: Expr) -> Step | None:
    """Cut off an end that no covering can reach, where the slope keeps one sign."""
    span, changes = goal.domain[x], _changes(sample, x, slope)
    for end, turn, side in ((span.low, changes[0][0], -1), (span.high, changes[-1][1], 1)):
        if end in (oo, -oo):
            far = turn + side * max(1, abs(turn))
        elif any(
            sign_of_constant(e.xreplace({x: end})) != POSITIVE for e in (goal.gap, 1 + slope**2)
        ):
            far = float(end)
        else:
            continue
        return Step(steps.by_cut, x, simplest_between(min(turn, far), max(turn, far)))
    return None


def cut_near_zero(goal: Goal, expression: Expr, sample: Sample) -> Step | None:
    """With one variable, close in on a change of sign, for a covering to take the rest."""
    if len(goal.domain) != 1:
        return None
    ((x, span),) = goal.ranges
    low, high = _changes(sample, x, expression)[0]
    if span.high == oo:
        return Step(steps.by_cut, x, sympy.ceiling(Rational(high + 0.5)))
    return Step(steps.by_cut, x, sympy.floor(Rational(low - 0.5))) if span.low == -oo else None
