"""The ways to bound a model that saw its rows, each with what it pays in δ.

A workflow's fields are those of its JSON, which docs/reference/formats/workflow.md specifies.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar, NamedTuple

from certified.claims.study import GIBBS_RISK, TRUE_ERROR, Quantity

# The first this many places of a sequence share half of the prior.
_EARLY_PLACES = 32
# The numbers of draws, and of rows in a batch, among which a choice is paid for.
SAMPLING_SIZES: Sequence[int] = tuple(
    digit * 10**power for power in range(6) for digit in range(1, 10)
)
_HALF = Fraction(1, 2)


def mass_of_place(place: int) -> Fraction:
    """For a sequence of any length, counted from 0. The masses add up to 1."""
    return Fraction(_EARLY_PLACES, (place + _EARLY_PLACES) * (place + _EARLY_PLACES + 1))


class Price(NamedTuple):
    """Of one event: its δ′ is δ × share ÷ options."""

    rule: str
    share: Fraction = Fraction(1)
    options: Fraction | int = 1


@dataclass(frozen=True)
class Workflow:
    route: ClassVar[str]
    quantity: ClassVar[Quantity] = TRUE_ERROR

    def prices(self, delta: Fraction) -> Sequence[Price]:
        """In the ledger's order."""
        raise NotImplementedError

    def total(self, bounds: Sequence[Fraction]) -> Fraction:
        """The claim, from the bounds of the events."""
        return bounds[-1]


@dataclass(frozen=True)
class Selection(Workflow):
    """The rows picked the place `chosen` among the `models`, and perhaps that one's `rounds`."""

    route = "selection"
    models: int
    chosen: int
    name: str | None = None
    rounds: int | None = None

    def prices(self, delta: Fraction) -> Sequence[Price]:
        mass = 1 if self.rounds is None else mass_of_place(self.rounds - 1)
        return [Price("occam-binomial", options=Fraction(self.models) / mass)]


@dataclass(frozen=True)
class Compression(Workflow):
    """`file` is the digest of the `bits`, if they were given."""

    route = "compression"
    bits: int
    file: str | None = None

    def prices(self, delta: Fraction) -> Sequence[Price]:
        """This pays for the length. The event's sample holds the bits themselves."""
        return [Price("occam-binomial", options=self.bits * (self.bits + 1))]


@dataclass(frozen=True)
class Twin(Workflow):
    """The twin was fitted on `fitted_rows`. `labelled` is the fingerprint of all labelled rows."""

    route = "twin"
    fitted_rows: int
    labelled: str | None = None

    def prices(self, delta: Fraction) -> Sequence[Price]:
        """The twin's error is the larger term and has fewer rows, so δ does more good there."""
        return [Price("binomial", Fraction(3, 4)), Price("binomial", Fraction(1, 4))]

    def total(self, bounds: Sequence[Fraction]) -> Fraction:
        return sum(bounds, Fraction(0))


@dataclass(frozen=True)
class CarryOver(Workflow):
    """`base` is the old certificate, whose δ and bound on the error are repeated beside it."""

    route = "carry-over"
    base_delta: str
    base_upper: str
    base: Mapping[str, Any]

    def prices(self, delta: Fraction) -> Sequence[Price]:
        return [Price("binomial", 1 - Fraction(self.base_delta) / delta)]

    def total(self, bounds: Sequence[Fraction]) -> Fraction:
        return Fraction(self.base_upper) + bounds[0]


@dataclass(frozen=True)
class Gibbs(Workflow):
    """The `loss` is "error" or "given". The voters are in the certificate's model."""

    route, quantity = "gibbs", GIBBS_RISK
    loss: str

    def prices(self, delta: Fraction) -> Sequence[Price]:
        return [Price("exact-moment")]


@dataclass(frozen=True)
class Gaussian(Workflow):
    """`prior_ranges` list the `prior_rows` if they are few, and `prior_digest` always pins them."""

    route, quantity = "gaussian", GIBBS_RISK
    weights: int
    draws: int
    batch: int
    method: str
    attempts: int
    priors: int
    chosen: int
    prior_rows: int
    prior_digest: str
    prior_ranges: Sequence[Sequence[int]] | None = None

    def prices(self, delta: Fraction) -> Sequence[Price]:
        return [
            Price(self.method, _HALF, self.attempts * len(SAMPLING_SIZES) ** 2),
            Price("exact-moment", _HALF, self.attempts * self.priors),
        ]


ROUTES = {kind.route: kind for kind in Workflow.__subclasses__()}
