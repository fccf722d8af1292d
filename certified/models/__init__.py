"""From a fitted model and its rows to a certificate."""

from collections.abc import Iterable
from typing import Any, Unpack

from certified.claims.options import (
    Everything,
    asks_questions,
    read_questions,
    read_study,
    spelt_out,
)
from certified.core.exact.defaults import own_arithmetic
from certified.errors import InputError
from certified.models.prediction import predict_certified
from certified.models.routes import measure_model
from certified.models.studies import is_function, study_of_model
from certified.models.workflows.routes import Route
from certified.pipeline.certificate import Certificate
from certified.pipeline.issuing import bundled, issue
from certified.pipeline.studies.api import Files, attachments, issue_study, paths_of
from certified.pipeline.workflows.proving import issue_workflow
from certified.system.files import PathLike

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
    data: Any = None,
    unlabelled: Any = None,
    compressed: PathLike | None = None,
    bits: int | None = None,
    attach: Files = None,
    bundle: PathLike | None = None,
    **options: Unpack[Everything],
) -> Certificate:
    """Bound the true error of `model.predict`, with probability at least 1 − `delta`.

    The theorem depends on `seen_by`:
        "nobody": the rows were held out from all training and tuning. Any model; the tightest.
        "selection": they only stopped a booster early, or chose among several models. Then `model`
        is a list or dict of them all, and the certificate's `chosen` says which is certified.
        "weights": the members of an ensemble were grown on other rows, but their weights were
        chosen on these.
        "model": these are the training rows. By itself that is for a tree, boosted trees, a bagged
        forest or a two-class linear model. With `unlabelled`, `compressed` or `bits`, any model.

    The other arguments:
    unlabelled: new rows without labels. A twin of the model is fitted on part of X, and compared
        with it on these. That is usually much the tightest for the training rows.
    compressed, bits: a file, or a number of bits, from which a fixed decoder rebuilds the model.
    classes: the label that each of the model's classes stands for, if `y` names them otherwise.
        The claim states the mapping, and a name that the model has cannot move to another class.
    weights, fit_weights: give or fit new weights for the members. The certificate is then about
        `certified.models.predict`, and not about the model's own `predict`.
    bundle: a folder to write for an auditor, with the rows and any attached files.

    With `study`, `claims` or any of a study's columns, those claims are certified in place of the
    true error. The model gives `prediction` and `score`, and may also be a plain function of many
    rows that returns classes, scores, a matrix with a column for each class, or a dict of those.
    data: a frame or a dict with the study's other columns, such as a unit, if X lacks them.
    attach: files whose digests the certificate should hold.
    """
    route = Route(unlabelled, compressed, bits)
    if study := route.study({**options, "weights": weights, "data": data}):
        return issue_workflow(route.measure(model, X, y, study, classes), paths_of(attach), bundle)
    if not (asks_questions(options) or is_function(model) or data is not None or attach):
        study = read_study(**options)
        return issue(measure_model(model, X, y, study, classes, weights), study, bundle)
    if weights is not None:
        raise InputError("weights is for the true error of a vote, and does not go with a study")
    study, attached = read_questions(options), attachments(attach := paths_of(attach))
    contents, sheets = study_of_model(model, X, y, study, classes, data)
    certificate = issue_study(contents, attached)
    if bundle is not None:
        bundled(certificate, bundle, sheets, None, attach)
    return certificate


def predict(model: Any, certificate: Certificate, X: Any) -> Any:
    """The predictions that `certificate` is about: the model's own, or those of new weights."""
    if not isinstance(certificate, Certificate):
        raise InputError("predict takes the model, then its Certificate, and then the rows")
    if certificate.study.questions:
        raise InputError("a study is about the model's own outputs, so call the model itself")
    return predict_certified(model, certificate.model, X)
