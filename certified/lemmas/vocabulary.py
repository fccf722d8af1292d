"""The functions that text may name, built so that sympy neither hangs nor hides where they fail."""

from collections.abc import Callable, Iterator
from functools import partial

import sympy
from flint import arb
from sympy import Expr, Pow, S

from certified.core.exact.numbers import MAX_EXPONENT
from certified.core.exact.precision import working_precision
from certified.errors import InputError
from certified.lemmas.balls import BITS, enclose
from certified.lemmas.functions import kl, xi, xlogx
from certified.lemmas.verdict import UndecidedError

CONSTANTS = {"e": sympy.E, "pi": sympy.pi}

_MOST_BITS = 34_000  # a little over 10**MAX_EXPONENT
_MOST_ROOT_BITS = 1100  # sympy tries to factorise what is under a root
_MOST_EXPANDED = 200  # sympy works out a factorial or a sum of constant length
_MOST_PARTS = 10_000


def power(base: Expr, exponent: Expr) -> Expr:
    """sympy raises each number in a product to a power, and takes exp(n ln b) to be bⁿ."""
    numbers = exponent.atoms(sympy.Rational)
    reach = max((max(abs(number.p), number.q) for number in numbers), default=1)
    bits = _bits(base) + sum(_bits(part.args[0]) for part in exponent.atoms(sympy.log))
    rooted = any(number.q > 1 for number in numbers)
    if bits * reach > _MOST_BITS or (rooted and bits > _MOST_ROOT_BITS):
        raise InputError("has too many digits to be worked out exactly")
    return base**exponent


def _bits(base: Expr) -> int:
    if base.is_Rational:
        return int(max(abs(base.p), base.q).bit_length() - 1)
    if base.is_Pow or isinstance(base, sympy.exp):
        root, exponent = base.as_base_exp()
        reach = max((max(abs(n.p), n.q) for n in exponent.atoms(sympy.Rational)), default=1)
        logs = sum(_bits(part.args[0]) for part in exponent.atoms(sympy.log))
        return (_bits(root) + logs) * int(reach)
    return sum(map(_bits, base.args)) if base.is_Mul else 0


def _as_written(function: Callable[..., Expr], *arguments: Expr) -> Expr:
    """Worked out for small counts only. Elsewhere sympy is slow, or goes by complex numbers."""
    small = all(x.is_Integer and 0 <= x <= _MOST_EXPANDED for x in arguments)
    return function(*arguments, evaluate=small)


def _xi(m: Expr) -> Expr:
    if m.is_number and not (m.is_Integer and m <= _MOST_EXPANDED):
        raise InputError(f"needs a whole number up to {_MOST_EXPANDED}, or a variable")
    return xi(m)


def _logarithm(x: Expr, base: Expr = sympy.E) -> Expr:
    return sympy.log(x) / sympy.log(base)


_PLAIN: tuple[str, ...] = ("sinh", "cosh", "tanh", "asinh", "acosh", "atanh", "erf", "erfc")
_PLAIN += ("sin", "cos", "tan", "atan", "floor", "ceiling")
_COUNTING = ("harmonic", "factorial", "gamma", "loggamma")
# Each function, with how many arguments it takes. None is two or more.
FUNCTIONS: dict[str, tuple[Callable[..., Expr], int | None]] = {
    "exp": (partial(power, sympy.E), 1),
    "expm1": (lambda x: power(sympy.E, x) - 1, 1),
    "log": (sympy.log, 1),
    "ln": (sympy.log, 1),
    "log1p": (lambda x: sympy.log(1 + x), 1),
    "log2": (lambda x: _logarithm(x, S(2)), 1),
    "log10": (lambda x: _logarithm(x, S(10)), 1),
    "sqrt": (lambda x: power(x, S.Half), 1),
    "abs": (partial(_as_written, sympy.Abs), 1),
    "max": (partial(_as_written, sympy.Max), None),
    "min": (partial(_as_written, sympy.Min), None),
    **{name: (partial(_as_written, getattr(sympy, name)), 1) for name in _PLAIN + _COUNTING},
    "binomial": (partial(_as_written, sympy.binomial), 2),
    "xlogx": (xlogx, 1),
    "kl": (kl, 2),
    "xi": (_xi, 1),
}


def demands_of_call(name: str, arguments: list[Expr]) -> list[Expr]:
    """Expressions that are all defined only where this call is."""
    x = arguments[0]
    match name:
        case "log" | "ln" | "log2" | "log10":
            return [sympy.log(x, evaluate=False)]
        case "log1p":
            return [sympy.log(1 + x, evaluate=False)]
        case "sqrt":
            return list(demands_of_power(x, S.Half))
        case "xlogx":
            return [xlogx(x, evaluate=False)]
        case "kl":
            q, p = arguments
            shares = [xlogx(share, evaluate=False) for share in (q, 1 - q)]
            return shares + [sympy.log(share, evaluate=False) for share in (p, 1 - p)]
        case "xi":
            return [sympy.log(x, evaluate=False), *([] if x.is_number else [xi(x)])]
        case (
            "binomial" | "gamma" | "loggamma" | "acosh" | "atanh" | "tan" | "harmonic" | "factorial"
        ):
            return [getattr(sympy, name)(*arguments, evaluate=False)]
    return []


def demands_of_power(base: Expr, exponent: Expr) -> Iterator[Expr]:
    if not exponent.is_Rational:
        if not (base == sympy.E or (base.is_Rational and base > 0)):
            yield Pow(base, exponent, evaluate=False)
        return
    if not exponent.is_Integer:
        scale, rest = base.as_coeff_Mul()
        yield Pow(rest if scale > 0 else base, S.Half, evaluate=False)
    if exponent < 0:
        for factor in sympy.Mul.make_args(base):
            root, times = factor.as_base_exp()
            if root != sympy.E:
                yield Pow(root if times.is_Rational else factor, -1, evaluate=False)


def demands_within(expression: Expr) -> set[Expr]:
    """Those that hold wherever the kit takes `expression` to be defined."""
    found: set[Expr] = set()
    parts = sympy.preorder_traversal(expression)
    for part in parts:
        if isinstance(part, sympy.Sum):
            found.add(part)
            parts.skip()  # it may have no terms
        elif part.is_Pow:
            found.update(demands_of_power(*part.args))
        elif isinstance(part, sympy.Function):
            found.add(part)
    return found


def check_size(expression: Expr) -> None:
    for count, part in enumerate(sympy.preorder_traversal(expression)):
        if count > _MOST_PARTS:
            raise InputError("is too long when it is written out")
        if part.is_Rational and _bits(part) > _MOST_BITS:
            raise InputError("has too many digits to be worked out exactly")


def check_constant(constant: Expr) -> None:
    """sympy evaluates a constant to learn its sign, which never ends for exp(exp(exp(99)))."""
    try:
        with working_precision(BITS):
            size, limit = abs(enclose(constant, {})), arb(10) ** (MAX_EXPONENT + 1)
            if not size < limit or (size > 0 and size * limit < 1):
                raise InputError(f"is beyond the limit of 1e±{MAX_EXPONENT}")
    except UndecidedError:
        raise InputError("is not defined, or cannot be shown to be") from None
