"""Limits at infinity that follow from the limits of the parts. ∞ − ∞ and 0·∞ are refused."""

import math

import sympy
from sympy import Expr, S, Symbol, oo

from certified.lemmas.cells import cells
from certified.lemmas.domain import Domain
from certified.lemmas.functions import xlogx
from certified.lemmas.signs import NEGATIVE, POSITIVE
from certified.lemmas.verdict import UndecidedError

_CONTINUOUS: tuple[type, ...] = (
    sympy.Add,
    sympy.Mul,
    sympy.Pow,
    sympy.exp,
    sympy.log,
    sympy.erf,
    sympy.erfc,
    xlogx,
)
_CONTINUOUS += (sympy.sin, sympy.cos, sympy.atan)
_AT_INFINITY = {
    (sympy.exp, oo): oo,
    (sympy.exp, -oo): S.Zero,
    (sympy.log, oo): oo,
    (sympy.atan, oo): sympy.pi / 2,
    (sympy.atan, -oo): -sympy.pi / 2,
    (sympy.erf, oo): S.One,
    (sympy.erf, -oo): -S.One,
    (sympy.erfc, oo): S.Zero,
    (sympy.erfc, -oo): S(2),
}


def limit(expression: Expr, x: Symbol, end: Expr, others: Domain) -> Expr:
    """The limit as x goes to `end`, which is ±∞, of an expression that is defined on the way."""
    if not expression.has(x):
        return expression
    if expression == x:
        return end
    if expression.func in _CONTINUOUS and not (expression.is_Pow and expression.exp.has(x)):
        parts = [limit(part, x, end, others) for part in expression.args]
        infinite = {part for part in parts if part in (oo, -oo)}
        if not infinite:
            for cell in cells(others):
                cell.value(expression.func(*parts, evaluate=False))  # Raises if it is undefined.
            return expression.func(*parts)
        if expression.is_Add and len(infinite) == 1:
            return infinite.pop()
        if expression.is_Mul:
            return oo * math.prod(_sign(part, others) for part in parts)
        if expression.is_Pow and (parts[0] == oo or parts[1].is_Integer):
            if _sign(parts[1], others) < 0:
                return S.Zero
            return -oo if parts[0] == -oo and parts[1].p % 2 else oo
        if (expression.func, *parts) in _AT_INFINITY:
            return _AT_INFINITY[expression.func, parts[0]]
    raise UndecidedError("no limit was found")


def _sign(value: Expr, domain: Domain) -> int:
    if value in (oo, -oo):
        return 1 if value == oo else -1
    known = frozenset[int]().union(*(cell.sign(value) for cell in cells(domain)))
    if known not in (POSITIVE, NEGATIVE):
        raise UndecidedError("no limit was found")
    return min(known)
