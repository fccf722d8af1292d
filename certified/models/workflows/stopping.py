"""The number of rounds that a booster predicts with, and which rows stopped it there."""

import logging
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from certified.data.evidence.table import Array
from certified.errors import AssumptionError
from certified.models.adapters import xgboost_models
from certified.models.adapters.fitted import Fitted, is_booster, library_errors, package_of
from certified.models.adapters.pipelines import unwrap
from certified.models.adapters.rows import Rows, count_rows, own_copy
from certified.models.adapters.sklearn_votes import sklearn_type
from certified.models.adapters.vote import hold_out_advice
from certified.models.labels import labels_of_outputs, named
from certified.system.caller import option

_LOG_LOSSES = ("logloss", "mlogloss", "binary_logloss", "multi_logloss")
# Libraries add up a loss in single precision, and clip the probabilities in their own ways.
_TOLERANCE = 0.01


class Stop(NamedTuple):
    """`is_early` if the model shows that rows stopped it. `losses` are those that it recorded.

    `own_split` is the number of rows that it was given, if it set some of those aside to stop.
    """

    rounds: int
    is_early: bool = False
    losses: Sequence[float] = ()
    own_split: Sequence[int] = ()


def stop_of(model: Any) -> Stop | None:
    """None unless the model is a booster, whose first rounds do not depend on how many follow."""
    final = unwrap(model).final
    if package_of(final) == "lightgbm":
        return _lightgbm(final if is_booster(final, "lightgbm") else final.booster_)
    if package_of(final) == "xgboost" and type(final).__name__ != "XGBRFClassifier":
        return _xgboost(final)
    match sklearn_type(final):
        case "AdaBoostClassifier":
            return Stop(len(final.estimators_))
        case "GradientBoostingClassifier":
            # Its own split is of the training rows, so it cannot be the rows that are certified.
            drawn = final.estimators_[0, 0].tree_.n_node_samples[0] / final.subsample
            sizes = _sizes(drawn, final.validation_fraction if final.n_iter_no_change else 0)
            return Stop(int(final.n_estimators_), bool(final.n_iter_no_change), (), sizes)
        case "HistGradientBoostingClassifier":
            scores = final.validation_score_[-1:] if final.scoring == "loss" else ()
            return Stop(
                final.n_iter_, bool(final.do_early_stopping_), [-x for x in scores], _hist(final)
            )
    return None


def _lightgbm(booster: Any) -> Stop:
    best = booster.best_iteration
    scores = (found for name, found in booster.best_score.items() if name != "training")
    losses = [found[name] for found in scores for name in _LOG_LOSSES if name in found]
    is_early = best > 0 or booster.params.get("early_stopping_round", 0) > 0
    return Stop(best if best > 0 else booster.current_iteration(), is_early, losses)


def _xgboost(model: Any) -> Stop:
    booster, cut = xgboost_models.booster_of(model), xgboost_models.early_stop(model)
    rounds = cut[0] if cut else booster.num_boosted_rounds()
    curves = (
        c[n] for c in getattr(model, "evals_result_", {}).values() for n in _LOG_LOSSES if n in c
    )
    losses = [curve[rounds - 1] for curve in curves if len(curve) >= rounds]
    return Stop(rounds, booster.attr("best_iteration") is not None, losses)


def _hist(model: Any) -> Sequence[int]:
    fitted_rows, aside = int(model._predictors[0][0].nodes[0]["count"]), model.validation_fraction
    if not (model.do_early_stopping_ and aside):
        return [fitted_rows]
    return _sizes(fitted_rows, aside) if aside < 1 else [fitted_rows + aside]


def _sizes(fitted_rows: float, aside: float) -> Sequence[int]:
    """The numbers of rows that leave about this many once a share is set aside."""
    whole = fitted_rows / (1 - aside)
    return range(math.floor(whole) - 1, math.ceil(whole) + 4)


def check_stopping_rows(model: Fitted, stop: Stop, rows: Rows, labels: Array, classes: Any) -> None:
    """Refuse rows that are seen to be the training rows, and not those that stopped the model."""
    loss = _log_loss(model, rows, labels, classes) if stop.losses else None
    if loss is not None and loss < max(stop.losses) * (1 - _TOLERANCE):
        sign = f"its log loss on them is {loss:.4g}, and it stopped at {max(stop.losses):.4g}"
    elif count_rows(rows) in stop.own_split and not (loss and loss <= max(stop.losses) * 1.0001):
        sign = "its fit was given this many, and it stops on a part that it sets aside itself"
    else:
        if not stop.is_early:
            logging.getLogger("certified").warning(
                "this model shows no sign of early stopping. The bound pays only for its number "
                "of rounds; if these rows chose anything else, list every model that was tried"
            )
        return
    raise AssumptionError(
        f"these do not look like the rows that stopped this model: {sign}. "
        f"{option('seen_by', 'selection')} is for the validation rows alone, as given to eval_set "
        f"or X_val. {hold_out_advice()} If they are those rows, but had weights or were one of "
        "several sets, give the model in a list of one"
    )


def _log_loss(model: Fitted, rows: Rows, labels: Array, classes: Any) -> float | None:
    """None where the model gives no probabilities, or a label is none of its classes."""
    is_raw = is_booster(model.model, "lightgbm")
    score = model.model.predict if is_raw else getattr(model.model, "predict_proba", None)
    outputs, (names, codes) = labels_of_outputs(model, classes) or (), named(labels, "the label")
    if score is None or not {*names} <= {*outputs}:
        return None
    with library_errors():
        chances = np.asarray(score(own_copy(rows)), np.float64)
    chances = np.column_stack([1 - chances, chances]) if chances.ndim == 1 else chances
    places = np.array([outputs.index(name) for name in names])[codes]
    return float(-np.log(chances[np.arange(len(places)), places].clip(1e-15)).mean())
