"""An expression in floats at many points of a domain, with an estimate of its rounding error."""

from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
import sympy
from numpy.typing import NDArray
from scipy import special
from sympy import Expr, Symbol, oo

from certified.lemmas.balls import MOST_TERMS
from certified.lemmas.domain import Domain
from certified.lemmas.expressions import outer_sum, through_gamma
from certified.lemmas.functions import xlogx

Floats = NDArray[np.float64]

_EPSILON, _TINY = 1e-15, 1e-300
# Beyond this, a coordinate stands for the end of its range.
_AT_END = 30.0
_FUNCTIONS: dict[object, Callable[..., Any]] = {
    **{getattr(sympy, name): getattr(np, name) for name in ("exp", "log", "floor", "sign")},
    **{getattr(sympy, f + h): getattr(np, f + h) for f in ("sin", "cos", "tan") for h in ("", "h")},
    **{getattr(sympy, f"a{f}"): getattr(np, f"arc{f}") for f in ("tan", "sinh", "cosh", "tanh")},
    **{getattr(sympy, name): getattr(special, name) for name in ("erf", "erfc", "erfinv")},
    sympy.coth: lambda x: 1 / np.tanh(x),
    sympy.sech: lambda x: 1 / np.cosh(x),
    sympy.csch: lambda x: 1 / np.sinh(x),
    sympy.Abs: np.abs,
    sympy.ceiling: np.ceil,
    sympy.Pow: np.power,
    sympy.loggamma: special.gammaln,
    sympy.Max: lambda *parts: reduce(np.maximum, parts),
    sympy.Min: lambda *parts: reduce(np.minimum, parts),
    sympy.harmonic: lambda n, order=None: (
        special.digamma(n + 1) + np.euler_gamma
        if order is None
        else special.zeta(order, 1) - special.zeta(order, n + 1)
    ),
    xlogx: lambda x: special.xlogy(x, x),
}


class Estimate(NamedTuple):
    value: Floats
    error: Floats


class Sample:
    """Points, at which each part of an expression is worked out once. Unknown values are NaN."""

    def __init__(self, size: int, variables: Mapping[Symbol, Estimate]) -> None:
        self.size, self.variables = size, dict(variables)
        self.terms = 10_000
        """How many terms a sum may have, at all the points together."""
        self._known: dict[Expr, Estimate] = dict(variables)

    def __getitem__(self, expression: Expr) -> Estimate:
        if expression not in self._known:
            self._known[expression] = self._estimate(expression)
        return self._known[expression]

    def each_sign(self, expression: Expr) -> Floats:
        """At each point ±1, or 0 where rounding hides the sign."""
        value, error = self[expression]
        return np.where(np.abs(value) > 4 * error, np.sign(value), 0)

    def signs(self, expression: Expr) -> set[int]:
        seen = self.each_sign(expression)
        return {sign for sign in (-1, 1) if (seen == sign).any()}

    def sign(self, expression: Expr) -> int:
        """The one sign that was seen, or else 0."""
        return sum(self.signs(expression))

    def vanishes(self, expression: Expr) -> bool:
        return not self.signs(expression) and bool(np.isfinite(self[expression].error).any())

    def moved(self, x: Symbol, place: Expr) -> "Sample":
        return Sample(self.size, {**self.variables, x: self[place]})

    def _estimate(self, expression: Expr) -> Estimate:
        if expression.is_Rational or expression.is_NumberSymbol:
            value = np.full(self.size, float(expression))
            return Estimate(value, np.abs(value) * (0 if expression.is_Integer else _EPSILON))
        if isinstance(expression, sympy.Sum):
            return self._sum(*outer_sum(expression))
        if through_gamma(expression):
            return self[sympy.exp(_logarithm(expression), evaluate=False)]
        if not (expression.is_Add or expression.is_Mul or expression.func in _FUNCTIONS):
            return Estimate(np.full(self.size, np.nan), np.full(self.size, np.nan))
        if expression.is_Mul and expression.has(sympy.binomial):
            logarithms = [_logarithm(part) for part in expression.args]
            if None not in logarithms:  # A huge count times a tiny chance would overflow.
                return self[sympy.exp(sympy.Add(*logarithms), evaluate=False)]
        parts = [self[part] for part in expression.args]
        if expression.is_Add:
            errors = (error + _EPSILON * np.abs(value) for value, error in parts)
            return Estimate(reduce(np.add, (part.value for part in parts)), reduce(np.add, errors))
        if expression.is_Mul:
            return reduce(_times, parts)
        function, values = _FUNCTIONS[expression.func], [part.value for part in parts]
        value = function(*values)
        error = _EPSILON * np.abs(value) + _TINY
        for i, (middle, radius) in enumerate(parts):
            if not expression.args[i].is_Integer:
                shifts = (
                    function(*values[:i], middle + r, *values[i + 1 :]) for r in (radius, -radius)
                )
                error = error + np.fmax(*(np.abs(shifted - value) for shifted in shifts))
        return Estimate(value, error)

    def _sum(self, term: Expr, index: Symbol, first: Expr, last: Expr) -> Estimate:
        """The shortest sums first, as far as `terms` goes."""
        start = self[first].value
        lengths = self[last].value - start + 1
        used = [x for x in self.variables if term.has(x)]
        rows = np.stack([lengths, start, *(self[x].value for x in used)], axis=1)
        rows, back = np.unique(np.where(np.isnan(rows), -1, rows), axis=0, return_inverse=True)
        counts = np.clip(rows[:, 0], 0, MOST_TERMS + 1).astype(int)
        fits = (counts == rows[:, 0]) & (counts <= MOST_TERMS) & (counts.cumsum() < self.terms)
        counts *= fits
        owner = np.repeat(np.arange(len(rows)), counts)
        columns = rows[owner].T
        columns[1] += np.arange(len(owner)) - (counts.cumsum() - counts)[owner]
        exact = (Estimate(column, 0 * column) for column in columns[1:])
        value, error = Sample(len(owner), dict(zip([index, *used], exact, strict=True)))[term]
        totals = (np.bincount(owner, z, len(rows)) for z in (value, error + 1e-13 * np.abs(value)))
        return Estimate(*(np.where(fits, total, np.nan)[back.ravel()] for total in totals))


def _logarithm(factor: Expr) -> Expr | None:
    if quotient := through_gamma(factor):
        above, below = (sum(sympy.loggamma(z, evaluate=False) for z in zs) for zs in quotient)
        return above - below
    return factor.args[0] if isinstance(factor, sympy.exp) else None


def _times(a: Estimate, b: Estimate) -> Estimate:
    value = a.value * b.value
    error = np.abs(a.value) * b.error + (np.abs(b.value) + b.error) * a.error
    return Estimate(value, error + _EPSILON * np.abs(value) + _TINY)


def place(domain: Domain, coordinates: Floats) -> Sample:
    """A row of reals for each variable, on a scale that is logarithmic toward each end."""
    sample = Sample(coordinates.shape[1], {})
    for (x, span), z in zip(domain.items(), coordinates, strict=True):
        low, high = (
            np.full(sample.size, float(end)) if end in (oo, -oo) else sample[end].value
            for end in (span.low, span.high)
        )
        if span.low == -oo:
            value = np.sinh(z) if span.high == oo else high - np.exp(-z)
        else:
            value = low + (np.exp(z) if span.high == oo else (high - low) * special.expit(z))
        value = np.where(span.has_low & (z < -_AT_END), low, value)
        value = np.where(span.has_high & (z > _AT_END), high, value)
        value = np.round(value) if span.whole else value
        inside = (value > low) | (span.has_low & (value == low))
        inside &= (value < high) | (span.has_high & (value == high))
        value = np.where(inside, value, np.nan)
        error = np.abs(value) * (0 if span.whole else _EPSILON)
        sample = Sample(sample.size, {**sample.variables, x: Estimate(value, error)})
    # A point is of no use unless every variable has a value.
    void = sum((0 * value for value, _ in sample.variables.values()), np.zeros(sample.size))
    whole = {x: Estimate(value + void, error) for x, (value, error) in sample.variables.items()}
    return Sample(sample.size, whole)


def spread(dimension: int) -> Floats:
    """Coordinates at every scale, the same on each run. Those of one variable are in order."""
    if dimension == 1:
        near, far = np.geomspace(1e-5, 0.02, 20), np.geomspace(8, 700, 40)
        half = np.concatenate([near, np.linspace(0.03, 7.9, 260), far])
        return np.concatenate([-half[::-1], half])[None]
    generator, shape = np.random.default_rng(0), (dimension, 700)
    scales = generator.choice([0.1, 1, 2, 5, 14], shape, p=[0.1, 0.35, 0.3, 0.17, 0.08])
    return np.asarray(generator.normal(size=shape) * scales)
