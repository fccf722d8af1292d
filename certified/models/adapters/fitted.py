"""Any fitted classifier behind one interface: its name, its classes and its predictions."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from certified.data.evidence.table import Array, as_array
from certified.errors import AssumptionError, CertifiedError, InputError
from certified.models.adapters import lightgbm_trees, xgboost_models
from certified.models.adapters.rows import (
    Rows,
    checked_rows,
    column_names,
    count_rows,
    own_copy,
    pick,
    take,
)
from certified.models.adapters.vote import CUT_SCORES

_LIBRARIES = {"sklearn": "scikit-learn"}
_PROBED_ROWS, _PROBED_CLASSES = 512, 3


@dataclass(frozen=True)
class Fitted:
    """`outputs` are the values that `predict` can give, if known; `columns` the features' names."""

    model: Any
    library: str
    version: str
    outputs: list[Any] | None
    columns: list[str] | None
    width: int | None
    raw_predict: Callable[[Rows], object]

    def predict(self, rows: Rows) -> Array:
        with library_errors():
            predicted = as_array(self.raw_predict(own_copy(rows)), "the model's predictions")
        if predicted.shape not in ((count_rows(rows),), (count_rows(rows), 1)):
            raise InputError(
                f"the model must predict one class for each row, but for {count_rows(rows)} rows "
                f"it gave the shape {predicted.shape}"
            )
        return predicted.reshape(-1)

    def predict_index(self, rows: Rows) -> Array:
        """Each prediction's place in `outputs`."""
        places = {output: place for place, output in enumerate(self.outputs or ())}
        try:
            return np.array([places[value] for value in self.predict(rows).tolist()])
        except KeyError as error:
            raise InputError(
                f"the model predicted {error.args[0]!r}, which is not one of its classes"
            ) from None


@contextmanager
def library_errors() -> Iterator[None]:
    """A library reports rows that it cannot take with exceptions of every kind."""
    try:
        yield
    except (CertifiedError, MemoryError):
        raise
    except Exception as error:
        raise InputError(f"the model cannot predict these rows: {brief(error)}") from error


def brief(error: Exception) -> str:
    """The message on one line, without the C++ stack that XGBoost appends."""
    text = " ".join(str(error).partition("Stack trace:")[0].split()) or type(error).__name__
    return text if len(text) <= 400 else f"{text[:397]}..."


def package_of(model: object) -> str:
    return type(model).__module__.partition(".")[0]


def is_booster(model: object, package: str) -> bool:
    return package_of(model) == package and type(model).__name__ == "Booster"


def is_xgboost_classifier(model: object) -> bool:
    return package_of(model) == "xgboost" and type(model).__name__ in xgboost_models.CLASSIFIERS


def fitted(model: Any) -> Fitted:
    """Refuse what is not a fitted classifier with one output."""
    name, package = type(model).__name__, package_of(model)
    if isinstance(model, type) or not callable(getattr(model, "predict", None)):
        what = f"the class {model.__name__}" if isinstance(model, type) else f"a {name}"
        raise InputError(f"the model must be a fitted classifier with a predict method, not {what}")
    library = _LIBRARIES.get(package, package)
    version = str(getattr(sys.modules.get(package), "__version__", "") or "unknown")
    if is_booster(model, "lightgbm"):
        outputs = list(range(lightgbm_trees.count_classes(model)))
        predict = partial(lightgbm_trees.predicted_class, model)
        return Fitted(
            model, library, version, outputs, _columns(model), model.num_feature(), predict
        )
    if is_booster(model, "xgboost"):
        with library_errors():
            xgboost_models.check_classifier(model)
            view = xgboost_models.as_classifier(model)
        predict = partial(xgboost_models.predicted_class, view)
        outputs = view.classes_.tolist()
        return Fitted(model, library, version, outputs, _columns(view), _width(view), predict)
    _check_fitted_classifier(model)
    if is_xgboost_classifier(model):
        xgboost_models.check_classifier(model)
    if package == "lightgbm" and name == "LGBMClassifier" and callable(model.objective_):
        raise InputError(
            f"under a custom objective, an LGBMClassifier predicts raw scores. {CUT_SCORES}"
        )
    classes = _listed(model, "classes_")
    if classes is not None and any(np.ndim(label) for label in classes):
        raise InputError(f"this {name} predicts several labels for each row, and not one class")
    plain = (label.item() if isinstance(label, np.generic) else label for label in classes or ())
    known = list(plain) or None
    return Fitted(model, library, version, known, _columns(model), _width(model), model.predict)


def model_and_rows(given: Any, X: Any) -> tuple[Fitted, Rows]:
    model, rows = fitted(given), checked_rows(X)
    check_columns(model, rows)
    return model, rows


def _check_fitted_classifier(model: Any) -> None:
    if not hasattr(model, "get_params") or "sklearn" not in sys.modules:
        return
    from sklearn.base import BaseEstimator
    from sklearn.exceptions import NotFittedError
    from sklearn.utils import get_tags
    from sklearn.utils.validation import check_is_fitted

    if not isinstance(model, BaseEstimator):
        return
    name, kind = type(model).__name__, get_tags(model).estimator_type
    if kind not in ("classifier", None):
        raise InputError(
            f"this {name} is a {kind.replace('_', ' ')}, and only the error of a classifier can "
            "be certified"
        )
    # A user's own estimator may need no fitting; if it does, its predict will say so.
    if package_of(model) in ("sklearn", "xgboost", "lightgbm"):
        # It predicts without a fit of its own if what it wraps is fitted.
        is_prefit = name == "FixedThresholdClassifier" and not hasattr(model, "estimator_")
        try:
            check_is_fitted(model.estimator if is_prefit else model)
        except NotFittedError:
            raise InputError(f"this {name} is not fitted: call its fit method first") from None


def _attribute(model: Any, name: str) -> Any:
    """None if the model has none, which its properties may say with any exception."""
    try:
        return getattr(model, name, None)
    except Exception:
        return None


def _listed(model: Any, name: str) -> list[Any] | None:
    values = _attribute(model, name)
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else None


def first_readers(model: Any) -> Iterator[Any]:
    """The model, and the parts that get its rows unchanged: not every wrapper has their names."""
    while model is not None:
        yield model
        if package_of(model) != "sklearn":
            return
        if type(model).__name__ == "Pipeline":
            steps = (step for _, step in model.steps if not isinstance(step, str | None))
            model = next(steps, None)
        elif type(model).__name__ in ("FixedThresholdClassifier", "TunedThresholdClassifierCV"):
            model = getattr(model, "estimator_", model.estimator)
        elif type(model).__name__ == "FrozenEstimator":
            model = model.estimator
        else:
            model = _attribute(model, "best_estimator_")


def _columns(model: Any) -> list[str] | None:
    if is_booster(model, "lightgbm"):
        lists = [model.feature_name()]
    else:
        lists = [_listed(part, "feature_names_in_") for part in first_readers(model)]
    names = [str(name) for name in next(filter(None, lists), ())]
    # LightGBM makes these up for an array.
    return None if names == [f"Column_{index}" for index in range(len(names))] else names


def _width(model: Any) -> int | None:
    # CatBoost says 0 once it has been loaded.
    widths = (_attribute(part, "n_features_in_") for part in first_readers(model))
    return next((int(width) for width in widths if isinstance(width, Integral) and width), None)


def with_listed_columns(model: Fitted) -> Fitted:
    """CatBoost lists its columns under another name, and picks them from a frame by itself."""
    *_, reader = first_readers(model.model)
    names = [str(name) for name in _listed(reader, "feature_names_") or ()]
    if model.columns is not None or package_of(reader) == "sklearn" or not names:
        return model
    made_up = names == [str(index) for index in range(len(names))]
    return replace(model, columns=None if made_up else names, width=len(names))


def names_as_kept(model: Fitted, names: Sequence[str]) -> list[str]:
    """LightGBM keeps a name with underscores for its spaces, inside a pipeline or a search too."""
    renames = not any(" " in name for name in model.columns or ())
    return [name.replace(" ", "_") if renames else name for name in names]


def check_columns(model: Fitted, rows: Rows) -> None:
    """LightGBM takes a frame's columns by position and would not notice."""
    names = column_names(rows)
    if names is not None and model.columns is not None:
        given = names_as_kept(model, names)
        faults = [
            f"{fault} {some(found)}"
            for fault, found in (
                ("lacks", [name for name in model.columns if name not in given]),
                ("has the unknown", [name for name in given if name not in model.columns]),
            )
            if found
        ]
        if given != model.columns:
            fault = " and ".join(faults) or f"does not follow the order {some(model.columns)}"
            raise InputError(f"the columns are not those the model was fitted on: X {fault}")
    shape: Sequence[int] = getattr(rows, "shape", ())
    if model.width is not None and len(shape) == 2 and shape[1] != model.width:
        raise InputError(f"X has {shape[1]} columns but the model was fitted on {model.width}")


def check_row_by_row(model: Fitted, rows: Rows) -> None:
    """Refuse a `predict` that is seen to be random, or to learn from the rows that it is given.

    The rows of one predicted class are unlike the whole, so it is asked again about them alone.
    """
    first = take(rows, slice(_PROBED_ROWS))
    groups: dict[object, list[int]] = {}
    for place, answer in enumerate(model.predict(first).tolist()):
        groups.setdefault(answer, []).append(place)
    several = [places for places in groups.values() if len(places) > 1]
    for places in several[:_PROBED_CLASSES]:
        again = zip(places, model.predict(pick(first, np.array(places))).tolist(), strict=True)
        if changed := [place for place, answer in again if groups.get(answer) is not places]:
            raise AssumptionError(
                f"the model's prediction for row {changed[0]} (from 0) changes when it is asked "
                "again among other rows, so the model is not one fixed classifier. Remove any "
                "randomness from predict, and fit beforehand whatever it computes from all the "
                "rows that it is given, such as a mean."
            )


def some(names: Sequence[object]) -> str:
    more = f" and {len(names) - 5} more" if len(names) > 5 else ""
    return ", ".join(map(repr, names[:5])) + more
