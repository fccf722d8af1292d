"""XGBoost's Booster and classifier: loading them, and how their outputs become classes."""

import json
from typing import Any

import numpy as np

from certified.data.evidence.table import Array
from certified.errors import InputError
from certified.models.adapters.rows import Rows
from certified.models.adapters.vote import CUT_SCORES
from certified.system.extras import require

CLASSIFIERS = ("XGBClassifier", "XGBRFClassifier")
LOGISTIC = ("binary:logistic", "reg:logistic")
RAW = "binary:logitraw"

# What we do with a Booster's outputs under each objective. None where they are classes already.
RULES = {
    **dict.fromkeys(LOGISTIC, "class 1 where the probability is above 1/2"),
    RAW: "class 1 where the raw score is above 0",
    "multi:softprob": "the likeliest class",
    "multi:softmax": None,
    "binary:hinge": None,
}


def learner_of(booster: Any) -> dict[str, Any]:
    learner: dict[str, Any] = json.loads(booster.save_raw("json"))["learner"]
    return learner


def booster_of(model: Any) -> Any:
    return model.get_booster() if hasattr(model, "get_booster") else model


def from_bytes(content: bytes) -> Any:
    """The classifier or the Booster, whichever saved the file."""
    xgboost = require("xgboost", "xgboost", "Loading an XGBoost model")
    booster = xgboost.Booster(model_file=bytearray(content))
    saved_by = json.loads(booster.attr("scikit_learn") or "{}").get("_estimator_type")
    if saved_by not in (None, "classifier"):
        raise InputError(f"it is a {saved_by}, and only the error of a classifier can be certified")
    return as_classifier(booster) if saved_by else booster


def as_classifier(model: Any) -> Any:
    """A Booster inside an XGBClassifier, which takes any rows and stops at the best iteration."""
    if hasattr(model, "get_booster"):
        return model
    xgboost = require("xgboost", "xgboost", "Running an XGBoost model")
    require("sklearn", "xgboost", "Running an XGBoost model")
    booster = model.copy()
    booster.set_attr(scikit_learn=None)
    classifier = xgboost.XGBClassifier()
    classifier.load_model(booster.save_raw("json"))
    return classifier


def check_classifier(model: Any) -> None:
    config = _config(model)
    objective = config["objective"]["name"]
    if int(config["learner_model_param"].get("num_target", 1)) > 1:
        raise InputError("this XGBoost model predicts several labels for each row, not one class")
    if model is booster_of(model) and objective not in RULES:
        raise InputError(
            f"this XGBoost model is not a classifier: its objective is {objective}. {CUT_SCORES}"
        )


def predicted_class(classifier: Any, rows: Rows) -> Array:
    """By `RULES`, for the classifier that holds a Booster."""
    from xgboost import XGBModel

    outputs = XGBModel.predict(classifier, rows)
    if outputs.ndim == 2:
        return np.asarray(outputs.argmax(axis=1))
    if RULES[classifier.objective] is not None:
        outputs = outputs > (0 if classifier.objective == RAW else 0.5)
    return np.asarray(outputs, dtype=np.intp)


def early_stop(model: Any) -> tuple[int, int] | None:
    """The rounds that are certified and those that the model holds, if they differ."""
    booster = booster_of(model)
    best = booster.attr("best_iteration")
    # A linear booster keeps only its last coefficients.
    if best is None or _config(model)["gradient_booster"]["name"] == "gblinear":
        return None
    used, held = int(best) + 1, booster.num_boosted_rounds()
    return (used, held) if used < held else None


def notes(model: Any) -> list[str]:
    """What a reader of the claim could not tell from the model's type."""
    stop, objective = early_stop(model), _config(model)["objective"]["name"]
    found = [] if stop is None else [f"the first {stop[0]} of its {stop[1]} rounds"]
    if model is booster_of(model):
        rule = RULES.get(objective)
    elif objective == RAW or objective not in RULES:
        score = "raw score" if objective == RAW else "output"
        rule = f"class 1 where the {score} is above 1/2, as its predict has it"
    else:
        rule = None
    return [*found, rule] if rule else found


def _config(model: Any) -> dict[str, Any]:
    config: dict[str, Any] = json.loads(booster_of(model).save_config())["learner"]
    return config
