"""Shards from Python."""

import os
from collections.abc import Iterable
from typing import Any, Unpack

from certified.claims.options import Claiming, read_study, spelt_out
from certified.core.exact.numbers import Number, shown
from certified.core.posterior import Posterior
from certified.data.evidence.weights import read_prior
from certified.data.partitions import table_of
from certified.errors import InputError
from certified.pipeline.certificate import Certificate
from certified.pipeline.issuing import issue
from certified.pipeline.measurement import Measurement
from certified.pipeline.shards.merging import merged
from certified.pipeline.shards.shard import Shard
from certified.pipeline.tables import TableVote
from certified.system.files import PathLike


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
    return shard_of(TableVote(table_of(votes, labels), weights, prior, classes, range, slack))


@spelt_out
def certify_shards(
    shards: Iterable[Shard | PathLike], *, prior: Any = None, **options: Unpack[Claiming]
) -> Certificate:
    """Certify the rows of all the shards, each a `Shard` or the path of a saved one.

    The claim is the one that `certify_votes` makes of the whole table, with the same arguments.
    prior: replaces the one that the shards were summarised with.
    """
    study = read_study(**options)
    return issue(measure_shard(load_merged(shards, same_prior=prior is None), prior), study)


def shard_of(vote: TableVote) -> Shard:
    evidence = vote.evidence(posterior := vote.posterior())
    # Partitions share one list of classes, as if it had been declared.
    declared = vote.classes is not None or len(evidence.digests) > 1
    return Shard(evidence, vote.table.names, posterior.prior, declared)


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


def measure_shard(shard: Shard, prior: object) -> Measurement:
    weights = shard._evidence.weights
    masses = shard._prior if prior is None else read_prior(prior, weights.voters, shard._names)
    return Measurement.of(shard._evidence, Posterior(weights, masses), names=shard._names)
