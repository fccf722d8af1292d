"""What a table's cells show of its classes, and whether its votes and labels use the same ones."""

import logging
import math
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import numpy as np

from certified.core.exact.numbers import shown
from certified.data.evidence.cells import Cells
from certified.data.evidence.classes import (
    MAX_CLASSES,
    check_case,
    class_name,
    is_fractional,
    looks_missing,
    not_a_class,
)
from certified.data.evidence.table import Array, Place
from certified.errors import InputError
from certified.system.caller import option, worded

_TWO_CLASS_CODINGS = (("0", "1"), ("-1", "1"))
_MANY_CLASSES = 10
# A class that is named on this many rows is not absent from the other side by chance.
_FREQUENT = 8


@dataclass
class Tally:
    """The classes among the labels, or among the votes: each one's first place, and its count."""

    places: dict[str, str] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)

    def add(self, cells: Cells, place: Place) -> dict[int, str]:
        """Returns the name of each value in use."""
        counts = cells.counts()
        names = {at: class_name(cells.values[at]) or "" for at in np.flatnonzero(counts).tolist()}
        new = [at for at, name in names.items() if name not in self.places]
        for position, at in cells.firsts(new):
            if not names[at] or looks_missing(names[at]):
                raise InputError(not_a_class(cells.values[at], place(*position), len(position)))
            if names[at] not in self.places and len(self.places) <= MAX_CLASSES:
                self.places[names[at]] = place(*position)
        for at, name in names.items():
            self.counts[name] += int(counts[at])
        return names

    def merge(self, later: "Tally") -> None:
        self.places |= {name: at for name, at in later.places.items() if name not in self.places}
        self.counts += later.counts


@dataclass
class Census:
    """Those of a table's parts add up.

    `offsets` counts the votes that equal their label (0), or miss a numbered one by ±1. `signs`
    has −1 and 1 if there are negative and positive outputs.
    """

    labels: Tally = field(default_factory=Tally)
    votes: Tally = field(default_factory=Tally)
    offsets: Counter[int] = field(default_factory=Counter)
    signs: set[int] = field(default_factory=set)
    kinds: set[str] = field(default_factory=set)

    def add_votes(self, votes: Cells, labels: Cells, place: Place) -> None:
        labelled, voted = self.labels.add(labels, place), self.votes.add(votes, place)
        numbers: dict[str, int] = {}
        truth = _numbered(labels, labelled, numbers)
        offsets = _numbered(votes, voted, numbers) - truth[:, None]
        self.offsets.update({by: int(np.count_nonzero(offsets == by)) for by in (-1, 0, 1)})

    def merge(self, later: "Census") -> None:
        self.labels.merge(later.labels)
        self.votes.merge(later.votes)
        self.offsets += later.offsets
        self.signs |= later.signs
        self.kinds |= later.kinds

    def names(self) -> set[str]:
        return self.labels.places.keys() | self.votes.places.keys()

    def classes_of_votes(self) -> tuple[str, ...]:
        """All classes, unless the coding is in doubt."""
        labelled, voted = self.labels.places, self.votes.places
        places = {**voted, **labelled}
        check_case(places)
        strays = [name for name in voted if name not in labelled]
        two = any(places.keys() <= set(coding) for coding in _TWO_CLASS_CODINGS)
        if strays and not two and not self._are_unseen_classes(strays):
            _refuse_strays(strays, labelled, voted)
        if len(places) > MAX_CLASSES:
            raise InputError(f"the table has more than the limit of {MAX_CLASSES:,} classes")
        return tuple(sorted(places))

    def classes_of_outputs(self) -> tuple[str, ...]:
        """The classes of negative and of positive outputs, where the labels leave no doubt."""
        labelled = self.labels.places.keys()
        if -1 not in self.signs and "-1" not in labelled:
            raise InputError(
                "no output is negative, so the outputs look like probabilities, but a real output "
                "votes by its sign. Subtract the threshold at which the model decides, or give "
                "the classes that it predicts"
            )
        for coding in reversed(_TWO_CLASS_CODINGS):
            if labelled <= set(coding):
                return coding
        problem = f"real outputs vote by their sign, but the labels are {_listed(labelled)}"
        if len(labelled) > 2:
            raise InputError(f"{problem}. With more than two classes, give the predicted classes")
        how = worded(command="--classes NEGATIVE,POSITIVE", python="classes=[negative, positive]")
        raise InputError(
            f"{problem}. Name the class of negative outputs and that of positive ones with {how}"
        )

    def _are_unseen_classes(self, strays: list[str]) -> bool:
        """Whether the rows are just too few to have every one of many classes as a label."""
        labels, votes = self.labels.counts, self.votes.counts
        rows, cells = labels.total(), votes.total()
        many = len(labels) >= _MANY_CLASSES or (len(labels) > 3 and 4 * len(labels) > 3 * rows)
        if not many or not {*map(_form, strays)} <= {*map(_form, labels)}:
            return False
        unvoted = max((count for name, count in labels.items() if name not in votes), default=0)
        if min(unvoted, max(votes[name] for name in strays) * rows / cells) >= _FREQUENT:
            return False
        # Votes in another coding meet their labels only by chance, or are all off by one.
        right, below, above = (self.offsets[by] * rows / cells for by in (0, -1, 1))
        chance = sum(count * votes[name] for name, count in labels.items()) / cells
        return right > max(1, rows / 50, chance + 3 * math.sqrt(chance), below, above)


def warn_of_one_sign(signs: Collection[int], classes: tuple[str, ...]) -> None:
    if len(signs) < 2:
        absent, kind = ("positive", "log-") if -1 in signs else ("negative", "")
        logging.getLogger("certified").warning(
            "no output is %s, so the vote is never for %r. If the outputs are %sprobabilities, "
            "the claim is not about your model and may be too low for it: subtract the threshold "
            "at which the model decides",
            absent,
            classes[-1 in signs],
            kind,
        )


def advice_on_scores(scores: Collection[str], classes: int) -> str:
    """What to do with numbers that are no classes. Only a sign can be taken for a vote."""
    predict = "give the class that the model predicts on each row"
    if classes > 2:
        return f"If these are scores or probabilities of the classes, {predict}"
    signs = {score.startswith("-") for score in scores if score != "0" and _form(score) != "text"}
    if len(signs) < 2:
        kind = "log-probabilities" if True in signs else "probabilities"
        named = "name the column with --score and give --threshold"
        cut = f"{predict}, or {worded(command=named, python='give both to certify_study')}"
        return f"These look like {kind} or scores, which need the model's threshold: {cut}"
    return (
        "If each column is a voter that decides by its sign, and stays in [-A, A] on every input, "
        f"say so with {worded(command='--range A', python='range=A')}. If the columns are the "
        f"scores of the classes, or the threshold is not 0, {predict}"
    )


def _refuse_strays(
    strays: list[str], labelled: Mapping[str, str], voted: Mapping[str, str]
) -> None:
    stray = f"{voted[strays[0]]} is {strays[0]!r}, which no row has as its label"
    listing = f"The votes are {_listed(voted)} and the labels are {_listed(labelled)}"
    settle = f"If these really are all classes, list them with {option('classes')}"
    for name in filter(is_fractional, strays):
        raise InputError(
            f"{voted[name]} is {name}, which no row has as its label. "
            + (settle if is_fractional(min(labelled)) else advice_on_scores(voted, len(labelled)))
        )
    if labelled.keys() - voted.keys() or {*labelled, *voted} == {"-1", "0", "1"}:
        raise InputError(
            f"votes and labels use codings that do not meet: {stray}. {listing}. Code the labels "
            f"as they were coded for training. {settle}"
        )
    if len(strays) > max(len(labelled), 2):
        ignore = worded(command=" with --ignore", python="")
        raise InputError(
            f"{stray}. {listing}. Leave out a column that is no voter{ignore}, and turn scores "
            f"into the classes that the model predicts. {settle}"
        )


def _form(name: str) -> str:
    if is_fractional(name):
        return "fractional"
    return "whole" if name.removeprefix("-").isdecimal() else "text"


def _numbered(cells: Cells, names: Mapping[int, str], others: dict[str, int]) -> Array:
    """A whole number is itself, and any other class a number that has no neighbour."""
    numbers = np.zeros(len(cells.values), np.int32)
    for at, name in names.items():
        small = len(name) < 9 and _form(name) == "whole" and name == str(int(name))
        numbers[at] = int(name) if small else others.setdefault(name, 10**9 + 2 * len(others))
    return numbers.take(cells.indices)


def _listed(names: Collection[str]) -> str:
    first = ", ".join(shown(name) for name in sorted(names)[:6])
    return first if len(names) <= 6 else f"{first} and {len(names) - 6} more"
