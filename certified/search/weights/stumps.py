"""Every stump on a grid of thresholds, as a pool of voters that is never written out.

Under the code prior every stump has a mass whatever the rows are, so the grid may come from them.
"""

import math
from itertools import pairwise

import numpy as np

from certified.core.theorems.code_prior import split_at, tree_mass
from certified.core.trees import Split, Tree, leaves_reached
from certified.data.evidence.table import Array
from certified.errors import InputError
from certified.search.floats import Floats, log_of
from certified.search.weights.pool import FEW_CLASSES, sampled_rows

# The side of each split that each row takes is held in memory, in four bytes.
_MAX_SIDES = 2**31


class StumpPool:
    """Column (s·C + a)·C + b says a on the left of split s, and b on its right.

    Where a = b it is a constant, and only the first split's constants are offered.
    """

    def __init__(self, features: Array, labels: Array, classes: int, thresholds: int) -> None:
        rows = sampled_rows(len(labels), classes)
        features, self.labels, self.classes = features[rows], labels[rows], classes
        width = features.shape[1]
        edges = [_edges(column, thresholds) for column in features.T]
        if (count := sum(map(len, edges)) - width) * len(features) > _MAX_SIDES:
            raise InputError(
                f"{count:,} thresholds in all, on {len(features):,} rows, are past the limit of "
                f"{_MAX_SIDES // len(features):,}; lower thresholds, or use fewer features"
            )
        self._splits = [
            split
            for feature, column in enumerate(features.T)
            for split in _splits(feature, edges[feature], bool(np.isnan(column).any()))
        ] or [split_at(0, 0.0)]
        stumps = [Tree((split, 1, 0)) for split in self._splits]
        sides = (leaves_reached(stump, features) for stump in stumps)
        self._left: Array = np.fromiter(sides, np.dtype((np.float32, len(features))), len(stumps))

        self._log_masses = np.array([log_of(tree_mass(s, width, classes)) for s in stumps])
        self._constant_log_mass = log_of(tree_mass(Tree((0,)), width, classes))

    def tree(self, column: int) -> Tree:
        split, left, right = (int(part) for part in self._parts(np.array(column)))
        return Tree((left,) if left == right else (self._splits[split], left, right))

    def votes(self, columns: Array) -> Array:
        splits, left, right = self._parts(columns)
        return np.where(self._left[splits].T > 0, left, right)

    def log_masses(self, columns: Array) -> Floats:
        splits, left, right = self._parts(columns)
        constant = np.where(splits == 0, self._constant_log_mass, -np.inf)
        return np.where(left == right, constant, self._log_masses[splits])

    def cheapest(self) -> int:
        """A constant is cheaper than any stump."""
        return 0

    def batch(self, size: int) -> int:
        """The next best stumps are near copies of the best."""
        return 1

    def unlike(self, columns: Array) -> Array:
        """The first on each feature."""
        features = np.array([split.feature for split in self._splits])[self._parts(columns)[0]]
        return np.sort(np.unique(features, return_index=True)[1])

    def agreement(self, wishes: Floats) -> tuple[Array, Floats]:
        left = (self._left @ wishes.astype(np.float32)).astype(float)
        sides = (left, wishes.sum(axis=0) - left)
        # The two sides add up, so the best pairs of classes are among each side's best few.
        few = min(self.classes, FEW_CLASSES)
        picked = [np.sort(np.argpartition(-side, few - 1)[:, :few]) for side in sides]
        left, right = (np.take_along_axis(*pair, 1) for pair in zip(sides, picked, strict=True))
        halves = np.arange(len(left))[:, None] * self.classes + picked[0]
        columns = halves[:, :, None] * self.classes + picked[1][:, None, :]
        return columns.ravel(), (left[:, :, None] + right[:, None, :]).ravel()

    def _parts(self, columns: Array) -> tuple[Array, ...]:
        return np.unravel_index(columns, (len(self._splits), self.classes, self.classes))


def _edges(column: Array, count: int) -> Array:
    """Distinct quantiles, with at most `count` gaps between them."""
    with np.errstate(over="ignore"):
        values = column.astype(np.float32)
    finite = values[np.isfinite(values)]
    edges = np.unique(finite)
    if len(edges) > count + 1:
        edges = np.unique(np.quantile(finite, np.linspace(0, 1, count + 1), method="lower"))
    return np.asarray(edges)


def _splits(feature: int, edges: Array, missing: bool) -> list[Split]:
    """The shortest threshold between each pair of neighbouring edges."""
    thresholds = [_shortest(*pair) for pair in pairwise(edges.tolist())]
    sides = (False, True) if missing else (False,)
    splits = [split_at(feature, at, missing_left=side) for at in thresholds for side in sides]
    return [*splits, split_at(feature, math.inf)] if missing else splits


def _shortest(low: float, high: float) -> float:
    """A decimal in [low, high) with few digits, as the code charges for each."""
    for cheap in (0.5, 0.0):
        if low <= cheap < high:
            return cheap
    for exponent in range(3, -13, -1):
        digits = round((low + high) / 2 / 10.0**exponent)
        for near in (digits, digits - 1):
            # The model reads the threshold as the nearest float32.
            candidate = float(np.float32(f"{near}e{exponent}"))
            if low <= candidate < high:
                return candidate
    return low
