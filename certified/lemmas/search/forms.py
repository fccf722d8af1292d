"""An expression as a quotient of polynomials in its variables, logarithms, exponentials and roots.

Signs are guessed from a sample, so a form may be wrong. The step that uses it checks it.
"""

import math
from collections.abc import Callable
from contextlib import suppress

import numpy as np
import sympy
from flint import fmpq, fmpq_mpoly
from sympy import Expr, Rational, S, Symbol

from certified.lemmas.expressions import definition, outer_sum, through_gamma
from certified.lemmas.functions import xlogx
from certified.lemmas.ratio import GENERATORS, ONE, RING, Ratio, constant
from certified.lemmas.search.floats import Sample
from certified.lemmas.verdict import UndecidedError

_FINEST_ROOT, _MOST_TERMS, _LONGEST_SHIFT = 120, 400, 40


class _TooCoarseError(Exception):
    """A generator turned out to be a power of a finer one, so the work starts again."""


class Form:
    def __init__(self, expression: Expr, sample: Sample) -> None:
        self.sample = sample
        self._parts_in: dict[Expr, int] = {}
        """By exponent m: the L for which exp(m/L) is the generator."""
        nested = [call.args[0] for call in expression.atoms(sympy.log, xlogx)]
        nested += [power.base for power in expression.atoms(sympy.Pow) if not power.exp.is_Integer]
        self._unnested = expression.free_symbols.difference(
            *(part.free_symbols for part in nested if part.has(sympy.Add))
        )
        """A root of one of these takes the variable's place, which leaves more to factor."""
        while True:
            self.atoms: list[Expr] = []
            self.logarithms: dict[int, Ratio] = {}
            """By generator: what it is the logarithm of."""
            self.exponents: dict[int, Ratio] = {}
            """By generator: its logarithm."""
            self.roots: dict[int, tuple[int, Ratio]] = {}
            self._read: dict[Expr, Ratio] = {}
            with suppress(_TooCoarseError):
                self.value = self._reduced(self._ratio(expression))
                return

    def written(self, value: fmpq_mpoly | Ratio) -> Expr:
        if isinstance(value, Ratio):
            return self.factored(value.top) / self.factored(value.bottom)
        if len(value) > _MOST_TERMS:
            raise UndecidedError("too many terms")
        return sympy.Add(
            *(
                sympy.Mul(_rational(weight), *map(pow, self.atoms, map(int, powers)))
                for powers, weight in value.terms()
            )
        )

    def factored(self, polynomial: fmpq_mpoly) -> Expr:
        scale, factors = polynomial.factor()
        return sympy.Mul(_rational(scale), *(self.written(f) ** int(k) for f, k in factors))

    def collected(self, value: Ratio, x: Symbol | None) -> Expr:
        """A term for each product of the functions of x, or of all functions."""
        functions = self.functions_of(x, value.top)
        groups: dict[tuple[int, ...], dict[tuple[int, ...], fmpq]] = {}
        for powers, weight in value.top.terms():
            key = tuple(int(k) * (i in functions) for i, k in enumerate(powers[: len(self.atoms)]))
            groups.setdefault(key, {})[tuple(powers)] = weight
        terms = []
        for key, group in groups.items():
            part = Ratio(RING.from_dict(group)) / Ratio(value.bottom)
            kept = S.One
            for i, k in enumerate(key):
                # u·ln u has a value where u is 0.
                if k == 1 and i in self.logarithms and not self.logarithms[i].top.is_constant():
                    u = self.logarithms[i]
                    if (part.top % u.top).is_zero():
                        part /= u * Ratio(GENERATORS[i])
                        kept *= xlogx(self.atoms[i].args[0])
            terms.append(kept * self.written(part))
        return sympy.Add(*terms)

    def functions_of(self, x: Symbol | None, polynomial: fmpq_mpoly) -> list[int]:
        calls = [i for i in self.used(polynomial) if not self.atoms[i].is_Symbol]
        return [i for i in calls if x is None or self.atoms[i].has(x)]

    def used(self, polynomial: fmpq_mpoly) -> list[int]:
        return [i for i, k in enumerate(polynomial.degrees()[: len(self.atoms)]) if k > 0]

    def _atom(self, expression: Expr) -> int:
        if expression not in self.atoms:
            if len(self.atoms) == len(GENERATORS):
                raise UndecidedError("too many functions")
            self.atoms.append(expression)
        return self.atoms.index(expression)

    def _opaque(self, expression: Expr) -> Ratio:
        return Ratio(GENERATORS[self._atom(expression)])

    def _ratio(self, expression: Expr) -> Ratio:
        if expression not in self._read:
            self._read[expression] = self._convert(expression)
        return self._read[expression]

    def _convert(self, expression: Expr) -> Ratio:
        parts = expression.args
        if expression.is_Rational:
            return constant(fmpq(expression.p, expression.q))
        if quotient := through_gamma(expression):
            above, below = (math.prod(map(self._gamma, side), start=ONE) for side in quotient)
            return above / below
        match expression:
            case Symbol() if expression in self._unnested:
                degree = self._parts_in.get(sympy.log(expression), 1)
                if degree == 1:
                    return self._opaque(expression)
                return self._root(expression, degree) ** degree
            case sympy.Add():
                return sum(map(self._ratio, parts), start=constant(0))
            case sympy.Mul():
                return math.prod(map(self._ratio, parts), start=ONE)
            case sympy.Pow() if parts[1].is_Integer:
                return self._ratio(parts[0]) ** int(parts[1])
            case sympy.Pow() if parts[1].is_Rational and parts[0].has(sympy.exp, sympy.log, xlogx):
                # Taking such a radicand apart would only hide what a power of both sides undoes.
                base, i = self._ratio(parts[0]), self._atom(parts[0] ** Rational(1, parts[1].q))
                self.roots[i] = (parts[1].q, base)
                return Ratio(GENERATORS[i]) ** int(parts[1].p)
            case sympy.Pow() if self.sample.sign(parts[0]) > 0:
                return self._exp(self._ratio(parts[1]) * self._log(self._ratio(parts[0])))
            case sympy.exp() | sympy.E:
                return self._exp(self._ratio(parts[0]) if parts else ONE)
            case sympy.log():
                return self._log(self._ratio(parts[0]))
            case sympy.loggamma():
                return self._log(self._gamma(parts[0]))
            case xlogx():
                return self._ratio(parts[0]) * self._log(self._ratio(parts[0]))
            case sympy.harmonic():
                term, index, first, last = outer_sum(definition(expression))
                return self._sum(term, index, first, last, lambda n: sympy.harmonic(n, *parts[1:]))
            case sympy.Sum():
                term, index, first, last = outer_sum(expression)
                if term == 1 / index and first == 1:
                    return self._ratio(sympy.harmonic(last))
                return self._sum(
                    term, index, first, last, lambda n: sympy.Sum(term, (index, first, n))
                )
        meaning = definition(expression)
        return self._opaque(expression) if meaning is None else self._ratio(meaning)

    def _sum(
        self, term: Expr, index: Symbol, first: Expr, last: Expr, up_to: Callable[[Expr], Expr]
    ) -> Ratio:
        shift, start = last.as_coeff_Add()
        if (last - first).is_Integer:
            shift, start = last - first + 1, first - 1
        if not shift.is_Integer or abs(shift) > _LONGEST_SHIFT:
            return self._opaque(up_to(last))
        total = constant(0) if start == first - 1 else self._opaque(up_to(start))
        for k in range(min(shift, 0) + 1, max(shift, 0) + 1):
            total += constant(1 if k > 0 else -1) * self._ratio(term.xreplace({index: start + k}))
        return total

    def _gamma(self, z: Expr) -> Ratio:
        shift = int(sympy.ceiling(sympy.expand(z).as_coeff_Add()[0])) - 1
        shift *= abs(shift) <= _LONGEST_SHIFT
        start = sympy.expand(z - shift)
        value = ONE if start == 1 else self._opaque(sympy.gamma(start))
        for k in range(min(shift, 0), max(shift, 0)):
            value *= self._ratio(start + k) ** (1 if k >= 0 else -1)
        return value

    def _log(self, value: Ratio) -> Ratio:
        total, rest = constant(0), self._reduced(value)
        for polynomial, side in ((rest.top, 1), (rest.bottom, -1)):
            scale, factors = polynomial.factor()
            for whole, way in ((abs(scale.p), side), (scale.q, -side)):
                primes = whole.factor() if whole.bit_length() <= 64 else [(whole, 1)]
                for prime, k in primes:
                    total += constant(way * k) * self._log_of_factor(constant(int(prime)))
                    rest /= constant(int(prime)) ** int(way * k)
            for factor, k in factors:
                if sign := self.sample.sign(self.written(factor)):
                    total += constant(side * k) * self._log_of_factor(Ratio(sign * factor))
                    rest /= Ratio(sign * factor) ** int(side * k)
        return total if rest == ONE else total + self._log_of_factor(rest)

    def _log_of_factor(self, factor: Ratio) -> Ratio:
        for i, exponent in self.exponents.items():
            if factor == Ratio(GENERATORS[i]):
                return exponent
        argument = self.written(factor.top) / self.written(factor.bottom)
        i = self._atom(sympy.log(argument))
        self.logarithms[i] = factor
        return Ratio(GENERATORS[i])

    def _exp(self, value: Ratio) -> Ratio:
        whole, rest = divmod(value.top, value.bottom)
        result = ONE
        for polynomial, bottom in ((whole, ONE), (rest, Ratio(value.bottom))):
            for powers, weight in polynomial.terms():
                exponent = Ratio(RING.from_dict({tuple(powers): 1})) / bottom
                if weight.q > _FINEST_ROOT or abs(weight.p) > 2 * _FINEST_ROOT:
                    exponent, weight = exponent * constant(abs(weight)), weight / abs(weight)
                result *= self._exp_of_term(exponent, weight)
        return result

    def _exp_of_term(self, exponent: Ratio, weight: fmpq) -> Ratio:
        key = self.written(exponent)
        base = next((u for i, u in self.logarithms.items() if self.atoms[i] == key), None)
        if base is not None and weight.q == 1:
            return base ** int(weight.p)
        degree = math.lcm(self._parts_in.get(key, 1), int(weight.q))
        if degree != self._parts_in.get(key, 1):
            self._parts_in[key] = degree
            raise _TooCoarseError
        power = int((weight * degree).p)
        if base is not None:
            root = self._root(key.args[0], degree)
            if key.args[0] in self._unnested:
                return root**power
            self.roots[self.used(root.top)[0]] = (degree, base)
            return base ** (power // degree) * root ** (power % degree)
        # Of eᵐ and e⁻ᵐ, the one that is mostly small leaves the plainer limit.
        side = -1 if key.free_symbols and np.nansum(self.sample.each_sign(key)) > 0 else 1
        logs = [part for part in sympy.Mul.make_args(key) if isinstance(part, sympy.log)]
        atom = logs[0].args[0] ** (key / logs[0]) if len(logs) == 1 else sympy.exp(key)
        as_base, as_exponent = atom.as_base_exp()
        i = self._atom(as_base ** (as_exponent * Rational(side, degree)))
        self.exponents[i] = exponent * constant(fmpq(side, degree))
        return Ratio(GENERATORS[i]) ** (side * power)

    def _root(self, radicand: Expr, degree: int) -> Ratio:
        i = self._atom(radicand ** Rational(1, degree))
        j = self._atom(sympy.log(radicand))
        self.logarithms.setdefault(j, Ratio(GENERATORS[i]) ** degree)
        self.exponents[i] = Ratio(GENERATORS[j]) / constant(degree)
        return Ratio(GENERATORS[i])

    def _reduced(self, value: Ratio) -> Ratio:
        for i, (degree, radicand) in sorted(self.roots.items(), reverse=True):
            top, bottom = (
                sum(
                    (
                        Ratio(part * GENERATORS[i] ** (k % degree)) * radicand ** (k // degree)
                        for k, part in enumerate(coefficients(polynomial, i))
                    ),
                    start=constant(0),
                )
                for polynomial in (value.top, value.bottom)
            )
            value = top / bottom
        return value


def coefficients(polynomial: fmpq_mpoly, i: int) -> list[fmpq_mpoly]:
    """Those of each power of a generator, from the power 0 up."""
    found = []
    while not polynomial.is_zero():
        polynomial, rest = divmod(polynomial, GENERATORS[i])
        found.append(rest)
    return found


def _rational(value: fmpq) -> Expr:
    return Rational(int(value.p), int(value.q))
