"""The only inequalities that a found proof takes on trust: Stirling's series for ln n! and for Hₙ.

For a positive argument, each series errs by less than its first omitted term, and with that term's
sign. No induction reaches their constants, which are limits.
"""

from sympy import EulerGamma, Symbol, gamma, harmonic, log, pi

from certified.lemmas.domain import integers
from certified.lemmas.goal import Goal

_N = Symbol("n")
_FACTORIAL = _N * log(_N) - _N + log(2 * pi * _N) / 2 + 1 / (12 * _N)
_HARMONIC = log(_N) + EulerGamma + 1 / (2 * _N) - 1 / (12 * _N**2)

STIRLING = tuple(
    Goal(smaller, larger, ((_N, integers(1)),), strict=True)
    for smaller, larger in (
        (log(gamma(_N + 1)), _FACTORIAL),
        (_FACTORIAL - 1 / (360 * _N**3), log(gamma(_N + 1))),
        (_HARMONIC, harmonic(_N)),
        (harmonic(_N), _HARMONIC + 1 / (120 * _N**4)),
    )
)
