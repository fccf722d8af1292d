"""Enclosing the value of a sympy expression in an Arb ball."""

import math
from collections.abc import Callable, Mapping
from functools import reduce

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

_CONSTANTS = {sympy.E: arb.const_e, sympy.pi: arb.pi, sympy.EulerGamma: arb.const_euler}
# Outside its real domain, each of these gives a ball that is not finite.
_OF_ONE_ARGUMENT: dict[object, Callable[[arb], arb]] = {
    sympy.Abs: abs,
    sympy.ceiling: arb.ceil,
    sympy.sign: arb.sgn,
    sympy.LambertW: arb.lambertw,
    sympy.log: lambda x: _positive(x).log(),
    sympy.loggamma: lambda x: _positive(x).lgamma(),
    xlogx: lambda x: x if x.is_zero() else x * _positive(x).log(),
} | {
    getattr(sympy, name): getattr(arb, name)
    for names in (
        ("exp", "floor", "erf", "erfc", "erfinv", "erfcinv"),
        ("sinh", "cosh", "tanh", "coth", "sech", "csch", "asinh", "acosh", "atanh"),
        ("sin", "cos", "tan", "cot", "asin", "acos", "atan"),
    )
    for name in names
}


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
    if expression in _CONSTANTS:
        return _CONSTANTS[expression]()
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
        case sympy.Max():
            return reduce(arb.max, parts)
        case sympy.Min():
            return reduce(arb.min, parts)
        case sympy.harmonic():
            return _harmonic(*parts)
        case sympy.polygamma() if parts[0].is_zero():
            return _positive(parts[1]).digamma()
    if len(parts) == 1 and expression.func in _OF_ONE_ARGUMENT:
        return _OF_ONE_ARGUMENT[expression.func](parts[0])
    raise UndecidedError(f"Arb cannot enclose {expression.func.__name__}")


def _harmonic(n: arb, order: arb | None = None) -> arb:
    """The sum of 1/k^order for k from 1 to n, and its usual extension to real n > −1."""
    after = _positive(n + 1)
    if n.is_zero():
        return n
    if order is None:
        return after.digamma() + arb.const_euler()
    return order.zeta() - order.zeta(after)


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
