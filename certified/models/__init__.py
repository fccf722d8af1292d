"""From a fitted model and its rows to a certificate."""

from collections.abc import Iterable
from typing import Any, Unpack

from certified.claims.options import Options, read_study, spelt_out
from certified.core.exact.defaults import own_arithmetic
from certified.models.prediction import predict_certified
from certified.models.routes import measure_model
from certified.pipeline.certificate import Certificate
from certified.pipeline.issuing import issue

__all__ = ["certify", "predict"]


@spelt_out
@own_arithmetic
def certify(
    model: Any,
    X: Any,
    y: Any,
    *,
    classes: Iterable[object] | None = None,
    weights: Any = None,
    **options: Unpack[Options],
) -> Certificate:
    """Bound the true error of `model.predict`, with probability at least 1 − `delta`.

    The theorem depends on `seen_by`:
        "nobody": the rows were held out from all training and tuning. Any model; the tightest.
        "weights": the members of an ensemble were grown on other rows, but their weights, or the
        round to stop at, were chosen on these.
        "model": these are the training rows of a tree, boosted trees, a bagged forest or a
        two-class linear model.
    classes: the label that each of the model's classes stands for, if `y` names them otherwise.
        The claim states the mapping, and a name that the model has cannot move to another class.
    weights, fit_weights: give or fit new weights for the members. The certificate is then about
        `certified.models.predict`, and not about the model's own `predict`.
    """
    study = read_study(**options)
    return issue(measure_model(model, X, y, study, classes, weights), study)


def predict(model: Any, certificate: Certificate, X: Any) -> Any:
    """The predictions that `certificate` is about: the model's own, or those of new weights."""
    return predict_certified(model, certificate.model, X)
