"""Text, a sympy expression or a function on balls, as a function from a point to a ball."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction

import sympy
from flint import arb
from sympy import Symbol

from certified.core.exact.balls import ball
from certified.core.exact.numbers import shown
from certified.core.exact.precision import working_precision
from certified.core.inequalities import moment
from certified.core.theorems.inputs import MAX_COUNT
from certified.crosschecking.formula.roots import Span, root
from certified.crosschecking.formula.variables import plain
from certified.crosschecking.subject import describe
from certified.errors import InputError
from certified.lemmas.balls import BITS, enclose
from certified.lemmas.domain import Domain
from certified.lemmas.expressions import exact
from certified.lemmas.functions import xi
from certified.lemmas.parsing import Formula, parse_claim, parse_expression
from certified.lemmas.reader import plain_name
from certified.lemmas.verdict import UndecidedError
from certified.system.caller import worded

Point = Mapping[Symbol, arb]

_CHECKED_CALLS = 20


def read_formula(formula: object, unknown: Symbol | None) -> Formula:
    """An equation is read as the difference of its sides."""
    if isinstance(formula, str) and "=" not in formula:
        return parse_expression(formula)
    if isinstance(formula, str):
        claim = parse_claim(formula)
        (left, sign, right), *more = claim.relations
        if more or sign != "=" or unknown is None:
            raise _not_an_equation()
        # A term that both sides have must still be defined.
        return Formula(sympy.Add(left, -right, evaluate=False), claim.hidden)
    if isinstance(formula, sympy.Eq):
        if unknown is None:
            raise _not_an_equation()
        formula = formula.lhs - formula.rhs
    expression = exact(formula)
    renamed = plain(expression)
    if len(renamed.free_symbols) != len(expression.free_symbols):
        raise InputError(f"two different symbols of {shown(formula)} have the same name")
    return Formula(renamed)


def _not_an_equation() -> InputError:
    advice = worded(command="--solve p", python='solve="p"')
    return InputError(f"give a formula, or one equation, with =, and its unknown, as in {advice}")


def enclosing(formula: Formula) -> Callable[[Point], arb]:
    """ξ(m) is a sum of m terms to sympy, so each is replaced by the core's closed form."""
    parts = sympy.Tuple(*formula.hidden, formula.value)
    sums = [total for total in parts.atoms(sympy.Sum) if total == xi(total.limits[-1][2])]
    names = {total: sympy.Dummy() for total in sums if total.free_symbols <= parts.free_symbols}
    counts = {name: total.limits[-1][2] for total, name in names.items()}
    with sympy.evaluate(False):
        *hidden, value = parts.xreplace(names)

    def evaluate(point: Point) -> arb:
        point = {**point, **{name: _xi(enclose(m, point)) for name, m in counts.items()}}
        for part in hidden:
            enclose(part, point)
        return enclose(value, point)

    return evaluate


def _xi(count: arb) -> arb:
    if not (count.is_integer() and count >= 1 and count <= MAX_COUNT):
        raise UndecidedError("xi needs a whole number")
    return moment.xi(int(count.unique_fmpz() or 0))


def root_at(gap: Callable[[Point], arb], unknown: Symbol, domain: Domain, point: Point) -> arb:
    span = domain[unknown]
    low, high = (None if end.is_infinite else enclose(end, point) for end in (span.low, span.high))
    if low is not None and high is not None and low > high:
        raise UndecidedError("the unknown's range is empty")
    return root(lambda x: gap({**point, unknown: x}), Span(low, high))


def parameters_of(function: Callable[..., object]) -> list[Symbol]:
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        raise InputError("the formula must be a function with named arguments") from None
    needed = [item for item in parameters if item.default is item.empty]
    if any(item.kind not in (item.POSITIONAL_ONLY, item.POSITIONAL_OR_KEYWORD) for item in needed):
        raise InputError("the formula must take each variable as a plain argument")
    return [Symbol(plain_name(item.name)) for item in needed]


class OnBalls:
    """The user's function, which is trusted to enclose, but is first tested for the usual slip."""

    def __init__(self, function: Callable[..., object], variables: Sequence[Symbol]) -> None:
        self._function, self._variables, self._calls = function, variables, 0

    def __call__(self, point: Point) -> arb:
        arguments = [point[x] for x in self._variables]
        value = self._value(arguments)
        self._calls += 1
        for at in range(len(arguments) if self._calls <= _CHECKED_CALLS else 0):
            self._check(arguments, at)
        return value

    def _value(self, arguments: list[arb]) -> arb:
        try:
            value = self._function(*arguments)
        except ZeroDivisionError:
            value = arb.nan()
        except Exception as error:
            raise InputError(f"the formula raised {describe(error)}") from None
        if isinstance(value, int | Fraction):
            value = ball(value)
        if not isinstance(value, arb):
            raise InputError(f"the formula must return a flint.arb, not a {type(value).__name__}")
        if not value.is_finite():
            raise UndecidedError("the formula may be undefined")
        return value

    def _check(self, arguments: list[arb], at: int) -> None:
        """`math.log(ball)` runs, but loses the radius. A wide ball then misses a point's value."""
        x = arguments[at]
        step = abs(x.mid()) / 2**30
        try:
            with working_precision(BITS):
                wide, moved = (
                    self._value([*arguments[:at], other, *arguments[at + 1 :]])
                    for other in (x + arb(0, 2 * step), x + step)
                )
        except (InputError, UndecidedError):
            return
        if not wide.overlaps(moved):
            raise InputError(
                f"the formula turns the ball {self._variables[at]} into a float. Use its methods, "
                "such as x.log() and x.max(y), and not math, numpy, min or max"
            )
