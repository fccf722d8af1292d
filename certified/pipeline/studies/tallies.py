"""What a study keeps of its rows, for every candidate. It adds up across parts, in any order."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from certified.core.statistics import LOSS_GRID, Count, Losses, Ranks
from certified.data.columns.joining import repeated_id
from certified.data.columns.outcomes import STEPS
from certified.data.columns.sums import Sums, first_repeat
from certified.data.evidence.dependence import warn_of_counted
from certified.data.evidence.ids import IdCounter
from certified.data.evidence.table import Array
from certified.data.readers.messages import quoted
from certified.errors import InputError
from certified.system.caller import option

# The part of a group's key under which its rows, or its units, are counted.
MEMBERS = ""
MOST_CONFUSED = 50


class Key(NamedTuple):
    """The first two are positions in the study. Without `by` the group is None."""

    candidate: int
    question: int
    group: str | None
    part: str | None


class Part(NamedTuple):
    """A file, a partition or a shard. If it is `varied`, no other is equal to it by chance."""

    name: str
    digest: str
    varied: bool
    ids: Array
    labels_digest: str | None


@dataclass
class Tallies:
    """`classes` has, for the labels and each column of predictions, each name's first place.

    `sums` is by truth, by half-bin, by score or by unit. `suspects` are columns that the study
    does not name, but that look like ids. `confusion` is by candidate, label and prediction, and
    is incomplete beyond MOST_CONFUSED classes. `selected` are the columns and names, of those that
    claims list, that some row has.
    """

    rows: int = 0
    parts: list[Part] = field(default_factory=list)
    labels: Counter[str] = field(default_factory=Counter)
    classes: defaultdict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    sums: defaultdict[Key, Sums] = field(default_factory=lambda: defaultdict(Sums))
    units: Sums = field(default_factory=Sums)
    suspects: dict[str, IdCounter] = field(default_factory=dict)
    readings: list[str] = field(default_factory=list)
    confusion: Counter[tuple[int, str, str]] = field(default_factory=Counter)
    sum_of_ids: int = 0
    selected: set[tuple[str, str]] = field(default_factory=set)

    def warn_of_suspects(self) -> tuple[str, ...]:
        return warn_of_counted((f"column {quoted(key)}", ids) for key, ids in self.suspects.items())

    def merge(self, other: "Tallies") -> None:
        self.rows += other.rows
        self.parts += other.parts
        self.labels += other.labels
        self.confusion += other.confusion
        self.sum_of_ids += other.sum_of_ids
        self.selected |= other.selected
        for column, places in other.classes.items():
            self.classes[column] = places | self.classes[column]
        for key, sums in other.sums.items():
            self.sums[key].merge(sums)
        self.units.merge(other.units)
        for column, counter in other.suspects.items():
            self.suspects.setdefault(column, IdCounter(column)).merge(counter)
        self.readings = list(dict.fromkeys(self.readings + other.readings))

    def refuse_overlaps(self) -> None:
        first: dict[str, Part] = {}
        for part in self.parts:
            other, first[part.digest] = first.get(part.digest), part
            if other and (part.varied or part.name == other.name):
                raise InputError(
                    f"{other.name} and {part.name} hold the same rows, which would be counted twice"
                )
        if len(self.parts) > 1 and (
            pair := first_repeat(ids := np.concatenate([p.ids for p in self.parts]))
        ):
            ends = np.cumsum([len(part.ids) for part in self.parts])
            names = (self.parts[at].name for at in np.searchsorted(ends, pair, "right"))
            raise repeated_id(ids[pair[0]], (f"in {name}" for name in names), unit_advice())


def unit_advice() -> str:
    return f". If rows that share it belong together, name it with {option('unit')} instead"


def half_bins(steps: Array, whole: Array | int) -> Array:
    """2k where steps/whole is in bin k exactly, and 2k + 1 where it is between k and k + 1."""
    width = whole * (STEPS // LOSS_GRID)
    return np.asarray(steps // width + (steps + (width - 1)) // width)


def count_of(truths: Sums) -> Count:
    keys, totals = truths.totals()
    return Count(int(totals[:, 0].sum()), int(totals[keys == 1, 0].sum()))


def losses_of(sums: Sums, of_units: bool, upward: bool) -> Losses:
    keys, totals = sums.totals()
    halves = half_bins(totals[:, 0], totals[:, 1]) if of_units else keys
    counts = np.zeros(LOSS_GRID + 1, np.int64)
    np.add.at(counts, (halves + upward) // 2, 1 if of_units else totals[:, 0])
    used = np.flatnonzero(counts)
    return Losses(tuple(zip(used.tolist(), counts[used].tolist(), strict=True)))


def ranks_of(positive: Sums, negative: Sums) -> Ranks:
    (scores, counts), (others, other_counts) = positive.totals(), negative.totals()
    below = np.r_[0, np.cumsum(other_counts[:, 0])]
    positives, negatives = int(counts[:, 0].sum()), int(below[-1])
    if 2 * positives * negatives >= 2**53:
        raise InputError("auc is limited to 2^52 pairs of a positive and a negative row")
    points = (
        below[np.searchsorted(others, scores)] + below[np.searchsorted(others, scores, "right")]
    )
    return Ranks(positives, negatives, int(counts[:, 0] @ points))
