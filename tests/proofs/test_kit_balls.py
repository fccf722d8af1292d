"""Arb's enclosure of each function that the kit knows, against sympy's own evaluation."""

import pytest
import sympy
from flint import arb
from sympy import Max, Min, Rational, harmonic

from certified.core.exact.precision import working_precision
from certified.lemmas.balls import _OF_ONE_ARGUMENT, enclose
from certified.lemmas.verdict import UndecidedError

x = sympy.Symbol("x")
FORMULAS = [function(x) for function in _OF_ONE_ARGUMENT if function.__module__.startswith("sympy")]
FORMULAS += [Max(x, 1 - x, 0), Min(x, x**2), harmonic(x), harmonic(x, 2), sympy.digamma(x)]


@pytest.mark.parametrize("formula", FORMULAS, ids=str)
def test_a_ball_holds_the_real_value_or_is_refused(formula):
    enclosed = 0
    for place in (Rational(n, 8) for n in (-20, -8, -1, 0, 3, 8, 13, 40)):
        with working_precision(100):
            try:
                ball = enclose(formula, {x: arb(place.p) / place.q})
            except UndecidedError:
                continue
            truth = formula.rewrite(sympy.erfcinv, sympy.erfinv).subs(x, place).evalf(50)
            assert truth.is_real, place
            assert abs(ball - arb(str(truth))) < 1e-25, place
            enclosed += 1
    assert enclosed >= 2
