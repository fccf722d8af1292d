"""The mushroom data, and a grid of voters that does not depend on it."""

import gzip
import string
from dataclasses import replace
from importlib.resources import files

import numpy as np

from certified.data.evidence.table import Table, table_from_arrays

CREDIT = (
    "Data: Mushroom, UCI Machine Learning Repository, CC BY 4.0 "
    "(Jeff Schlimmer, after the Audubon Society's field guide)."
)
ROUNDS = 200

_CLASSES = ("e", "p")


def mushroom_table() -> Table:
    """One voter for each attribute, letter and sign: "poisonous if the odor is f", and so on.

    Every letter gets a voter, whether or not a row uses it, so the grid has not seen the rows.
    """
    packed = files(__name__).joinpath("mushroom.csv.gz").read_bytes()
    header, *rows = (line.split(",") for line in gzip.decompress(packed).decode().split())
    cells = np.array(rows)
    matches = cells[:, :-1, None] == np.array(list(string.ascii_lowercase))
    votes = np.stack([matches, ~matches], axis=3).reshape(len(rows), -1).view(np.uint8)
    labels = (cells[:, -1] == "p").view(np.uint8)
    names = tuple(
        f"p if {attribute} {test} {letter}"
        for attribute in header[:-1]
        for letter in string.ascii_lowercase
        for test in ("is", "is not")
    )
    coded = table_from_arrays(votes, labels)
    return replace(
        coded,
        chunks=lambda: (replace(chunk, symbols=_CLASSES) for chunk in coded.chunks()),
        names=names,
    )
