"""The soft votes of described trees, straight from the format's page."""

import numpy as np

from certified.core.trees import leaves_reached
from certified.data.evidence.table import SOFT_TOTAL


def soft_votes(trees, features, classes):
    """Rows × trees × classes, out of SOFT_TOTAL."""
    votes = np.zeros((len(features), len(trees), classes), dtype=np.int64)
    rows = np.arange(len(features))
    for column, tree in enumerate(trees):
        leaves = leaves_reached(tree, features)
        if tree.scored_class is None:
            votes[rows, column, leaves] = SOFT_TOTAL
            continue
        whole = (classes - 1) << tree.precision
        others = SOFT_TOTAL * (whole - leaves) // (whole * classes)
        votes[:, column, :] = others[:, None]
        votes[:, column, tree.scored_class] = SOFT_TOTAL - (classes - 1) * others
    return votes
