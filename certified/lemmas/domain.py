"""Where a claim is made: a range for each variable."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import sympy
from sympy import Expr, Symbol, oo
from sympy.core.function import AppliedUndef

from certified.errors import InputError
from certified.lemmas.expressions import exact, is_whole


@dataclass(frozen=True)
class Range:
    low: Expr
    high: Expr
    has_low: bool
    has_high: bool
    whole: bool = False


Domain = Mapping[Symbol, Range]
"""The ends of a variable's range may use the variables before it."""


def reals(low: Expr = -oo, high: Expr = oo, ends: str = "[]") -> Range:
    """The reals from `low` to `high`. `ends` is "[]", "()", "[)" or "(]"; infinity is left out."""
    if ends not in ("[]", "()", "[)", "(]"):
        raise InputError(f'ends must be "[]", "()", "[)" or "(]", got {ends!r}')
    low, high = exact(low), exact(high)
    if low == oo or high == -oo:
        raise InputError(f"no number lies from {low} to {high}")
    return Range(low, high, ends[0] == "[" and low != -oo, ends[1] == "]" and high != oo)


def integers(low: Expr = -oo, high: Expr = oo) -> Range:
    """The integers from `low` to `high`, both included."""
    return replace(reals(low, high), whole=True)


def finite_ends(span: Range) -> list[Expr]:
    return [end for end in (span.low, span.high) if end not in (oo, -oo)]


def others_than(variable: Symbol, domain: Domain) -> dict[Symbol, Range]:
    """The rest of the domain, which must stay as it is while `variable` moves."""
    if variable not in domain:
        raise InputError(f"{variable} is not a variable of the domain")
    others = {name: span for name, span in domain.items() if name != variable}
    for name, span in others.items():
        if any(end.has(variable) for end in finite_ends(span)):
            raise InputError(f"the range of {name} depends on {variable}; list {variable} last")
    return others


def check_claim(expressions: Iterable[Expr], domain: Domain) -> None:
    """Refuse a claim that could mean something other than it seems to."""
    if not isinstance(domain, Mapping):
        raise InputError(f"the domain must be a dict such as {{x: reals(0, 1)}}, got {domain!r}")
    known: dict[Symbol, Range] = {}
    for variable, span in domain.items():
        if not isinstance(variable, Symbol) or not isinstance(span, Range):
            raise InputError(
                f"the domain must map symbols to reals(…) or integers(…), got {variable}: {span}"
            )
        _check_assumptions(variable, span.whole)
        if any(variable.name == other.name for other in known):
            raise InputError(f"two different symbols are named {variable}")
        for end in finite_ends(span):
            _check_symbols(end, known, f"before {variable} in the domain")
            if end.has(AppliedUndef):
                raise InputError(f"the range of {variable} holds an unknown function")
            if span.whole and not is_whole(end, [x for x in known if known[x].whole]):
                raise InputError(f"the ends of the range of {variable} must be integers, got {end}")
        known[variable] = span
    for expression in expressions:
        _check_symbols(expression, known, "in the domain")
        for call in expression.atoms(AppliedUndef):
            if dict(call.func.default_assumptions) not in _FUNCTION_ASSUMPTIONS:
                raise InputError(f"{call.func} may be declared only real, positive or nonnegative")


_FUNCTION_ASSUMPTIONS = [
    dict(sympy.Function("f", **given).default_assumptions)
    for given in ({}, {"real": True}, {"positive": True}, {"nonnegative": True})
]


def _check_assumptions(variable: Symbol, whole: bool) -> None:
    """sympy simplifies with a symbol's assumptions, so they must not say more than its range."""
    allowed = sympy.Dummy(**{"integer" if whole else "real": True}).assumptions0
    if not variable.assumptions0.items() <= allowed.items():
        raise InputError(
            f'{variable} carries assumptions; make it with symbols("{variable.name}") '
            "and let the domain give its range"
        )


def _check_symbols(expression: Expr, known: Domain, where: str) -> None:
    if isinstance(expression, sympy.Sum):
        for index, *limits in reversed(expression.limits):
            if index in known:
                raise InputError(f"{index} is both the index of a sum and another variable")
            _check_assumptions(index, whole=True)
            for limit in limits:
                _check_symbols(limit, known, where)
            known = {**known, index: integers()}
        _check_symbols(expression.function, known, where)
    elif isinstance(expression, Symbol):
        if expression not in known:
            if any(expression.name == other.name for other in known):
                raise InputError(f"two different symbols are named {expression}")
            raise InputError(f"{expression} must be given a range {where}")
    else:
        for part in expression.args:
            _check_symbols(part, known, where)
