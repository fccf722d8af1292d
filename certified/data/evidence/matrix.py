"""A table in memory, for fitting weights."""

from dataclasses import dataclass

import numpy as np

from certified.data.evidence.coding import coded_chunks
from certified.data.evidence.outputs import Outputs
from certified.data.evidence.summary import Coding
from certified.data.evidence.table import SOFT_TOTAL, Array, Table


@dataclass(frozen=True)
class VoteMatrix:
    """`labels` are class indices. `votes` is rows × voters of class indices or, for soft and real
    voters, rows × voters × classes of approximate probabilities. Only searches may use it.
    """

    labels: Array
    votes: Array
    classes: int


def load_matrix(table: Table, coding: Coding, rows: Array) -> VoteMatrix:
    """Only these rows, whose numbers rise."""
    labels, votes, start = [], [], 0
    for chunk in coded_chunks(table, coding):
        first, last = np.searchsorted(rows, [start, start + len(chunk.labels)])
        kept = rows[first:last] - start
        labels.append(chunk.labels[kept])
        votes.append(_approximate(chunk.votes[kept], coding))
        start += len(chunk.labels)
    return VoteMatrix(np.concatenate(labels), np.concatenate(votes), len(coding.classes))


def load_losses(table: Table, coding: Coding) -> Array:
    """Voters × rows of float32: each voter's probability of missing each row's label."""
    parts = []
    for chunk in coded_chunks(table, coding):
        votes = _approximate(chunk.votes, coding)
        if votes.ndim == 2:
            parts.append((votes != chunk.labels[:, None]).T)
        else:
            parts.append(1 - votes[np.arange(len(votes)), :, chunk.labels].T)
    losses = np.empty((table.voters, sum(part.shape[1] for part in parts)), np.float32)
    return np.concatenate(parts, axis=1, out=losses)


def _approximate(votes: Array | Outputs, coding: Coding) -> Array:
    if isinstance(votes, Outputs):
        positive = (1 + votes.nearest_floats() / float(coding.range or 1)) / 2
        return np.stack([1 - positive, positive], axis=2).astype(np.float32)
    if coding.kind == "soft":
        return (votes / SOFT_TOTAL).astype(np.float32)
    return votes
