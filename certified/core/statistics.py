"""What a certificate keeps of a table: counts and histograms that add up across shards."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

GRID = 2**14

# Rising pairs (⌊GRID·x⌋, count).
Histogram = Sequence[tuple[int, int]]


@dataclass(frozen=True)
class Summary:
    """The rows with one label or, if `label` is None, all rows.

    `errors` counts the rows whose lead is at most the slack. `margins` holds 2W_y − 1 for every
    row. With more than two classes, `wrong` holds it for the errors, and `leads` holds each
    W_y − W_c for the other rows.
    """

    label: str | None
    rows: int
    errors: int
    margins: Histogram
    wrong: Histogram | None = None
    leads: Histogram | None = None

    def loss_terms(self) -> Histogram:
        """The values t at which the sharp bound adds up F(j; N, (1+t)/2)."""
        if self.wrong is None or self.leads is None:
            return self.margins
        return added([self.wrong, self.leads])

    def negated(self) -> "Summary":
        """A summary of −t, for two classes: t is below the top of its bin, and at most 1."""
        moved = [((max(-GRID, -index - 1), count),) for index, count in self.margins]
        return replace(self, errors=self.rows - self.errors, margins=added(moved))

    def wrong_margins(self) -> Histogram:
        """The margins of the rows that count as errors. With two classes they are the lowest."""
        if self.wrong is not None:
            return self.wrong
        left, lowest = self.errors, []
        for index, count in self.margins:
            if left:
                lowest.append((index, min(count, left)))
                left -= lowest[-1][1]
        return tuple(lowest)

    def wrong_weight_moment(self, power: int) -> Fraction:
        """At least the mean of wᵖ, where w = 1 − W_y is a row's weight on wrong voters."""
        total = sum(count * (GRID - index) ** power for index, count in self.margins)
        return Fraction(total, self.rows * (2 * GRID) ** power)


@dataclass(frozen=True)
class MeanLoss:
    """`loss` is at least the mean loss; `rows` is the fewest that any one of its terms rests on."""

    rows: int
    loss: Fraction


def added(histograms: Iterable[Histogram]) -> Histogram:
    parts = list(histograms)
    if parts and all(hasattr(part, "sum") for part in parts):
        # Those that are packed in arrays add up faster among themselves.
        packed: Histogram = parts[0].sum(parts)  # type: ignore[attr-defined]
        return packed
    counts: Counter[int] = Counter()
    for part in parts:
        for index, count in part:
            counts[index] += count
    return tuple(sorted(counts.items()))


def combine(summaries: Sequence[Summary], label: str | None) -> Summary:
    many = summaries[0].leads is not None
    return Summary(
        label,
        sum(summary.rows for summary in summaries),
        sum(summary.errors for summary in summaries),
        added(summary.margins for summary in summaries),
        added(summary.wrong or () for summary in summaries) if many else None,
        added(summary.leads or () for summary in summaries) if many else None,
    )
