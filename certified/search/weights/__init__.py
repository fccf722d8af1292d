"""The search for the weights with the least sharp bound.

Forward selection with a logistic refit gives one sparse vote of each size. The promising ones are
tuned on a smooth form of the bound itself, and the best is improved by adding, dropping and
swapping voters. Voters are also added in crowds, to reach votes that lie beyond a rise in the
bound. The given weights and the prior are tuned too, as dense votes.
"""

from collections.abc import Callable, Iterator
from functools import reduce
from operator import attrgetter

import numpy as np

from certified.core.exact.defaults import own_arithmetic
from certified.search.floats import Floats
from certified.search.weights import logistic
from certified.search.weights.pool import FEW_CLASSES, Pool, Vote
from certified.search.weights.smooth import Target, Tuned, tune, value
from certified.system.progress import track

Advance = Callable[[int], None]

_TUNED_SIZES = 4
_PATIENCE = 8
_CROWD = 32
_IDLE_CROWDS = 2
# A crowd that takes less than this share off the loss is idle.
_PROGRESS = 0.1
_MOVES = 90
# A move takes time in proportion to rows × other classes × voters.
_MOVE_CELLS = 2**23
_TRIED_PER_ROUND = 8
_DENSE_CELLS = 2**24


@own_arithmetic
def search_weights(pool: Pool, target: Target, dense_starts: list[Floats]) -> list[Vote]:
    """A few good votes, the most promising first."""
    with track("Fitting weights") as advance:
        path = _forward_path(pool, target, advance)
        sizes = _TUNED_SIZES if pool.classes <= FEW_CLASSES else _TUNED_SIZES // 2
        found = [tune(pool, target, vote) for vote in path[:sizes]]
        found.append(_improve(pool, target, min(found, key=attrgetter("value")), advance))
        far = _leap(pool, target, max(path, key=lambda vote: len(vote.columns)), advance)
        if far.value < value(pool, target, path[0]):
            found.append(tune(pool, target, far.vote))
        for weights in dense_starts:
            columns = np.flatnonzero(weights)
            if len(columns) * len(pool.labels) * min(pool.classes, FEW_CLASSES) <= _DENSE_CELLS:
                found.append(tune(pool, target, Vote(columns, weights[columns]), dense=True))
                advance(1)
    return [tuned.vote for tuned in sorted(found, key=attrgetter("value"))]


def _forward_path(pool: Pool, target: Target, advance: Advance) -> list[Vote]:
    """The votes met while adding one voter at a time, the best first."""
    vote = Vote(np.empty(0, np.intp), np.empty(0))
    path: list[tuple[float, Vote]] = []
    while max(len(path), len(vote.columns)) < target.max_voters:
        additions = logistic.best_additions(pool, target, vote)
        if not len(additions):
            break
        step = min(pool.batch(len(vote.columns)), target.max_voters - len(vote.columns))
        vote = logistic.refit(pool, reduce(Vote.adding, additions[:step], vote))
        path.append((value(pool, target, vote), vote))
        advance(1)
        best = int(np.argmin([score for score, _ in path]))
        if len(path) - 1 - best >= max(_PATIENCE, 2 * pool.classes):
            break
    if not path:
        # No voter beats guessing.
        return [Vote(np.array([pool.cheapest()]), np.ones(1))]
    return [vote for _, vote in sorted(path, key=lambda pair: pair[0])]


def _leap(pool: Pool, target: Target, wide: Vote, advance: Advance) -> Tuned:
    """The best vote met while adding voters in crowds, and keeping those that prove their worth.

    Voters that help only together raise the bound until most are in, so the loss says when to stop.
    """
    met: list[Tuned] = []
    least, idle = np.inf, 0
    while idle < _IDLE_CROWDS:
        crowd = logistic.best_additions(pool, target, wide, varied=True)[:_CROWD]
        wide = logistic.refit(pool, reduce(Vote.adding, crowd, wide))
        lean = logistic.pruned(pool, target, wide)
        met.append(Tuned(lean, value(pool, target, lean)))
        advance(1)
        loss = logistic.total_loss(pool, lean)
        if loss < len(lean.columns):
            # Too little is left to pay for more voters.
            break
        if loss < (1 - _PROGRESS) * least:
            wide, least, idle = lean, loss, 0
        else:
            # The whole crowd stays, as the next may show its worth.
            idle += 1
    return min(met, key=attrgetter("value"))


def _improve(pool: Pool, target: Target, best: Tuned, advance: Advance) -> Tuned:
    """Move to a better neighbour until there is none, or the budget of moves is spent."""
    seen = {frozenset(best.vote.columns.tolist())}
    cells = len(pool.labels) * (pool.classes - 1) * len(best.vote.columns)
    while len(seen) < min(_MOVES, _MOVE_CELLS // cells):
        fresh = {}
        for vote in _neighbours(pool, target, best.vote):
            if (key := frozenset(vote.columns.tolist())) not in seen:
                fresh[key] = vote
        ranked = sorted(fresh, key=lambda key: value(pool, target, fresh[key]))
        for key in ranked[:_TRIED_PER_ROUND]:
            seen.add(key)
            advance(1)
            tuned = tune(pool, target, fresh[key])
            if tuned.value < best.value * (1 - 1e-4):
                best = tuned
                break
        else:
            break
    return best


def _neighbours(pool: Pool, target: Target, vote: Vote) -> Iterator[Vote]:
    fitted = logistic.refit(pool, vote)
    if len(vote.columns) < target.max_voters:
        for column in logistic.best_additions(pool, target, fitted)[:3]:
            yield logistic.refit(pool, fitted.adding(column))
    if len(fitted.columns) == 1:
        return
    for position in logistic.least_needed(pool, fitted)[:12]:
        rest = logistic.refit(pool, fitted.without(position))
        yield rest
        others = logistic.best_additions(pool, target, rest)
        for column in others[others != fitted.columns[position]][:1]:
            yield logistic.refit(pool, rest.adding(column))
