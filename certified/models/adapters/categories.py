"""The categories that a model knows: restoring them for a file, and naming cells outside them."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from certified.data.evidence.classes import class_name, looks_missing
from certified.errors import InputError
from certified.models.adapters import lightgbm_trees, xgboost_trees
from certified.models.adapters.contents import objects_in
from certified.models.adapters.fitted import (
    Fitted,
    first_readers,
    is_booster,
    is_xgboost_classifier,
    package_of,
    some,
)
from certified.models.adapters.rows import Rows, column_names, count_rows, own_copy
from certified.models.adapters.sklearn_votes import sklearn_type

_ENCODERS = ("OneHotEncoder", "OrdinalEncoder", "TargetEncoder")


def stored_categories(model: Any, columns: Sequence[Any]) -> dict[int, list[object]] | None:
    """By column, the categories that XGBoost or LightGBM took from a frame. None for others."""
    *_, reader = first_readers(model)
    if is_xgboost_classifier(reader) or is_booster(reader, "xgboost"):
        return xgboost_trees.stored_categories(reader)
    if package_of(reader) != "lightgbm":
        return None
    booster = getattr(reader, "booster_", reader)
    lists = getattr(booster, "pandas_categorical", None) or []
    found = {at for at, cells in enumerate(columns) if _is_categorical(cells)}
    if len(found) != len(lists):
        listed = lightgbm_trees.setting(booster, "categorical_feature").split(",") if lists else []
        found = {int(index) for index in listed if index.isdecimal()}
        # The model does not say which columns were ordered categoricals.
        words = {word for known in lists for word in known if isinstance(word, str)}
        texts = (at for at, cells in enumerate(columns) if cells.dtype.kind in "OU")
        found |= {at for at in texts if words & set(columns[at])}
    if len(found) != len(lists):
        raise InputError(
            "the model does not say which columns its lists of categories belong to, and the data "
            "does not show it. Use a Parquet file that keeps the categorical types, or call "
            "certify from Python, on a frame like the one it was fitted on"
        )
    return dict(zip(sorted(found), lists, strict=True))


def as_categories(pandas: Any, column: Any, known: Sequence[object]) -> Any:
    """A text file does not tell the category "1" from 1 or 1.0. The library judges new ones."""
    cells = column.tolist()
    if not _is_categorical(column):
        names = Counter(map(class_name, known))
        by_name = {class_name(each): each for each in known if names[class_name(each)] == 1}
        exact = {category: category for category in known}
        restored = {
            cell: exact.get(cell, cell if isinstance(cell, str) else by_name.get(name, cell))
            for cell in set(cells)
            if (name := class_name(cell))
        }
        cells = [restored.get(cell, cell) for cell in cells]
    present = (cell for cell in cells if not pandas.isna(cell))
    return pandas.Categorical(cells, categories=list(dict.fromkeys([*known, *present])))


def warn_of_unknown_cells(model: Fitted, rows: Rows) -> None:
    """They are no error, but often show that the rows were read otherwise for training."""
    # The model's own predict has the last word on rows that its parts cannot take.
    with suppress(Exception):
        for name, cells, known in _encoded_columns(model.model, rows):
            _warn(name, cells, known, count_rows(rows))


def refuse_numbers_for_text(model: Fitted, rows: Rows) -> None:
    """The library's own complaint would name neither the column nor the cause."""
    found = []
    with suppress(Exception):
        found = [
            (name, str(known[0]))
            for name, cells, known in _encoded_columns(model.model, rows)
            if isinstance(known[0], str) and all(isinstance(cell, int | float) for cell in cells)
        ]
    for name, example in found:
        raise InputError(
            f"column {name!r} holds numbers, but the model knows it as text such as {example!r}. "
            "pandas reads digits in a text file or a workbook as numbers; use Parquet or Python"
        )


def _is_categorical(column: Any) -> bool:
    return hasattr(column.dtype, "categories")


def _encoded_columns(part: Any, rows: Rows) -> Iterator[tuple[object, Any, Sequence[object]]]:
    """The name, the cells and the known categories of each column that reaches an encoder."""
    from_sklearn = sklearn_type(part)
    if not _has_encoder(part):
        return
    if from_sklearn in _ENCODERS:
        for at, known in enumerate(part.categories_):
            yield *_column(rows, at), known
    elif from_sklearn == "Pipeline":
        steps = [step for _, step in part.steps if not isinstance(step, str | None)]
        for at, step in enumerate(steps):
            yield from _encoded_columns(step, rows)
            if not any(map(_has_encoder, steps[at + 1 :])):
                return
            rows = _with_names(step, step.transform(own_copy(rows)))
    elif from_sklearn == "ColumnTransformer":
        from sklearn.utils import _safe_indexing

        for _, step, columns in part.transformers_:
            if _has_encoder(step):
                yield from _encoded_columns(step, _safe_indexing(rows, columns, axis=1))
    elif from_sklearn:
        for inner in _inner_parts(part):
            yield from _encoded_columns(inner, rows)
    elif hasattr(rows, "iloc"):
        columns = [cells for _, cells in rows.items()]
        for at, known in (stored_categories(part, columns) or {}).items():
            yield *_column(rows, at), known


def _inner_parts(part: Any) -> list[Any]:
    """Those that get the rows of a scikit-learn wrapper unchanged."""
    if sklearn_type(part) == "FeatureUnion":
        return [step for _, step in part.transformer_list]
    if sklearn_type(part) in ("VotingClassifier", "StackingClassifier"):
        return list(part.estimators_)
    if sklearn_type(part) == "CalibratedClassifierCV":
        return [part.calibrated_classifiers_[0].estimator]
    names = ("best_estimator_", "_preprocessor", "estimator_", "estimator")
    return [vars(part)[name] for name in names if vars(part).get(name) is not None][:1]


def _has_encoder(part: Any) -> bool:
    return any(map(_knows_categories, objects_in(part)))


def _knows_categories(part: Any) -> bool:
    if is_booster(part, "xgboost"):
        return "c" in (part.feature_types or ())
    if is_booster(part, "lightgbm"):
        return bool(part.pandas_categorical)
    return sklearn_type(part) in _ENCODERS and hasattr(part, "categories_")


def _with_names(step: Any, rows: Rows) -> Rows:
    """An imputer gives an array, and a message should still name the column."""
    with suppress(Exception):
        if isinstance(rows, np.ndarray) and hasattr(step, "feature_names_in_"):
            import pandas

            return pandas.DataFrame(rows, columns=step.get_feature_names_out())
    return rows


def _column(rows: Rows, at: int) -> tuple[object, Any]:
    if names := column_names(rows):
        return names[at], (rows.iloc[:, at] if hasattr(rows, "iloc") else rows[names[at]]).to_list()
    return at, np.asarray(rows)[:, at].tolist()


def _warn(name: object, cells: Sequence[Any], known: Sequence[object], rows: int) -> None:
    listed, counts = set(known), Counter(cells)
    missing = sum(count for cell, count in counts.items() if _is_missing(cell))
    unknown = [cell for cell in counts if not _is_missing(cell) and cell not in listed]
    column = f"column {name!r}" if isinstance(name, str) else f"column {name} (from 0) of its input"
    log = logging.getLogger("certified")
    if unknown:
        log.warning(
            "the model was fitted without the categories %s, which %s has in %s of %s rows. If it "
            "knows them by another spelling or type, these are not the rows that it will meet",
            some(unknown),
            column,
            f"{sum(counts[cell] for cell in unknown):,}",
            f"{rows:,}",
        )
    words = [each for each in known if isinstance(each, str) and _reads_as_missing(each)]
    if missing and words and not counts.keys() & words:
        log.warning(
            "the model knows the category %r, but %s has none, and %s missing values. pandas reads "
            "that word in a text file as missing; if it is a category, use Parquet or Python",
            str(words[0]),
            column,
            f"{missing:,}",
        )


def _is_missing(cell: Any) -> bool:
    return cell is None or (not isinstance(cell, str) and str(cell) in ("nan", "<NA>", "NaT"))


def _reads_as_missing(word: str) -> bool:
    return word == "None" or (looks_missing(word) and word not in ("?", "inf", "-inf"))
