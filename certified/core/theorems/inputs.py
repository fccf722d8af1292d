"""The named inputs of the bounds: their ranges, and which reading of a float is the safe one."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from numbers import Real
from typing import Any

from certified.core.exact.numbers import (
    MAX_EXPONENT,
    MAX_MASS_EXPONENT,
    as_printed,
    larger_reading,
    shown,
    smaller_reading,
    to_fraction,
    to_integer,
)
from certified.errors import InputError

# A binomial tail at its centre takes seconds here, and time grows with the cube root.
MAX_COUNT = 10**15


@dataclass(frozen=True)
class Input:
    """`rising` says that the theorem's value does not fall as this input grows.

    It is None for a free parameter, which is valid at any value and is read as it prints.
    `at_most` names another input that this one may not exceed. An input that has `many` entries
    is a sequence, and its range is that of each.
    """

    name: str
    symbol: str
    meaning: str
    rising: bool | None
    low: Fraction | int | None = 0
    high: Fraction | int | None = None
    low_open: bool = False
    high_open: bool = False
    whole: bool = False
    at_most: "Input | None" = None
    max_exponent: int = MAX_EXPONENT
    many: bool = False
    most_distinct: int = MAX_COUNT
    optional: bool = False
    default: str | None = None

    @cached_property
    def keyword(self) -> str:
        """The name as a Python argument."""
        return python_name(self.name)

    @property
    def domain(self) -> str:
        if self.whole:
            top = self.at_most.name if self.at_most else self.high or "10^15"
            return f"a whole number from {self.low} to {top}"
        if self.high is None:
            return f"{'above' if self.low_open else 'at least'} {self.low}"
        if self.low is None:
            return f"{'below' if self.high_open else 'at most'} {self.high}"
        opening, closing = "(" if self.low_open else "[", ")" if self.high_open else "]"
        return f"in {opening}{self.low}, {self.high}{closing}"

    def allows(self, value: Fraction | int) -> bool:
        if self.low is not None and (value <= self.low if self.low_open else value < self.low):
            return False
        high = (self.high or MAX_COUNT) if self.whole else self.high
        return high is None or (value < high if self.high_open else value <= high)

    def read(self, value: object, *, upward: bool = True) -> Fraction | int:
        """The exact value. Of a float's two readings, or a Bound's two ends, the one that moves
        the result that way."""
        return self._read(value, self.name, upward)

    def read_all(self, given: object, *, upward: bool = True) -> tuple[Any, ...]:
        """The same for each entry of a sequence."""
        if (
            isinstance(given, str | bytes | Mapping | set | frozenset)
            or not isinstance(given, Iterable)
            or getattr(given, "ndim", 1) != 1
        ):
            raise InputError(f"{self.name} must be a sequence of numbers, not {shown(given)}")
        entries = list(given)
        if not entries:
            raise InputError(f"{self.name} is empty")
        # Each is read once. Equal numbers of two types can print differently, so the type counts.
        keys = [(type(x), x if isinstance(x, Real | str) else id(x)) for x in entries]
        if len(set(keys)) > self.most_distinct:
            raise InputError(
                f"{self.name} has more than {self.most_distinct:,} different entries, which would "
                f"take too long; round them {'up' if self.rising else 'down'} to five places"
            )
        exact: dict[object, Fraction | int] = {}
        for at, key in enumerate(keys):
            if key not in exact:
                exact[key] = self._read(entries[at], f"{self.name}[{at}]", upward)
        return tuple(map(exact.__getitem__, keys))

    def _read(self, value: object, name: str, upward: bool) -> Fraction | int:
        exact: Fraction | int
        if self.whole:
            exact = to_integer(value, name)
        elif isinstance(value, str | Decimal) and self.max_exponent != MAX_EXPONENT:
            exact = to_fraction(value, name, self.max_exponent)
        elif self.rising is None:
            exact = as_printed(value, name)
        else:
            exact = (larger_reading if self.rising == upward else smaller_reading)(value, name)
        if not self.allows(exact):
            raise InputError(f"{name} must be {self.domain}, not {shown(value)}")
        return exact


def python_name(name: str) -> str:
    return "lambda_" if name == "lambda" else name.replace("-", "_")


SAMPLES = Input("samples", "m", "the number of rows", False, low=1, whole=True)
ERRORS = Input("errors", "k", "the number of rows in error", True, whole=True, at_most=SAMPLES)
RISK = Input("risk", "q", "the error on the sample", True, high=1)
KL = Input("kl", "KL", "the divergence of the posterior from the prior, in nats", True)
BUDGET = Input("budget", "c", "the largest kl allowed, in nats", True)
PRIOR_MASS = Input(
    "prior-mass",
    "p",
    "the voter's prior mass",
    False,
    high=1,
    low_open=True,
    max_exponent=MAX_MASS_EXPONENT,
)
CROSS_ENTROPY = Input("cross-entropy", "H", "Σ Q ln(1/P), in nats", True)
MARGIN = Input("margin", "θ", "the margin at which rows are counted", False, high=1, low_open=True)
MARGIN_RISK = Input(
    "margin-risk", "s", "the share of rows with a margin of at most θ", True, high=1
)
MARGINS = Input("margins", "t", "every row's margin", False, low=-1, high=1, many=True)
HYPOTHESES = Input(
    "hypotheses",
    "|H|",
    "the number of candidate voters",
    True,
    low=1,
    max_exponent=MAX_MASS_EXPONENT,
)
DRAWS = Input("draws", "N", "the number of voters drawn in the proof", None, low=1, whole=True)
THRESHOLD = Input(
    "threshold", "j", "the most right draws that count as a loss", None, whole=True, at_most=DRAWS
)
DEFAULT_DELTA = "0.05"
DELTA = Input(
    "delta",
    "δ",
    "the probability that the bound fails",
    False,
    high=1,
    low_open=True,
    high_open=True,
    default=DEFAULT_DELTA,
)
