"""LightGBM's classifier as a sum of trees, read from the model's text."""

import re
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from certified.core.theorems.code_prior import split_at
from certified.core.trees import FLUSH_LIMIT, Split
from certified.data.evidence.table import Array
from certified.errors import InputError
from certified.models.adapters.rows import Rows, declared_categories, dense
from certified.models.adapters.spelling import Shape
from certified.models.adapters.tree_sums import ScoreTree, TreeSum, looked_up
from certified.models.adapters.vote import CUT_SCORES, FLOAT64, hold_out_only
from certified.system.extras import require

Section = dict[str, str]

_SUMS = ("binary", "cross_entropy", "multiclass")
_CLASSIFIERS = (*_SUMS, "multiclassova")

# The fields of a split's decision_type.
_CATEGORICAL, _DEFAULT_LEFT = 1, 2
_MISSING_MASK, _ZERO_IS_MISSING, _NOTHING_IS_MISSING = 12, 4, 0


def booster_from_text(text: str) -> Any:
    lightgbm = require("lightgbm", "lightgbm", "Loading a LightGBM model")
    if "\nend of trees" not in text:
        raise InputError("it is cut short")
    # With these offsets, LightGBM aborts the process on a damaged file or changed line endings.
    return lightgbm.Booster(model_str=re.sub(r"\ntree_sizes=.*", "", text.replace("\r\n", "\n")))


def sections(booster: Any) -> list[Section]:
    """The header and then each tree that `predict` uses, as the text has them."""
    parts = booster.model_to_string().partition("\nend of trees")[0].split("\nTree=")
    return [dict(line.partition("=")[::2] for line in part.split("\n") if line) for part in parts]


def setting(booster: Any, name: str) -> str:
    """As the text records it: under its main name, and the same in a model that was loaded."""
    found = re.search(rf"^\[{name}: (.*)\]$", booster.model_to_string(), re.MULTILINE)
    return found[1] if found else ""


def count_classes(booster: Any) -> int:
    header = sections(booster)[0]
    objective = _objective(header)
    if objective not in _CLASSIFIERS:
        raise InputError(
            f"this LightGBM model is not a classifier: its objective is {objective}. {CUT_SCORES}"
        )
    return max(2, int(header["num_class"]))


def rule(booster: Any) -> str:
    """`predicted_class` in words."""
    if booster.num_model_per_iteration() == 1:
        return "class 1 where the probability is above 1/2"
    return "the likeliest class"


def predicted_class(booster: Any, rows: Rows) -> Array:
    """What LGBMClassifier makes of a Booster's probabilities."""
    chances = booster.predict(rows)
    table = np.stack([1 - chances, chances], axis=1) if chances.ndim == 1 else chances
    return np.asarray(table.argmax(axis=1))


def tree_sum(model: Any, sample: Rows) -> TreeSum:
    """`model` is an LGBMClassifier or a Booster."""
    booster = getattr(model, "booster_", model)
    header, *parts = sections(booster)
    _check_plain_sum(model, header, parts)
    per_round = int(header["num_tree_per_iteration"])
    trees = [
        _tree(part, 1 if per_round == 1 else index % per_round) for index, part in enumerate(parts)
    ]
    first_leaves = np.array([int(part["num_leaves"]) - 1 for part in parts])
    kinds = {
        (feature, kind)
        for part in parts
        for feature, kind in zip(
            _integers(part, "split_feature"), _integers(part, "decision_type"), strict=True
        )
    }
    slope = Fraction(header["objective"].partition("sigmoid:")[2] or 1)

    def outputs(rows: Rows) -> Array:
        leaves = model.predict(rows, pred_leaf=True).reshape(-1, len(trees))
        return looked_up(trees, leaves + first_leaves)

    return TreeSum(
        trees,
        [0.0] * max(2, per_round),
        outputs,
        scores=lambda rows: model.predict(rows, raw_score=True),
        matrix=partial(_matrix, booster, kinds),
        features=booster.num_feature(),
        reading="float64-flush",
        # Close scores can get one probability, and a forest first divides by its size.
        tolerance=32 * FLOAT64 * len(trees) / min(slope, Fraction(1)),
        rescaled=setting(booster, "boosting") == "dart",
    )


def _check_plain_sum(model: Any, header: Section, parts: list[Section]) -> None:
    objective = _objective(header)
    if objective not in _SUMS:
        cause = f"under the objective {objective}, the largest score need not win"
    elif not parts:
        cause = "it has no trees"
    elif any(part.get("is_linear") == "1" for part in parts):
        cause = "its leaves are linear models (linear_tree)"
    elif hasattr(model, "get_params") and model.get_params().get("pred_early_stop"):
        cause = "its predict skips trees (pred_early_stop)"
    else:
        return
    raise hold_out_only(f"this LightGBM model is not a plain sum of trees: {cause}.")


def _objective(header: Section) -> str:
    return header.get("objective", "custom").split()[0]


def _integers(part: Section, key: str) -> list[int]:
    return [int(word) for word in part.get(key, "").split()]


def _tree(part: Section, scored_class: int) -> ScoreTree:
    """The splits keep their numbers, and the leaves follow them."""
    features, kinds = _integers(part, "split_feature"), _integers(part, "decision_type")
    thresholds = [float(word) for word in part.get("threshold", "").split()]
    leaves = [float(word) for word in part["leaf_value"].split()]

    def children(key: str) -> list[int]:
        inner = [child if child >= 0 else len(kinds) + ~child for child in _integers(part, key)]
        return inner + [-1] * len(leaves)

    def split(node: int) -> tuple[Split, bool]:
        threshold, kind = thresholds[node], kinds[node]
        if kind & _CATEGORICAL:
            return Split(features[node], "in", _categories(part, int(threshold))), False
        # Where nothing counts as missing, NaN is read as 0.
        plain = kind & _MISSING_MASK == _NOTHING_IS_MISSING
        missing_left = threshold >= 0 if plain else bool(kind & _DEFAULT_LEFT)
        if abs(threshold) <= FLUSH_LIMIT:
            threshold = 0.0 if threshold >= 0 else float(np.nextafter(0.0, -1.0))
        test = split_at(features[node], threshold, "float64-flush", missing_left=missing_left)
        return test, False

    shape = Shape(children("left_child"), children("right_child"), split)
    return ScoreTree(shape, np.array([0.0] * len(kinds) + leaves), scored_class)


def _categories(part: Section, index: int) -> tuple[int, ...]:
    start, end = _integers(part, "cat_boundaries")[index : index + 2]
    words = _integers(part, "cat_threshold")[start:end]
    return tuple(bit for bit in range(32 * len(words)) if words[bit // 32] >> bit % 32 & 1)


def _matrix(booster: Any, kinds: set[tuple[int, int]], rows: Rows, columns: list[int]) -> Array:
    """The values as LightGBM reads them. `kinds` has each split's feature and decision_type."""
    numbering = declared_categories(rows)
    if booster.pandas_categorical:
        numbering = dict(zip(numbering, booster.pandas_categorical, strict=False))
    matrix = dense(rows, columns, numbering)
    array = np.asarray(rows) if isinstance(rows, list | tuple) else rows
    if hasattr(array, "dtype") and array.dtype.kind in "iu":
        matrix = matrix.astype(np.float32).astype(np.float64)
    categorical = np.isin(columns, [feature for feature, kind in kinds if kind & _CATEGORICAL])
    categories = np.trunc(matrix[:, categorical])
    if any(kind & _MISSING_MASK == _ZERO_IS_MISSING for _, kind in kinds):
        matrix[np.abs(matrix) <= FLUSH_LIMIT] = np.nan
    if sparse.issparse(rows):
        # Only dense rows are flushed, which matters for this one value.
        matrix[matrix == -FLUSH_LIMIT] = np.nextafter(-FLUSH_LIMIT, -1.0)
    matrix[:, categorical] = categories
    return matrix
