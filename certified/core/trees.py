"""Trees as a certificate describes them, and the votes that they cast.

The meaning of every field is fixed in docs/reference/formats/model.md.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Reading = Literal["float32", "float64", "float64-flush"]

FLUSH_LIMIT = float(np.float32(1e-35))


@dataclass(frozen=True)
class Split:
    """`test` is "at" with (n, e, k), "raw" with (bits,), or "in" with the categories."""

    feature: int
    test: Literal["at", "raw", "in"]
    operands: tuple[int, ...]
    missing_left: bool = False


@dataclass(frozen=True)
class Tree:
    """`nodes` is in preorder. Equal trees have equal descriptions, so a tree can be a dict key.

    A leaf is a class. With `scored_class`, a leaf v adds v/2**precision to that class's score.
    """

    nodes: tuple[Split | int, ...]
    reading: Reading = "float32"
    scored_class: int | None = None
    precision: int = 0


def float_type(reading: Reading) -> Any:
    return np.float32 if reading == "float32" else np.float64


def threshold_of(split: Split, reading: Reading) -> float:
    """The largest value that goes left."""
    kind = float_type(reading)
    if split.test == "raw":
        bits = np.array(split.operands[0], dtype=np.uint32 if kind is np.float32 else np.uint64)
        return float(bits.view(kind))
    digits, exponent, steps = split.operands
    value = kind(float(f"{digits}e{exponent}"))
    for _ in range(abs(steps)):
        value = np.nextafter(value, kind(np.inf if steps > 0 else -np.inf))
    return float(value)


def leaves_reached(tree: Tree, features: Array) -> Array:
    """The leaf of each row of a dense float matrix, in which NaN is a missing value."""
    leaves = np.empty(len(features), dtype=np.int64)
    waiting = [np.arange(len(features))]
    for node in tree.nodes:
        rows = waiting.pop()
        if not isinstance(node, Split):
            leaves[rows] = node
        elif len(rows) == 0:
            waiting += [rows, rows]
        else:
            left = _goes_left(node, tree.reading, features[rows, node.feature])
            waiting += [rows[~left], rows[left]]
    return leaves


def _goes_left(split: Split, reading: Reading, values: Array) -> Array:
    with np.errstate(over="ignore"):
        values = values.astype(float_type(reading))
    if reading == "float64-flush":
        values = np.where(np.abs(values) <= FLUSH_LIMIT, 0.0, values)
    if split.test == "in":
        left = np.isin(values, split.operands)
    else:
        left = values <= threshold_of(split, reading)
    return left | np.isnan(values) if split.missing_left else left


def hard_votes(trees: Sequence[Tree], features: Array) -> Array:
    """Rows × trees: the class that each tree names."""
    return np.stack([leaves_reached(tree, features) for tree in trees], axis=1)
