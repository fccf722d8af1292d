"""The label's lead over each rival class, as a linear function of some voters' weights.

Arrays over rivals are rivals × rows. A voter's *gap* is what its weight adds to one lead.
"""

from typing import Protocol

import numpy as np

from certified.data.evidence.scores import renumber
from certified.data.evidence.table import Array
from certified.search.floats import Floats
from certified.search.weights.pool import FEW_CLASSES, Pool


class Leads(Protocol):
    """`repeats` is a column that says how many classes each rival stands for."""

    repeats: Floats

    def at(self, weights: Floats) -> Floats:
        """The leads of the first voters, with these weights."""

    def means(self, chances: Floats) -> Floats:
        """Rows × voters: Σ chance·gap over the rivals."""

    def sums(self, chances: Floats) -> Floats:
        """For each voter, Σ chance·gap over the rivals and rows."""

    def squares(self, chances: Floats) -> Floats:
        """For each voter, Σ chance·gap²."""

    def products(self, chances: Floats, first: int) -> Floats:
        """Σ chance·gap·gap′, for each of the `first` voters with every voter."""

    def by_class(self, chances: Floats) -> Floats:
        """Rows × classes: each class's part of its rival's chance, and 0 for the label."""


class _EveryRival:
    """Each other class is a rival, and the gaps are written out."""

    def __init__(self, votes: Array, labels: Array, classes: int) -> None:
        self._rows = np.arange(len(labels))
        self._rivals = (labels + np.arange(1, classes)[:, None]) % classes
        if votes.ndim == 3:
            gaps = votes[self._rows, :, labels] - votes[self._rows, :, self._rivals]
            self._gaps: Floats = np.asarray(gaps, dtype=float)
        else:
            against = votes == self._rivals[:, :, None]
            self._gaps = np.subtract(votes == labels[:, None], against, dtype=float)
        self._flat = self._gaps.reshape(self._rivals.size, -1)
        self.repeats = np.ones((classes - 1, 1))

    def at(self, weights: Floats) -> Floats:
        return self._gaps[:, :, : len(weights)] @ weights

    def means(self, chances: Floats) -> Floats:
        return np.asarray(np.einsum("cr,crv->rv", chances, self._gaps))

    def sums(self, chances: Floats) -> Floats:
        return chances.ravel() @ self._flat

    def squares(self, chances: Floats) -> Floats:
        return np.asarray(np.einsum("r,rv,rv->v", chances.ravel(), self._flat, self._flat))

    def products(self, chances: Floats, first: int) -> Floats:
        return (self._flat[:, :first].T * chances.ravel()) @ self._flat

    def by_class(self, chances: Floats) -> Floats:
        spread = np.zeros((len(self._rows), len(self._rivals) + 1))
        spread[self._rows, self._rivals] = chances
        return spread


class _VotedRivals:
    """For hard votes among many classes. A row's rivals are the classes that its voters name, and
    the last rival stands for all the rest."""

    def __init__(self, votes: Array, labels: Array, classes: int) -> None:
        self._votes, self._labels, self._classes = votes, labels, classes
        slots = renumber(votes, labels)
        rivals = min(int(slots.max(initial=0)) + 1, classes - 1)
        self.repeats = np.append(np.ones(rivals - 1), classes - rivals)[:, None]
        self._slots = np.ascontiguousarray(slots.T, np.uint16)
        self._cells = self._slots * np.intp(len(labels)) + np.arange(len(labels))

    def at(self, weights: Floats) -> Floats:
        rows = len(self._labels)
        cells, size = self._cells[: len(weights)].ravel(), (len(self.repeats) + 1) * rows
        scores = np.bincount(cells, np.repeat(weights, rows), size).reshape(-1, rows)
        return np.asarray(scores[0] - scores[1:], dtype=float)

    def means(self, chances: Floats) -> Floats:
        return self._picked(chances.sum(axis=0), -chances).T

    def sums(self, chances: Floats) -> Floats:
        return np.asarray(self.means(chances).sum(axis=0))

    def squares(self, chances: Floats) -> Floats:
        return np.asarray(self._picked(chances.sum(axis=0), chances).sum(axis=1))

    def products(self, chances: Floats, first: int) -> Floats:
        right = (self._slots == 0).astype(float)
        wrong = self._picked(np.zeros(len(self._labels)), chances)
        products = (right[:first] * chances.sum(axis=0) - wrong[:first]) @ right.T
        products -= right[:first] @ wrong.T
        alike = np.zeros_like(products)
        for voter in range(first):
            alike[voter, voter:] = (self._slots[voter:] == self._slots[voter]) @ wrong[voter]
        alike[:, :first] += np.triu(alike[:, :first], 1).T
        return np.asarray(products + alike)

    def by_class(self, chances: Floats) -> Floats:
        each, rows = chances / self.repeats, np.arange(len(self._labels))
        spread = np.repeat(each[-1][:, None], self._classes, axis=1)
        spread[rows, self._votes.T] = self._picked(each[-1], each)
        spread[rows, self._labels] = 0
        return spread

    def _picked(self, for_label: Floats, for_rivals: Floats) -> Floats:
        """Voters × rows: the value for the class that the voter names."""
        return np.vstack([for_label, for_rivals]).take(self._cells)


def leads(pool: Pool, votes: Array, labels: Array) -> Leads:
    kind = _VotedRivals if votes.ndim == 2 and pool.classes > FEW_CLASSES else _EveryRival
    return kind(votes, labels, pool.classes)


def distinct_leads(pool: Pool, columns: Array) -> tuple[Leads, Floats]:
    """`leads` on the rows that these voters tell apart, and each one's share of the rows."""
    votes, rows = pool.votes(columns), len(pool.labels)
    if votes.ndim == 3:
        return leads(pool, votes, pool.labels), np.full(rows, 1 / rows)
    # A random projection serves as a hash of each row.
    salt = np.random.default_rng(0).integers(1, 2**31, len(columns)).astype(float)
    keys = votes @ salt + pool.labels * 2.0**31
    _, first, counts = np.unique(keys, return_index=True, return_counts=True)
    return leads(pool, votes[first], pool.labels[first]), counts / rows
