"""A table's summaries with what they were scored under, which add up across shards."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from certified.core.posterior import Weights
from certified.core.statistics import Summary, combine
from certified.errors import InputError


@dataclass(frozen=True)
class Coding:
    """How to read a table. `kind` and `classes` are as in a certificate's evidence."""

    kind: str
    classes: tuple[str, ...]
    range: Fraction | None = None

    @property
    def index_type(self) -> np.dtype[np.generic]:
        return np.dtype(np.uint8 if len(self.classes) <= 256 else "<u2")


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
