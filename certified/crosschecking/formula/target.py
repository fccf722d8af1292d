"""A formula, a function on balls or the root of an equation, as something to check against."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial

import sympy
from flint import arb
from sympy import Symbol

from certified.core.exact.balls import ball, ends
from certified.core.exact.numbers import shown
from certified.core.exact.precision import first_bits, working_precision
from certified.core.exact.rounding import Side
from certified.core.theorems.theorem import Values
from certified.crosschecking.formula.roots import Span, root
from certified.crosschecking.formula.variables import domain_of, holds, inputs_of, plain, range_text
from certified.crosschecking.judge import DIGITS, inputs_text
from certified.crosschecking.subject import describe
from certified.crosschecking.targets import TINY, Case, Target
from certified.errors import InputError
from certified.lemmas.balls import BITS, enclose
from certified.lemmas.domain import Domain, finite_ends, others_than
from certified.lemmas.expressions import exact
from certified.lemmas.parsing import Formula, parse_claim, parse_expression, plain_name
from certified.lemmas.verdict import UndecidedError
from certified.system.caller import worded

Point = Mapping[Symbol, arb]
Enclosure = tuple[Fraction, Fraction]

_MOST_BITS = 10_000
_BEYOND_FLOATS = 2**1024
_CHECKED_CALLS = 20


@dataclass(frozen=True)
class FormulaTarget(Target):
    """`evaluate` takes a `Point`. The inputs at which it gave no ball gather in `undefined`."""

    domain: Domain = field(default_factory=dict)
    where: Mapping[str, object] = field(default_factory=dict)
    undefined: set[Case] = field(default_factory=set)
    known: dict[Case, Enclosure] = field(default_factory=dict)

    def exact(self, case: Case) -> Values:
        values = super().exact(case)
        if case not in self.known and not holds(self.domain, self._by_symbol(values)):
            raise InputError("the inputs are outside their ranges")
        return values

    def allows(self, case: Case) -> bool:
        if case not in self.known and case not in self.undefined and super().allows(case):
            if enclosure := self._narrow(self.exact(case), DIGITS[0]):
                self.known[case] = enclosure
            else:
                self.undefined.add(case)
        return case in self.known

    def enclosure(self, values: Values, digits: int) -> Enclosure:
        case = tuple(values.values())
        if not self.allows(case):
            raise InputError("the formula is not defined, or is beyond every float")
        return (digits > DIGITS[0] and self._narrow(values, digits)) or self.known[case]

    def notes(self) -> list[str]:
        if not self.undefined:
            return []
        example = inputs_text(self, min(self.undefined, key=lambda case: (len(repr(case)), case)))
        return [
            f"{len(self.undefined):,} inputs, such as {example}, were left out: the formula is "
            "undefined there, is beyond every float, or could not be enclosed."
        ]

    def _by_symbol(self, values: Values) -> dict[Symbol, Fraction | int]:
        return {Symbol(item.name): values[item.keyword] for item in self.inputs}

    def _narrow(self, values: Values, digits: int) -> Enclosure | None:
        bits = first_bits(digits)
        while bits <= _MOST_BITS:
            with working_precision(bits), suppress(UndecidedError):
                try:
                    value = self.evaluate({x: ball(v) for x, v in self._by_symbol(values).items()})
                except InputError as error:
                    case = tuple(values.values())
                    raise InputError(f"at {inputs_text(self, case)}, {error}") from None
                assert isinstance(value, arb)
                if abs(value) > _BEYOND_FLOATS:
                    return None
                if abs(value) < ball(TINY) and not value.is_zero():
                    return TINY * (1 if value > 0 else -1), TINY * (-1 if value < 0 else 1)
                if value.is_finite() and value.rel_accuracy_bits() >= 3.4 * digits + 3:
                    return ends(value)
            bits *= 2
        return None


def formula_target(formula: object, where: object, solve: object, side: Side) -> FormulaTarget:
    unknown = None if solve is None else Symbol(plain_name(str(solve)))
    evaluate: Callable[[Point], arb]
    if callable(formula) and not isinstance(formula, sympy.Basic):
        variables, text = _parameters(formula), getattr(formula, "__name__", "a function")
        evaluate, ordered = _OnBalls(formula, variables), True
    else:
        read, text = _read(formula, unknown), " ".join(str(formula).split())
        evaluate, variables, ordered = partial(_value, read), read.variables, False
    domain = domain_of(where, unknown)
    if missing := [x for x in variables if x not in domain]:
        example = f'"0 < {missing[0]} <= 1"'
        advice = worded(command=f"--where {example}", python=f"where={example}")
        raise InputError(f"{missing[0]} needs a range, such as {advice}")
    limiting = {
        x for span in domain.values() for end in finite_ends(span) for x in end.free_symbols
    }
    if extra := [x for x in domain if x not in {*variables, *limiting}]:
        raise InputError(f"{extra[0]} is given a range, but the formula does not use it")
    ranges = tuple(map(range_text, domain.items()))
    variables = [*(variables if ordered else ()), *domain]
    if unknown is not None:
        if unknown not in domain or domain[unknown].whole:
            raise InputError(f"the unknown {unknown} must be a real variable of the equation")
        evaluate, text = partial(_root, evaluate, unknown, domain), f"the root {unknown} of {text}"
        domain = others_than(unknown, domain)
    if not (variables := [x for x in dict.fromkeys(variables) if x != unknown]):
        raise InputError("the formula has no variable to try values of")
    inputs, narrowing = inputs_of(variables, domain)
    # A fixed input is the nearest float, which its range need not hold.
    fixed = {x for x, span in domain.items() if span.low == span.high and span.low.is_number}
    return FormulaTarget(
        text,
        text,
        tuple(inputs),
        evaluate,
        side,
        ceiling=None,
        noise=2**-1022,  # The formula's scale is not known, so only a relative error is rounding.
        signed=True,
        ordered=ordered or len(inputs) == 1,
        domain={x: span for x, span in domain.items() if x not in fixed},
        where=narrowing,
        ranges=ranges,
    )


def _read(formula: object, unknown: Symbol | None) -> Formula:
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
    return InputError(f"give a formula, or one equation with its unknown, as in {advice}")


def _value(formula: Formula, point: Point) -> arb:
    for part in formula.hidden:
        enclose(part, point)
    return enclose(formula.value, point)


def _root(gap: Callable[[Point], arb], unknown: Symbol, domain: Domain, point: Point) -> arb:
    span = domain[unknown]
    low, high = (None if end.is_infinite else enclose(end, point) for end in (span.low, span.high))
    if low is not None and high is not None and low > high:
        raise UndecidedError("the unknown's range is empty")
    return root(lambda x: gap({**point, unknown: x}), Span(low, high))


def _parameters(function: Callable[..., object]) -> list[Symbol]:
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        raise InputError("the formula must be a function with named arguments") from None
    needed = [item for item in parameters if item.default is item.empty]
    if any(item.kind not in (item.POSITIONAL_ONLY, item.POSITIONAL_OR_KEYWORD) for item in needed):
        raise InputError("the formula must take each variable as a plain argument")
    return [Symbol(plain_name(item.name)) for item in needed]


class _OnBalls:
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
