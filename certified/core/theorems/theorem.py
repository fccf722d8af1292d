"""The statement of a bound."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import arb

from certified.core.exact.rounding import Side
from certified.core.theorems.inputs import Input
from certified.errors import InputError

FIXED_CLASSIFIER = "the true error of one classifier fixed before the rows were seen"
FIXED_LOSS = "the true mean of a loss in [0, 1] that was fixed before the rows were seen"
EVERY_VOTER = "the true error of every voter at once"
GIBBS_RISK = "the Gibbs risk, for every posterior at once"
VOTE_ERROR = "the true error of the weighted vote, for every posterior at once"

Values = dict[str, Any]


@dataclass(frozen=True)
class Theorem:
    """`evaluate` takes exact inputs by keyword and encloses the value before it is capped at 1.

    `free` lists the inputs for all of whose values the theorem holds at once, so that they may be
    searched. `check` refuses combinations of inputs that are each in range. A theorem without
    `inputs` takes a table, and not a few numbers.
    """

    name: str
    formula: str
    bounds: str
    source: str
    lemmas: tuple[str, ...]
    inputs: tuple[Input, ...]
    evaluate: Callable[..., arb | Fraction]
    side: Side = "upper"
    free: tuple[Input, ...] = ()
    check: Callable[[Values], None] | None = None

    def read(self, given: Mapping[str, object], optional: tuple[Input, ...] = ()) -> Values:
        """Exact, validated inputs by keyword. Free and `optional` ones may be left out."""
        values: Values = {}
        upward = self.side == "upper"
        for item in self.inputs:
            value = given.get(item.keyword)
            if value is None:
                value = item.default
            if value is not None:
                read = item.read_all if item.many else item.read
                values[item.keyword] = read(value, upward=upward)
            elif not (item.optional or item in self.free or item in optional):
                raise InputError(f"{self.name} needs {item.name}, {item.meaning}")
        for keyword, value in given.items():
            if value is not None and keyword not in values:
                names = ", ".join(item.name for item in self.inputs)
                unknown = keyword.replace("_", "-")
                raise InputError(f"{self.name} has no input {unknown}; it takes {names}")
        for item in self.inputs:
            if item.at_most and item.keyword in values:
                _check_order(item, item.at_most, values)
        if self.check:
            self.check(values)
        return values


def _check_order(smaller: Input, larger: Input, values: Values) -> None:
    if larger.keyword not in values:
        raise InputError(f"{smaller.name} is given, so {larger.name} must be given too")
    if values[smaller.keyword] > values[larger.keyword]:
        raise InputError(
            f"{smaller.name} ({values[smaller.keyword]}) cannot exceed "
            f"{larger.name} ({values[larger.keyword]})"
        )
