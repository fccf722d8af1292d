"""Using a known inequality: choose its variables so that it cancels a function in the gap."""

from collections.abc import Iterator, Sequence

import sympy
from sympy import Expr, S, Symbol

from certified.lemmas import steps
from certified.lemmas.domain import reals
from certified.lemmas.expressions import derivative, outer_sum
from certified.lemmas.goal import Goal, Step, positive
from certified.lemmas.search.floats import Sample
from certified.lemmas.search.shapes import COUNTS, Move, size

_Values = dict[Symbol, Expr]
_MOST_MATCHES = 12
_LARGEST_VALUE = 1000  # sympy would work out a factorial of it


def with_facts(
    goal: Goal, sample: Sample, facts: Sequence[Goal], cost: int = 1, gap: Expr | None = None
) -> Iterator[Move]:
    """`gap` is the goal's, in a form whose functions may be easier to recognise."""
    gap = goal.gap if gap is None else gap
    for fact in facts:
        for values in _matches(gap, goal, fact)[:_MOST_MATCHES]:
            case = fact.gap.xreplace(values)
            if -1 in sample.signs(case):
                continue
            uses = {case: Step(steps.by_instance, fact, values)}
            for weight in _weights(gap, case):
                rest = gap - sympy.Add(*(weight * term for term in sympy.Add.make_args(case)))
                if -1 in sample.signs(weight) | sample.signs(rest) or not sample.signs(weight):
                    continue
                if case.has(*COUNTS) and len(rest.atoms(*COUNTS)) >= len(gap.atoms(*COUNTS)):
                    continue
                if weight == 1 and not (
                    set(_calls(gap)) - set(_calls(rest)) or size(rest) < size(gap)
                ):
                    continue
                products = [[(rest, 1)], [(weight, 1), (case, 1)]]
                if goal.strict and not (fact.strict and sample.sign(weight) > 0):
                    products.reverse()
                yield Move(cost, Step(steps.by_products, *products), uses=uses)
            if (step := _with_slack(goal, gap, case)) is not None:
                yield Move(cost, step, uses=uses)


def _with_slack(goal: Goal, gap: Expr, case: Expr) -> Step | None:
    """Where a function is inside another, the fact's gap takes its place as a new variable."""
    slack = next(u for u in sympy.numbered_symbols("s") if u.name not in map(str, goal.domain))
    for call in _calls(case):
        rate = derivative(case.xreplace({call: slack}), slack)
        if (
            rate.is_Rational
            and not case.has(*COUNTS)
            and derivative(gap.xreplace({call: slack}), slack).has(slack)
        ):
            rest = gap.xreplace({call: call + (slack - case) / rate})
            general = positive(rest, {**goal.domain, slack: reals(0)}, goal.strict)
            return Step(steps.by_instance, general, {x: x for x in general.domain} | {slack: case})
    return None


def _calls(expression: Expr) -> list[Expr]:
    powers = (power for power in expression.atoms(sympy.Pow) if not power.exp.is_Integer)
    return sorted(
        {*expression.atoms(sympy.Function, sympy.Sum), *powers}, key=sympy.default_sort_key
    )


def _matches(gap: Expr, goal: Goal, fact: Goal) -> list[_Values]:
    """A variable that no function fixes stands for the goal's variable of the same name."""
    own = {x: sympy.Dummy(x.name) for x in fact.domain}
    partial: list[_Values] = [{}]
    for pattern in _calls(fact.gap.xreplace(own)):
        partial = [
            found
            for values in partial[:_MOST_MATCHES]
            for call in _calls(gap)
            if call.func == pattern.func and (found := _unify(pattern, call, values, own))
        ] + partial
    if len(own) == len(goal.domain):
        partial.append(dict(zip(own.values(), goal.domain, strict=True)))
    matches = []
    for values in partial:
        match = {x: values.get(u, x) for x, u in own.items()}
        if match not in matches and all(v.free_symbols <= set(goal.domain) for v in match.values()):
            matches.append(match)
    return matches


def _unify(pattern: Expr, call: Expr, values: _Values, own: _Values) -> _Values | None:
    values = dict(values)
    if isinstance(pattern, sympy.Sum):
        pairs = [(outer_sum(pattern)[3], outer_sum(call)[3])]
    else:
        pairs = list(zip(pattern.args, call.args, strict=False))
    for wanted, given in pairs:
        wanted = wanted.xreplace(values)
        unknown = wanted.free_symbols & set(own.values())
        if len(unknown) == 1 and not (rate := wanted.diff(*unknown)).has(*unknown) and rate != 0:
            (u,) = unknown
            values[u] = (given - wanted.xreplace({u: S.Zero})) / rate
            if values[u].is_Rational and abs(values[u]) > _LARGEST_VALUE:
                return None
        elif wanted != given:
            return None
    return values


def _weights(gap: Expr, case: Expr) -> list[Expr]:
    weights, u = [], sympy.Dummy()
    for call in _calls(case):
        ours, theirs = (derivative(side.xreplace({call: u}), u) for side in (gap, case))
        if ours != 0 and theirs != 0 and not (ours / theirs).has(u):
            weights.append(ours / theirs)
    return list(dict.fromkeys([*weights, S.One]))
