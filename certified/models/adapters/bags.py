"""Which rows each tree of a bagged model drew, and the proof that these are those rows."""

import re
from typing import Any

import numpy as np

from certified.data.evidence.table import Array
from certified.models.adapters.rows import Rows, count_rows
from certified.models.adapters.sklearn_votes import FORESTS, TREES, sklearn_type, validated
from certified.models.adapters.vote import hold_out_only

_SAME_ROWS = (
    "Out-of-bag bounds need exactly the rows and labels that the model was fitted on, in the same "
    "order and without sample weights."
)


def out_of_bag_rows(model: Any, rows: Rows, labels: Array) -> Array:
    """Rows × trees: True where the tree did not draw the row. `labels` index `classes_`."""
    _check_independence(model)
    count = count_rows(rows)
    if count != model._n_samples:
        raise hold_out_only(
            f"the model was fitted on {model._n_samples} rows, and here are {count}. {_SAME_ROWS}"
        )
    samples = model.estimators_samples_
    if len(samples) != len(model.estimators_):
        raise hold_out_only("the model does not recall each member's rows.")
    matrix = validated(model, rows, np.float32)
    _check_missing_values(matrix)
    subsets = getattr(model, "estimators_features_", None)
    left_out = np.empty((count, len(samples)), dtype=bool)
    for index, (member, sample) in enumerate(zip(model.estimators_, samples, strict=True)):
        drawn = matrix[sample] if subsets is None else matrix[sample][:, subsets[index]]
        if not _replays(member, member.apply(drawn), labels[sample]):
            raise hold_out_only(
                f"tree {index} was not grown on the rows that it would have drawn from these. "
                f"{_SAME_ROWS}"
            )
        left_out[:, index] = np.bincount(sample, minlength=count) == 0
    return left_out


def drew_first_tree(model: Any, rows: Rows) -> bool:
    """Whether a forest's first draw from these rows fills its first tree's leaves as recorded."""
    if sklearn_type(model) not in FORESTS or count_rows(rows) != getattr(model, "_n_samples", 0):
        return False
    member, sample = model.estimators_[0], next(model._get_estimators_indices())
    leaves = member.apply(validated(model, rows, np.float32)[sample])
    tree = member.tree_
    counts = np.bincount(leaves, minlength=tree.node_count)
    return bool(tree.n_leaves > 2 and _fills_leaves(tree, counts))


def _check_independence(model: Any) -> None:
    """Refuse whatever lets a tree or its draw depend on rows outside its bag."""
    strangers = [member for member in model.estimators_ if sklearn_type(member) not in TREES]
    if strangers:
        cause = f"a {type(strangers[0]).__name__} may look at rows that it did not draw"
    elif sklearn_type(model) in FORESTS and not model.bootstrap:
        cause = "with bootstrap=False every tree saw every row"
    elif any(getattr(part, "class_weight", None) for part in (model, *model.estimators_)):
        cause = "class_weight lets a tree depend on the labels of rows that it did not draw"
    elif getattr(model, "_sample_weight", None) is not None:
        cause = "sample_weight lets the draw depend on the rows"
    elif model.warm_start:
        cause = "after a warm start the trees may come from different data"
    else:
        return
    raise hold_out_only(f"out-of-bag bounds do not hold for this model: {cause}.")


def _check_missing_values(matrix: Rows) -> None:
    import sklearn

    release = tuple(int(number) for number in re.findall(r"\d+", sklearn.__version__)[:2])
    if release < (1, 8) and isinstance(matrix, np.ndarray) and np.isnan(matrix).any():
        raise hold_out_only(
            "before version 1.8, scikit-learn's trees miscount rows with missing values, so their "
            "draws cannot be checked. Upgrade it and fit the model again."
        )


def _fills_leaves(tree: Any, counts: Array) -> bool:
    """Whether each leaf has as many rows as it recorded. `counts` has an entry for each node."""
    is_leaf = tree.children_left < 0
    return bool(np.array_equal(counts[is_leaf], tree.weighted_n_node_samples[is_leaf]))


def _replays(member: Any, leaves: Array, labels: Array) -> bool:
    """Whether the drawn rows fill each leaf with the counts, class by class, that it recorded."""
    tree = member.tree_
    sizes, shares = tree.weighted_n_node_samples, tree.value[:, 0, :]
    counts = np.bincount(leaves * shares.shape[1] + labels, minlength=shares.size)
    counts = counts.reshape(shares.shape)
    if not _fills_leaves(tree, counts.sum(axis=1)):
        return False
    # A monotonic constraint clips the shares everywhere but at the root.
    counts[0] = counts.sum(axis=0)
    recorded = (
        tree.children_left < 0 if member.monotonic_cst is None else np.arange(len(sizes)) == 0
    )
    return bool(np.array_equal(counts[recorded], np.rint(shares * sizes[:, None])[recorded]))
