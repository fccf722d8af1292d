"""A model that is a vote, on rows that its weights or its members saw."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from certified.claims.contents import Model, Source
from certified.claims.study import Study
from certified.core.exact.rounding import to_decimal
from certified.core.posterior import Prior
from certified.core.theorems.code_prior import tree_mass
from certified.core.trees import Tree
from certified.data.evidence.table import Array, Chunk, Table, rows_per_chunk
from certified.errors import InputError
from certified.models.adapters.dispatch import vote_of_members, vote_of_trees
from certified.models.adapters.fitted import Fitted, library_errors
from certified.models.adapters.pipelines import Unwrapped
from certified.models.adapters.rows import Rows, blocks, take
from certified.models.adapters.spelling import columns_in_use, with_leaves
from certified.models.adapters.vote import (
    Tilted,
    Vote,
    Votes,
    check_agreement,
    hold_out_advice,
    hold_out_only,
    share_error,
    short_slack,
    slack_of,
)
from certified.models.labels import Labels
from certified.pipeline.measurement import Measurement
from certified.pipeline.tables import TableVote, measure_table

# The format's smallest mass is 1e-999999.
_MAX_CODE_BITS = 3_300_000

Blocks = Callable[[], Iterator[tuple[slice, Votes]]]


def vote_of(model: Fitted, parts: Unwrapped, rows: Rows, *, described: bool) -> Vote:
    first = take(rows, slice(1))
    # The model's own complaint about the rows is clearer than that of one of its parts.
    model.predict(first)
    adapt = vote_of_trees if described else vote_of_members
    with library_errors():
        return adapt(parts.final, parts.transform(first))


def certified_weights(certified: Model, vote: Vote) -> list[Fraction]:
    positive = {voter.column: voter.weight.exact for voter in certified.support}
    return [positive.get(column, Fraction(0)) for column in range(len(vote.weights))]


@dataclass(frozen=True)
class ModelOnRows:
    """`source` is the certificate's `model.source`."""

    model: Fitted
    parts: Unwrapped
    rows: Rows
    labels: Labels
    source: Source


def checked_votes(given: ModelOnRows, vote: Vote) -> Iterator[tuple[slice, Votes]]:
    """Each block's votes, once they are seen to explain the model's predictions."""
    classes = len(given.labels.of_outputs)
    for span, block in blocks(given.rows, cells_per_row(vote, classes)):
        predicted = given.model.predict_index(block)
        with library_errors():
            inputs: Rows = given.parts.transform(block)
            votes = vote.votes(inputs)
            check_agreement(vote, inputs, votes, predicted, classes, span.start)
        yield span, votes


def cells_per_row(vote: Vote, classes: int) -> int:
    per_voter = classes if vote.soft and not vote.tilted else 1
    return len(vote.weights) * per_voter + len(columns_in_use(vote.trees or ()))


def as_chunks(span: slice, votes: Votes, labels: Labels) -> Iterator[Chunk]:
    """In the evidence's order of classes. A class that the model lacks gets no weight."""
    of_rows, classes = labels.of_rows[span], len(labels.classes)
    if isinstance(votes, Tilted):
        step = rows_per_chunk(len(votes.scored) * classes)
        for part in (slice(start, start + step) for start in range(0, len(of_rows), step)):
            spread = votes.spread(part, labels.of_outputs, classes)
            yield Chunk(spread, of_rows[part], labels.classes)
    elif votes.ndim == 2:
        yield Chunk(labels.of_outputs[votes], of_rows, labels.classes)
    else:
        yield Chunk(in_evidence_order(votes, labels), of_rows, labels.classes)


def in_evidence_order(shares: Array, labels: Labels) -> Array:
    # Gathering is several times as fast as scattering.
    origins = np.zeros(len(labels.classes), dtype=np.intp)
    origins[labels.of_outputs] = np.arange(len(labels.of_outputs))
    ordered = shares.take(origins, axis=2)
    ordered[:, :, np.setdiff1d(np.arange(len(origins)), labels.of_outputs)] = 0
    return ordered


def measure_vote(
    vote: Vote,
    votes: Blocks,
    labels: Labels,
    study: Study,
    source: Source | None,
    new_weights: Sequence[Fraction | int] | None = None,
) -> Measurement:
    voters, slack = len(vote.weights), slack_of(vote)
    if new_weights is not None or study.fit_weights:
        # The model's own sums may be exact where those of the new weights are not.
        slack = max(slack, short_slack(share_error(voters)))
    if vote.trees is None:
        prior = None if vote.prior is None else Prior("given", tuple(vote.prior))
        trees = features = None
    else:
        refuse_unknown_labels(labels)
        trees = [_renumbered(tree, labels) for tree in vote.trees]
        classes = len(labels.classes)
        prior = Prior("code", tuple(_short_mass(tree, vote.features, classes) for tree in trees))
        features = vote.features
    table = Table(
        voters, lambda: (chunk for block in votes() for chunk in as_chunks(*block, labels))
    )
    weights = vote.weights if new_weights is None else new_weights
    measured = measure_table(TableVote(table, weights, prior, labels.classes, None, slack), study)
    return replace(measured, source=source, features=features, trees=trees)


def refuse_unknown_labels(labels: Labels) -> None:
    if unknown := labels.unknown():
        raise InputError(
            f"some rows have the label {unknown[0]!r}, which the model does not know, so these are "
            f"not its training rows. {hold_out_advice()}"
        )


def _renumbered(tree: Tree, labels: Labels) -> Tree:
    places = labels.of_outputs.tolist()
    if tree.scored_class is None:
        return with_leaves(tree, places.__getitem__)
    return replace(tree, scored_class=places[tree.scored_class])


def _short_mass(tree: Tree, features: int, classes: int) -> Fraction:
    mass = tree_mass(tree, features, classes)
    if mass.denominator.bit_length() - mass.numerator.bit_length() > _MAX_CODE_BITS:
        raise hold_out_only(f"a tree of {len(tree.nodes):,} nodes is too large for a certificate.")
    return Fraction(to_decimal(mass, 10, "lower"))
