"""The candidate voters that a search chooses among."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from certified.data.evidence.matrix import VoteMatrix
from certified.data.evidence.table import Array
from certified.search.floats import Floats

# A larger table is searched on a sample of its rows, and then certified on all of them. The work
# on a row grows with the number of classes, so with more classes the sample is smaller.
_MAX_ROWS = 20_000
_MIN_ROWS = 4_000
# With more classes than this, the search takes short cuts.
FEW_CLASSES = 16
_MAX_CELLS = 2**24


@dataclass(frozen=True)
class Vote:
    columns: Array
    weights: Floats

    def adding(self, column: int) -> "Vote":
        return Vote(np.append(self.columns, column), np.append(self.weights, 0.0))

    def without(self, position: int) -> "Vote":
        return Vote(np.delete(self.columns, position), np.delete(self.weights, position))


class Pool(Protocol):
    labels: Array
    classes: int

    def votes(self, columns: Array) -> Array:
        """Those voters' votes, in either form of `VoteMatrix.votes`."""

    def log_masses(self, columns: Array) -> Floats:
        """The prior's, and −∞ for a voter that may not be used."""

    def cheapest(self) -> int:
        """The voter with the most prior mass."""

    def batch(self, size: int) -> int:
        """How many voters to add at once to a vote of this size."""

    def unlike(self, columns: Array) -> Array:
        """The rising positions of those not known to be near copies of an earlier one."""

    def agreement(self, wishes: Floats) -> tuple[Array, Floats]:
        """Voters, the best among them, and for each the sum of `wishes[row, its class]`."""


class TablePool:
    def __init__(self, matrix: VoteMatrix, log_masses: Floats) -> None:
        self.labels, self._votes = matrix.labels.astype(np.intp), matrix.votes
        self.classes, self._log_masses = max(matrix.classes, 2), log_masses
        self._second = (
            self._votes.astype(np.float32) if self.classes == self._votes.ndim == 2 else None
        )

    def votes(self, columns: Array) -> Array:
        return np.asarray(self._votes[:, columns])

    def log_masses(self, columns: Array) -> Floats:
        return np.asarray(self._log_masses[columns])

    def cheapest(self) -> int:
        return int(np.argmax(self._log_masses))

    def batch(self, size: int) -> int:
        # With many classes a step is dear, and one more voter changes a large vote little.
        return 1 if self.classes <= FEW_CLASSES else 1 + size // 8

    def unlike(self, columns: Array) -> Array:
        return np.arange(len(columns))

    def agreement(self, wishes: Floats) -> tuple[Array, Floats]:
        if self._second is not None:
            gain = (wishes[:, 1] - wishes[:, 0]).astype(np.float32) @ self._second
            sums = gain + wishes[:, 0].sum()
        elif self._votes.ndim == 3:
            sums = np.einsum("rvc,rc->v", self._votes, wishes.astype(np.float32))
        else:
            sums = np.take_along_axis(wishes, self._votes, axis=1).sum(axis=0)
        return np.arange(len(self._log_masses)), sums


def sampled_rows(rows: int, classes: int, soft_voters: int = 1) -> Array:
    """The rising numbers of the rows to search on."""
    limit = max(_MIN_ROWS, _MAX_ROWS // max(classes - 1, 1))
    if classes > FEW_CLASSES:
        limit = min(limit, max(_MAX_CELLS // (classes * soft_voters), 128))
    if rows <= limit:
        return np.arange(rows)
    return np.sort(np.random.default_rng(0).choice(rows, limit, replace=False))
