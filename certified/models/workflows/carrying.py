"""`carry_over`: a certificate for a new model, from an old one's and how often the two differ."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from certified.claims.workflows import Twin
from certified.core.exact.defaults import own_arithmetic
from certified.core.exact.numbers import Number
from certified.data.evidence.dependence import warn_of_dependence
from certified.data.evidence.table import Array
from certified.errors import AssumptionError, InputError
from certified.models.adapters.fitted import fitted
from certified.models.adapters.rows import Rows, checked_rows
from certified.models.labels import labels_of_outputs
from certified.models.prediction import predict_certified
from certified.models.source import compare_source
from certified.models.studies import is_function
from certified.models.workflows.running import PREDICTION, run, worked_against
from certified.pipeline.certificate import Certificate
from certified.pipeline.studies.api import Files, paths_of
from certified.pipeline.workflows.carrying import read_base
from certified.pipeline.workflows.proving import Worked, issue_workflow
from certified.pipeline.workflows.steps import differences
from certified.system.files import PathLike


@own_arithmetic
def carry_over(
    certificate: Certificate | PathLike,
    old: Any,
    new: Any,
    unlabelled: Any = None,
    *,
    delta: Number | None = None,
    classes: Any = None,
    redrawn: bool = False,
    attach: Files = None,
    bundle: PathLike | None = None,
) -> Certificate:
    """Bound a retrained, quantised or distilled model's true error, without new labels.

    It is at most the old model's, plus the chance that the two differ on a row.
    certificate: the old model's. The new certificate contains it.
    old, new: two models or functions, with `unlabelled`; or else their predictions for those rows.
    unlabelled: rows that played no part in making, calibrating or choosing either model.
    delta: the probability that the new claim fails, which includes the old one's. Default: twice
        that.
    classes: the label that each of the new model's classes stands for, as in `certify`.
    redrawn: for a certificate of the Gibbs risk, whose loss must be the error: declares that each
        of `old`'s predictions came from a draw of its own.
    attach, bundle: as in `certify`.
    """
    base, study, workflow = read_base(certificate, delta, redrawn)
    are_models = [is_function(side) or hasattr(side, "predict") for side in (old, new)]
    if are_models != [unlabelled is not None] * 2 or (classes is not None and not any(are_models)):
        raise InputError(
            "give either two models and the unlabelled rows, or two columns of predicted classes"
        )
    if old is new:
        raise InputError("old and new are one and the same, so there is nothing to carry over")
    if unlabelled is None:
        step, sample = differences(
            {"old": old, PREDICTION: new}, ("old", PREDICTION), labelled=False
        )
        return issue_workflow(Worked(study, workflow, [step], sample), paths_of(attach), bundle)
    if redrawn:
        raise InputError("with redrawn, give two columns of predictions, and no models")
    warned = warn_of_dependence(rows := checked_rows(unlabelled, "unlabelled"))
    predictions, reading = _old_predictions(old, base, rows)
    worked = worked_against(run(new, rows, classes), "old", predictions, study, workflow)
    sample = replace(worked.sample, readings=(reading, *worked.sample.readings, *warned))
    if sample.fingerprints.get("features") in set(_used_rows(base)):
        raise AssumptionError(
            "these are the rows that trained or chose the old model, so it is not independent of "
            "them. The unlabelled rows must be new ones"
        )
    return issue_workflow(replace(worked, sample=sample), paths_of(attach), bundle)


def _old_predictions(old: Any, base: Certificate, rows: Rows) -> tuple[Array, str]:
    """Those that the old certificate is about, and how that is known."""
    source = base.model.source
    if isinstance(base.chosen, Fraction):
        raise InputError(
            "the old study cuts a score at a threshold, so its predictions may not be those of "
            "predict. Give two columns of predicted classes in place of the models"
        )
    if not (source and source.digest):
        ran = run(old, rows, source and source.classes)
        return ran.predictions, f"The old model is taken to be this {ran.source.type}."
    if is_function(old):
        raise InputError(f"the old certificate is about a {source.type}, so give that as old")
    found = compare_source(fitted(old), source)
    if found.difference:
        raise InputError(f"the model given as old {found.difference}")
    reading = "The old model has the digest that its certificate states, and was run on these rows."
    if not source.new_weights:
        return run(found.model.model, rows, source.classes).predictions, reading
    names = labels_of_outputs(found.model, source.classes) or ()
    named = dict(zip(found.model.outputs or (), names, strict=True))
    own = predict_certified(old, base.model, rows).tolist()
    return np.array([named[output] for output in own]), reading


def _used_rows(base: Certificate) -> Iterator[str]:
    """The fingerprints of rows that the old model is known to depend on."""
    if isinstance(base.workflow, Twin):
        yield from filter(None, [base.workflow.labelled])
    elif base.study.seen_by != "nobody":
        yield from filter(None, [base.sample.fingerprints.get("features")])
