"""A model as a weighted vote, and the check that it is what the model's `predict` computes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from certified.adapters.rows import Rows
from certified.caller import option
from certified.errors import AssumptionError
from certified.evidence.table import SOFT_TOTAL, Array
from certified.evidence.trees import Tree
from certified.exact.rounding import to_decimal

FLOAT32 = Fraction(1, 2**24)
FLOAT64 = Fraction(1, 2**53)

# The first this many places of a sequence share half of the prior.
_EARLY_PLACES = 32

CUT_SCORES = (
    "If you turn its scores into classes yourself, as after a custom objective, certify an object "
    "whose predict does that, or a table of those predictions"
)


def hold_out_advice() -> str:
    return f"Certify it on other rows, which it never saw, with {option('seen_by', 'nobody')}."


@dataclass(frozen=True)
class Vote:
    """The score of class c is Σ weight·p(c) over the voters; classes are in the model's order.

    `votes` gives rows × voters classes or, if `soft`, rows × voters × classes shares of SOFT_TOTAL.
    On every input, `predict` names a class whose score is within `error` of the best, and the
    library's own `scores` differ from class to class as ours do, to within `error`.

    A weight is the member's own times its `scale`. `prior` is None if it is uniform. With `trees`,
    the voters are these trees over `features` columns.
    """

    weights: Sequence[Fraction]
    votes: Callable[[Rows], Array]
    soft: bool
    error: Fraction
    scores: Callable[[Rows], Array] | None = None
    scales: Sequence[Fraction] | None = None
    prior: Sequence[Fraction] | None = None
    trees: Sequence[Tree] | None = None
    features: int = 0


def prior_by_place(voters: int) -> list[Fraction]:
    """For the start of a sequence that could have stopped anywhere. The masses telescope to 1.

    A model that was cut short or refitted does not show that the rows chose its length, so no
    mass may depend on that length.
    """
    places = range(_EARLY_PLACES, _EARLY_PLACES + voters)
    return [Fraction(_EARLY_PLACES, place * (place + 1)) for place in places]


def rounding_error(operations: int, unit: Fraction) -> Fraction:
    """The error of a float sum in any order, relative to the sum of its terms' magnitudes.

    This is the usual n·u/(1 − n·u), where no term passes through more than n roundings.
    """
    if 2 * operations * unit > 1:
        raise AssumptionError(
            f"the model adds up too many terms for its precision. {hold_out_advice()}"
        )
    return operations * unit / (1 - operations * unit)


def short_slack(slack: Fraction) -> Fraction:
    rounded = Fraction(to_decimal(slack, 2, "upper"))
    if rounded >= 1:
        raise AssumptionError(
            f"the model's scores are no larger than its rounding errors. {hold_out_advice()}"
        )
    return rounded


def slack_of(vote: Vote) -> Fraction:
    total = sum(vote.weights)
    if total == 0:
        raise AssumptionError(f"the model gives every class the same score. {hold_out_advice()}")
    return short_slack(vote.error / total)


def quantised(probabilities: Array) -> Array:
    """Shares of SOFT_TOTAL along the last axis: rounded down, with the rest on the largest."""
    shares = np.floor(probabilities.astype(np.float64) * SOFT_TOTAL).clip(0).astype(np.int64)
    largest = shares.argmax(axis=-1, keepdims=True)
    rest = SOFT_TOTAL - shares.sum(axis=-1, keepdims=True)
    np.put_along_axis(shares, largest, np.take_along_axis(shares, largest, -1) + rest, -1)
    return shares


def quantisation_error(classes: int) -> Fraction:
    """How far `quantised` moves the difference of two probabilities that add up to about 1."""
    return Fraction(classes + 2, SOFT_TOTAL)


def class_shares(votes: Array, weights: Sequence[Fraction], classes: int) -> Array:
    """Rows × classes: the share of the weight on each class, to within `share_error`."""
    total = sum(weights)
    parts = np.array([float(weight / total) for weight in weights])
    if votes.ndim == 3:
        return np.asarray(np.einsum("rvc,v->rc", votes, parts / SOFT_TOTAL))
    return np.stack([(votes == index) @ parts for index in range(classes)], axis=1)


def share_error(voters: int) -> Fraction:
    return 4 * rounding_error(voters + 4, FLOAT64)


def check_agreement(
    vote: Vote, rows: Rows, votes: Array, predicted: Array, classes: int, first_row: int
) -> None:
    """Refuse unless `votes` explain the model's predictions and scores on each of `rows`."""
    total = sum(vote.weights)
    allowed = float(vote.error / total + share_error(len(vote.weights)))
    shares = class_shares(votes, vote.weights, classes)
    gaps = shares.max(axis=1) - shares[np.arange(len(shares)), predicted]
    if vote.scores is not None:
        gaps = np.maximum(gaps, np.ptp(shares - vote.scores(rows) / float(total), axis=1))
    refuse_gaps(gaps, allowed, first_row)


def refuse_gaps(gaps: Array, allowed: float, first_row: int) -> None:
    beyond = np.flatnonzero(~(gaps <= allowed))
    if len(beyond):
        raise AssumptionError(
            f"on row {first_row + beyond[0]} (from 0) the model's predict differs from what its "
            f"parts give by {gaps[beyond[0]]:.3g}, and rounding explains only {allowed:.3g}, so a "
            f"certificate of the parts would not be about this model. {hold_out_advice()}"
        )
