"""Whether some rows are those that stopped a booster, or are seen to be its training rows."""

import logging
from contextlib import suppress
from typing import Any

import numpy as np

from certified.data.evidence.table import Array
from certified.errors import AssumptionError, InputError
from certified.models.adapters import lightgbm_trees, xgboost_models
from certified.models.adapters.fitted import Fitted, is_booster, library_errors, package_of
from certified.models.adapters.pipelines import unwrap
from certified.models.adapters.rows import Rows, count_rows, own_copy
from certified.models.adapters.vote import hold_out_advice
from certified.models.labels import labels_of_outputs, named
from certified.models.stopping import Stop
from certified.system.caller import option, worded

# Libraries add up a loss in single precision, and clip the probabilities in their own ways.
_SAME, _NEAR = 1e-4, 0.01
# Other rows than the stopping ones may have a lower loss by luck, but hardly by this many errors.
_LUCK = 5
_HATCH = (
    " If they are those rows, but had weights or were one of several in eval_set, give [model]. "
    "That is not for the folds of a cross-validation, on which the model was then fitted."
)


def check_stopping_rows(
    model: Fitted, stop: Stop, rows: Rows, labels: Array, classes: Any, alone: bool
) -> bool:
    """Whether its record shows that these rows stopped it. Unless `alone`, others may have."""
    losses, recorded = log_losses(model, rows, labels, classes), max(stop.losses, default=0)
    loss = np.nan if losses is None else losses.mean()
    luck = 0 if alone or losses is None else _LUCK * losses.std() / len(losses) ** 0.5
    hatch = _HATCH * alone
    if grew_first_tree(model, rows):
        sign = "they fall into the leaves of its first tree just as its training rows did"
        hatch = ""
    elif loss + luck < recorded * (1 - _NEAR):
        sign = f"its log loss on them is {loss:.4g}, and it stopped at {recorded:.4g}"
    elif is_recorded(loss, stop):
        return True
    elif count_rows(rows) in stop.own_split:
        sign = "its fit was given this many, and it can stop on a part that it sets aside itself"
    else:
        if alone and loss < (stop.score or 0):
            logging.getLogger("certified").warning(
                "the model stopped at a score of %.4g, and its log loss on these rows is %.4g. If "
                "it stopped on the log loss, these are other rows, and the bound may be false",
                stop.score,
                loss,
            )
        return False
    raise AssumptionError(
        f"these do not look like the rows that stopped this model: {sign}. "
        f"{option('seen_by', 'selection')} is for the validation rows alone, as given to eval_set "
        f"or X_val. {hold_out_advice()}{worded(command='', python=hatch)}"
    )


def is_recorded(loss: float, stop: Stop) -> bool:
    recorded = [max(stop.losses, default=0), stop.score or 0]
    return bool(loss > 0 and np.isclose(loss, recorded, _SAME, 0).any())


def log_losses(model: Fitted, rows: Rows, labels: Array, classes: Any) -> Array | None:
    """None where the model gives no probabilities, or a label is none of its classes."""
    own = model.model
    own = xgboost_models.as_classifier(own) if is_booster(own, "xgboost") else own
    score = own.predict if is_booster(own, "lightgbm") else getattr(own, "predict_proba", None)
    outputs, (names, codes) = labels_of_outputs(model, classes) or (), named(labels, "the label")
    if score is None or not {*names} <= {*outputs}:
        return None
    with library_errors():
        chances = np.asarray(score(own_copy(rows)), np.float64)
    chances = np.column_stack([1 - chances, chances]) if chances.ndim == 1 else chances
    places = np.array([outputs.index(name) for name in names])[codes]
    return np.asarray(-np.log(chances[np.arange(len(places)), places].clip(1e-15)))


def grew_first_tree(model: Fitted, rows: Rows) -> bool:
    """Even a file keeps each leaf's weight. That shows nothing if rows were weighted or sampled."""
    parts = unwrap(model.model)
    with suppress(InputError), library_errors():
        if package_of(parts.final) == "lightgbm":
            booster = getattr(parts.final, "booster_", parts.final)
            weights = np.array(lightgbm_trees.sections(booster)[1]["leaf_count"].split(), float)
            leaves = booster.predict(parts.transform(rows), pred_leaf=True, num_iteration=1)
        elif package_of(parts.final) == "xgboost":
            forest = xgboost_models.learner_of(xgboost_models.booster_of(parts.final))
            tree = forest["gradient_booster"].get("gbtree", forest["gradient_booster"])["model"][
                "trees"
            ][0]
            weights = np.where(np.array(tree["left_children"]) < 0, tree["sum_hessian"], 0)
            classifier = xgboost_models.as_classifier(parts.final)
            leaves = classifier.apply(parts.transform(rows), iteration_range=(0, 1))
        else:
            return False
        counts = np.bincount(
            leaves.reshape(len(leaves), -1)[:, 0].astype(int), minlength=len(weights)
        )
        is_same = np.allclose(counts / counts.sum(), weights / weights.sum(), _SAME, 0)
        return bool(is_same and np.count_nonzero(weights) > 2)
    return False
