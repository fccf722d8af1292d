"""What a model was given, as plain CSV."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from certified.claims.contents import Model
from certified.core.trees import Tree
from certified.data.evidence.table import Array
from certified.data.readers.frames import read_frame
from certified.data.readers.options import ReadOptions
from certified.data.readers.writing import escaped
from certified.data.sheets import FEATURES, ROWS, Sheet, Sheets, name_cells, with_label
from certified.models.adapters.rows import (
    Matrix,
    Rows,
    blocks,
    checked_labels,
    checked_rows,
    column_names,
    count_rows,
    dense,
    take,
)
from certified.models.adapters.spelling import columns_in_use
from certified.models.feature_cells import cell_blocks, feature_digests
from certified.models.labels import named
from certified.verifier.features import FEATURE_NAME
from certified.verifier.tables import ROW_NAMES

# Images would take tens of gigabytes as text.
MOST_CELLS = 10**8

_escaped = np.frompyfunc(lambda cell: escaped(cell) if isinstance(cell, str) else cell, 1, 1)


def feature_sheets(rows: Rows) -> Iterator[Sheet]:
    """Of features that have a digest. None if there are too many."""
    if _fit_a_file(rows):
        yield _feature_sheet(rows)


def labelled_feature_sheets(rows: Rows, labels: Array) -> Iterator[Sheet]:
    """None if there are too many features, or they have no digest."""
    if _fit_a_file(rows) and feature_digests(rows):
        sheet = _feature_sheet(rows)
        yield Sheet(FEATURES, with_label(sheet.header), _labelled(labels, sheet.blocks))


def _fit_a_file(rows: Rows) -> bool:
    cells = rows.nnz if hasattr(rows, "nnz") else math.prod(getattr(rows, "shape", (1,)))
    return bool(cells <= MOST_CELLS)


def _feature_sheet(rows: Rows) -> Sheet:
    width = next(cell_blocks(take(rows, slice(1)))).shape[1]
    names = column_names(rows) or [f"feature {at}" for at in range(width)]
    parts = (_escaped(block) if block.dtype == object else block for block in cell_blocks(rows))
    return Sheet(FEATURES, names, parts)


def tree_sheets(
    trees: Sequence[Tree],
    matrix: Matrix,
    width: int,
    rows: Rows,
    labels: Array,
    names: Sequence[str] | None,
) -> Iterator[Sheet]:
    """The features as the trees read them: categories are numbers, and what is missing is NaN."""
    is_wide = hasattr(rows, "nnz") or width * count_rows(rows) > MOST_CELLS
    columns = columns_in_use(trees) if is_wide else list(range(width))
    parts = (matrix(block, columns) for _, block in blocks(rows, max(1, len(columns))))
    # The verifier would take these for an index, or for the number of another feature.
    misleads = any(re.fullmatch(f"{ROW_NAMES}|{FEATURE_NAME}", n.strip()) for n in names or ())
    numbered = [f"feature {at}" for at in columns]
    header = with_label(numbered if is_wide or misleads or not names else names)
    yield Sheet(ROWS, header, _labelled(labels, parts))


def described_sheets(model: Model, given: Any, labels: Any, options: ReadOptions) -> Sheets | None:
    """Needs no model. None unless a file or array has the features of described trees."""
    if not model.features:
        return None
    frame = read_frame(given, options) if isinstance(given, Path) else None
    X = checked_rows(frame.matrix() if frame else given)
    if np.shape(X)[1:] != (model.features,):
        return None
    trees = [voter.tree for voter in model.support if voter.tree]
    try:
        dense(X, columns_in_use(trees) if hasattr(X, "nnz") else list(range(model.features)))
    except (ValueError, TypeError):
        return None
    y, names = (
        (frame.labels, frame.names) if frame else (checked_labels(labels, X), column_names(X))
    )
    return partial(tree_sheets, trees, dense, model.features, X, y, names)


def _labelled(labels: Array, parts: Iterable[Array]) -> Iterator[Array]:
    left = name_cells(*named(labels, "the label"))
    for block in parts:
        yield np.column_stack([left[: len(block)], block])
        left = left[len(block) :]
