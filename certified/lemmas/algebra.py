"""Exact algebra with roots, logarithms, exponentials and Γ, and the signs that follow from it.

Each root, logarithm and so on becomes a generator of a polynomial ring. A generator stands for a
real number whose possible signs are recorded. Relations between generators that go unnoticed can
only leave a sign open; they never make one wrong.
"""

import math
from dataclasses import dataclass, field
from itertools import pairwise

from flint import fmpq, fmpq_mpoly, fmpq_poly

from certified.lemmas import signs
from certified.lemmas.ratio import (
    GENERATORS,
    ONE,
    Ratio,
    combination,
    constant,
    factors_of,
    sign_of,
)
from certified.lemmas.signs import ANY, NEGATIVE, NOT_NEGATIVE, NOT_POSITIVE, POSITIVE, ZERO, Signs
from certified.lemmas.verdict import UndecidedError

# Relations with larger whole coefficients are not looked for, since their powers are too large.
_LARGEST_SHIFT = 64
_LARGEST_QUADRATIC = 60


@dataclass
class Algebra:
    generator_signs: list[Signs] = field(default_factory=list)
    roots: dict[int, tuple[int, Ratio]] = field(default_factory=dict)
    """By generator: the degree of the root and what it is a root of."""
    logarithms: dict[int, Ratio] = field(default_factory=dict)
    """By generator: what it is the logarithm of."""
    pairs: list[tuple[Ratio, Ratio]] = field(default_factory=list)
    """Each is (ln b, b)."""
    gammas: list[tuple[Ratio, Ratio]] = field(default_factory=list)
    """Each is (z, Γ(z))."""
    calls: list[tuple[object, Ratio]] = field(default_factory=list)

    def copy(self) -> "Algebra":
        return Algebra(**{name: table.copy() for name, table in vars(self).items()})

    def generator(self, known: Signs) -> Ratio:
        if len(self.generator_signs) == len(GENERATORS):
            raise UndecidedError(f"more than {len(GENERATORS)} variables and function values")
        self.generator_signs.append(known)
        return Ratio(GENERATORS[len(self.generator_signs) - 1], known=known)

    def opaque(self, key: object, known: Signs) -> Ratio:
        """A number of which only the signs are known. Equal keys give the same number."""
        for other, value in self.calls:
            if other == key:
                return value
        self.calls.append((key, self.generator(known)))
        return self.calls[-1][1]

    def log(self, value: Ratio) -> Ratio:
        """ln of a value that has been shown to be positive."""
        total = constant(0)
        for factor, exponent in self._split(value):
            total += constant(exponent) * self._log_of_factor(factor)
        return total.having(self.sign(value - ONE))

    def exp(self, value: Ratio) -> Ratio:
        value = self._reduce(value)
        if self.sign(value) == ZERO:
            return ONE
        weights = combination(value, [logarithm for logarithm, _ in self.pairs])
        if weights is not None and all(abs(weight.p) <= _LARGEST_SHIFT for weight in weights):
            product = ONE
            for weight, (_, base) in zip(weights, list(self.pairs), strict=True):
                product *= self.power(base, weight)
            return product.having(POSITIVE)
        if self.sign(value) == NEGATIVE:
            return ONE / self._new_exponential(-value)
        return self._new_exponential(value)

    def power(self, base: Ratio, exponent: fmpq) -> Ratio:
        """A power whose base has been shown to suit its exponent."""
        if exponent.q == 1:
            return base ** int(exponent.p)
        known = self.sign(base)
        if known == ZERO:
            return constant(0)
        product = ONE
        for factor, multiplicity in self._split(base):
            share = exponent * multiplicity
            whole, rest = divmod(int(share.p), int(share.q))
            product *= factor**whole
            if rest:
                product *= self._root(factor, int(share.q)) ** rest
        return product.having(known)

    def gamma(self, value: Ratio) -> Ratio:
        """Γ of a value that has been shown to be positive."""
        for start, known_gamma in [(ONE, ONE), *self.gammas]:
            shift = (value - start).integer()
            if shift is not None and abs(shift) <= _LARGEST_SHIFT:
                least = start if shift > 0 else value
                rising = math.prod((least + constant(i) for i in range(abs(shift))), start=ONE)
                return (known_gamma * rising ** (1 if shift > 0 else -1)).having(POSITIVE)
        self.gammas.append((value, self.generator(POSITIVE)))
        return self.gammas[-1][1]

    def sign(self, value: Ratio) -> Signs:
        """Every sign that `value` can take, and perhaps others."""
        known = value.known
        if len(known) > 1:
            value = self._reduce(value)
            bottom = self._polynomial_sign(value.bottom) - ZERO
            known &= signs.of_product([self._polynomial_sign(value.top), bottom])
        if not known:
            raise UndecidedError("the ranges contradict each other")
        return known

    def _polynomial_sign(self, polynomial: fmpq_mpoly) -> Signs:
        known = self._sign_by_terms(polynomial)
        if known != ANY:
            return known
        scale, factors = factors_of(polynomial)
        powers = [signs.of_power(self._factor_sign(part), int(times)) for part, times in factors]
        return signs.of_product([sign_of(scale), *powers])

    def _factor_sign(self, factor: fmpq_mpoly) -> Signs:
        for method in (
            self._sign_by_terms,
            self._sign_of_logarithms,
            self._sign_by_squaring,
            self._sign_by_roots,
            self._sign_of_quadratic,
        ):
            if (known := method(factor)) != ANY:
                return known
        return ANY

    def _sign_by_roots(self, polynomial: fmpq_mpoly) -> Signs:
        """A polynomial in one generator keeps its sign at 0 if Sturm's chain finds no root."""
        i, *others = _generators_in(polynomial)
        if others or polynomial.degrees()[i] > _LARGEST_SHIFT:
            return ANY
        weights = {int(powers[i]): weight for powers, weight in polynomial.terms()}
        if 0 not in weights:
            return ANY
        chain = [fmpq_poly([weights.get(k, 0) for k in range(max(weights) + 1)])]
        chain.append(chain[0].derivative())
        while not (rest := chain[-2] % chain[-1]).is_zero():
            chain.append(-rest / abs(rest.leading_coefficient()))
        at_zero = _sign_changes([link[0] for link in chain])
        for side in self.generator_signs[i] - ZERO:
            far = [link.leading_coefficient() * side ** link.degree() for link in chain]
            if _sign_changes(far) != at_zero:
                return ANY
        return sign_of(weights[0])

    def _sign_of_quadratic(self, polynomial: fmpq_mpoly) -> Signs:
        """ag² + bg + c has the sign that a and c share, or is 0, if b² ≤ 4ac."""
        squared = [i for i, degree in enumerate(polynomial.degrees()) if degree == 2]
        if not squared or len(polynomial) > _LARGEST_QUADRATIC:
            return ANY
        rest, c = divmod(polynomial, GENERATORS[squared[0]])
        a, b = divmod(rest, GENERATORS[squared[0]])
        shared = self._polynomial_sign(a)
        if {-1, 1} <= shared or {-1, 1} <= (shared := shared | self._polynomial_sign(c)):
            return ANY
        room = self._polynomial_sign(4 * a * c - b * b)
        return shared - ZERO if room == POSITIVE else shared | ZERO if -1 not in room else ANY

    def _sign_by_terms(self, polynomial: fmpq_mpoly) -> Signs:
        unsure = [i for i in _generators_in(polynomial) if self.generator_signs[i] != POSITIVE]
        if not unsure:
            return signs.of_sum({sign_of(coefficient) for coefficient in polynomial.coeffs()})
        return signs.of_sum(
            signs.of_product(
                [sign_of(coefficient)]
                + [signs.of_power(self.generator_signs[i], int(powers[i])) for i in unsure]
            )
            for powers, coefficient in polynomial.terms()
        )

    def _sign_of_logarithms(self, polynomial: fmpq_mpoly) -> Signs:
        """Σ cᵢ ln bᵢ has the sign of ∏ bᵢ^cᵢ − 1."""
        used = _generators_in(polynomial)
        if polynomial.total_degree() != 1 or len(polynomial) != len(used):
            return ANY
        product = ONE
        for i in used:
            weight = polynomial.derivative(i).leading_coefficient()
            if i not in self.logarithms or weight.q != 1 or abs(weight.p) > _LARGEST_SHIFT:
                return ANY
            product *= self.logarithms[i] ** int(weight.p)
        return self.sign(product - ONE)

    def _sign_by_squaring(self, polynomial: fmpq_mpoly) -> Signs:
        """If a ≥ 0 ≥ b, then a + b has the sign of a² − b², which has one square root less."""
        used = [i for i in _generators_in(polynomial) if i in self.roots and self.roots[i][0] == 2]
        if not used or polynomial.degrees()[used[-1]] != 1:
            return ANY
        root, radicand = GENERATORS[used[-1]], self.roots[used[-1]][1]
        weight, plain = (Ratio(part) for part in divmod(polynomial, root))
        first = self.sign(plain)
        second = signs.of_product([self.sign(weight), self.generator_signs[used[-1]]])
        if first <= NOT_NEGATIVE and second <= NOT_POSITIVE:
            return self.sign(plain**2 - weight**2 * radicand)
        if first <= NOT_POSITIVE and second <= NOT_NEGATIVE:
            return self.sign(weight**2 * radicand - plain**2)
        return signs.of_sum([first, second])

    def _reduce(self, value: Ratio) -> Ratio:
        """The same value, with each root raised only to powers below its degree."""
        for i in reversed(self.roots):
            value = (self._lower(value.top, i) / self._lower(value.bottom, i)).having(value.known)
        return value

    def _lower(self, polynomial: fmpq_mpoly, i: int) -> Ratio:
        degree, radicand = self.roots[i]
        if polynomial.degrees()[i] < degree:
            return Ratio(polynomial)
        total, power = constant(0), ONE
        while not polynomial.is_zero():
            polynomial, rest = divmod(polynomial, GENERATORS[i] ** degree)
            total, power = total + Ratio(rest) * power, power * radicand
        return total

    def _split(self, value: Ratio) -> list[tuple[Ratio, int]]:
        """A value ≥ 0 as a product of powers of positive factors, and at most one factor ≥ 0."""
        known, value = self.sign(value), self._reduce(value)
        pieces: list[tuple[Ratio, int]] = []
        for polynomial, side in ((value.top, 1), (value.bottom, -1)):
            scale, factors = factors_of(polynomial)
            for whole, direction in ((abs(scale.p), side), (scale.q, -side)):
                primes = whole.factor() if whole.bit_length() <= 64 else [(whole, 1)]
                pieces += [(constant(int(prime)), direction * times) for prime, times in primes]
            for factor, times in factors:
                sign = self._factor_sign(factor)
                if sign in (POSITIVE, NEGATIVE):
                    positive = factor if sign == POSITIVE else -factor
                    pieces.append((Ratio(positive, known=POSITIVE), side * int(times)))
        rest = value / math.prod((factor**times for factor, times in pieces), start=ONE)
        return pieces if rest == ONE else [*pieces, (rest.having(known), 1)]

    def _log_of_factor(self, factor: Ratio) -> Ratio:
        for logarithm, base in self.pairs:
            if base == factor:
                return logarithm
        for i, (degree, radicand) in self.roots.items():
            if factor == Ratio(GENERATORS[i]):
                return self.log(radicand.having(POSITIVE)) / constant(degree)
        logarithm = self.generator(self.sign(factor - ONE))
        self.logarithms[len(self.generator_signs) - 1] = factor
        self.pairs.append((logarithm, factor))
        return logarithm

    def _new_exponential(self, value: Ratio) -> Ratio:
        base = self.generator(POSITIVE)
        if self.sign(value) == POSITIVE:
            base += ONE
        self.pairs.append((value, base))
        return base

    def _root(self, radicand: Ratio, degree: int) -> Ratio:
        for i, root in self.roots.items():
            if root == (degree, radicand):
                return Ratio(GENERATORS[i], known=self.generator_signs[i])
        generator = self.generator(self.sign(radicand))
        self.roots[len(self.generator_signs) - 1] = (degree, radicand)
        return generator


def _sign_changes(values: list[fmpq]) -> int:
    return sum(a != b for a, b in pairwise(value > 0 for value in values if value != 0))


def _generators_in(polynomial: fmpq_mpoly) -> list[int]:
    return [i for i, degree in enumerate(polynomial.degrees()) if degree > 0]
