"""The votes that described trees cast on a row of features. `prior` has checked their form."""

import math
import struct
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from .basics import Json
from .rows import SOFT_TOTAL
from .tables import Layout

Features = Mapping[int, float]  # NaN is a missing value


def nearest_float32(value: float) -> float:
    try:
        return float(struct.unpack(">f", struct.pack(">f", value))[0])
    except OverflowError:
        return math.copysign(math.inf, value)


FLUSHED = nearest_float32(1e-35)
READINGS: dict[str, Callable[[float], float]] = {
    "float32": nearest_float32,
    "float64": float,
    "float64-flush": lambda value: 0.0 if abs(value) <= FLUSHED else value,
}


def split_threshold(split: Json, reading: str) -> float:
    code = ">f" if reading == "float32" else ">d"
    if "raw" in split:
        return float(struct.unpack(code, bytes.fromhex(split["raw"]))[0])
    n, e, k = split["at"]
    # Floats of one sign are in the order of their bits, so k floats up is a sum.
    bits = struct.pack(code, float(f"{abs(n)}e{e}"))
    place = int.from_bytes(bits) * (-1 if n < 0 else 1) + k
    return math.copysign(struct.unpack(code, abs(place).to_bytes(len(bits)))[0], place)


@dataclass(slots=True)
class Fork:
    """A split. Its left subtree starts at the next node, and its right one at `right`."""

    feature: int
    missing_left: bool
    categories: frozenset[int] | None
    threshold: float
    right: int = 0

    def goes_left(self, value: float) -> bool:
        if math.isnan(value):
            return self.missing_left
        return value <= self.threshold if self.categories is None else value in self.categories


def linked_nodes(tree: Json) -> list[Fork | int]:
    nodes, waiting = list[Fork | int](), list[Fork]()
    for node in tree["nodes"]:
        if isinstance(node, int):
            nodes.append(node)
            if waiting:  # this leaf ends the left subtree of the last split that still waits
                waiting.pop().right = len(nodes)
        else:
            categories = frozenset(node["in"]) if "in" in node else None
            threshold = math.nan if "in" in node else split_threshold(node, tree["reading"])
            fork = Fork(node["feature"], node["missing"] == "left", categories, threshold)
            nodes.append(fork)
            waiting.append(fork)
    return nodes


def leaf_reached(nodes: Sequence[Fork | int], features: Features) -> int:
    place = 0
    while isinstance(node := nodes[place], Fork):
        place = place + 1 if node.goes_left(features[node.feature]) else node.right
    return node


def soft_vote(tree: Json, leaf: int, classes: int) -> list[int]:
    if "class" in tree:
        scale = 2 ** tree["precision"] * (classes - 1)
        named, other = tree["class"], SOFT_TOTAL * (scale - leaf) // (scale * classes)
    else:
        named, other = leaf, 0
    vote = [other] * classes
    vote[named] = SOFT_TOTAL - other * (classes - 1)
    return vote


class DescribedTrees:
    """The voters that have weight. The others are not described."""

    def __init__(self, model: Json, layout: Layout) -> None:
        self.layout, self.features = layout, int(model["features"])
        self.trees = [(voter["tree"], linked_nodes(voter["tree"])) for voter in model["support"]]
        self.complete = len(self.trees) == layout.voters
        self.readings = {tree["reading"] for tree, _ in self.trees}
        self.used = {n.feature for _, nodes in self.trees for n in nodes if isinstance(n, Fork)}

    def votes(self, features: Features) -> Sequence[int]:
        """Their votes, in the order of the support and the form that `vote_rows` gives."""
        read = {r: {f: READINGS[r](x) for f, x in features.items()} for r in self.readings}
        leaves = [leaf_reached(nodes, read[tree["reading"]]) for tree, nodes in self.trees]
        classes = len(self.layout.classes)
        if self.layout.kind == "hard":
            return bytes(leaves) if classes <= 256 else leaves
        pairs = zip(self.trees, leaves, strict=True)
        return [part for (tree, _), leaf in pairs for part in soft_vote(tree, leaf, classes)]
