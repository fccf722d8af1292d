"""The parts of a study, with the names that its file gives them."""

from dataclasses import dataclass
from fractions import Fraction

from certified.core.exact.rounding import Side

# The positive class of labels that are 0 and 1, or false and true.
DEFAULT_POSITIVE = "1"
# Much nearer to 1, the verifier's 40 digits cannot tell a bound from the theorem's value.
MAX_DELTA = "0.999999"


@dataclass(frozen=True)
class Columns:
    """None leaves a column its default name, or out."""

    label: str | None = None
    positive: str | None = None
    prediction: str | None = None
    score: str | None = None
    threshold: Fraction | None = None
    id: str | None = None
    unit: str | None = None


@dataclass(frozen=True)
class Candidates:
    thresholds: tuple[Fraction, ...] | None = None
    predictions: tuple[str, ...] | None = None
    prior: tuple[Fraction, ...] | None = None


# A threshold on the score, or a column of predictions.
Candidate = Fraction | str


@dataclass(frozen=True)
class Question:
    """One of a study's `[[claims]]`. It makes a `Claim` for each of its groups and sides."""

    metric: str
    name: str
    side: str
    at_least: Fraction | None = None
    at_most: Fraction | None = None
    share: Fraction = Fraction(1)
    where: tuple[tuple[str, tuple[str, ...]], ...] | None = None
    by: str | None = None
    groups: tuple[str, ...] | None = None
    gap: bool | None = None
    versus: str | None = None
    column: str | None = None
    range: tuple[Fraction, Fraction] | None = None
    costs: tuple[tuple[str, tuple[tuple[str, Fraction], ...]], ...] | None = None
    prevalence: Fraction | None = None

    @property
    def sides(self) -> tuple[Side, ...]:
        return tuple(side for side in _SIDES if self.side in (side, "both"))

    @property
    def goals(self) -> dict[Side, Fraction]:
        pairs = zip(_SIDES, (self.at_least, self.at_most), strict=True)
        return {side: goal for side, goal in pairs if goal is not None}

    @property
    def cost_table(self) -> dict[tuple[str, str], Fraction]:
        """By label and prediction."""
        return {(label, name): cost for label, row in self.costs or () for name, cost in row}

    @property
    def value_range(self) -> tuple[Fraction, Fraction]:
        """Of one model's value on a row."""
        costs = [Fraction(0), *self.cost_table.values()]
        return (min(costs), max(costs)) if self.costs else self.range or (Fraction(0), Fraction(1))

    @property
    def part_range(self) -> tuple[Fraction, Fraction]:
        """Of what an event bounds, which with `versus` is a difference."""
        low, high = self.value_range
        return (low - high, high - low) if self.versus else (low, high)

    @property
    def claim_range(self) -> tuple[Fraction, Fraction]:
        low, high = self.part_range
        return (Fraction(0), high - low) if self.gap else (low, high)

    @property
    def is_of_all_rows(self) -> bool:
        return not (self.where or self.by or self.versus)


_SIDES: tuple[Side, ...] = ("lower", "upper")
