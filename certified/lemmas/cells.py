"""A domain cut into cells, and the exact value of an expression on a cell.

On a cell each variable is at one end of its range, or strictly inside, where it is written in terms
of a new positive generator. An integer variable is treated as a real one, which only adds points.
Evaluation proves, as it goes, that every part of the expression is a well-defined real number.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import sympy
from flint import fmpq
from sympy import Expr, Symbol, oo
from sympy.core.function import AppliedUndef

from certified.lemmas import balls, signs
from certified.lemmas.algebra import Algebra
from certified.lemmas.domain import Domain, Range, integers
from certified.lemmas.expressions import branches, definition, is_whole, outer_sum, through_gamma
from certified.lemmas.functions import xlogx
from certified.lemmas.ratio import ONE, Ratio, constant
from certified.lemmas.signs import ANY, NEGATIVE, NOT_NEGATIVE, NOT_POSITIVE, POSITIVE, ZERO, Signs
from certified.lemmas.verdict import UndecidedError

_MOST_TERMS_WRITTEN_OUT = 1000
_ANY_INDEX = sympy.Dummy()


@dataclass(frozen=True)
class _KnownSum:
    key: object
    last: Ratio
    value: Ratio


@dataclass(frozen=True)
class Cell:
    algebra: Algebra = field(default_factory=Algebra)
    values: Mapping[Symbol, Ratio] = field(default_factory=dict)
    whole: frozenset[Symbol] = frozenset()
    sums: list[_KnownSum] = field(default_factory=list)
    smooth_in: Symbol | None = None
    """If given, evaluation also proves that the expression is smooth in this variable."""
    owed: list[tuple[Expr, bool]] | None = None
    """If given, a sign that evaluation needs and cannot show is assumed, and noted here for the
    caller to prove. Each is an expression that is ≥ 0, and whether it is also > 0."""
    _read: dict[Expr, Ratio] = field(default_factory=dict, init=False)

    def split(self, variable: Symbol, span: Range, coarse: bool = False) -> Iterator["Cell"]:
        """Cells that together hold every point of this one, with `variable` anywhere in `span`.

        If `coarse`, the whole line is one cell. Otherwise it is cut at 0.
        """
        low = None if span.low == -oo else self.value(span.low)
        high = None if span.high == oo else self.value(span.high)
        width = ANY if low is None or high is None else self.algebra.sign(high - low)
        if width == NEGATIVE or (width <= NOT_POSITIVE and not (span.has_low and span.has_high)):
            return
        if low is not None and span.has_low:
            yield self._fork()._bind(variable, low, span.whole)
        if width <= NOT_POSITIVE:
            return
        if high is not None and span.has_high:
            yield self._fork()._bind(variable, high, span.whole)
        inside = self._fork()
        if coarse and low is None and high is None:
            yield inside._bind(variable, inside.algebra.generator(ANY), span.whole)
            return
        u = inside.algebra.generator(POSITIVE)
        if low is not None and high is not None:
            values = [(low + high * u) / (ONE + u)]
        elif low is not None:
            values = [low + u]
        else:
            values = [-u, constant(0), u] if high is None else [high - u]
        for value in values:
            yield inside._fork()._bind(variable, value, span.whole)

    def sign(self, expression: Expr) -> Signs:
        return self.algebra.sign(self.value(expression))

    def value(self, expression: Expr) -> Ratio:
        if expression.is_Rational:
            return constant(fmpq(expression.p, expression.q))
        if isinstance(expression, Symbol):
            return self.values[expression]
        if expression not in self._read:
            value = self._compound(expression)
            if len(value.known) > 1 and not expression.free_symbols:
                value = value.having(balls.sign_of_constant(expression))
            self._read[expression] = value
        return self._read[expression]

    def _compound(self, expression: Expr) -> Ratio:
        algebra, parts = self.algebra, expression.args
        if quotient := through_gamma(expression):
            for part in parts:
                self.value(part)
            above, below = (
                math.prod((algebra.gamma(self._needing(POSITIVE, z)) for z in side), start=ONE)
                for side in quotient
            )
            return above / below
        if (meaning := definition(expression)) is not None:
            for part in parts:
                self.value(part)
            return self.value(meaning)
        if branches(expression):
            return self._branch(expression)
        match expression:
            case sympy.Add():
                return sum((self.value(part) for part in parts), start=constant(0))
            case sympy.Mul():
                return math.prod((self.value(part) for part in parts), start=ONE)
            case sympy.Pow():
                return self._power(*parts)
            case sympy.exp():
                return algebra.exp(self.value(parts[0]))
            case sympy.log() if len(parts) == 1:
                return algebra.log(self._needing(POSITIVE, parts[0]))
            case sympy.loggamma():
                return algebra.log(algebra.gamma(self._needing(POSITIVE, parts[0])))
            case xlogx():
                if not self._moves(expression) and self.sign(parts[0]) == ZERO:
                    return constant(0)
                x = self._needing(POSITIVE, parts[0])
                return x * algebra.log(x)
            case sympy.erf() | sympy.atan():
                return self._odd(expression.func, self.value(parts[0]))
            case sympy.sin() | sympy.cos():
                # These are the cosine and sine of half the angle, which are never both 0.
                c, s = (algebra.opaque((f, self.value(parts[0])), ANY) for f in ("cos", "sin"))
                top = constant(2) * c * s if isinstance(expression, sympy.sin) else c**2 - s**2
                return top / (c**2 + s**2)
            case sympy.Sum():
                return self._sum(*outer_sum(expression))
            case AppliedUndef():
                if self._moves(expression):
                    raise UndecidedError(f"{expression} need not be smooth")
                declared = expression.func.default_assumptions
                known = NOT_NEGATIVE if declared.get("nonnegative") else ANY
                key = (expression.func, [self.value(part) for part in parts])
                return algebra.opaque(key, POSITIVE if declared.get("positive") else known)
            case sympy.E:
                return algebra.exp(ONE)
            case sympy.pi | sympy.EulerGamma:
                return algebra.opaque(expression, POSITIVE)
        raise UndecidedError(f"the kit has no rule for {expression}")

    def _power(self, base: Expr, exponent: Expr) -> Ratio:
        power = self.value(exponent)
        times = power.integer()
        if times is not None and is_whole(exponent, self.whole):
            return (self.value(base) if times >= 0 else self._nonzero(base)) ** times
        # Only these two cases are continuous. 0**x at x = 0 is not.
        if self.algebra.sign(power) == POSITIVE and not self._moves(base, exponent):
            value = self._needing(NOT_NEGATIVE, base)
        else:
            value = self._needing(POSITIVE, base)
        if (fraction := power.rational()) is not None:
            return self.algebra.power(value, fraction)
        if value.known == ZERO:
            return constant(0)
        return self.algebra.exp(power * self.algebra.log(self._needing(POSITIVE, base)))

    def _branch(self, expression: Expr) -> Ratio:
        if self._moves(expression):
            raise UndecidedError(f"{expression} need not be smooth")
        side = constant(-1 if isinstance(expression, sympy.Min) else 1)
        values = [side * self.value(part) for part in branches(expression)]
        for value in values:
            if all(self.algebra.sign(value - other) <= NOT_NEGATIVE for other in values):
                return side * value
        each = [self.algebra.sign(value) for value in values]
        known = frozenset(sign for sign in ANY if sign >= max(map(min, each)))
        known &= NOT_NEGATIVE if isinstance(expression, sympy.Abs) else ANY
        return side * self.algebra.opaque((sympy.Max, values), known)

    def _odd(self, function: object, x: Ratio) -> Ratio:
        """An odd function that has the sign of its argument."""
        known = self.algebra.sign(x)
        if known == ZERO:
            return constant(0)
        if x.top.leading_coefficient() < 0:
            return -self._odd(function, -x)
        return self.algebra.opaque((function, x), known)

    def _sum(self, term: Expr, index: Symbol, first: Expr, last: Expr) -> Ratio:
        """Short sums are written out. Sums whose ends differ by a few terms share a generator."""
        if not (is_whole(first, self.whole) and is_whole(last, self.whole)):
            raise UndecidedError(f"a sum must run between integers, not from {first} to {last}")
        start, end = self.value(first), self.value(last)
        length = self._needing(NOT_NEGATIVE, last - first + 1)
        # What a term needs is about its index, so it cannot be owed on the domain.
        within = replace(self, owed=None)

        def terms(begin: Ratio, count: int) -> Ratio:
            if count > _MOST_TERMS_WRITTEN_OUT:
                raise UndecidedError(f"a sum of {count} terms is too long to write out")
            cells = (within._bind(index, begin + constant(i), whole=True) for i in range(count))
            return sum((cell.value(term) for cell in cells), start=constant(0))

        if (count := length.integer()) is not None:
            return terms(start, count)
        term_signs = [cell.sign(term) for cell in within.split(index, integers(first, last))]
        known = signs.of_sum(term_signs).union(*term_signs, length.known & ZERO)
        outer = {name: self.values[name] for name in term.free_symbols - {index}}
        key = (term.xreplace({index: _ANY_INDEX}), start, outer)
        for other in self.sums:
            if other.key == key and (shift := (end - other.last).integer()) is not None:
                if shift >= 0:
                    return (other.value + terms(other.last + ONE, shift)).having(known)
                return (other.value - terms(end + ONE, -shift)).having(known)
        self.sums.append(_KnownSum(key, end, self.algebra.generator(known)))
        return self.sums[-1].value

    def _needing(self, allowed: Signs, expression: Expr) -> Ratio:
        value = self.value(expression)
        known = self.algebra.sign(value)
        if not known <= allowed:
            if self.owed is None or not known & allowed:
                relation = ">" if allowed == POSITIVE else "≥"
                raise UndecidedError(f"could not show that {expression} {relation} 0 throughout")
            self.owed.append((expression, allowed == POSITIVE))
        return value.having(known & allowed)

    def _nonzero(self, expression: Expr) -> Ratio:
        value = self.value(expression)
        known = self.algebra.sign(value)
        if 0 in known:
            if self.owed is None or known == ZERO:
                raise UndecidedError(f"could not show that the divisor {expression} is never 0")
            self.owed.append((expression**2, True))
        return value.having(known - ZERO)

    def _moves(self, *expressions: Expr) -> bool:
        return any(self.smooth_in in expression.free_symbols for expression in expressions)

    def _fork(self) -> "Cell":
        return replace(self, algebra=self.algebra.copy(), sums=self.sums.copy())

    def _bind(self, variable: Symbol, value: Ratio, whole: bool) -> "Cell":
        whole_now = self.whole | {variable} if whole else self.whole
        return replace(self, values={**self.values, variable: value}, whole=whole_now)


def cells(domain: Domain, smooth_in: Symbol | None = None, coarse: bool = False) -> list[Cell]:
    found = [Cell(smooth_in=smooth_in)]
    for variable, span in domain.items():
        found = [part for cell in found for part in cell.split(variable, span, coarse)]
    return found
