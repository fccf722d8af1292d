"""Logistic regression with weights that are not negative: a convex guide to good votes."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve, solve_triangular
from scipy.optimize import nnls

from certified.data.evidence.table import Array
from certified.search.floats import Floats
from certified.search.weights.leads import Leads, distinct_leads, leads
from certified.search.weights.pool import Pool, Vote
from certified.search.weights.smooth import Target

# In nats over the whole sample. It keeps the weights finite when a vote makes no error.
_RIDGE = 0.02
_SHORTLIST_CELLS = 2**19


def refit(pool: Pool, vote: Vote) -> Vote:
    """The best weights on the same voters, by Newton's method, without those that get none."""
    gaps, shares = distinct_leads(pool, vote.columns)
    counts, weights = shares * len(pool.labels), vote.weights

    def loss(weights: Floats) -> float:
        return float(counts @ _rivals(gaps, weights)[1] + _RIDGE * weights @ weights / 2)

    current = loss(weights)
    for _ in range(20):
        slope, curvature = _derivatives(gaps, counts, weights)
        root = np.linalg.cholesky(curvature)
        step = nnls(root.T, solve_triangular(root, curvature @ weights - slope, lower=True))[0]
        step -= weights
        while (after := loss(weights + step)) > current and np.abs(step).max() > 1e-6:
            step /= 2
        weights, gain, current = weights + step, current - after, after
        if gain < 0.05:
            break
    kept = weights > 1e-6
    if not kept.any():
        return Vote(vote.columns[:1], np.full(1, 1e-3))
    return Vote(vote.columns[kept], weights[kept])


def total_loss(pool: Pool, vote: Vote) -> float:
    """In nats over the whole sample."""
    return float(_rivals(leads(pool, pool.votes(vote.columns), pool.labels), vote.weights)[1].sum())


def best_additions(pool: Pool, target: Target, vote: Vote, *, varied: bool = False) -> Array:
    """Voters that would lower the loss, by how much they would after a refit, less their cost.

    `varied` leaves out near copies, for a caller that adds many at once.
    """
    rows, size = np.arange(len(pool.labels)), len(vote.columns)
    gaps = leads(pool, pool.votes(vote.columns), pool.labels)
    chances, _ = _rivals(gaps, vote.weights)
    wishes = -gaps.by_class(chances)
    wishes[rows, pool.labels] = chances.sum(axis=0)
    columns, pull = pool.agreement(wishes)
    log_masses = pool.log_masses(columns)
    pull = np.where(np.isfinite(log_masses) & ~np.isin(columns, vote.columns), pull, 0.0)

    length = max(24, _SHORTLIST_CELLS // (len(rows) * (pool.classes - 1)))
    shortlist = np.argsort(-pull, kind="stable")
    shortlist = (shortlist[pool.unlike(columns[shortlist])] if varied else shortlist)[:length]
    shortlist = shortlist[pull[shortlist] > 1e-3]
    gaps = leads(pool, pool.votes(np.append(vote.columns, columns[shortlist])), pool.labels)
    chances, _ = _rivals(gaps, vote.weights)
    means = gaps.means(chances)
    curvature = (gaps.squares(chances) + _RIDGE - np.einsum("rv,rv->v", means, means))[size:]
    if size:
        # What the voters already chosen can do is no gain.
        known, cross = np.hsplit(gaps.products(chances, size) - means[:, :size].T @ means, [size])
        solved = cho_solve(cho_factor(known + _RIDGE * np.eye(size)), cross)
        curvature -= np.einsum("kv,kv->v", cross, solved)
    gain = pull[shortlist] ** 2 / (2 * np.maximum(curvature, _RIDGE)) * target.rows / len(rows)
    return np.asarray(columns[shortlist[np.argsort(-gain - log_masses[shortlist], kind="stable")]])


def least_needed(pool: Pool, vote: Vote) -> Array:
    """The positions of the vote's voters, by how little the loss would rise without each."""
    return np.argsort(vote.weights**2 / np.diag(_inverse_curvature(pool, vote)))


def pruned(pool: Pool, target: Target, vote: Vote) -> Vote:
    """Refitted without the voters that lower the loss by less than their cost."""
    weights, inverse = vote.weights, _inverse_curvature(pool, vote)
    costs, kept = -pool.log_masses(vote.columns), np.arange(len(weights))
    gains = np.zeros(len(weights))
    # One at a time, as each of two copies is needless only while the other stays.
    while len(kept) > 1:
        # Far from the fit the quadratic model finds everyone needless, so a gain may only rise.
        gains[kept] = np.maximum(gains[kept], weights[kept] ** 2 / (2 * inverse[kept, kept]))
        worst = kept[np.argmin((gains - costs)[kept])]
        if gains[worst] > costs[worst] and len(kept) <= target.max_voters:
            break
        shift = inverse[worst] / inverse[worst, worst]
        weights = weights - weights[worst] * shift
        inverse -= np.outer(inverse[worst], shift)
        kept = kept[kept != worst]
    if len(kept) == len(weights):
        return vote
    return refit(pool, Vote(vote.columns[kept], np.maximum(weights[kept], 0)))


def _inverse_curvature(pool: Pool, vote: Vote) -> Floats:
    gaps, shares = distinct_leads(pool, vote.columns)
    _, curvature = _derivatives(gaps, shares * len(pool.labels), vote.weights)
    return np.asarray(np.linalg.inv(curvature), dtype=float)


def _rivals(gaps: Leads, weights: Floats) -> tuple[Floats, Floats]:
    """The softmax chance of each rival on each row, and each row's loss."""
    lead = gaps.at(weights)
    shift = np.maximum(-lead.min(axis=0), 0)
    odds = np.exp(-lead - shift) * gaps.repeats
    total = odds.sum(axis=0) + np.exp(-shift)
    return odds / total, np.log(total) + shift


def _derivatives(gaps: Leads, counts: Floats, weights: Floats) -> tuple[Floats, Floats]:
    chances, _ = _rivals(gaps, weights)
    mean = gaps.means(chances)
    curvature = gaps.products(chances * counts, len(weights)) - (mean.T * counts) @ mean
    return _RIDGE * weights - counts @ mean, curvature + _RIDGE * np.eye(len(weights))
