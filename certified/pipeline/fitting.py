"""`fit_weights`: the vote that certifies best."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from certified.claims.options import read_study
from certified.claims.wording import reweighting_sentence
from certified.core.exact.numbers import Number
from certified.core.theorems.inputs import DEFAULT_DELTA
from certified.data.evidence.capacity import check_support
from certified.data.partitions import table_of
from certified.pipeline.certificate import Certificate
from certified.pipeline.issuing import issue
from certified.pipeline.tables import TableVote, measure_table


@dataclass(frozen=True)
class FittedWeights:
    """`certificate` is for the new `weights`, and `before` is for the given ones."""

    weights: list[int]
    certificate: Certificate
    before: Certificate

    def __str__(self) -> str:
        change = reweighting_sentence(self.before, self.certificate)
        return f"{self.certificate}\n\n{change}"


def fit_weights(
    votes: Any,
    labels: Any,
    weights: Any = None,
    *,
    seen_by: str | None = None,
    prior: Any = None,
    delta: Number = DEFAULT_DELTA,
    classes: Iterable[object] | None = None,
    range: Number | None = None,
    slack: Number = 0,
    max_draws: int | None = None,
) -> FittedWeights:
    """Search for the weights with the least sharp bound. They are never worse than those given.

    The arguments are those of `certify_votes`. The bound holds for all weights at once, so the
    search costs nothing in δ. A tighter bound can cost accuracy: compare the two `sample_error`s.
    """
    study = read_study(seen_by=seen_by, delta=delta, max_draws=max_draws, fit_weights="bound")
    # Fitting reads the rows in one stream, so `before` does too, and both have the same digest.
    table = replace(table_of(votes, labels), summariser=None)
    start = TableVote(table, weights, prior).posterior(fitting=True)
    check_support(start.weights)
    listed = list(classes) if isinstance(classes, Iterator) else classes
    vote = TableVote(table, start.weights.dense(), start.prior, listed, range, slack)
    after, before = (
        issue(measure_table(vote, each), each) for each in (study, replace(study, fit_weights=None))
    )
    return FittedWeights(after.weights or [], after, before)
