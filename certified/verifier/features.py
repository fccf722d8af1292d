"""The rows of a CSV file of features, with the votes that the described trees cast on them."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import IO

from .basics import Invalid, NotVotes, Unreadable, matches
from .rows import ClassReader, in_row, refused_cell
from .tables import Row, csv_table
from .trees import DescribedTrees

FEATURE_NAME = r"feature (0|[1-9][0-9]{0,15})"
FEATURE_NUMBER = re.compile(r"[+-]?(([0-9]+(\.[0-9]*)?|\.[0-9]+)(e[+-]?[0-9]+)?|inf|infinity)")
MISSING_WORDS = ["", "nan", "+nan", "-nan", "na", "n/a", "<na>", "null", "none", "#n/a", "#na"]
MISSING_WORDS += ["#n/a n/a", "1.#ind", "-1.#ind", "1.#qnan", "-1.#qnan"]  # pandas has these too
FEATURE_WORDS = dict.fromkeys(MISSING_WORDS, math.nan) | {"true": 1.0, "false": 0.0}


@lru_cache(maxsize=2**12)
def feature_value(cell: str) -> float:
    """The nearest double, or NaN for a missing value."""
    text = cell.strip().lower()
    if FEATURE_NUMBER.fullmatch(text):
        return float(text)
    if text not in FEATURE_WORDS:
        raise refused_cell(cell, "a number, and a category must be given as its number")
    return FEATURE_WORDS[text]


def feature_places(names: Sequence[str], trees: DescribedTrees) -> dict[int, int]:
    """The column of each feature that the trees use: by name if all have one, or by position."""
    numbers = [int(name.split()[1]) for name in names if matches(FEATURE_NAME, name)]
    places = {number: place for place, number in enumerate(numbers) if number < trees.features}
    if len(places) == len(names):
        if absent := trees.used - places.keys():
            raise NotVotes(f"it has no column 'feature {min(absent)}'")
        return {feature: places[feature] for feature in trees.used}
    if len(names) != trees.features:
        raise NotVotes(
            f"it has {len(names)} columns besides the label, not {trees.features}, and they are "
            f"not named from 'feature 0' to 'feature {trees.features - 1}', each at most once"
        )
    return {feature: feature for feature in trees.used}


def feature_rows(trees: DescribedTrees, stream: IO[bytes], label: str) -> Iterator[Row]:
    names, rows = csv_table(stream, label)
    places, labels = feature_places(names, trees), ClassReader(trees.layout.classes)
    for number, (cell, cells) in enumerate(rows, 1):
        try:
            values = list(map(feature_value, cells))
        except (NotVotes, Unreadable) as error:
            raise in_row(number, error) from None
        try:
            y = labels.one(cell)
        except NotVotes as error:  # these are features, so no other reading can excuse the label
            raise in_row(number, Invalid(error)) from None
        except Unreadable as error:
            raise in_row(number, error) from None
        yield y, trees.votes({feature: values[place] for feature, place in places.items()})
