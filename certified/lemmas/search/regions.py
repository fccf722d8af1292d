"""Solving for a variable, cutting a domain where a sign changes, and reordering its ranges."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np
import sympy
from flint import fmpq_mpoly
from sympy import Expr, Rational, Symbol, oo

from certified.lemmas import steps
from certified.lemmas.domain import Domain, Range, finite_ends
from certified.lemmas.goal import Goal, Step
from certified.lemmas.ratio import GENERATORS, Ratio
from certified.lemmas.search.floats import Sample
from certified.lemmas.search.forms import Form, coefficients


def zeros(expression: Expr, x: Symbol, sample: Sample, depth: int = 3) -> Iterator[Expr]:
    """Values of x at which a factor of the expression seems to be 0."""
    form = Form(expression, sample)
    for factor, _ in form.value.top.factor()[1]:
        for simpler in _isolated(form, factor, x):
            if (rest := x - simpler).has(x):
                yield from zeros(simpler, x, sample, depth - 1) if depth else ()
            elif np.isfinite(sample[rest].value).any():
                tidy = Form(rest, sample)
                yield tidy.written(tidy.value)


def _isolated(form: Form, factor: fmpq_mpoly, x: Symbol) -> Iterator[Expr]:
    """Expressions that are 0 where the factor is, with one function of x undone."""
    moving = [i for i in form.used(factor) if form.atoms[i].has(x)]
    if moving and all(i in form.logarithms and factor.degrees()[i] == 1 for i in moving):
        weights = [Ratio(factor.derivative(i)) for i in moving]
        shares = [(weight / weights[0]).rational() for weight in weights]
        if None not in shares:
            rest = factor - sum(factor.derivative(i) * GENERATORS[i] for i in moving)
            powers = (
                form.atoms[i].args[0] ** Rational(str(k))
                for i, k in zip(moving, shares, strict=True)
            )
            yield sympy.Mul(*powers) - sympy.exp(form.written(-Ratio(rest) / weights[0]))
        return
    if len(moving) == 2 and all(i in form.exponents for i in moving) and len(factor) == 2:
        first, second = (
            form.written(factor.context().from_dict({m: c})) for m, c in factor.terms()
        )
        yield sympy.log(-first / second)
    if len(moving) != 1:
        return
    atom, parts = form.atoms[moving[0]], coefficients(factor, moving[0])
    if len(parts) > 1 and all(part.is_zero() for part in parts[1:-1]) and not parts[0].is_zero():
        power = form.written(-Ratio(parts[0]) / Ratio(parts[-1]))
        root = power ** Rational(1, len(parts) - 1)
        values = [root] if len(parts) % 2 == 0 else [root, -root]
    elif len(parts) == 3:
        c, b, a = map(form.written, parts)
        values = [
            (side * sympy.sqrt(sympy.expand(b**2 - 4 * a * c)) - b) / (2 * a) for side in (1, -1)
        ]
    else:
        values = [sympy.S.Zero] if len(factor) == 1 else []
    for value in values:
        if atom == x:
            yield x - value
        elif form.sample.sign(value) > 0 and moving[0] in form.exponents:
            yield form.written(form.exponents[moving[0]]) - sympy.log(value)


def has_dependents(x: Symbol, domain: Domain) -> bool:
    return any(end.has(x) for span in domain.values() for end in finite_ends(span))


def cut_at(goal: Goal, x: Symbol, cut: Expr, sample: Sample, depth: int = 2) -> Step | None:
    """The cut, or first the one that decides whether it is in range. None if it never is."""
    span, names = goal.domain[x], list(goal.domain)
    later = cut.free_symbols - set(names[: names.index(x)])
    if (later and has_dependents(x, goal.domain)) or not np.isfinite(sample[cut].value).any():
        return None
    rooms = [cut - span.low] * (span.low != -oo) + [span.high - cut] * (span.high != oo)
    if not all(1 in sample.signs(room) for room in rooms):
        return None
    for power in sorted(cut.atoms(sympy.Pow, sympy.log), key=sympy.default_sort_key):
        is_total = power.is_Pow and power.exp.is_Integer and power.exp > 0
        if not is_total and len(sample.signs(power.args[0])) == 2:
            return cut_where_zero(goal, power.args[0], sample, depth - 1) if depth else None
    for room in rooms:
        if -1 in sample.signs(room):
            return cut_where_zero(goal, room, sample, depth - 1) if depth else None
    if span.whole and not cut.free_symbols:
        cut = sympy.floor(cut)
    return Step(steps.by_cut, x, cut)


def cut_where_zero(goal: Goal, expression: Expr, sample: Sample, depth: int = 2) -> Step | None:
    for x in reversed(list(goal.domain)):
        for zero in zeros(expression, x, sample) if expression.has(x) else ():
            if step := cut_at(goal, x, zero, sample, depth):
                return step
    return None


def freed(goal: Goal, x: Symbol, sample: Sample) -> Goal | None:
    """The goal on a domain that holds this one, in which no range depends on x."""
    span, domain = goal.domain[x], {name: span for name, span in goal.ranges if name != x}
    moved = span
    for y, other in list(domain.items()):
        for side, end in ((-1, other.low), (1, other.high)):
            if not end.has(x):
                continue
            rising, bound = sample.sign(end.diff(x)), next(zeros(end - y, x, sample), None)
            if not rising or bound is None:
                return None
            extreme = span.high if rising == side else span.low
            widest = sympy.limit(end, x, extreme) if extreme in (oo, -oo) else end.subs(x, extreme)
            domain[y] = _with_end(domain[y], side, widest, other, side)
            old = moved.low if rising == side else moved.high
            if old in (oo, -oo) or sample.sign(bound - old) == rising * side:
                moved = _with_end(moved, -rising * side, bound, other, side)
    return Goal(goal.smaller, goal.larger, (*domain.items(), (x, moved)), goal.strict)


def _with_end(span: Range, side: int, end: Expr, like: Range, like_side: int) -> Range:
    closed = (like.has_low if like_side < 0 else like.has_high) and end not in (oo, -oo)
    if side < 0:
        return replace(span, low=end, has_low=closed)
    return replace(span, high=end, has_high=closed)


def widened(general: Goal) -> Step:
    return Step(steps.by_instance, general, {x: x for x in general.domain})


def simplest_between(low: float, high: float) -> Expr:
    """A short rational in the middle half of an interval."""
    middle, radius = Fraction(low + high) / 2, Fraction(high - low) / 4
    tries = (middle.limit_denominator(2**bits) for bits in range(80))
    return Rational(next((near for near in tries if abs(near - middle) <= radius), middle))
