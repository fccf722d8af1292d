"""`certify_gaussian`: the Gibbs risk of a Gaussian posterior on a network's weights."""

import logging
import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from hashlib import sha256
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from certified.claims.contents import Source
from certified.claims.options import Failing, read_workflow, spelt_out
from certified.claims.workflows import SAMPLING_SIZES, Gaussian
from certified.core.exact.defaults import own_arithmetic
from certified.core.exact.numbers import shown, to_integer
from certified.core.statistics import LOSS_GRID, GibbsLoss, Losses
from certified.data.evidence.dependence import warn_of_dependence
from certified.data.evidence.table import Array, as_array, check_same_order
from certified.data.gaussian_kl import divergence_of
from certified.errors import InputError
from certified.models.adapters.rows import Rows, checked_rows, count_rows, pick
from certified.models.feature_cells import feature_digests
from certified.models.workflows.overlap import check_apart
from certified.models.workflows.sampling import Sampler
from certified.models.workflows.tensors import Network
from certified.pipeline.certificate import Certificate
from certified.pipeline.studies.api import Files, paths_of
from certified.pipeline.workflows.proving import Worked, issue_workflow, model_of, stated_kl
from certified.pipeline.workflows.steps import numbers_step, rows_sample
from certified.system.files import PathLike
from certified.system.progress import waiting

_MOST_RANGES = 100
_PRIOR_ROWS = (
    "prior_rows must be the positions in X of the rows that the prior saw, as a range, a slice, "
    "an array or a mask; or [] if it saw none of them"
)


@spelt_out
@own_arithmetic
def certify_gaussian(
    losses: Callable[[Any, Any, Any], Any],
    X: Any,
    y: Any,
    *,
    mean: Any,
    std: Any,
    prior_mean: Any,
    prior_rows: Any,
    prior_std: Any = None,
    prior_grid: Sequence[Any] | None = None,
    attempts: int = 1,
    draws: int = 4000,
    batch: int = 100,
    method: str = "gaffke",
    attach: Files = None,
    bundle: PathLike | None = None,
    **options: Unpack[Failing],
) -> Certificate:
    """Bound the mean loss of a network whose weights are drawn afresh for each row.

    That is not the loss of the network with the mean weights.
    losses: given one draw of the weights, some rows of X and their y, it returns each row's loss in
        [0, 1]. The draw has the form of `mean`. Nothing else in it may have been trained on X.
    mean, std: the posterior, as an array, a list or dict of arrays, a state_dict or the path of a
        safetensors file. One number may stand for all. Tensors that `std` lacks are not random.
    prior_mean, prior_std: the prior, in the same way.
    prior_rows: the positions in X of the rows that trained or tuned the prior, which are left out.
        It is [] if there are none.
    prior_grid: in place of `prior_std`, every value that was considered for it, fixed beforehand.
        The best is used, and the choice is paid for.
    attempts: how many times in all you will call this on these rows, with other priors or
        posteriors, to keep the best. Each is paid for.
    draws, batch: how many draws are sampled, and on how many rows each. Both are rounded up to one
        significant digit, and may be changed after seeing the result.
    method: "gaffke" or, for only what is proved in this project, "chernoff".
    attach, bundle: as in `certify`.
    """
    study = read_workflow({**options, "seen_by": "model"}, "certify_gaussian", "model")
    if not callable(losses) or hasattr(losses, "state_dict"):
        raise InputError("losses must be a function of the weights, some rows and their labels")
    if method not in ("gaffke", "chernoff"):
        raise InputError(f"method must be gaffke or chernoff, not {shown(method)}")
    if not 1 <= (attempts := to_integer(attempts, "attempts")) <= 10**9:
        raise InputError(f"attempts must be from 1 to 10^9, not {attempts}")
    draws, batch = _size(draws, "draws"), _size(batch, "batch")
    rows, targets = checked_rows(X), checked_rows(y, "y")
    if count_rows(rows) != count_rows(targets):
        raise InputError(f"X has {count_rows(rows)} rows but y has {count_rows(targets)}")
    check_same_order(rows, targets, "X and y")
    seen = _positions(prior_rows, rows)
    if not len(unseen := np.setdiff1d(np.arange(count_rows(rows)), seen)):
        raise InputError("the prior saw every row, so none is left to bound the posterior on")

    network = Network.read(mean, std)
    network.check_fixed(prior_mean)
    network.check_own_prior(prior_mean)
    means, stds = network.flat(mean, "mean"), network.flat(std, "std")
    centre, grid = network.flat(prior_mean, "prior_mean"), _grid(prior_std, prior_grid)
    scale = "prior_std" if prior_grid is None else "prior_grid"
    chosen = int(np.argmin([_rough_kl(means, stds, centre, network.flat(x, scale)) for x in grid]))
    spread = network.flat(grid[chosen], scale)
    columns = {"mean": means, "std": stds, "prior mean": centre, "prior std": spread}

    used = pick(rows, unseen) if len(seen) else rows
    readings = warn_of_dependence(used)
    names, remedy = ("rows that the prior saw", "other rows"), "Add their copies to prior_rows"
    readings += check_apart(pick(rows, seen), used, names, remedy) if len(seen) else ()
    digest, pinned = network.digest(stds), feature_digests(used)
    sampler = Sampler(losses, rows, targets, unseen, network, means, stds)
    try:
        sampled = sampler.batch_means(draws, batch, seed=int(digest, 16))
    finally:
        network.restore(means)
    if np.array_equal(means, centre):
        readings += ("The posterior's mean is the prior's, so it must not have seen these rows.",)
        logging.getLogger("certified").warning("%s", readings[-1])
    with waiting(f"Working out the divergence of {len(centre):,} weights"):
        kl = stated_kl(divergence_of(*columns.values()))

    bins = Counter(np.ceil(sampled * LOSS_GRID).astype(int).tolist())
    steps = [
        numbers_step(Losses(tuple(sorted(bins.items()))), {"loss": sampled}),
        numbers_step(GibbsLoss(len(unseen), Fraction(1), kl), columns),
    ]
    prior = len(seen), sha256(seen.astype("<u8").tobytes()).hexdigest(), _ranges(seen)
    workflow = Gaussian(len(centre), draws, batch, method, attempts, len(grid), chosen, *prior)
    source = Source("numpy", np.__version__, "Gaussian posterior", digest=digest)
    marks = {"features": pinned.unordered} if pinned else {}
    sample = replace(rows_sample(len(unseen)), readings=readings, fingerprints=marks)
    given = (mean, std, prior_mean, *grid)
    files = [Path(file) for file in given if isinstance(file, str | os.PathLike)]
    worked = Worked(study, workflow, steps, sample, model_of(source), files)
    return issue_workflow(worked, paths_of(attach), bundle)


def _size(value: object, name: str) -> int:
    if not 1 <= (count := to_integer(value, name)) <= SAMPLING_SIZES[-1]:
        raise InputError(f"{name} must be from 1 to {SAMPLING_SIZES[-1]:,}, not {shown(value)}")
    return min(size for size in SAMPLING_SIZES if size >= count)


def _grid(prior_std: Any, prior_grid: Any) -> list[Any]:
    if (prior_std is None) == (prior_grid is None):
        raise InputError(
            "give either prior_std, if it was fixed without these rows, or prior_grid, with every "
            "value that was considered"
        )
    if prior_grid is None:
        return [prior_std]
    if not isinstance(prior_grid, list | tuple | np.ndarray) or not len(prior_grid):
        raise InputError(f"prior_grid must be a list of values, not {shown(prior_grid)}")
    return list(prior_grid)


def _rough_kl(mean: Array, std: Array, prior_mean: Array, prior_std: Array) -> float:
    """Up to terms that no prior changes. It only picks from the grid."""
    with np.errstate(over="ignore"):
        gaps = np.hypot(std, mean - prior_mean) / prior_std
        return float((gaps**2 / 2 + np.log(prior_std)).sum())


def _positions(given: Any, X: Rows) -> Array:
    """Distinct and rising."""
    rows, index = count_rows(X), X.index if hasattr(X, "iloc") else None
    if isinstance(given, slice):
        return np.sort(np.arange(rows)[given])
    places = np.array(as_array(given, "prior_rows").tolist())
    if places.dtype == bool and places.shape == (rows,):
        check_same_order(X, given, "X and prior_rows")
        return np.flatnonzero(places)
    is_relabelled = index is not None and not np.array_equal(index, np.arange(rows))
    if is_relabelled and places.size and not isinstance(given, range):
        raise InputError(
            "X has an index of its own, so the numbers in prior_rows could be labels or positions. "
            "Give a mask, such as X.index.isin(labels)"
        )
    # A pair is more often meant as the ends of a range than as two rows.
    is_pair = isinstance(given, tuple) and len(given) == 2
    if is_pair or places.ndim != 1 or (len(places) and places.dtype.kind not in "iu"):
        raise InputError(f"{_PRIOR_ROWS}, not {shown(given)}")
    if len(places) and not 0 <= places.min() <= places.max() < rows:
        raise InputError(f"{_PRIOR_ROWS}. X has {rows:,} rows, and these reach beyond them")
    if len(distinct := np.unique(places).astype(np.int64)) < len(places):
        raise InputError(f"{_PRIOR_ROWS}. These repeat; a mask must hold booleans")
    return distinct


def _ranges(places: Array) -> list[list[int]] | None:
    """Each run's first position and the one after its last. None if there are many."""
    runs = np.split(places, np.flatnonzero(np.diff(places) > 1) + 1) if len(places) else []
    return [[int(run[0]), int(run[-1]) + 1] for run in runs] if len(runs) <= _MOST_RANGES else None
