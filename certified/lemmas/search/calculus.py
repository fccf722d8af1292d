"""Moves along one real variable: slopes from an end, cuts at a turning point, and coverings."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import product

import numpy as np
import sympy
from sympy import Expr, Rational, S, Symbol, oo
from sympy.utilities.iterables import roundrobin

from certified.lemmas import steps
from certified.lemmas.balls import sign_of_constant
from certified.lemmas.covering import is_box
from certified.lemmas.domain import Range
from certified.lemmas.expressions import derivative
from certified.lemmas.goal import Goal, Step
from certified.lemmas.points import signs_at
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
from certified.lemmas.search.shapes import Move, Shapes, guarded, size
from certified.lemmas.signs import POSITIVE

_USUAL_TOUCHES = [S(0), S(1), S.Half, S(-1), S(2), sympy.E, Rational(1, 3)]


def coverings(goal: Goal, sample: Sample) -> Iterator[Move]:
    """A covering works only on a box on whose closure the gap stays away from 0."""
    ends = [end for _, span in goal.ranges for end in (span.low, span.high)]
    if not ends or any(end in (oo, -oo) or end.free_symbols for end in ends):
        return
    values = sample[goal.gap].value
    values = values[~np.isnan(values)]
    if len(values) and not values.min() > 1e-7 * min(np.median(values), 1):
        return
    corners = product(*((span.low, span.high) for _, span in goal.ranges))
    points = (dict(zip(goal.domain, corner, strict=True)) for corner in corners)
    if any(signs_at(S.Zero, goal.gap, point) != POSITIVE for point in points):
        return
    if any(_at_touch(goal, sample, x) for x, span in goal.ranges if not span.whole):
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
    """First a cut where the gap is 0, or a slope of one sign. Then cuts and arches that may
    lead to one."""
    goal = shapes.goal
    names = [x for x, span in reversed(goal.ranges) if not span.whole and goal.gap.has(x)]
    names.sort(key=lambda x: (has_dependents(x, goal.domain), size(derivative(goal.gap, x)) // 8))
    later: list[Iterator[Move]] = []
    each = [guarded(_along(shapes, x, later)) for x in names]
    # With many variables, a look at each of them first would be too dear.
    for group in [each] if len(names) < 4 else [[moves] for moves in each]:
        yield from (move for move in roundrobin(*group) if move.chain)
        yield from roundrobin(*later)


def _along(shapes: Shapes, x: Symbol, later: list[Iterator[Move]]) -> Iterator[Move]:
    """A move for each shape of the gap. It is empty if the slope turns, which is for `later`."""
    goal, sample = shapes.goal, shapes.sample
    general = freed(goal, x, sample) if has_dependents(x, goal.domain) else goal
    if general is None:
        return
    if cut := _at_touch(general, sample, x):
        yield Move(1, *([] if general is goal else [widened(general)]), cut)
        return
    for gap, before in shapes.along(x):
        if not gap.has(x):
            yield Move(1, *before)
            return
        shaped = replace(general, smaller=S.Zero, larger=gap) if before else general
        before = before if general is goal else [*before, widened(shaped)]
        slope = derivative(gap, x)
        if len(signs := sample.signs(slope)) == 2:
            later.append(guarded(_turning(shaped, sample, x, slope, before)))
            yield Move(1)
        else:
            end = general.domain[x].high if signs == {-1} else general.domain[x].low
            yield from _from_end(goal, sample, x, gap, end, before)


def _at_touch(goal: Goal, sample: Sample, x: Symbol) -> Step | None:
    others = [y for y in goal.domain if y != x]
    places = [*others, *_USUAL_TOUCHES, *(v for y in others for v in (1 - y, -y, 1 / y))]
    if len(others) > 2:
        places = [*others, S.Zero]
    for place in dict.fromkeys(places + ([] if others else _minima(goal, sample, x))):
        if sample.moved(x, place).vanishes(goal.gap) and (cut := cut_at(goal, x, place, sample)):
            return cut
    return None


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
    inverse, near = {x: 1 / x}, sample.moved(x, 1 / x)
    # A Gaussian tail has a limit as it stands, and would lose it over a common denominator.
    tails = gap.atoms(sympy.exp, sympy.erf, sympy.erfc) if gap.has(sympy.erf, sympy.erfc) else ()
    names = {call: sympy.Dummy() for call in tails}
    near = Sample(near.size, near.variables | {u: sample[call] for call, u in names.items()})
    form = Form(gap.xreplace(names | inverse), near)
    written = form.written(form.value) if names else form.collected(form.value, x)
    return written.xreplace(inverse | {u: call for call, u in names.items()})


def _turning(
    goal: Goal, sample: Sample, x: Symbol, slope: Expr, before: list[Step]
) -> Iterator[Move]:
    """The slope takes both signs."""
    others = [y for y in goal.domain if y != x]
    if others:
        if sample.sign(derivative(slope, x)) < 0:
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
        if (side := sample.sign(weight)) and sample.sign(derivative(core, x)) == -side:
            yield Move(1, *before, Step(steps.by_arch, x, side * weight))


def _changes(sample: Sample, x: Symbol, expression: Expr) -> list[tuple[float, float]]:
    """Neighbouring points of the one variable between which the sign changes."""
    signs = sample.each_sign(expression)
    places, signs = sample[x].value[signs != 0], signs[signs != 0]
    return [(places[i], places[i + 1]) for i in np.flatnonzero(signs[1:] != signs[:-1])]


def _minima(goal: Goal, sample: Sample, x: Symbol) -> list[Expr]:
    slope = derivative(goal.gap, x)
    middles = [Fraction(low + high) / 2 for low, high in _changes(sample, x, slope)[:6]]
    near = [Rational(middle.limit_denominator(most)) for middle in middles for most in (1, 4, 12)]
    return [*near, *zeros(slope, x, sample)] if middles else []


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
