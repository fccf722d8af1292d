"""From a library's trees to a vote of described trees."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from certified.core.trees import Reading, Split, Tree, hard_votes
from certified.data.evidence.table import SOFT_TOTAL, Array
from certified.models.adapters.rows import Matrix, Rows
from certified.models.adapters.vote import Tilted, Vote, Votes, quantisation_error


@dataclass(frozen=True)
class Shape:
    """A library's tree, with the root at 0 and a negative `left` at each leaf.

    `split(node)` gives the node's test, and whether passing it leads to the library's right child.
    """

    left: Sequence[int] | Array
    right: Sequence[int] | Array
    split: Callable[[int], tuple[Split, bool]]

    def nodes(self) -> list[int]:
        """Those that the root reaches, parents first."""
        found = [0]
        for node in found:
            if self.left[node] >= 0:
                found += [int(self.left[node]), int(self.right[node])]
        return found

    def leaves(self) -> list[int]:
        return [node for node in self.nodes() if self.left[node] < 0]


def spell(shape: Shape, leaves: Array, reading: Reading) -> Tree:
    """The tree with the integer `leaves[node]` at each leaf, without splits that decide nothing."""
    spelt: dict[int, tuple[Split | int, ...]] = {}
    for node in reversed(shape.nodes()):
        if shape.left[node] < 0:
            spelt[node] = (int(leaves[node]),)
            continue
        left, right = spelt.pop(shape.left[node]), spelt.pop(shape.right[node])
        if left == right:
            spelt[node] = left
        else:
            split, swapped = shape.split(node)
            spelt[node] = (split, *right, *left) if swapped else (split, *left, *right)
    return Tree(spelt[0], reading if len(spelt[0]) > 1 else "float32")


def with_leaves(tree: Tree, change: Callable[[int], int]) -> Tree:
    nodes = tuple(node if isinstance(node, Split) else change(node) for node in tree.nodes)
    return replace(tree, nodes=nodes)


def tree_vote(
    weighted: Iterable[tuple[Tree, Fraction]],
    matrix: Matrix,
    features: int,
    classes: int,
    error: Fraction,
    scores: Callable[[Rows], Array] | None = None,
) -> Vote:
    """The vote of the trees on the features that `matrix` reads, with each tree listed once."""
    weights = _merged(weighted, classes)
    trees = list(weights)
    soft = any(tree.scored_class is not None for tree in trees)
    if soft:
        error += quantisation_error(classes) * sum(weights.values())

    # Only the columns in use are read, since a sparse matrix may have millions.
    columns = columns_in_use(trees)
    places = {column: place for place, column in enumerate(columns)}
    narrow = [_with_features(tree, places) for tree in trees]

    def votes(rows: Rows) -> Votes:
        leaves = hard_votes(narrow, matrix(rows, columns))
        return _tilted(trees, leaves, classes) if soft else leaves

    return Vote(
        list(weights.values()),
        votes,
        soft,
        error,
        scores,
        trees=trees,
        features=features,
        tilted=soft,
        matrix=matrix,
    )


def _tilted(trees: Sequence[Tree], leaves: Array, classes: int) -> Tilted:
    """The format's soft votes. Beside scoring trees, one that names classes is a leaf or binary."""
    scored = np.empty(len(trees), dtype=np.intp)
    others = np.zeros_like(leaves)
    for column, tree in enumerate(trees):
        if tree.scored_class is not None:
            scored[column], whole = tree.scored_class, (classes - 1) << tree.precision
            others[:, column] = SOFT_TOTAL * (whole - leaves[:, column]) // (whole * classes)
        elif classes == 2:
            scored[column], others[:, column] = 0, SOFT_TOTAL * leaves[:, column]
        else:
            scored[column] = leaves[0, column]
    return Tilted(others, scored)


def columns_in_use(trees: Iterable[Tree]) -> list[int]:
    return sorted(
        {node.feature for tree in trees for node in tree.nodes if isinstance(node, Split)}
    )


def _with_features(tree: Tree, places: dict[int, int]) -> Tree:
    nodes = tuple(
        replace(node, feature=places[node.feature]) if isinstance(node, Split) else node
        for node in tree.nodes
    )
    return replace(tree, nodes=nodes)


def _merged(weighted: Iterable[tuple[Tree, Fraction]], classes: int) -> dict[Tree, Fraction]:
    """Equal trees add up. Opposite trees cancel, which moves no difference between two scores."""
    totals: dict[Tree, Fraction] = defaultdict(Fraction)
    for tree, weight in weighted:
        totals[tree] += weight
    net = dict(totals)
    for tree, weight in totals.items():
        if tree.scored_class is not None:
            net[tree] = weight - totals.get(with_leaves(tree, lambda leaf: -leaf), 0)
        elif classes == 2:
            net[tree] = weight - totals.get(with_leaves(tree, lambda leaf: 1 - leaf), 0)
    kept = net if any(weight > 0 for weight in net.values()) else totals
    return {tree: weight for tree, weight in kept.items() if weight > 0}
