"""What a certificate keeps of a table: counts and histograms that add up across shards."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from certified.errors import InputError
from certified.evidence.coding import Coding
from certified.evidence.histograms import GRID, Histogram, added
from certified.evidence.weights import Weights

__all__ = ["GRID", "Evidence", "Histogram", "Summary", "combine", "merge"]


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

    def wrong_weight_moment(self, power: int) -> Fraction:
        """At least the mean of wᵖ, where w = 1 − W_y is a row's weight on wrong voters."""
        total = sum(count * (GRID - index) ** power for index, count in self.margins)
        return Fraction(total, self.rows * (2 * GRID) ** power)


@dataclass(frozen=True)
class Evidence:
    """One or more shards, scored with the same weights and slack: one group for each label."""

    coding: Coding
    weights: Weights
    slack: Fraction
    digests: tuple[str, ...]
    groups: tuple[Summary, ...]

    @cached_property
    def overall(self) -> Summary:
        return combine(self.groups, None)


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


def merge(shards: Sequence[Evidence], names: Sequence[str]) -> Evidence:
    """The evidence of all the shards' rows. `names` are for the error messages."""
    first = shards[0]
    owners: dict[str, int] = {}
    for position, shard in enumerate(shards):
        pair = f"{names[0]} and {names[position]}"
        if shard.coding.classes != first.coding.classes:
            raise InputError(
                f"{pair} have different classes; summarise every shard with the same --classes"
            )
        for what in ("coding", "weights", "slack"):
            if getattr(shard, what) != getattr(first, what):
                differing = "kinds of vote or ranges" if what == "coding" else what
                raise InputError(f"{pair} were summarised with different {differing}")
        for digest in shard.digests:
            if owners.setdefault(digest, position) != position:
                raise InputError(
                    f"{names[owners[digest]]} and {names[position]} hold the same rows, "
                    "which would be counted twice"
                )
    by_label: dict[str | None, list[Summary]] = {name: [] for name in first.coding.classes}
    for shard in shards:
        for group in shard.groups:
            by_label[group.label].append(group)
    groups = tuple(combine(parts, label) for label, parts in by_label.items() if parts)
    return replace(first, digests=tuple(sorted(owners)), groups=groups)
