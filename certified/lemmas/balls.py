"""Enclosing the value of a sympy expression in an Arb ball."""

import math
from collections.abc import Callable, Mapping
from functools import lru_cache, reduce

import sympy
from flint import arb, fmpq
from sympy import Expr, Symbol

from certified.core.exact.precision import working_precision
from certified.lemmas.clock import check_time
from certified.lemmas.expressions import outer_sum, through_gamma
from certified.lemmas.functions import xlogx
from certified.lemmas.signs import ANY, NEGATIVE, NOT_NEGATIVE, NOT_POSITIVE, POSITIVE, Signs
from certified.lemmas.verdict import UndecidedError

BITS = 192
MOST_TERMS = 50_000
_MOST_EXACT_BITS = 1024

Number = arb | fmpq
"""Short rationals stay exact, so that 1 − k/m is 0 at k = m, and not a ball around 0."""
_Values = Mapping[Symbol, Number]

_CONSTANTS = {sympy.E: arb.const_e, sympy.pi: arb.pi, sympy.EulerGamma: arb.const_euler}
# Outside its real domain, each of these gives a ball that is not finite.
_OF_ONE_ARGUMENT: dict[object, Callable[[arb], arb]] = {
    sympy.Abs: arb.__abs__,
    sympy.sign: arb.sgn,
    sympy.LambertW: arb.lambertw,
    sympy.log: lambda x: _positive(x).log(),
    sympy.loggamma: lambda x: _positive(x).lgamma(),
    xlogx: lambda x: x if x.is_zero() else x * _positive(x).log(),
    **{
        getattr(sympy, name): getattr(arb, name)
        for names in (
            ("exp", "erf", "erfc", "erfinv", "erfcinv"),
            ("sinh", "cosh", "tanh", "coth", "sech", "csch", "asinh", "acosh", "atanh"),
            ("sin", "cos", "tan", "cot", "asin", "acos", "atan"),
        )
        for name in names
    },
}


def enclose(expression: Expr, point: Mapping[Symbol, Number]) -> arb:
    """A ball that holds every value on `point`. Raises unless each part is defined on all of it."""
    return arb(number(expression, point))


def number(expression: Expr, point: _Values) -> Number:
    """As `enclose`, but exact where that is cheap."""
    return _finite(_program(expression)(point))


def sign_of_ball(ball: Number) -> Signs:
    tests = [(ball > 0, POSITIVE), (ball < 0, NEGATIVE)]
    tests += [(ball >= 0, NOT_NEGATIVE), (ball <= 0, NOT_POSITIVE)]
    return ANY.intersection(*(known for holds, known in tests if holds))


def sign_of_constant(expression: Expr) -> Signs:
    try:
        with working_precision(BITS):
            return sign_of_ball(number(expression, {}))
    except UndecidedError:
        return ANY


@lru_cache(maxsize=4096)
def _program(expression: Expr) -> Callable[[_Values], Number]:
    """Reading the tree costs more than the arithmetic, so it is done once."""
    if not isinstance(expression, Expr):
        raise UndecidedError(f"Arb cannot enclose {expression}")
    if expression.is_Rational:
        value = fmpq(expression.p, expression.q)
        return lambda point: value
    if isinstance(expression, Symbol):
        return lambda point: point[expression]
    if isinstance(expression, sympy.Sum):
        return lambda point: _sum(*outer_sum(expression), point)
    operation, arguments = _operation(expression)
    parts = [_program(part) for part in arguments]
    return lambda point: _finite(operation(*[part(point) for part in parts]))


def _operation(expression: Expr) -> tuple[Callable[..., Number], tuple[Expr, ...]]:
    parts = expression.args
    if expression in _CONSTANTS:
        return _CONSTANTS[expression], ()
    if quotient := through_gamma(expression):
        above, below = quotient
        # The arguments come too, since a sum of them could cancel a part that is undefined.
        return lambda *z: _gammas(z[: len(above)]) / _gammas(z[len(above) : -len(parts)]), (
            *above,
            *below,
            *parts,
        )
    match expression:
        case sympy.Add():
            return lambda first, *rest: sum(rest, start=first), parts
        case sympy.Mul():
            return lambda first, *rest: math.prod(rest, start=first), parts
        case sympy.Pow():
            return _power, parts
        case sympy.Max():
            return lambda *values: reduce(arb.max, map(arb, values)), parts
        case sympy.Min():
            return lambda *values: reduce(arb.min, map(arb, values)), parts
        case sympy.floor():
            return lambda x: arb(x.floor()), parts
        case sympy.ceiling():
            return lambda x: arb(x.ceil()), parts
        case sympy.harmonic():
            return lambda *values: _harmonic(*map(arb, values)), parts
        case sympy.polygamma() if parts[0] == 0:
            return lambda x: _positive(arb(x)).digamma(), parts[1:]
    if len(parts) == 1 and expression.func in _OF_ONE_ARGUMENT:
        function = _OF_ONE_ARGUMENT[expression.func]
        return lambda x: function(arb(x)), parts
    raise UndecidedError(f"Arb cannot enclose {expression.func.__name__}")


def _finite(value: Number) -> Number:
    if isinstance(value, fmpq):
        return value if value.height_bits() <= _MOST_EXACT_BITS else arb(value)
    if not value.is_finite():
        raise UndecidedError("a part of the claim may be undefined")
    return value


def _positive(ball: arb) -> arb:
    if not ball > 0:
        raise UndecidedError("a part of the claim may be undefined")
    return ball


def _gammas(arguments: tuple[Number, ...]) -> arb:
    return math.prod((_positive(arb(z)).gamma() for z in arguments), start=arb(1))


def _harmonic(n: arb, order: arb | None = None) -> arb:
    """The sum of 1/k^order for k from 1 to n, and its usual extension to real n > −1."""
    after = _positive(n + 1)
    if n.is_zero():
        return n
    if order is None:
        return after.digamma() + arb.const_euler()
    return order.zeta() - order.zeta(after)


def _small_integer(value: Number) -> int | None:
    ball = arb(value)
    return int(ball.unique_fmpz() or 0) if ball.is_integer() and abs(ball) < 2**20 else None


def _power(base: Number, exponent: Number) -> Number:
    if (times := _small_integer(exponent)) is not None:
        if isinstance(base, fmpq) and 0 < abs(times) * base.height_bits() <= _MOST_EXACT_BITS:
            return base**times if base != 0 or times > 0 else arb.nan()
        # Arb's own power is NaN for a ball around zero.
        result, square = arb(1), arb(base)
        for bit in reversed(f"{abs(times):b}"):
            result, square = (result * square if bit == "1" else result), square * square
        return result if times >= 0 else 1 / result
    if arb(base).is_zero() and exponent > 0:
        return arb(0)
    return _positive(arb(base)) ** arb(exponent)


def _sum(term: Expr, index: Symbol, first: Expr, last: Expr, point: _Values) -> Number:
    ends = [enclose(first, point), enclose(last, point)]
    if not all(end.is_integer() and abs(end) < 2**62 for end in ends):
        raise UndecidedError("a sum must run between integers")
    start, stop = (int(end.unique_fmpz() or 0) for end in ends)
    # A sum of sums has as many terms as the product of their lengths.
    if not 0 <= stop - start + 1 <= (2000 if term.has(sympy.Sum) else MOST_TERMS):
        raise UndecidedError("a sum runs backward or is too long")
    check_time()
    program = _program(term)
    total: Number = fmpq(0)
    for i in range(start, stop + 1):
        total = _finite(total + program({**point, index: fmpq(i)}))
    return total
