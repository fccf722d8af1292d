"""The number of rounds that a booster predicts with, and what it recorded of its rows."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from certified.models.adapters import xgboost_models
from certified.models.adapters.contents import objects_in
from certified.models.adapters.fitted import is_booster, package_of
from certified.models.adapters.pipelines import unwrap
from certified.models.adapters.sklearn_votes import sklearn_type

_LOG_LOSSES = ("logloss", "mlogloss", "binary_logloss", "multi_logloss")


class Stop(NamedTuple):
    """`is_early` if the model shows that rows stopped it. `losses` are those that it recorded.

    `score` is by a metric that is not known. `own_split` has the numbers of rows that its fit may
    have been given, where the library can set some aside by itself.
    """

    rounds: int
    is_early: bool = False
    losses: Sequence[float] = ()
    own_split: Sequence[int] = ()
    score: float | None = None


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
    score = booster.attr("best_score")
    return Stop(
        rounds, booster.attr("best_iteration") is not None, losses, (), score and float(score)
    )


def _hist(model: Any) -> Sequence[int]:
    fitted_rows, aside = int(model._predictors[0][0].nodes[0]["count"]), model.validation_fraction
    if not (model.do_early_stopping_ and aside):
        return [fitted_rows]
    return [fitted_rows, *(_sizes(fitted_rows, aside) if aside < 1 else [fitted_rows + aside])]


def _sizes(fitted_rows: float, aside: float) -> Sequence[int]:
    """The numbers of rows that leave about this many once a share is set aside."""
    whole = fitted_rows / (1 - aside)
    return range(math.floor(whole) - 1, math.ceil(whole) + 4)


def stops_within(model: Any) -> set[int]:
    """The rounds of the boosters, anywhere inside a model, that were stopped early."""
    found = set()
    for part in objects_in(model):
        # An ensemble keeps the unfitted templates of its members too.
        with suppress(AttributeError, ValueError):
            if hasattr(part, "predict") and (stop := stop_of(part)) and stop.is_early:
                found.add(stop.rounds)
    return found
