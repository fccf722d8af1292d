"""Ways to rewrite a gap that keep its sign: by factors, by dividing, by logarithms and powers."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache

import sympy
from flint import fmpq_mpoly
from flint.utils.flint_exceptions import DomainError
from sympy import Expr, Rational, S, Symbol

from certified.errors import InputError
from certified.lemmas import steps
from certified.lemmas.goal import Goal, Step
from certified.lemmas.ratio import GENERATORS, RING, Ratio
from certified.lemmas.search.floats import Sample
from certified.lemmas.search.forms import Form, coefficients
from certified.lemmas.verdict import UndecidedError

# What sympy, FLINT and the steps raise on an expression that leads nowhere.
DEAD_ENDS: tuple[type[Exception], ...] = (UndecidedError, InputError, ArithmeticError, LookupError)
DEAD_ENDS += (ValueError, TypeError, RecursionError, NotImplementedError, DomainError)
COUNTS = (sympy.Sum, sympy.harmonic, sympy.factorial, sympy.binomial, sympy.gamma)
"""Functions that have no slope in the kit."""


class Move:
    """Steps, each applied to the last goal of the one before. A free move loses nothing."""

    def __init__(
        self, cost: int, *chain: Step, final: bool = False, uses: Mapping[Expr, Step] | None = None
    ) -> None:
        self.cost, self.chain = cost, chain
        self.final = final
        """Whether no other move need be tried, if this one applies."""
        self.uses = uses or {}
        """By gap: the step for a goal that the chain leaves."""


def guarded(moves: Iterator[Move]) -> Iterator[Move]:
    """One kind of move may fail without taking the later kinds with it."""
    with suppress(*DEAD_ENDS):
        yield from moves


@lru_cache(maxsize=2**14)
def size(expression: Expr) -> int:
    return 1 + sum(map(size, expression.args))


class Shapes:
    """The gap as a product of plain factors of one sign, and a `core` that holds the difficulty."""

    def __init__(self, goal: Goal, sample: Sample) -> None:
        self.goal, self.sample = goal, sample
        self.form = form = Form(goal.gap, sample)
        self.changing: list[Expr] = []
        """Factors that take both signs."""
        self._plain: list[tuple[Expr, int]] = []
        hard, mixed, scale = [], RING.constant(1), S.One
        for polynomial, side in ((form.value.top, 1), (form.value.bottom, -1)):
            number, factors = polynomial.factor()
            scale *= Rational(str(number)) ** side
            for factor, times in factors:
                written = form.written(factor)
                sign, k = sample.sign(written), int(times) * side
                scale *= (sign or 1) ** (k % 2)
                if not sign and k > 0:
                    self.changing.append(written)
                if not sign and k > 0 and k % 2:
                    mixed *= factor**k
                elif k == 1 and not self._is_plain(factor):
                    hard.append(sign * factor)
                else:
                    self._plain.append(((sign or 1) * written, k))
        if not mixed.is_one():
            hard.append(mixed if scale > 0 else -mixed)
        self._plain.append((abs(scale), 1))
        self.core = hard[0] if len(hard) == 1 else form.value.top * (1 if scale > 0 else -1)
        parts = [form.written(part) for part in hard]
        self.factoring = Step(steps.by_products, [*self._plain, *((part, 1) for part in parts)])
        self.simpler = self._is_simpler(parts)
        if len(hard) != 1 and not self.simpler:
            self.core = form.value.top * (sample.sign(form.written(form.value.top)) or 1)
            self._plain = [(form.written(form.value.bottom * _side(self.core, form.value.top)), -1)]

    def _is_plain(self, factor: fmpq_mpoly) -> bool:
        has_function = bool(self.form.functions_of(None, factor))
        return len(factor) == 1 or (factor.total_degree() == 1 and not has_function)

    def _is_simpler(self, parts: list[Expr]) -> bool:
        """Whether factoring leaves several goals, or one without some variable or awkward term."""
        gap = self.goal.gap
        if len(parts) != 1:
            return len(self._plain) + len(parts) > 2 or any(k != 1 for _, k in self._plain)
        loses_counts = gap.has(*COUNTS) and not parts[0].has(*COUNTS)
        return bool(loses_counts or parts[0].free_symbols < gap.free_symbols)

    def tidied(self) -> Expr | None:
        """The gap with its like terms together, if that makes it much shorter."""
        tidy = self.form.collected(self.form.value, None)
        return tidy if size(tidy) < 0.7 * size(self.goal.gap) else None

    def along(self, x: Symbol) -> Iterator[tuple[Expr, list[Step]]]:
        """Gaps with the sign of this one, whose slopes in x may be simpler, and the steps there."""
        form, seen = self.form, list[Ratio]()
        for divisor in self._divisors(x):
            value = form.value if divisor is None else Ratio(self.core) / Ratio(divisor)
            if any(self._is_multiple(value, other, x) for other in seen):
                continue
            if divisor is None or self._is_multiple(value, form.value, x):
                seen.append(form.value)
                yield self.goal.gap, []
                gap = form.collected(form.value, x)
                if gap.atoms(sympy.Function) - self.goal.gap.atoms(sympy.Function):
                    yield gap, [Step(steps.by_products, [(gap, 1)])]
            elif sign := self.sample.sign(written := form.factored(divisor)):
                seen.append(value)
                gap = form.collected(value if sign > 0 else -value, x)
                yield gap, [Step(steps.by_products, [*self._plain, (sign * written, 1), (gap, 1)])]

    def _divisors(self, x: Symbol) -> list[fmpq_mpoly | None]:
        """Of the core; None is the gap as it stands. Slopes undo a logarithm only if its
        coefficient is a polynomial, and at once if that is constant."""
        form, one = self.form, RING.constant(1)
        logarithms, exponentials, is_polynomial = [], [], True
        for i in form.functions_of(x, self.core):
            parts = coefficients(self.core, i)
            if i not in form.exponents and i not in form.roots:
                logarithms.append(self._moving(parts[-1], x))
                weight = Ratio(coefficients(form.value.top, i)[-1]) / Ratio(form.value.bottom)
                is_polynomial &= self._moving(weight.bottom, x).is_one()
            else:
                power = GENERATORS[i] ** (len(parts) - 1)
                exponentials += [power, power * self._moving(parts[-1], x)]
        if not logarithms:
            cleared = self._moving(form.value.bottom, x)
            return (
                [None, one, *exponentials]
                if exponentials and len(cleared) == 1
                else [one, None, *exponentials]
            )
        if len({str(divisor) for divisor in logarithms}) == 1:
            return [logarithms[0], None, one]
        return [None, one, *logarithms] if is_polynomial else [one, *logarithms, None]

    def _moving(self, polynomial: fmpq_mpoly, x: Symbol) -> fmpq_mpoly:
        """Without the factors that are constant in x."""
        kept = RING.constant(1)
        for factor, k in polynomial.factor()[1]:
            if any(self.form.atoms[i].has(x) for i in self.form.used(factor)):
                kept *= factor**k
        return kept

    def _is_multiple(self, first: Ratio, second: Ratio, x: Symbol) -> bool:
        quotient = first / second
        used = self.form.used(quotient.top) + self.form.used(quotient.bottom)
        return not any(self.form.atoms[i].has(x) for i in used)

    def comparisons(self, urgent: bool) -> Iterator[Move]:
        """Logarithms or powers of two sides: `urgent` for a function that slopes do not undo."""
        form, sample, seen = self.form, self.sample, set()
        for i in reversed(form.used(self.core)):
            atom, parts = form.atoms[i], coefficients(self.core, i)
            is_count = isinstance(atom, sympy.gamma)
            if not atom.free_symbols or not (i in form.exponents or i in form.roots or is_count):
                continue
            plain = (
                is_count
                or (
                    isinstance(atom, sympy.exp)
                    and not any(atom.args[0].diff(x).has(x) for x in atom.free_symbols)
                )
                or (atom.is_Pow and atom.base.is_Symbol and atom.exp.is_Rational)
            )
            if urgent == plain or len(parts) < 2:
                continue
            top = parts[-1] * GENERATORS[i] ** (len(parts) - 1)
            high, low = form.factored(top), form.factored(top - self.core)
            high, low = (high, low) if sample.sign(high) > 0 else (-low, -high)
            signed = sample.sign(low) or i in form.roots
            if sample.sign(high) <= 0 or not signed or (low, high) in seen:
                continue
            seen.add((low, high))
            before = Step(steps.by_products, [*self._plain, (high - low, 1)])
            if sample.sign(low) < 0:
                yield Move(1, before, Step(steps.by_products, [(-low, 1)], [(high, 1)]))
            elif i in form.roots:
                yield Move(1, before, Step(steps.by_powers, low, high, form.roots[i][0]))
            elif all(part.is_zero() for part in parts[1:-1]):
                yield Move(1, before, Step(steps.by_logarithms, low, high))
        sides = self.goal.smaller, self.goal.larger
        if not urgent and all(sample.sign(side) > 0 for side in sides) and form.exponents:
            yield Move(2, Step(steps.by_logarithms, *sides))


def _side(first: fmpq_mpoly, second: fmpq_mpoly) -> int:
    return 1 if first == second else -1
