"""What is to be claimed, fixed before the rows are seen, and how the claims share δ."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from certified.core.exact.rounding import Side

# A rule's free parameters, by name.
Witness = Mapping[str, Any]

MAX_DRAWS = 2**20
DEFAULT_ROUNDS = 50


@dataclass(frozen=True)
class Quantity:
    """What a claim bounds: its name in a certificate, and in a sentence."""

    name: str
    words: str


TRUE_ERROR = Quantity("true-error", "true error")


@dataclass(frozen=True)
class Claim:
    """One side of a quantity, on the rows with one label or, if that is None, on all rows."""

    label: str | None = None
    side: Side = "upper"
    quantity: Quantity = TRUE_ERROR


OVERALL = Claim()


@dataclass(frozen=True)
class Study:
    """`delta` is what the claims state. `safe_delta` is the smaller reading, if it was a float.

    `method` names the rule, or is None to leave that to the registry.
    """

    seen_by: str
    delta: Fraction
    safe_delta: Fraction
    method: str | None = None
    per_class: bool = False
    interval: bool = False
    max_draws: int = MAX_DRAWS
    draws: int | None = None
    fit_weights: str | None = None
    rounds: int = DEFAULT_ROUNDS

    @property
    def sides(self) -> tuple[Side, ...]:
        return ("upper", "lower") if self.interval else ("upper",)

    def claims(self, labels: Sequence[str | None] = ()) -> dict[Claim, Fraction]:
        """Each claim with its share of δ, given the labels that occur.

        How many occur depends on the rows, so the share of the claims on all rows must not.
        """
        scopes: dict[str | None, Fraction] = {None: Fraction(1, 2 if self.per_class else 1)}
        if self.per_class:
            scopes |= {label: Fraction(1, 2 * len(labels)) for label in labels}
        return {
            Claim(label, side): share / len(self.sides)
            for label, share in scopes.items()
            for side in self.sides
        }
