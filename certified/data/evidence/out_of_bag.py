"""The loss of each voter, and of each pair of voters, on the rows that they did not draw."""

from collections.abc import Iterable
from fractions import Fraction

import numpy as np

from certified.core.statistics import MeanLoss
from certified.data.evidence.table import SOFT_TOTAL, Array
from certified.errors import AssumptionError, InputError
from certified.system.caller import option

# Losses are rounded up to multiples of 1/_STEPS, so that the products of _ROWS rows add up exactly
# in a float matrix product, and those of 2³¹ rows in int64.
_STEPS = 2**16
_ROWS = 2**20
# Every pair has its counts, which at this size take gigabytes.
_MAX_VOTERS = 2**14


def summarize_out_of_bag(voters: int, blocks: Iterable[tuple[Array, Array]]) -> dict[str, MeanLoss]:
    """For equal weights. A block is two rows × voters arrays: each voter's soft vote for the row's
    label, and whether it left the row out."""
    advice = f"use rows that the model never saw, with {option('seen_by', 'nobody')}"
    if voters > _MAX_VOTERS:
        raise InputError(
            f"out-of-bag bounds look at every pair of trees, so their limit is {_MAX_VOTERS:,} "
            f"trees, not {voters:,}; use fewer, or {advice}"
        )
    single = np.zeros(voters, dtype=np.int64)
    pairs, shared = np.zeros((2, voters, voters), dtype=np.int64)
    for on_label, left_out in blocks:
        losses = -((on_label - SOFT_TOTAL) // (SOFT_TOTAL // _STEPS)) * left_out
        single += losses.sum(axis=0)
        pairs += _products(losses)
        shared += _products(left_out)
    if shared.min() == 0:
        first, second = np.argwhere(shared == 0)[0]
        raise AssumptionError(
            f"no row is out of bag for both tree {first} and tree {second}. Out-of-bag bounds need "
            f"more rows or a smaller max_samples; or {advice}."
        )
    return {
        "first-order": _mean(single * _STEPS, shared.diagonal()),
        "tandem": _mean(pairs, shared),
    }


def _products(integers: Array) -> Array:
    parts = np.split(integers.astype(np.float64), range(_ROWS, len(integers), _ROWS))
    return np.asarray(sum((part.T @ part).astype(np.int64) for part in parts))


def _mean(sums: Array, counts: Array) -> MeanLoss:
    means = -(-sums // counts)
    total = sum(np.atleast_1d(means.sum(axis=-1)).tolist())
    return MeanLoss(int(counts.min()), Fraction(total, means.size * _STEPS**2))
