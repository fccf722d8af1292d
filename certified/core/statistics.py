"""What a certificate keeps of a table: counts and histograms that add up across shards."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

GRID = 2**14
# Of a bounded loss. It holds the decimals of four places, and halfway between them.
LOSS_GRID = 20_000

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


@dataclass(frozen=True)
class Count:
    """`hits` of the `rows` that count for a rate."""

    rows: int
    hits: int

    @property
    def mean(self) -> Fraction:
        return Fraction(self.hits, self.rows)

    def mirrored(self) -> "Count":
        return Count(self.rows, self.rows - self.hits)


@dataclass(frozen=True)
class Losses:
    """Rising pairs (k, count), for the values k/LOSS_GRID."""

    bins: tuple[tuple[int, int], ...]

    @property
    def rows(self) -> int:
        return sum(count for _, count in self.bins)

    @property
    def mean(self) -> Fraction:
        return Fraction(sum(k * count for k, count in self.bins), self.rows * LOSS_GRID)

    def mirrored(self) -> "Losses":
        return Losses(tuple((LOSS_GRID - k, count) for k, count in reversed(self.bins)))


@dataclass(frozen=True)
class Ranks:
    """Over all pairs of a positive and a negative row: 2 `points` for a win, and 1 for a tie."""

    positives: int
    negatives: int
    points: int

    @property
    def rows(self) -> int:
        """The most pairs that share no row."""
        return min(self.positives, self.negatives)

    @property
    def mean(self) -> Fraction:
        return Fraction(self.points, 2 * self.positives * self.negatives)

    def mirrored(self) -> "Ranks":
        return replace(self, points=2 * self.positives * self.negatives - self.points)


@dataclass(frozen=True)
class CodedCount(Count):
    """The errors of a model that it takes `bits` to name."""

    bits: int = 0


@dataclass(frozen=True)
class GibbsLoss:
    """At least a drawn predictor's `mean` loss on the rows, and its posterior's divergence."""

    rows: int
    mean: Fraction
    kl: Fraction


# The sample of a mean in [0, 1]. Its mirror, for a lower bound, is that of 1 less each value.
Statistic = Count | Losses | Ranks | GibbsLoss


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
