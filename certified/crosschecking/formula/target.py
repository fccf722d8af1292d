"""A formula, a function on balls or the root of an equation, as something to check against."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial

import sympy
from flint import arb
from sympy import Symbol

from certified.core.exact.balls import ball, ends
from certified.core.exact.precision import first_bits, working_precision
from certified.core.exact.rounding import Side
from certified.core.theorems.theorem import Values
from certified.crosschecking.formula.enclosing import (
    OnBalls,
    Point,
    enclosing,
    parameters_of,
    read_formula,
    root_at,
)
from certified.crosschecking.formula.variables import domain_of, holds, inputs_of, range_text
from certified.crosschecking.judge import DIGITS, inputs_text
from certified.crosschecking.targets import TINY, Case, Target
from certified.errors import InputError
from certified.lemmas.domain import Domain, finite_ends, others_than
from certified.lemmas.reader import plain_name
from certified.lemmas.verdict import UndecidedError
from certified.system.caller import worded

Enclosure = tuple[Fraction, Fraction]

_MOST_BITS = 9000
_BEYOND_FLOATS = 2**1024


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
            f"inputs such as {example} were left out ({len(self.undefined):,} in all): the "
            "formula is undefined there, is beyond every float, or could not be enclosed."
        ]

    def _by_symbol(self, values: Values) -> dict[Symbol, Fraction | int]:
        return {Symbol(item.name): values[item.keyword] for item in self.inputs}

    def _narrow(self, values: Values, digits: int) -> Enclosure | None:
        first = first_bits(digits)
        for bits in sorted({min(factor * first, _MOST_BITS) for factor in (1, 3, 18, 72)}):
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
        return None


def formula_target(formula: object, where: object, solve: object, side: Side) -> FormulaTarget:
    unknown = None if solve is None else Symbol(plain_name(str(solve)))
    evaluate: Callable[[Point], arb]
    if callable(formula) and not isinstance(formula, sympy.Basic):
        variables, text = parameters_of(formula), getattr(formula, "__name__", "a function")
        evaluate, ordered = OnBalls(formula, variables), True
    else:
        read, text = read_formula(formula, unknown), " ".join(str(formula).split())
        evaluate, variables, ordered = enclosing(read), read.variables, False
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
        evaluate, text = (
            partial(root_at, evaluate, unknown, domain),
            f"the root {unknown} of {text}",
        )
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
