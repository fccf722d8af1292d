"""Enclosing the value of a sympy expression in an Arb ball."""

import math
from collections.abc import Mapping

import sympy
from flint import arb, fmpq
from sympy import Expr, Symbol

from certified.core.exact.precision import working_precision
from certified.lemmas.expressions import outer_sum, through_gamma
from certified.lemmas.functions import xlogx
from certified.lemmas.signs import ANY, NEGATIVE, NOT_NEGATIVE, NOT_POSITIVE, POSITIVE, Signs
from certified.lemmas.verdict import UndecidedError

BITS = 192
_MOST_TERMS = 2000


def enclose(expression: Expr, point: Mapping[Symbol, arb]) -> arb:
    """A ball that holds every value on `point`. Raises unless each part is defined on all of it."""
    ball = _enclose(expression, point)
    if not ball.is_finite():
        raise UndecidedError("a part of the claim may be undefined")
    return ball


def sign_of_ball(ball: arb) -> Signs:
    tests = [(ball > 0, POSITIVE), (ball < 0, NEGATIVE)]
    tests += [(ball >= 0, NOT_NEGATIVE), (ball <= 0, NOT_POSITIVE)]
    return ANY.intersection(*(known for holds, known in tests if holds))


def sign_of_constant(expression: Expr) -> Signs:
    try:
        with working_precision(BITS):
            return sign_of_ball(enclose(expression, {}))
    except UndecidedError:
        return ANY


def _enclose(expression: Expr, point: Mapping[Symbol, arb]) -> arb:
    if expression.is_Rational:
        return arb(fmpq(expression.p, expression.q))
    if isinstance(expression, Symbol):
        return point[expression]
    if isinstance(expression, sympy.Sum):
        return _sum(*outer_sum(expression), point)
    if not isinstance(expression, sympy.Add | sympy.Mul | sympy.Pow | sympy.Function):
        if expression not in (sympy.E, sympy.pi):
            raise UndecidedError("the claim has a part that Arb cannot enclose")
        return arb.const_e() if expression == sympy.E else arb.pi()
    if not all(isinstance(part, Expr) for part in expression.args):
        raise UndecidedError("the claim has a part that Arb cannot enclose")
    parts = [enclose(part, point) for part in expression.args]
    if quotient := through_gamma(expression):
        above, below = (
            math.prod((_positive(enclose(z, point)).gamma() for z in side), start=arb(1))
            for side in quotient
        )
        return above / below
    match expression:
        case sympy.Add():
            return sum(parts, start=arb(0))
        case sympy.Mul():
            return math.prod(parts, start=arb(1))
        case sympy.Pow():
            return _power(*parts)
        case sympy.exp():
            return parts[0].exp()
        case sympy.log() if len(parts) == 1:
            return _positive(parts[0]).log()
        case sympy.loggamma():
            return _positive(parts[0]).lgamma()
        case sympy.erf():
            return parts[0].erf()
        case xlogx():
            return arb(0) if parts[0].is_zero() else parts[0] * _positive(parts[0]).log()
    raise UndecidedError("the claim has a part that Arb cannot enclose")


def _positive(ball: arb) -> arb:
    if not ball > 0:
        raise UndecidedError("a part of the claim may be undefined")
    return ball


def _power(base: arb, exponent: arb) -> arb:
    if exponent.is_integer() and abs(exponent) < 2**20:
        times = int(exponent.unique_fmpz() or 0)
        # Arb's own power is NaN for a ball around zero.
        result, square = arb(1), base
        for bit in reversed(f"{abs(times):b}"):
            result, square = (result * square if bit == "1" else result), square * square
        return result if times >= 0 else 1 / result
    if base.is_zero() and exponent > 0:
        return arb(0)
    return _positive(base) ** exponent


def _sum(term: Expr, index: Symbol, first: Expr, last: Expr, point: Mapping[Symbol, arb]) -> arb:
    ends = [enclose(first, point), enclose(last, point)]
    if not all(end.is_integer() and abs(end) < 2**62 for end in ends):
        raise UndecidedError("a sum must run between integers")
    start, stop = (int(end.unique_fmpz() or 0) for end in ends)
    if not 0 <= stop - start + 1 <= _MOST_TERMS:
        raise UndecidedError("a sum runs backward or is too long")
    values = (enclose(term, {**point, index: arb(i)}) for i in range(start, stop + 1))
    return sum(values, start=arb(0))
