"""The summary that rows of votes give under a certificate's weights and slack."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import compress
from operator import mul
from typing import Any

from .basics import G, Json, NotVotes
from .rows import SOFT_TOTAL
from .summary import Samples, Summary
from .tables import Layout

Weigher = Callable[[Any], list[int]]  # from a row's votes to whole numbers in proportion to its W_c


def voter_weights(model: Json) -> dict[int, int]:
    """The weight of each column that has any."""
    support = model.get("support", [{"voter": 0, "weight": "1"}])
    return {voter["voter"]: int(Fraction(voter["weight"])) for voter in support}


def hard_weigher(layout: Layout, weights: dict[int, int]) -> Weigher:
    size, whole = len(layout.classes), sum(weights.values())

    def by_voter(votes: Sequence[int]) -> list[int]:
        sums = [0] * size
        for h, weight in weights.items():
            sums[votes[h]] += weight
        return sums

    # Both ways give the same. The second is quicker if classes are few and most voters have weight.
    if len(weights) < 16 or size * layout.voters > 5 * len(weights):
        return by_voter
    of_column = [weights.get(h, 0) for h in range(layout.voters)]
    is_class = [bytes(vote == c for vote in range(256)) for c in range(1, size)]

    def by_class(votes: bytes) -> list[int]:
        sums = [sum(compress(of_column, votes.translate(table))) for table in is_class]
        return [whole - sum(sums), *sums]

    return by_class


def soft_totals(votes: Sequence[int], classes: int) -> list[int]:
    """What each voter's vote adds up to."""
    return list(map(sum, zip(*(votes[c::classes] for c in range(classes)), strict=True)))


def soft_weigher(layout: Layout, weights: dict[int, int]) -> Weigher:
    size = len(layout.classes)

    def weigh(votes: Sequence[int]) -> list[int]:
        if set(soft_totals(votes, size)) != {SOFT_TOTAL}:
            raise NotVotes("a soft vote does not add up to 1, which is written as 2^30")
        parts = ([votes[h * size + c] for h in weights] for c in range(size))
        return [sum(map(mul, weights.values(), part)) for part in parts]

    return weigh


def real_weigher(limit: Fraction, weights: dict[int, int]) -> Weigher:
    whole = sum(weights.values())

    def weigh(votes: Sequence[Any]) -> list[int]:
        ratios = [vote.as_integer_ratio() for vote in votes]
        if max(map(abs, votes)) > limit:
            raise NotVotes("an output is beyond the model's range")
        common = math.lcm(*(ratios[h][1] for h in weights))
        output = sum(w * ratios[h][0] * (common // ratios[h][1]) for h, w in weights.items())
        one, f = whole * common * limit.numerator, output * limit.denominator
        return [one - f, one + f]

    return weigh


class MarginTally:
    """The groups of the rows that were added."""

    def __init__(self, certificate: Json, layout: Layout, weights: dict[int, int]) -> None:
        model, by_class = certificate["model"], "per_class" in certificate["claim"]
        if layout.kind in ("hard", "soft"):
            self.weigh = (hard_weigher if layout.kind == "hard" else soft_weigher)(layout, weights)
        else:
            self.weigh = real_weigher(Fraction(model.get("range", 1)), weights)
        self.slack = Fraction(model["slack"]).as_integer_ratio()
        self.group_of = [name if by_class else None for name in layout.classes]
        self.groups: Samples = defaultdict(Summary)

    def add(self, label: int, votes: Sequence[Any]) -> None:
        others, summary = self.weigh(votes), self.groups[self.group_of[label]]
        whole, own = sum(others), others.pop(label)
        margin, lead = G * (2 * own - whole) // whole, own - max(others or [0])
        errs = lead * self.slack[1] <= self.slack[0] * whole
        summary.rows += 1
        summary.errors += errs
        summary.margins[margin] += 1
        if len(others) > 1 and errs:
            summary.wrong[margin] += 1
        elif len(others) > 1:
            for other in others:
                summary.leads[G * (own - other) // whole] += 1


def add_groups(groups: Samples, more: Samples) -> None:
    for name, part in more.items():
        whole = groups.setdefault(name, Summary())
        whole.rows, whole.errors = whole.rows + part.rows, whole.errors + part.errors
        for histogram in ("margins", "wrong", "leads"):
            getattr(whole, histogram).update(getattr(part, histogram))
