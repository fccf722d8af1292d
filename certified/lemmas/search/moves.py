"""The steps worth trying on a goal, the likeliest first."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import sympy
from sympy import Expr, S, Symbol, oo

from certified.lemmas import steps
from certified.lemmas.cells import cells
from certified.lemmas.domain import finite_ends, reals
from certified.lemmas.expressions import branches
from certified.lemmas.goal import Goal, Step, positive
from certified.lemmas.search import calculus
from certified.lemmas.search.facts import with_facts
from certified.lemmas.search.floats import Sample
from certified.lemmas.search.forms import Form, coefficients
from certified.lemmas.search.regions import cut_where_zero, freed, has_dependents, widened
from certified.lemmas.search.shapes import Move, Shapes, guarded, size

_MOST_CASES = 12


def moves(goal: Goal, sample: Sample, facts: Sequence[Goal]) -> Iterator[Move]:
    yield Move(0, Step(steps.by_signs))
    if facts:
        yield from guarded(with_facts(goal, sample, facts))
    yield from guarded(calculus.coverings(goal, sample))
    yield from guarded(_without_void(goal, sample))
    for x, span in goal.ranges:
        if span.low == span.high or (not span.whole and (span.has_low or span.has_high)):
            yield Move(0, Step(steps.by_ends, x))
            return
    calls = [c for side in (goal.smaller, goal.larger) for c in sympy.postorder_traversal(side)]
    if call := next((c for c in calls if isinstance(c, Expr) and branches(c)), None):
        yield from guarded(_branching(goal, call, sample))
        return
    shapes = Shapes(goal, sample)
    if shapes.simpler:
        yield Move(0, shapes.factoring)
        return
    if size(goal.gap) > 40 and (tidy := shapes.tidied()) is not None:
        yield Move(0, Step(steps.by_products, [(tidy, 1)]))
        return
    yield from guarded(shapes.comparisons(urgent=True))
    yield from guarded(calculus.along_each_variable(shapes))
    for n, span in goal.ranges:
        if span.whole:
            yield from guarded(_whole(goal, n, sample))
    yield from guarded(shapes.comparisons(urgent=False))
    yield from guarded(_cuts(shapes))
    yield from guarded(with_facts(goal, sample, _TANGENTS, cost=3))


_U = Symbol("u")
# These are proved like any other goal, each time that they are used.
_TANGENTS = [
    positive(_U - 1 - sympy.log(_U), {_U: reals(0, oo, "()")}),
    positive(1 / _U - 1 + sympy.log(_U), {_U: reals(0, oo, "()")}),
    positive(sympy.exp(_U) - 1 - _U, {_U: reals()}),
]


def _without_void(goal: Goal, sample: Sample) -> Iterator[Move]:
    """If a range is empty for some values of an earlier variable, that one had better follow."""
    for place, (_, span) in enumerate(goal.ranges):
        width, before = span.high - span.low, dict(goal.ranges[:place])
        if len(finite_ends(span)) == 2 and width.free_symbols:
            if any(-1 in cell.sign(width) for cell in cells(before, coarse=True)):
                x = [name for name in before if width.has(name)][-1]
                if (general := freed(goal, x, sample)) is not None:
                    yield Move(0, widened(general))


def _branching(goal: Goal, call: Expr, sample: Sample) -> Iterator[Move]:
    parts = branches(call)
    for part in parts:
        if sample.vanishes(call - part):
            yield Move(0, Step(steps.by_branch, call, part))
            return
    if all(-1 not in sample.signs(goal.gap.xreplace({call: part})) for part in parts):
        yield Move(0, Step(steps.by_every_branch, call))
    for first, second in combinations(parts, 2):
        if len(sample.signs(first - second)) == 2:
            cut = cut_where_zero(goal, first - second, sample)
            if cut := cut or calculus.cut_near_zero(goal, first - second, sample):
                yield Move(0, cut)
                break
    # The call is no less, or no more, than any one branch.
    for part in parts:
        weaker = goal.gap.xreplace({call: part})
        if -1 not in sample.signs(weaker) | sample.signs(goal.gap - weaker):
            if (goal.gap - weaker).count_ops() < goal.gap.count_ops():
                yield Move(1, Step(steps.by_products, [(goal.gap - weaker, 1)], [(weaker, 1)]))


def _whole(goal: Goal, n: Symbol, sample: Sample) -> Iterator[Move]:
    span, before = goal.domain[n], []
    if not goal.gap.has(sympy.Sum, sympy.harmonic, sympy.factorial, sympy.binomial, sympy.gamma):
        real = {x: replace(other, whole=False) for x, other in goal.ranges}
        yield Move(1, widened(goal.on(real)))
    if (span.high - span.low).is_Integer and span.high - span.low <= _MOST_CASES:
        yield Move(0, Step(steps.by_ends, n))
    if has_dependents(n, goal.domain):
        if (general := freed(goal, n, sample)) is None:
            return
        before, span = [widened(general)], general.domain[n]
    if not span.has_low:
        yield Move(1, Step(steps.by_cut, n, S.Zero if span.high == oo else span.high))
        return
    later, delays = sample.moved(n, n + 1), []
    terms = [t for t in (goal.larger, goal.smaller, *sympy.Add.make_args(goal.gap)) if t.has(n)]
    for factor in dict.fromkeys([S.One, *(_growth(term, n, sample) for term in terms)]):
        if factor.has(sympy.Sum, sympy.harmonic) or -1 in sample.signs(factor):
            continue
        (after, error), (now, more) = later[goal.gap], sample[factor * goal.gap]
        falls = (after - now < -4 * (error + more)) & ~(sample.each_sign(_room(n, span.high)) <= 0)
        if falls.any():
            places = sample[n - span.low].value
            if 2 * places[falls].max() < places[np.isfinite(error + more)].max():
                delays.append(places[falls].max())
        else:
            yield Move(1, *before, Step(steps.by_induction, n, factor))
    # The step may hold only from some n on, and the first case is often one of its own.
    delay = int(min(delays)) if delays and min(delays) < 1000 else 0
    yield Move(2, Step(steps.by_cut, n, goal.domain[n].low + delay))


def _room(n: Symbol, high: Expr) -> Expr:
    return S.One if high == oo else high - n


def _growth(term: Expr, n: Symbol, sample: Sample) -> Expr:
    form = Form(term.xreplace({n: n + 1}) / term, sample)
    return form.written(form.value)


def _cuts(shapes: Shapes) -> Iterator[Move]:
    """Where a coefficient changes its sign, or one variable passes another."""
    goal, sample, form = shapes.goal, shapes.sample, shapes.form
    guides = [
        form.written(factor)
        for i in form.used(shapes.core)
        if not form.atoms[i].is_Symbol
        for part in coefficients(shapes.core, i)
        for factor, _ in part.factor()[1]
    ]
    guides = [*shapes.changing, *(x - y for x, y in combinations(goal.domain, 2)), *guides]
    guides += [x for x, span in goal.ranges if not finite_ends(span)]
    seen = set()
    for guide in dict.fromkeys(guides):
        if len(sample.signs(guide)) == 2 and (cut := cut_where_zero(goal, guide, sample)):
            if cut.arguments not in seen:
                seen.add(cut.arguments)
                yield Move(1, cut)
