"""XGBoost's classifier as a sum of trees, read from the model's JSON."""

import json
import math
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from certified.core.theorems.code_prior import split_at
from certified.core.trees import Split
from certified.data.evidence.table import Array
from certified.errors import InputError
from certified.models.adapters.rows import Rows, column_names, declared_categories, dense
from certified.models.adapters.spelling import Shape
from certified.models.adapters.tree_sums import ScoreTree, TreeSum, looked_up
from certified.models.adapters.vote import FLOAT32, hold_out_only
from certified.models.adapters.xgboost_models import (
    LOGISTIC,
    RAW,
    RULES,
    as_classifier,
    booster_of,
    learner_of,
)

# In float32, a sigmoid or a softmax can give one probability to scores this close.
_LINK_TOLERANCE = 32 * FLOAT32


def tree_sum(given: Any, sample: Rows) -> TreeSum:
    """`given` is an XGBClassifier or a Booster."""
    model = as_classifier(given)
    learner = learner_of(model.get_booster())
    booster, objective = learner["gradient_booster"], learner["objective"]["name"]
    if booster["name"] == "gblinear" or objective not in RULES:
        raise hold_out_only(
            f"XGBoost's {booster['name']} with the objective {objective} is not known to be a sum "
            "of trees."
        )
    forest = booster.get("gbtree", booster)["model"]
    if any(int(tree["tree_param"]["size_leaf_vector"]) > 1 for tree in forest["trees"]):
        raise hold_out_only("this model's leaves are vectors (multi_strategy).")

    best = learner["attributes"].get("best_iteration")
    count = len(forest["trees"]) if best is None else forest["iteration_indptr"][int(best) + 1]
    if count == 0:
        raise hold_out_only("this model has no trees.")
    # DART's factors depend on the last round, and a voter must not. A product of two float32 values
    # is exact in float64, so the factor cancels exactly when a tree is divided by its largest leaf.
    factors = _floats(booster.get("weight_drop", [1.0] * count))
    classes = len(model.classes_)
    trees = [
        ScoreTree(
            _shape(tree),
            factors[index] * _floats(tree["split_conditions"]),
            forest["tree_info"][index] if objective.startswith("multi:") else 1,
        )
        for index, tree in enumerate(forest["trees"][:count])
    ]
    baseline, tolerance = _baseline(learner, objective, classes)
    # The classifier's predict compares a raw score with ½, as if it were a probability.
    cut = 0.5 if objective == RAW and given is model else 0.0
    if "weight_drop" in booster:
        # DART adds the baseline to each tree's output, and takes it off again.
        tolerance += 8 * FLOAT32 * Fraction(max(map(abs, baseline)) * factors.sum())
    baseline[1] -= cut
    return TreeSum(
        trees,
        baseline,
        outputs=lambda rows: looked_up(trees, model.apply(rows)),
        scores=lambda rows: model.predict(rows, output_margin=True).astype(np.float64) - cut,
        matrix=partial(_matrix, model, learner, forest),
        features=int(learner["learner_model_param"]["num_feature"]),
        reading="float32",
        unit=FLOAT32,
        tolerance=tolerance + _LINK_TOLERANCE + Fraction(cut) * count * 2 * FLOAT32,
    )


def _floats(values: object) -> Array:
    """The JSON has the shortest decimals that name float32 values."""
    return np.array(values, dtype=np.float32, ndmin=1).astype(np.float64)


def _baseline(
    learner: dict[str, Any], objective: str, classes: int
) -> tuple[list[float], Fraction]:
    """The starting score of each class, and how far XGBoost's own may be from it."""
    given = _floats(json.loads(learner["learner_model_param"]["base_score"])).tolist()
    if objective.startswith("multi:"):
        return given * (classes // len(given)), Fraction(0)
    if objective not in LOGISTIC:
        return [0.0, given[0]], Fraction(0)
    # XGBoost keeps the probability off 0 and 1, and takes −ln(1/p − 1) in float32.
    chance = float(np.clip(np.float32(given[0]), np.float32(1e-6), 1 - np.float32(1e-6)))
    logit = math.log(chance / (1 - chance))
    return [0.0, logit], 4 * FLOAT32 * Fraction(1 / (1 - chance) + abs(logit))


def _shape(tree: dict[str, Any]) -> Shape:
    def split(node: int) -> tuple[Split, bool]:
        feature, missing_left = tree["split_indices"][node], bool(tree["default_left"][node])
        if tree["split_type"][node] == 0:
            # The test is a strict <.
            below = np.nextafter(np.float32(tree["split_conditions"][node]), np.float32(-np.inf))
            return split_at(feature, float(below), missing_left=missing_left), False
        place = tree["categories_nodes"].index(node)
        start = tree["categories_segments"][place]
        going_right = tree["categories"][start : start + tree["categories_sizes"][place]]
        return Split(feature, "in", tuple(sorted(going_right)), not missing_left), True

    return Shape(tree["left_children"], tree["right_children"], split)


def _matrix(
    model: Any, learner: dict[str, Any], forest: dict[str, Any], rows: Rows, columns: list[int]
) -> Array:
    numbering = declared_categories(rows)
    if column_names(rows):
        numbering |= _stored_categories(forest)
    with np.errstate(over="ignore"):
        # What a sparse matrix leaves out is missing, not 0.
        matrix = dense(rows, columns, numbering, absent=np.nan).astype(np.float32)
    if model.missing is not None:
        matrix[matrix == np.float32(model.missing)] = np.nan
    categorical = np.isin(columns, np.flatnonzero(np.array(learner["feature_types"], str) == "c"))
    matrix[:, categorical] = np.floor(matrix[:, categorical])
    return matrix


def stored_categories(model: Any) -> dict[int, list[object]]:
    """Those of every categorical column, if the model was fitted on a frame."""
    learner = learner_of(booster_of(model))
    booster = learner["gradient_booster"]
    found = _stored_categories(booster.get("gbtree", booster)["model"])
    for column, name in enumerate(learner["feature_names"]):
        if learner["feature_types"][column : column + 1] == ["c"] and column not in found:
            raise InputError(
                f"the model keeps no readable list of the categories of {name!r}, so a file does "
                "not show how to number them. Call certify from Python, on a frame with the "
                "categories that it was fitted on, in the same order"
            )
    return found


def _stored_categories(forest: dict[str, Any]) -> dict[int, list[object]]:
    """Since version 3.1, a model keeps its categories and renumbers those of a frame to match."""
    found: dict[int, list[object]] = {}
    for column, stored in enumerate(forest.get("cats", {}).get("enc", [])):
        if stored.get("offsets"):
            text = bytes(byte % 256 for byte in stored["values"])
            # XGBoost counts characters as bytes, which garbles any other text.
            if text.isascii():
                spans = pairwise(stored["offsets"])
                found[column] = [text[start:end].decode() for start, end in spans]
        elif stored["values"]:
            found[column] = stored["values"]
    return found
