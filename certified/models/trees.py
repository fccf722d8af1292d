"""A vote of described trees, certified on the rows that they were grown on."""

from collections.abc import Iterator, Sequence
from typing import Any, Unpack

from certified.claims.options import Bounding, read_study
from certified.core.theorems.code_prior import tree_mass
from certified.core.trees import Tree
from certified.data.evidence.classes import read_classes
from certified.data.evidence.spellings import Spellings
from certified.data.evidence.summarise import read_slack
from certified.data.evidence.weights import read_masses
from certified.models.adapters.rows import blocks, checked_labels, checked_rows, dense
from certified.models.adapters.spelling import tree_vote
from certified.models.adapters.vote import Votes
from certified.models.labels import check_spellings, match_labels
from certified.models.votes import cells_per_row, measure_vote
from certified.pipeline.certificate import Certificate
from certified.pipeline.issuing import issue


def certify_trees(
    trees: Sequence[Tree],
    weights: object,
    X: Any,
    y: Any,
    classes: object,
    *,
    slack: object = 0,
    **options: Unpack[Bounding],
) -> Certificate:
    """Leaf c stands for `classes[c]`. Equal trees are merged, and opposite ones cancel.

    `X` is a float matrix in which NaN is missing.
    """
    study = read_study(seen_by="model", **options)
    rows, names = checked_rows(X), read_classes(classes, real=False)
    given = checked_labels(y, rows)
    check_spellings(Spellings(), given, "labels")
    labels = match_labels(given, names, confirmed=True)
    exact, features = read_masses(weights, "weights", len(trees)), rows.shape[1]
    for tree in trees:
        tree_mass(tree, features, len(names))
    error = read_slack(slack) * sum(exact)
    vote = tree_vote(zip(trees, exact, strict=True), dense, features, len(names), error)

    def votes() -> Iterator[tuple[slice, Votes]]:
        for span, block in blocks(rows, cells_per_row(vote, len(names))):
            yield span, vote.votes(block)

    return issue(measure_vote(vote, votes, labels, study, None), study)
