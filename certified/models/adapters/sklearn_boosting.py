"""scikit-learn's GradientBoosting and HistGradientBoosting as sums of trees."""

from collections.abc import Sequence
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from certified.core.theorems.code_prior import MAX_CATEGORY, split_at
from certified.core.trees import Split
from certified.data.evidence.table import Array
from certified.errors import AssumptionError
from certified.models.adapters.rows import Numbering, Rows, declared_categories, dense
from certified.models.adapters.sklearn_votes import shape_of, validated
from certified.models.adapters.spelling import Shape
from certified.models.adapters.tree_sums import ScoreTree, TreeSum, looked_up
from certified.models.adapters.vote import hold_out_only


def gradient_boosting(model: Any, sample: Rows) -> TreeSum:
    if model.init not in (None, "zero"):
        raise hold_out_only(
            f"this model starts from a {type(model.init).__name__} (init=), so it is not a sum of "
            "trees and a constant."
        )
    trees = [
        ScoreTree(
            shape_of(member),
            model.learning_rate * member.tree_.value[:, 0, 0],
            1 if len(members) == 1 else index,
        )
        for members in model.estimators_
        for index, member in enumerate(members)
    ]
    return TreeSum(
        trees,
        _per_class(model._raw_predict_init(validated(model, sample, np.float32))[0]),
        outputs=lambda rows: looked_up(trees, model.apply(validated(model, rows, np.float32))),
        scores=model.decision_function,
        matrix=dense,
        features=model.n_features_in_,
        reading="float32",
    )


def hist_gradient_boosting(model: Any, sample: Rows) -> TreeSum:
    """The trees and the baseline are private attributes; the check on every row guards them."""
    per_round = model.n_trees_per_iteration_
    predictors = [predictor for members in model._predictors for predictor in members]
    flags = [] if model.is_categorical_ is None else model.is_categorical_
    categorical = [column for column, flag in enumerate(flags) if flag]
    declared = declared_categories(sample)
    # To this model, a null in a polars frame is one more category, and only NaN is missing.
    numbering = {column: [*declared[column], None] for column in categorical if column in declared}
    trees = [
        ScoreTree(
            _hist_shape(model, predictor, categorical, numbering),
            predictor.nodes["value"],
            1 if per_round == 1 else index % per_round,
        )
        for index, predictor in enumerate(predictors)
    ]

    def outputs(rows: Rows) -> Array:
        matrix = model._preprocess_X(rows, reset=False)
        known, places = model._bin_mapper.make_known_categories_bitsets()
        return np.stack([each.predict(matrix, known, places, 1) for each in predictors], axis=1)

    return TreeSum(
        trees,
        _per_class(model._baseline_prediction[0]),
        outputs,
        scores=model.decision_function,
        matrix=partial(dense, numbering=numbering),
        features=model.n_features_in_,
        reading="float64",
    )


def _per_class(baseline: Array) -> list[float]:
    return [0.0] * (len(baseline) == 1) + [float(value) for value in baseline]


def _hist_shape(model: Any, predictor: Any, categorical: list[int], numbering: Numbering) -> Shape:
    nodes = predictor.nodes

    def split(index: int) -> tuple[Split, bool]:
        node = nodes[index]
        inner, missing_left = int(node["feature_idx"]), bool(node["missing_go_to_left"])
        # The model moves its categorical columns to the front.
        others = sorted(set(range(model.n_features_in_)) - set(categorical))
        column = (categorical + others)[inner]
        if not node["is_categorical"]:
            test = split_at(column, node["num_threshold"], "float64", missing_left=missing_left)
            return test, False
        # A category that the model never saw goes with the missing values, so list the other side.
        words = predictor.raw_left_cat_bitsets[node["bitset_idx"]]
        seen = model._preprocessor.named_transformers_["encoder"].categories_[inner]
        listed = [
            _category_number(category, column, numbering.get(column))
            for code, category in enumerate(seen)
            if category == category and bool(words[code // 32] >> code % 32 & 1) != missing_left
        ]
        return Split(column, "in", tuple(sorted(listed))), missing_left

    left = np.where(nodes["is_leaf"], -1, nodes["left"].astype(np.int64))
    return Shape(left, nodes["right"].astype(np.int64), split)


def _category_number(category: Any, column: int, declared: Sequence[object] | None) -> int:
    """The model numbers the categories that it met in its rows, and the prior must not."""
    if declared is not None and category in declared:
        return declared.index(category)
    if declared is None and isinstance(category, Real) and category in range(MAX_CATEGORY + 1):
        return int(float(category))
    raise AssumptionError(
        f"the categories of column {column} (from 0), such as {category!r}, were learnt from these "
        "rows. Give the column a categorical type, or numbers from 0, by the list in the data's "
        "definition and not by what these rows hold, and fit the model again."
    )
