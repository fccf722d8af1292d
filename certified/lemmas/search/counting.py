"""Moves along one whole variable: treating it as real, listing its values, and induction."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import sympy
from sympy import Expr, S, Symbol, oo

from certified.lemmas import steps
from certified.lemmas.classical import STIRLING
from certified.lemmas.goal import Goal, Step
from certified.lemmas.search.facts import with_facts
from certified.lemmas.search.floats import Sample
from certified.lemmas.search.forms import Form
from certified.lemmas.search.regions import freed, has_dependents, widened
from certified.lemmas.search.shapes import COUNTS, Move

_MOST_CASES, _LATEST_START = 12, 200


def along_whole(goal: Goal, n: Symbol, sample: Sample) -> Iterator[Move]:
    span = goal.domain[n]
    if not goal.gap.has(*COUNTS):
        yield Move(1, widened(goal.on({x: replace(s, whole=False) for x, s in goal.ranges})))
    if (span.high - span.low).is_Integer and span.high - span.low <= _MOST_CASES:
        yield Move(0, Step(steps.by_ends, n))
    if not span.has_low:
        yield Move(1, Step(steps.by_cut, n, S.Zero if span.high == oo else span.high))
        return
    general = freed(goal, n, sample) if has_dependents(n, goal.domain) else goal
    if general is None:
        return
    before, span = [] if general is goal else [widened(general)], general.domain[n]
    starts: list[int | None] = []

    def inductions(factors: Iterable[Expr]) -> Iterator[Move]:
        for factor in factors:
            if not factor.has(*COUNTS) and -1 not in sample.signs(factor):
                starts.append(_start_of_step(general, goal.gap, n, factor, sample))
                if starts[-1] == 0:
                    yield Move(1, *before, Step(steps.by_induction, n, factor))

    yield from inductions([S.One])
    if general is goal and starts != [0] and goal.gap.has(sympy.Sum, sympy.harmonic):
        for spare in _spares(goal, n, sample):
            stronger = goal.gap - spare
            if _start_of_step(goal, stronger, n, S.One, sample) == 0:
                parts = Step(steps.by_products, [(stronger, 1)], [(spare, 1)])
                yield Move(1, parts, uses={stronger: Step(steps.by_induction, n, S.One)})
                break
    if goal.gap.has(*COUNTS):
        form = Form(goal.gap, sample)
        yield from with_facts(goal, sample, STIRLING, gap=form.collected(form.value, None))
    terms = [t for t in (goal.larger, goal.smaller, *sympy.Add.make_args(goal.gap)) if t.has(n)]
    factors = dict.fromkeys(_growth(term, n, sample) for term in terms)
    yield from inductions(factor for factor in factors if factor != 1)
    # The step may hold only from some n on, and the first case is often one of its own.
    delay = min((start - 1 for start in starts if start), default=0)
    yield Move(2, Step(steps.by_cut, n, goal.domain[n].low + delay))


def _start_of_step(goal: Goal, gap: Expr, n: Symbol, factor: Expr, sample: Sample) -> int | None:
    """After how many values of n the inductive step seems to hold, if it ever does."""
    span = goal.domain[n]
    (after, error), (now, more) = sample.moved(n, n + 1)[gap], sample[factor * gap]
    falls = after - now < -4 * (error + more)
    if span.high != oo:
        falls &= sample[span.high - n].value > 0
    if not falls.any():
        return 0
    places = sample[n - span.low].value
    last, known = places[falls].max(), places[np.isfinite(error + more)].max()
    return int(last) + 1 if last < min(known / 2, _LATEST_START / len(goal.domain) ** 3) else None


def _spares(goal: Goal, n: Symbol, sample: Sample) -> Iterator[Expr]:
    """A gap that only shrinks needs a stronger claim: that it keeps enough for all later falls."""
    fall = _tidy(goal.gap - goal.gap.xreplace({n: n + 1}), sample)
    if fall.has(sympy.Sum, sympy.harmonic):
        return
    rate = _growth(fall, n, sample)
    tails = [fall / (1 - rate), *(k * fall * (n + 1) for k in (S.Half, 1, 2))]
    tails += [
        k / (n + shift) ** p
        for p in (1, 2, S.Half)
        for k in (1, S.Half, S.One / 4, 2)
        for shift in (0, S.Half, 1)
    ]
    for spare in tails:
        if sample.sign(spare) > 0 and -1 not in sample.signs(goal.gap - spare):
            yield spare


def _growth(term: Expr, n: Symbol, sample: Sample) -> Expr:
    return _tidy(term.xreplace({n: n + 1}) / term, sample)


def _tidy(expression: Expr, sample: Sample) -> Expr:
    form = Form(expression, sample)
    return form.written(form.value)
