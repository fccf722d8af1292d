"""The steps worth trying on a goal, the likeliest first."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice

import sympy
from sympy import Expr, Symbol, oo

from certified.lemmas import steps
from certified.lemmas.cells import cells
from certified.lemmas.domain import finite_ends, reals
from certified.lemmas.expressions import branches
from certified.lemmas.goal import Goal, Step, positive
from certified.lemmas.search import calculus
from certified.lemmas.search.counting import along_whole
from certified.lemmas.search.facts import with_facts
from certified.lemmas.search.floats import Sample
from certified.lemmas.search.forms import coefficients
from certified.lemmas.search.regions import cut_where_zero, freed, has_dependents, widened
from certified.lemmas.search.shapes import Move, Shapes, guarded, size


def moves(goal: Goal, sample: Sample, facts: Sequence[Goal]) -> Iterator[Move]:
    yield Move(0, Step(steps.by_signs))
    if facts:
        yield from guarded(with_facts(goal, sample, facts))
    yield from guarded(calculus.coverings(goal, sample))
    yield from guarded(_without_void(goal, sample))
    closed = [x for x, span in goal.ranges if not span.whole and (span.has_low or span.has_high)]
    if fixed := [x for x, span in goal.ranges if span.low == span.high]:
        yield Move(0, Step(steps.by_ends, fixed[0]))
        return
    if closed:
        yield Move(0, Step(steps.by_continuity), final=True)
        yield Move(0, Step(steps.by_ends, closed[0]))
        return
    for n, span in goal.ranges:
        # 0⁰ is a case of its own, since it has no logarithm.
        bases = [power.base for power in goal.gap.atoms(sympy.Pow) if power.exp.has(n)]
        if span.whole and span.has_low and any(base.xreplace({n: span.low}) == 0 for base in bases):
            yield Move(0, Step(steps.by_cut, n, span.low), final=True)
    calls = [c for side in (goal.smaller, goal.larger) for c in sympy.postorder_traversal(side)]
    if call := next((c for c in calls if isinstance(c, Expr) and branches(c)), None):
        yield from guarded(_branching(goal, call, sample))
        return
    yield from _smooth(goal, sample)


def _smooth(goal: Goal, sample: Sample) -> Iterator[Move]:
    """Each real range is open by now, and there is no Abs, Max or Min."""
    shapes = Shapes(goal, sample)
    if shapes.simpler:
        yield Move(0, shapes.factoring)
        return
    if size(goal.gap) > 40 and (tidy := shapes.tidied()) is not None:
        yield Move(0, Step(steps.by_products, [(tidy, 1)]))
        return
    yield from guarded(_of_squares(goal))
    yield from guarded(shapes.comparisons(urgent=True))
    # Putting the variables of a polynomial in order often leaves no negative coefficient.
    is_polynomial = len(goal.domain) > 2 and not shapes.form.functions_of(None, shapes.core)
    cuts = guarded(_cuts(shapes))
    yield from islice(cuts, int(is_polynomial))
    reals_first = [calculus.along_each_variable(shapes)]
    wholes = [along_whole(goal, n, sample) for n, span in reversed(goal.ranges) if span.whole]
    for kind in wholes + reals_first if goal.gap.has(sympy.Sum) else reals_first + wholes:
        yield from guarded(kind)
    yield from guarded(shapes.comparisons(urgent=False))
    yield from cuts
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
        if len(finite_ends(span)) < 2 or not width.free_symbols:
            continue
        if any(-1 in cell.sign(width) for cell in cells(before, coarse=True)):
            x = [name for name in before if width.has(name)][-1]
            if (general := freed(goal, x, sample)) is not None:
                yield Move(0, widened(general))


def _of_squares(goal: Goal) -> Iterator[Move]:
    """A variable that appears only in even powers gives way to its square."""
    for x, span in goal.ranges:
        if not finite_ends(span) and not span.whole and not has_dependents(x, goal.domain):
            gap = goal.gap.xreplace({x: sympy.sqrt(x)})
            if len(goal.domain) > 1 and gap.is_rational_function(x):
                general = positive(gap, {**goal.domain, x: reals(0)}, goal.strict)
                values = {y: x**2 if y == x else y for y in general.domain}
                yield Move(0, Step(steps.by_instance, general, values), final=True)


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
        excess = goal.gap - weaker
        if size(excess) < size(goal.gap) and -1 not in sample.signs(weaker) | sample.signs(excess):
            yield Move(1, Step(steps.by_products, [(excess, 1)], [(weaker, 1)]))


def _stands_for_a_variable(part: Expr, goal: Goal) -> bool:
    number, rest = part.as_coeff_Add() if part.is_Add else part.as_coeff_Mul()
    undone = -rest if part.is_Add else 1 / rest
    return len(goal.domain) > 1 and number > 0 and set(undone.args) == set(goal.domain)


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
    # A sum of fixed size, or a product, leaves one more variable that has no name.
    unnamed = [part for part in sympy.preorder_traversal(goal.gap) if part.is_Add or part.is_Mul]
    unnamed = [part for part in unnamed if _stands_for_a_variable(part, goal)][:1]
    orders = [x - y for x, y in combinations([*goal.domain, *unnamed], 2)]
    guides = [*shapes.changing, *orders, *guides]
    guides += [x - 1 for x in goal.domain if len(goal.domain) > 1]
    guides += [x for x, span in goal.ranges if not finite_ends(span)]
    seen = set()
    for guide in dict.fromkeys(guides):
        cut = cut_where_zero(goal, guide, sample) if len(sample.signs(guide)) == 2 else None
        if cut is not None and cut.arguments not in seen:
            seen.add(cut.arguments)
            yield Move(1, cut)
