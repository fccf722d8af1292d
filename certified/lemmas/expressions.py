"""Reading sympy expressions without asking sympy to judge them."""

from collections.abc import Callable, Container
from functools import lru_cache

import sympy
from sympy import Expr, Symbol, exp, log, sqrt

from certified.errors import InputError

_TERM = sympy.Dummy("k")
_DEFINITIONS: dict[object, Callable[..., Expr]] = {
    sympy.sinh: lambda x: (exp(x) - exp(-x)) / 2,
    sympy.cosh: lambda x: (exp(x) + exp(-x)) / 2,
    sympy.tanh: lambda x: 1 - 2 / (exp(2 * x) + 1),
    sympy.coth: lambda x: 1 + 2 / (exp(2 * x) - 1),
    sympy.sech: lambda x: 2 / (exp(x) + exp(-x)),
    sympy.csch: lambda x: 2 / (exp(x) - exp(-x)),
    sympy.asinh: lambda x: log(x + sqrt(x**2 + 1)),
    sympy.acosh: lambda x: log(x + sqrt(x**2 - 1)),
    sympy.atanh: lambda x: (log(1 + x) - log(1 - x)) / 2,
    sympy.tan: lambda x: sympy.sin(x) / sympy.cos(x),
    sympy.erfc: lambda x: 1 - sympy.erf(x),
    sympy.harmonic: lambda n, order=1: sympy.Sum(_TERM**-order, (_TERM, 1, n)),
}


def exact(value: object) -> Expr:
    """`value` as a sympy expression. Floats, text and truth values are refused."""
    try:
        expression = sympy.sympify(value, strict=True)
    except sympy.SympifyError:
        expression = None
    if not isinstance(expression, Expr) or expression.is_commutative is False:
        raise InputError(f"expected a number or a sympy expression, got {value!r}")
    if expression.has(sympy.Float):
        raise InputError(f"{value} holds a float; write an exact number such as Rational(1, 2)")
    return expression


def is_whole(expression: Expr, whole_variables: Container[Symbol]) -> bool:
    """Whether `expression` is a polynomial with integer coefficients in integer variables."""
    if expression.is_Add or expression.is_Mul:
        return all(is_whole(part, whole_variables) for part in expression.args)
    if expression.is_Pow:
        base, exponent = expression.args
        return bool(exponent.is_Integer and exponent.p >= 0) and is_whole(base, whole_variables)
    return bool(expression.is_Integer) or expression in whole_variables


def outer_sum(total: Expr) -> tuple[Expr, Symbol, Expr, Expr]:
    """The term, the index and the two limits. sympy stores nested sums as one."""
    *inner, (index, first, last) = total.limits
    return (sympy.Sum(total.function, *inner) if inner else total.function), index, first, last


def definition(expression: Expr) -> Expr | None:
    """A function in terms of simpler ones. sympy may cancel a part of its arguments on the way."""
    define = _DEFINITIONS.get(expression.func)
    return None if define is None else define(*expression.args)


def branches(expression: Expr) -> list[Expr]:
    """The values of which Abs and Max take the largest, and Min the least."""
    if isinstance(expression, sympy.Abs):
        return [expression.args[0], -expression.args[0]]
    return list(expression.args) if isinstance(expression, sympy.Max | sympy.Min) else []


@lru_cache(maxsize=2**14)
def derivative(expression: Expr, x: Symbol) -> Expr:
    """As sympy's, where the expression is smooth, without its slow questions about each part."""
    parts = expression.args
    if not expression.has(x) or not parts:
        return sympy.S(int(expression == x))
    if expression.is_Add:
        return sympy.Add(*(derivative(part, x) for part in parts))
    if expression.is_Mul:
        moving = [i for i, part in enumerate(parts) if part.has(x)]
        terms = (sympy.Mul(*parts[:i], derivative(parts[i], x), *parts[i + 1 :]) for i in moving)
        return sympy.Add(*terms)
    if expression.is_Pow and not expression.exp.has(x):
        return parts[1] * parts[0] ** (parts[1] - 1) * derivative(parts[0], x)
    if isinstance(expression, exp | log):
        return expression.fdiff() * derivative(parts[0], x)
    return expression.diff(x)


def through_gamma(expression: Expr) -> tuple[list[Expr], list[Expr]] | None:
    """The arguments of Γ above and below the line, if `expression` is such a quotient."""
    match expression.func, expression.args:
        case sympy.gamma, (x,):
            return [x], []
        case sympy.factorial, (n,):
            return [n + 1], []
        case sympy.binomial, (n, k):
            return [n + 1], [k + 1, n - k + 1]
        case sympy.RisingFactorial, (x, n):
            return [x + n], [x]
    return None
