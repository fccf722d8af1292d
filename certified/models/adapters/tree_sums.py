"""Gradient boosting of any library: a baseline plus real-valued trees, each scoring one class.

A tree whose largest |leaf| is A, and which adds v·A to the score of c, is a voter of weight A that
gives each class 1/C, and then moves v/(C − 1) to c evenly from all classes. The differences
between the scores of the vote are those of the model over C − 1.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from certified.core.trees import Reading, Tree
from certified.data.evidence.table import SOFT_TOTAL, Array
from certified.models.adapters.rows import Matrix, Rows
from certified.models.adapters.spelling import Shape, spell, tree_vote, with_leaves
from certified.models.adapters.vote import (
    FLOAT64,
    Tilted,
    Vote,
    hold_out_only,
    prior_by_place,
    quantisation_error,
    quantised,
    rounding_error,
)

# One more bit would cost a bit for each leaf, and one fewer would double the slack.
LEAF_PRECISION = 7

# Far from overflow in float32, which no rounding error would cover.
_LARGEST_SCORE = 2.0**100


@dataclass(frozen=True)
class ScoreTree:
    shape: Shape
    values: Array
    scored_class: int

    def scale(self) -> float:
        return float(np.abs(self.values[self.shape.leaves()]).max())


@dataclass(frozen=True)
class TreeSum:
    """With two classes, the trees score the second and the first stays at 0.

    `outputs` gives rows × trees leaf values, and `scores` the library's raw sums, which it adds up
    with the unit roundoff `unit`. Whatever else it does before it names a class, such as a
    sigmoid, confuses no scores that are more than `tolerance` apart.
    `rescaled` if later rounds rounded the leaves of earlier trees anew.
    """

    trees: Sequence[ScoreTree]
    baseline: Sequence[float]
    outputs: Callable[[Rows], Array]
    scores: Callable[[Rows], Array]
    matrix: Matrix
    features: int
    reading: Reading
    unit: Fraction = FLOAT64
    tolerance: Fraction = Fraction(0)
    rescaled: bool = False


def looked_up(trees: Sequence[ScoreTree], leaves: Array) -> Array:
    """The trees' values at the nodes that a library reports."""
    nodes = np.asarray(leaves).reshape(-1, len(trees)).astype(np.intp)
    return np.stack([tree.values[nodes[:, index]] for index, tree in enumerate(trees)], axis=1)


def member_vote(model: TreeSum) -> Vote:
    """The baseline and then each tree, as soft voters."""
    if model.rescaled:
        raise hold_out_only(
            "this model's DART rounds its earlier trees anew in every round, so they depend on the "
            "round that it stopped at, and were not fixed beforehand."
        )
    classes = len(model.baseline)
    sizes = _scales(model)
    lifts = _lifts([Fraction(value) for value in model.baseline])
    weights = [sum(lifts, Fraction(0)), *map(Fraction, sizes)]
    shares = [lift / weights[0] if weights[0] else 1 / classes for lift in lifts]
    baseline = quantised(np.array(shares, dtype=np.float64))
    divisors = np.array([size or 1.0 for size in sizes])
    scored = np.array([tree.scored_class for tree in model.trees])

    def votes(rows: Rows) -> Tilted:
        outputs = model.outputs(rows) / divisors
        others = np.floor(SOFT_TOTAL * (1 - outputs / (classes - 1)) / classes).astype(np.int64)
        return Tilted(others, scored, baseline)

    error = _library_error(model, sizes) + quantisation_error(classes) * sum(weights)
    return Vote(
        weights,
        votes,
        True,
        error,
        _scores(model),
        weights,
        prior_by_place(len(weights)),
        tilted=True,
    )


def described_vote(model: TreeSum) -> Vote:
    """The model as described trees. Stumps are exact, and deeper trees have rounded leaves."""
    classes = len(model.baseline)
    sizes = _scales(model)
    baseline = [Fraction(value) for value in model.baseline]
    weighted: list[tuple[Tree, Fraction]] = []
    rounding = Fraction(0)
    for tree, size in zip(model.trees, sizes, strict=True):
        leaves = tree.shape.leaves()
        if len(leaves) <= 2 or size == 0:
            low, high = (Fraction(float(pick(tree.values[leaves]))) for pick in (min, max))
            baseline[tree.scored_class] += (low + high) / 2
            signs = np.where(tree.values == float(high), 1, -1)
            spelt = _scoring(spell(tree.shape, signs, model.reading), tree, 0, classes)
            weighted.append((spelt, (high - low) / 2))
            continue
        step = Fraction(size) / 2**LEAF_PRECISION
        steps = np.zeros(len(tree.values), dtype=np.int64)
        steps[leaves] = np.rint(tree.values[leaves] / size * 2**LEAF_PRECISION)
        rounding += max(abs(Fraction(tree.values[n]) - int(steps[n]) * step) for n in leaves)
        spelt = _scoring(spell(tree.shape, steps, model.reading), tree, LEAF_PRECISION, classes)
        weighted.append((spelt, Fraction(size)))
    weighted += [(Tree((index,)), lift) for index, lift in enumerate(_lifts(baseline))]
    error = _library_error(model, sizes) + rounding / (classes - 1)
    return tree_vote(weighted, model.matrix, model.features, classes, error, _scores(model))


def _scoring(spelt: Tree, tree: ScoreTree, precision: int, classes: int) -> Tree:
    if classes == 2 and precision == 0:
        return with_leaves(spelt, lambda sign: int(sign > 0))
    return replace(spelt, scored_class=tree.scored_class, precision=precision)


def _lifts(baseline: Sequence[Fraction]) -> list[Fraction]:
    """The weights of constant hard voters that stand for the baseline."""
    lowest = min(baseline)
    return [(value - lowest) / (len(baseline) - 1) for value in baseline]


def _scales(model: TreeSum) -> list[float]:
    sizes = [tree.scale() for tree in model.trees]
    if not sum(map(abs, [*sizes, *model.baseline])) <= _LARGEST_SCORE:
        raise hold_out_only(
            "the model's leaves are not finite, or so large that a sum may overflow."
        )
    return sizes


def _library_error(model: TreeSum, sizes: Sequence[float]) -> Fraction:
    magnitude = sum(map(Fraction, sizes)) + 2 * Fraction(max(map(abs, model.baseline)))
    # Beside the additions, a leaf may be scaled, and is rounded once more when it is read here.
    error = rounding_error(len(sizes) + 8, model.unit) * magnitude + model.tolerance
    return error / (len(model.baseline) - 1)


def _scores(model: TreeSum) -> Callable[[Rows], Array]:
    def scores(rows: Rows) -> Array:
        raw = np.asarray(model.scores(rows), dtype=np.float64)
        table = np.stack([np.zeros_like(raw), raw], axis=1) if raw.ndim == 1 else raw
        return table / (len(model.baseline) - 1)

    return scores
