"""From votes or margins to a certificate."""

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from typing import Any, Unpack

import numpy as np

from certified.claims.options import Bounding, Options, read_study, spelt_out
from certified.core.exact.numbers import Number
from certified.core.posterior import DeclaredPosterior
from certified.core.theorems.inputs import KL
from certified.data.evidence.summarise import summarise
from certified.data.evidence.table import as_array, table_from_arrays
from certified.data.evidence.weights import read_weights
from certified.data.partitions import table_of
from certified.errors import InputError
from certified.pipeline.certificate import Certificate
from certified.pipeline.issuing import issue
from certified.pipeline.measurement import Measurement
from certified.pipeline.tables import TableVote, measure_table
from certified.system.files import PathLike


@spelt_out
def certify_votes(
    votes: Any,
    labels: Any,
    weights: Any = None,
    *,
    prior: Any = None,
    classes: Iterable[object] | None = None,
    range: Number | None = None,
    slack: Number = 0,
    bundle: PathLike | None = None,
    **options: Unpack[Options],
) -> Certificate:
    """Bound the true error of a weighted vote, with probability at least 1 − `delta`.

    votes: one row per example and one column per voter, holding each voter's class or, with
        `range` A, its real output in [−A, A].
    weights: one per voter, on any scale; equal if left out.
    prior: a mass per voter, fixed before the rows were seen. It is uniform if left out, but
        `seen_by="model"` needs one.
    classes: all the classes, where the table leaves doubt; with `range`, the negative first.
    slack: how far the deployed model's margin can be from the exact one, on any input.
    bundle: a folder to write for an auditor, with the rows.
    """
    study = read_study(**options)
    vote = TableVote(table_of(votes, labels), weights, prior, classes, range, slack)
    return issue(measure_table(vote, study), study, bundle)


@spelt_out
def certify_margins(
    margins: Any, kl: Number, *, slack: Number = 0, **options: Unpack[Bounding]
) -> Certificate:
    """Bound the true error of any average of voters, from each row's margin in [−1, 1].

    A margin is y·f(x)/A; with many classes it is twice the weight on the label, less 1. `kl` is the
    posterior's divergence from a prior. Calling this declares that the prior was fixed before the
    rows were seen, and that the margins are exact. For sampled ones, use `certify_gaussian`.
    """
    study = read_study(seen_by="weights", **options)
    posterior = DeclaredPosterior(Fraction(KL.read(kl)))
    column = as_array(margins, "margins")
    if column.ndim != 1 or not len(column):
        raise InputError(f"margins must be one number per row, not the shape {column.shape}")
    table = table_from_arrays(column[:, None], np.ones(len(column), np.int8))
    table = replace(table, place=lambda row, voter: f"margins[{row}]")
    evidence = summarise(table, read_weights(None, 1), (-1, 1), 1, slack)
    return issue(Measurement.of(evidence, posterior), study)
