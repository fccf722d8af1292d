"""Exact quotients of polynomials, each with what is already known of its sign."""

import math
from dataclasses import dataclass, field
from functools import lru_cache

from flint import fmpq, fmpq_mat, fmpq_mpoly, fmpq_mpoly_ctx

from certified.lemmas import signs
from certified.lemmas.clock import check_time
from certified.lemmas.signs import ANY, NEGATIVE, POSITIVE, ZERO, Signs
from certified.lemmas.verdict import UndecidedError

RING = fmpq_mpoly_ctx.get(("g", 64), "lex")
GENERATORS = RING.gens()
_UNIT = RING.constant(1)
_MOST_TERMS = 10**6
_MOST_DEGREE = 10**5


@dataclass(frozen=True)
class Ratio:
    """top/bottom in lowest terms. `bottom` is not zero at any point under discussion."""

    top: fmpq_mpoly
    bottom: fmpq_mpoly = field(default_factory=lambda: _UNIT)
    known: Signs = field(default=ANY, compare=False)

    def __add__(self, other: "Ratio") -> "Ratio":
        return _lowest_terms(
            _times(self.top, other.bottom) + _times(other.top, self.bottom),
            _times(self.bottom, other.bottom),
            signs.of_sum([self.known, other.known]),
        )

    def __neg__(self) -> "Ratio":
        return Ratio(-self.top, self.bottom, signs.of_product([self.known, NEGATIVE]))

    def __sub__(self, other: "Ratio") -> "Ratio":
        return self + -other

    def __mul__(self, other: "Ratio") -> "Ratio":
        return _lowest_terms(
            _times(self.top, other.top),
            _times(self.bottom, other.bottom),
            signs.of_product([self.known, other.known]),
        )

    def __pow__(self, exponent: int) -> "Ratio":
        """Before a negative exponent, the caller must have shown that this is never zero."""
        size = abs(exponent)
        for part in (self.top, self.bottom):
            if size > _MOST_DEGREE or math.comb(max(len(part), 1) + size - 1, size) > _MOST_TERMS:
                raise UndecidedError("a power is too large to expand")
        top, bottom = self.top**size, self.bottom**size
        if exponent < 0:
            return _lowest_terms(bottom, top, signs.of_power(self.known - ZERO, size))
        return _lowest_terms(top, bottom, signs.of_power(self.known, size))

    def __truediv__(self, other: "Ratio") -> "Ratio":
        return self * other**-1

    def having(self, known: Signs) -> "Ratio":
        return Ratio(self.top, self.bottom, self.known & known)

    def rational(self) -> fmpq | None:
        if not (self.top.is_constant() and self.bottom.is_one()):
            return None
        return fmpq(0) if self.top.is_zero() else self.top.leading_coefficient()

    def integer(self) -> int | None:
        value = self.rational()
        return int(value.p) if value is not None and value.q == 1 else None


def constant(value: int | fmpq) -> Ratio:
    return Ratio(RING.constant(value), _UNIT, sign_of(value))


def sign_of(value: int | fmpq) -> Signs:
    return POSITIVE if value > 0 else NEGATIVE if value < 0 else ZERO


ONE = constant(1)


def factors_of(polynomial: fmpq_mpoly) -> tuple[fmpq, list[tuple[fmpq_mpoly, int]]]:
    """A number and the irreducible factors, each with its power."""
    check_time()
    return _factors(_Key(polynomial))


class _Key(str):
    """FLINT's polynomials have no hash."""

    def __init__(self, polynomial: fmpq_mpoly) -> None:
        self.polynomial = polynomial


@lru_cache(maxsize=4096)
def _factors(key: _Key) -> tuple[fmpq, list[tuple[fmpq_mpoly, int]]]:
    scale, factors = key.polynomial.factor()
    return scale, [(factor, int(times)) for factor, times in factors]


def combination(target: Ratio, basis: list[Ratio]) -> list[fmpq] | None:
    """Rational coefficients that make `target` from `basis`, if there are any."""
    common = _UNIT
    for ratio in (*basis, target):
        common = _times(common, ratio.bottom / common.gcd(ratio.bottom))
    columns = [_times(ratio.top, common / ratio.bottom).to_dict() for ratio in (*basis, target)]
    monomials = {monomial for column in columns for monomial in column}
    rows = [[column.get(monomial, 0) for column in columns] for monomial in monomials]
    echelon, rank = fmpq_mat(rows).rref()
    coefficients = [fmpq(0)] * len(basis)
    for row in echelon.tolist()[:rank]:
        pivot = next(place for place, entry in enumerate(row) if entry != 0)
        if pivot == len(basis):
            return None
        coefficients[pivot] = row[-1]
    return coefficients


def _times(first: fmpq_mpoly, second: fmpq_mpoly) -> fmpq_mpoly:
    if len(first) * len(second) > _MOST_TERMS:
        raise UndecidedError("a product is too large to expand")
    if len(first) + len(second) > 8:
        check_time()
    return first * second


def _lowest_terms(top: fmpq_mpoly, bottom: fmpq_mpoly, known: Signs) -> Ratio:
    if bottom.is_zero():
        raise UndecidedError("a division by zero")
    if not bottom.is_one():
        common = top.gcd(bottom)
        top, bottom = top / common, bottom / common
        scale = bottom.leading_coefficient()
        top, bottom = top / scale, bottom / scale
    ratio = Ratio(top, bottom, known)
    value = ratio.rational()
    return ratio if value is None else constant(value)
