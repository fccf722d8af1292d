"""From a fitted model and its rows to a certificate."""

from collections.abc import Iterable
from typing import Any

from certified.certificate.certificate import Certificate
from certified.exact.defaults import own_arithmetic
from certified.exact.numbers import Number
from certified.models.routes import certify_model, predict_certified
from certified.theorems.inputs import DEFAULT_DELTA

__all__ = ["certify", "predict"]


@own_arithmetic
def certify(
    model: Any,
    X: Any,
    y: Any,
    *,
    seen_by: str | None = None,
    delta: Number = DEFAULT_DELTA,
    classes: Iterable[object] | None = None,
    weights: Any = None,
    fit_weights: str | None = None,
    rounds: int | None = None,
    method: str | None = None,
    per_class: bool = False,
    interval: bool = False,
    max_draws: int | None = None,
    draws: int | None = None,
) -> Certificate:
    """Bound the true error of `model.predict`, with probability at least 1 − `delta`.

    seen_by: required, because the theorem depends on it.
        "nobody": the rows were held out from all training and tuning. Any model; the tightest.
        "weights": the members of an ensemble were grown on other rows, but their weights, or the
        round to stop at, were chosen on these.
        "model": these are the training rows of a tree, boosted trees, a bagged forest or a
        two-class linear model.
    classes: the label that each of the model's classes stands for, if `y` names them otherwise.
        The claim states the mapping, and a name that the model has cannot move to another class.
    weights, fit_weights: give or fit new weights for the members. The certificate is then about
        `certified.models.predict`, and not about the model's own `predict`.

    The other arguments are those of `certify_votes`.
    """
    return certify_model(
        model,
        X,
        y,
        seen_by=seen_by,
        classes=classes,
        weights=weights,
        delta=delta,
        fit_weights=fit_weights,
        rounds=rounds,
        method=method,
        per_class=per_class,
        interval=interval,
        max_draws=max_draws,
        draws=draws,
    )


def predict(model: Any, certificate: Certificate, X: Any) -> Any:
    """The predictions that `certificate` is about: the model's own, or those of new weights."""
    return predict_certified(model, certificate.model, X)
