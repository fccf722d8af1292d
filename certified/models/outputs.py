"""The predictions and scores that a study asks of a model, or of a plain function."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from certified.claims.contents import Source
from certified.data.columns.frames import LARGEST, largest
from certified.data.columns.rows import Need
from certified.data.evidence.classes import read_classes
from certified.data.evidence.table import Array, as_array
from certified.errors import AssumptionError, InputError
from certified.models.adapters import xgboost_models
from certified.models.adapters.fitted import Fitted, is_booster, library_errors, package_of, some
from certified.models.adapters.rows import Rows, blocks, count_rows, own_copy, pick, take
from certified.system.caller import option

_ROW_CELLS, _PROBED_ROWS = 1024, 256
# Of a float that a library sums in another order for a batch of another size.
_NOISE = 1e-3


@dataclass(frozen=True)
class Output:
    """`reading` says what was decided, if anything was."""

    values: Array
    reading: str | None = None


def function_source(function: Any) -> Source:
    """Code has no digest. The file that holds it can be attached."""
    owner = function if hasattr(function, "__qualname__") else type(function)
    package = str(getattr(owner, "__module__", None) or package_of(function)).partition(".")[0]
    version = str(getattr(sys.modules.get(package), "__version__", "") or "unknown")
    name = f"function {owner.__qualname__}" if owner is function else owner.__name__
    return Source(package, version, name)


def output_of_classifier(
    model: Fitted, names: Sequence[str], rows: Rows, need: Need, positive: str
) -> Output:
    """`names` are those of the classes that the model lists."""
    if not need.as_numbers:
        indices = [model.predict_index(block) for _, block in blocks(rows, _ROW_CELLS)]
        return Output(np.array(names)[np.concatenate(indices)])
    if positive not in names:
        raise InputError(
            f"a score is that of the positive class, and {positive!r} is not among the model's: "
            f"{some(list(names))}. Name it with {option('positive')}"
        )
    method, score = _scorer(model.model)
    scores, place = _run(score, rows), names.index(positive)
    if scores.ndim == 1 and len(names) != 2:
        raise InputError(f"the model's {method} does not give a score for each of its classes")
    if scores.ndim == 1 and place == 0:
        flip = "the negative of" if method == "decision_function" else "1 less"
        scores = -scores if method == "decision_function" else 1 - scores
        return Output(scores, f"The score is {flip} the model's {method}.")
    reading = f"The score is the model's {method} for the class {positive}."
    return Output(scores if scores.ndim == 1 else _column(scores, place, len(names)), reading)


def _scorer(model: Any) -> tuple[str, Callable[[Rows], object]]:
    if is_booster(model, "lightgbm"):
        return "predict", model.predict
    if is_booster(model, "xgboost"):
        from xgboost import XGBModel

        return "predict", partial(XGBModel.predict, xgboost_models.as_classifier(model))
    # Between two classes these are votes of pairs, and not a score for each class.
    paired = getattr(model, "decision_function_shape", None) == "ovo" and len(model.classes_) > 2
    for method in ("predict_proba", "decision_function")[: 2 - paired]:
        if hasattr(model, method):
            return method, getattr(model, method)
    raise InputError(
        f"the study needs a score, but this {type(model).__name__} has neither predict_proba nor a "
        "decision_function with a column for each class"
    )


def output_of_function(
    function: Callable[[Rows], Any], rows: Rows, need: Need, positive: str, classes: object
) -> Output:
    """It may give a vector, a matrix with a column for each class, or a dict of those."""

    def own(block: Rows) -> object:
        given = function(block)
        if isinstance(given, Mapping) and need.column not in given:
            raise InputError(f"the model gives {some(list(given))}, and no {need.column!r}")
        return given[need.column] if isinstance(given, Mapping) else given

    values = _run(own, rows)
    if values.ndim == 1:
        if classes is not None:
            raise InputError(f"{option('classes')} names the columns of a matrix; leave it out")
        return Output(values)
    width = values.shape[1]
    names = list(map(str, range(width))) if classes is None else read_classes(classes, real=False)
    if len(names) != width:
        raise InputError(f"{option('classes')} lists {len(names)} names for {width} columns")
    if not need.as_numbers:
        named = "" if classes is None else f" The positions stand for {some(list(names))}."
        predicted = np.array(names)[largest(values, "the model's output", 0)]
        return Output(predicted, LARGEST.format(width) + named)
    are_chances = values.min() >= 0 and np.allclose(values.sum(axis=1), 1, atol=0.02)
    if not are_chances or positive not in names:
        raise InputError(
            f"the study needs the score of the class {positive!r}, and the model's {width} columns "
            f"are not probabilities of {some(list(names))}. Take the softmax of logits, and name "
            f"the columns with {option('classes')}"
        )
    place = names.index(positive)
    return Output(values[:, place], f"The score is column {place}, from 0, of the model's output.")


def _column(scores: Array, place: int, classes: int) -> Array:
    if scores.shape[1] != classes:
        raise InputError(f"the model has {classes} classes, but gives {scores.shape[1]} scores")
    return scores[:, place]


def _run(function: Callable[[Rows], object], rows: Rows) -> Array:
    def on(block: Rows) -> Array:
        with library_errors():
            values = as_array(function(own_copy(block)), "the model's output")
        if values.ndim not in (1, 2) or len(values) != count_rows(block):
            raise InputError(
                f"the model is given many rows at once and must answer for each, but for "
                f"{count_rows(block)} rows it gave the shape {values.shape}"
            )
        if values.dtype == object and all(type(cell) is float for cell in values.flat):
            values = values.astype(np.float64)
        return values[:, 0] if values.shape[1:] == (1,) else values

    _check_row_by_row(on, take(rows, slice(_PROBED_ROWS)))
    return np.concatenate([on(block) for _, block in blocks(rows, _ROW_CELLS)])


def _check_row_by_row(on: Callable[[Rows], Array], first: Rows) -> None:
    """Ask again about the rows that had the lowest outputs, which are unlike the whole."""
    whole = on(first)
    keys = whole.reshape(len(whole), -1)[:, 0]
    order = np.argsort(keys.astype(str) if keys.dtype == object else keys, kind="stable")
    places = np.sort(order[: max(2, len(order) // 3)])
    before, again = whole[places], on(pick(first, places))
    if before.dtype.kind == "f" == again.dtype.kind:
        same = np.isclose(before, again, _NOISE, _NOISE * np.nanmax(abs(whole)), equal_nan=True)
    else:
        same = before == again
    if not same.all():
        raise AssumptionError(
            f"the model's output for row {places[np.argwhere(~same)[0][0]]} (from 0) changes when "
            "it is asked again among other rows, so it is not one fixed function. Remove any "
            "randomness, as eval() does in torch, and fit beforehand whatever it computes from all "
            "the rows that it is given"
        )
