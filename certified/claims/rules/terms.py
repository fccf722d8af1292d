"""A theorem in floats, taken apart at a witness. This only explains."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

from certified import search


class Total(NamedTuple):
    """The theorem's value once this cause and those before it are counted."""

    cause: str
    detail: str
    value: float


class Terms(NamedTuple):
    """`lasting` is what no number of rows would remove. `value` takes δ′ and the divergence."""

    rows: int
    value: Callable[[Fraction, float], float]
    lasting: Sequence[Total] = ()
    divergence: float = 0.0


TINY = 1e-300


def pac_bayes(rows: int, risk: float, divisor: float) -> Callable[[Fraction, float], float]:
    def value(delta: Fraction, divergence: float) -> float:
        nats = divergence + search.floats.log_xi(rows) - search.floats.log_of(delta)
        return float(search.floats.kl_upper(risk, nats / rows)) / divisor

    return value
