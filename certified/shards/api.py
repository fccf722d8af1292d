"""Shards from Python."""

import os
from collections.abc import Iterable
from typing import Any

from certified.api import table_posterior
from certified.certificate.certificate import Certificate
from certified.claims.study import Study
from certified.errors import InputError
from certified.evidence.posterior import Posterior
from certified.evidence.summarise import summarise
from certified.evidence.table import Table
from certified.evidence.weights import read_prior
from certified.exact.numbers import Number, shown
from certified.files import PathLike
from certified.partitions import table_of
from certified.pipeline.issuing import issue
from certified.pipeline.measurement import Measurement
from certified.settings import read_settings
from certified.shards.merging import merged
from certified.shards.shard import Shard
from certified.theorems.inputs import DEFAULT_DELTA


def summarize(
    votes: Any,
    labels: Any,
    weights: Any = None,
    *,
    prior: Any = None,
    classes: Iterable[object] | None = None,
    range: Number | None = None,
    slack: Number = 0,
) -> Shard:
    """Summarise some rows for `certify_shards`. The arguments are as in `certify_votes`."""
    return summarize_table(table_of(votes, labels), weights, prior, classes, range, slack)


def certify_shards(
    shards: Iterable[Shard | PathLike],
    *,
    seen_by: str | None = None,
    prior: Any = None,
    delta: Number = DEFAULT_DELTA,
    method: str | None = None,
    per_class: bool = False,
    interval: bool = False,
    max_draws: int | None = None,
    draws: int | None = None,
) -> Certificate:
    """Certify the rows of all the shards, each a `Shard` or the path of a saved one.

    The claim is the one that `certify_votes` makes of the whole table, with the same arguments.
    `prior` replaces the one that the shards were summarised with.
    """
    settings = read_settings(
        seen_by,
        delta=delta,
        method=method,
        per_class=per_class,
        interval=interval,
        max_draws=max_draws,
        draws=draws,
    )
    return certify_whole(load_merged(shards, same_prior=prior is None), settings, prior)


def summarize_table(
    table: Table,
    weights: object,
    prior: object,
    classes: object,
    range: object,
    slack: object,
) -> Shard:
    posterior = table_posterior(table, weights, prior)
    evidence = summarise(table, posterior.weights, classes, range, slack)
    # Partitions share one list of classes, as if it had been declared.
    declared = classes is not None or len(evidence.digests) > 1
    return Shard(evidence, table.names, posterior.prior, declared)


def load_merged(shards: Iterable[Shard | PathLike], *, same_prior: bool) -> Shard:
    given = [shards] if isinstance(shards, Shard | str | os.PathLike) else shards
    if not isinstance(given, Iterable):
        raise InputError(f"shards must be a list of summaries or paths, not {shown(shards)}")
    loaded, sources = [], []
    for at, shard in enumerate(given):
        if not isinstance(shard, Shard | str | os.PathLike):
            raise InputError(f"shards[{at}] must be a summary or a path, not {shown(shard)}")
        loaded.append(shard if isinstance(shard, Shard) else Shard.load(shard))
        sources.append(f"shards[{at}]" if isinstance(shard, Shard) else os.fspath(shard))
    return merged(loaded, sources, same_prior=same_prior)


def certify_whole(whole: Shard, settings: Study, prior: object) -> Certificate:
    weights = whole._evidence.weights
    masses = whole._prior if prior is None else read_prior(prior, weights.voters, whole._names)
    return issue(Measurement.of(whole._evidence, Posterior(weights, masses)), settings)
