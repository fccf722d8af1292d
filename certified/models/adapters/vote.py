"""A model as a weighted vote, and the check that it is what the model's `predict` computes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
from scipy import sparse

from certified.claims.wording import twin_advice
from certified.claims.workflows import mass_of_place
from certified.core.exact.rounding import to_decimal
from certified.core.trees import Tree
from certified.data.evidence.table import SOFT_TOTAL, Array
from certified.errors import AssumptionError
from certified.models.adapters.rows import Matrix, Rows
from certified.system.caller import option

FLOAT32 = Fraction(1, 2**24)
FLOAT64 = Fraction(1, 2**53)

CUT_SCORES = (
    "If you turn its scores into classes yourself, as after a custom objective, certify an object "
    "whose predict does that, or a table of those predictions"
)


def hold_out_advice() -> str:
    nobody = option("seen_by", "nobody")
    return f"Certify it on other rows, which it never saw, with {nobody}. {twin_advice()}"


def hold_out_only(reason: str) -> AssumptionError:
    """The refusal of a model that can be certified only on held-out rows."""
    return AssumptionError(f"{reason} {hold_out_advice()}")


@dataclass(frozen=True)
class Tilted:
    """Soft votes that each single out one class, held without a cell for every class.

    Voter v gives `others[row, v]` to each class but `scored[v]`, which gets the rest. With
    `baseline`, one more voter comes first, and gives these shares on every row.
    """

    others: Array
    scored: Array
    baseline: Array | None = None

    def spread(self, span: slice, places: Array, classes: int) -> Array:
        """Rows × voters × `classes`, with class c at `places[c]` and nothing at other places."""
        others, first = self.others[span], int(self.baseline is not None)
        votes = np.empty((len(others), first + len(self.scored), classes), dtype=np.int32)
        votes[:, first:] = others[:, :, None]
        votes[:, :, np.setdiff1d(np.arange(classes), places)] = 0
        voters = first + np.arange(len(self.scored))
        votes[:, voters, places[self.scored]] = SOFT_TOTAL - (len(places) - 1) * others
        if self.baseline is not None:
            votes[:, 0, places] = self.baseline
        return votes

    def leads(self, parts: Array, classes: int) -> Array:
        """Rows × classes: the weighted sum, less what every class of the row gets alike."""
        first = int(self.baseline is not None)
        voters = np.arange(len(self.scored))
        weights = sparse.csr_array((parts[first:], (self.scored, voters)), (classes, len(voters)))
        leads: Array = (weights @ (SOFT_TOTAL - classes * self.others).T).T
        return leads if self.baseline is None else leads + parts[0] * self.baseline


Votes = Array | Tilted


@dataclass(frozen=True)
class Vote:
    """The score of class c is Σ weight·p(c) over the voters; classes are in the model's order.

    `votes` gives rows × voters classes or, if `soft`, rows × voters × classes shares of SOFT_TOTAL,
    which are `Tilted` if `tilted`.
    On every input, `predict` names a class whose score is within `error` of the best, and the
    library's own `scores` differ from class to class as ours do, to within `error`.

    A weight is the member's own times its `scale`. `prior` is None if it is uniform. With `trees`,
    the voters are these trees over `features` columns, which `matrix` reads.
    """

    weights: Sequence[Fraction]
    votes: Callable[[Rows], Votes]
    soft: bool
    error: Fraction
    scores: Callable[[Rows], Array] | None = None
    scales: Sequence[Fraction] | None = None
    prior: Sequence[Fraction] | None = None
    trees: Sequence[Tree] | None = None
    features: int = 0
    tilted: bool = False
    matrix: Matrix | None = None

    @cached_property
    def total(self) -> Fraction:
        return sum(self.weights, Fraction(0))

    @cached_property
    def parts(self) -> Array:
        return parts_of(self.weights)


def prior_by_place(voters: int) -> list[Fraction]:
    """For the start of a sequence that could have stopped anywhere. The masses telescope to 1.

    A model that was cut short or refitted does not show that the rows chose its length, so no
    mass may depend on that length.
    """
    return list(map(mass_of_place, range(voters)))


def rounding_error(operations: int, unit: Fraction) -> Fraction:
    """The error of a float sum in any order, relative to the sum of its terms' magnitudes.

    This is the usual n·u/(1 − n·u), where no term passes through more than n roundings.
    """
    if 2 * operations * unit > 1:
        raise hold_out_only("the model adds up too many terms for its precision.")
    return operations * unit / (1 - operations * unit)


def short_slack(slack: Fraction) -> Fraction:
    rounded = Fraction(to_decimal(slack, 2, "upper"))
    if rounded >= 1:
        raise hold_out_only("the model's scores are no larger than its rounding errors.")
    return rounded


def slack_of(vote: Vote) -> Fraction:
    total = vote.total
    if total == 0:
        raise hold_out_only("the model gives every class the same score.")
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


def parts_of(weights: Sequence[Fraction]) -> Array:
    total = sum(weights)
    return np.array([float(weight / total) for weight in weights])


def class_shares(votes: Votes, parts: Array, classes: int) -> Array:
    """Rows × classes: each class's share of the weight, up to a constant for each row.

    The difference of two shares is right to within `share_error`.
    """
    if isinstance(votes, Tilted):
        return votes.leads(parts / SOFT_TOTAL, classes)
    if votes.ndim == 3:
        return np.asarray(np.einsum("rvc,v->rc", votes, parts / SOFT_TOTAL))
    cells = votes + classes * np.arange(len(votes))[:, None]
    sums = np.bincount(cells.ravel(), np.tile(parts, len(votes)), len(votes) * classes)
    return sums.reshape(len(votes), classes)


def share_error(voters: int) -> Fraction:
    return 4 * rounding_error(voters + 4, FLOAT64)


def check_agreement(
    vote: Vote, rows: Rows, votes: Votes, predicted: Array, classes: int, first_row: int
) -> None:
    """Refuse unless `votes` explain the model's predictions and scores on each of `rows`."""
    total = vote.total
    allowed = float(vote.error / total + share_error(len(vote.weights)))
    shares = class_shares(votes, vote.parts, classes)
    gaps = shares.max(axis=1) - shares[np.arange(len(shares)), predicted]
    if vote.scores is not None:
        gaps = np.maximum(gaps, np.ptp(shares - vote.scores(rows) / float(total), axis=1))
    refuse_gaps(gaps, allowed, first_row)


def refuse_gaps(gaps: Array, allowed: float, first_row: int) -> None:
    beyond = np.flatnonzero(~(gaps <= allowed))
    if len(beyond):
        raise hold_out_only(
            f"on row {first_row + beyond[0]} (from 0) the model's predict differs from what its "
            f"parts give by {gaps[beyond[0]]:.3g}, and rounding explains only {allowed:.3g}, so a "
            "certificate of the parts would not be about this model."
        )
