"""Rows that only chose: a booster's number of rounds, or one of several models."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from certified.claims.questions.values import free_text
from certified.claims.study import Study
from certified.claims.workflows import Selection
from certified.core.statistics import CodedCount
from certified.data.columns.cells import Names
from certified.data.evidence.table import Array
from certified.errors import AssumptionError, CertifiedError, InputError
from certified.models.adapters.fitted import fitted
from certified.models.adapters.rows import Rows
from certified.models.adapters.vote import hold_out_advice
from certified.models.labels import named
from certified.models.studies import is_function
from certified.models.workflows.running import Run, run, worked_against
from certified.models.workflows.stopping import Stop, check_stopping_rows, stop_of
from certified.pipeline.ledger import bound_of_sample
from certified.pipeline.workflows.compression import coded
from certified.pipeline.workflows.proving import Worked


def select(
    given: Any, rows: Rows, labels: Array, study: Study, classes: Any, file: str | None
) -> Worked:
    is_list = isinstance(given, list | tuple | Mapping)
    models = given if isinstance(given, Mapping) else dict(enumerate(given if is_list else [given]))
    if not models:
        raise InputError("there are no models to choose among")
    best: tuple[Fraction, Run, Selection] | None = None
    for place, (key, model) in enumerate(models.items()):
        try:
            ran, stop = run(model, rows, classes, file), _stop(model, alone=len(models) == 1)
        except CertifiedError as error:
            raise type(error)(f"model {key!r}: {error}") if is_list else error from None
        if stop and not is_list:
            check_stopping_rows(fitted(model), stop, rows, labels, classes)
        name = free_text(str(key), "a model's name") if isinstance(given, Mapping) else None
        choice = Selection(len(models), place, name or None, stop and stop.rounds)
        bound = _bound(ran, labels, study, choice)
        best = best if best and best[0] <= bound else (bound, ran, choice)
    assert best
    worked = worked_against(best[1], "label", labels, study, best[2])
    return replace(worked, steps=[coded(worked.steps[0])])


def _stop(model: Any, alone: bool) -> Stop | None:
    """The rounds to pay for. Among several models, only of those that were stopped early."""
    stop = None if is_function(model) else stop_of(model)
    if alone and not stop:
        raise AssumptionError(
            f"this {type(model).__name__} is no booster, so nothing shows what the rows chose. "
            "Give a list of every model or checkpoint that they chose among, each fitted without "
            f"them. {hold_out_advice()}"
        )
    return stop if stop and (alone or stop.is_early) else None


def _bound(ran: Run, labels: Array, study: Study, choice: Selection) -> Fraction:
    (names, codes), (own, own_codes) = (
        named(labels, "the label"),
        named(ran.predictions, "the prediction"),
    )
    truth, predicted = Names(codes, names), Names(own_codes, own)
    count = CodedCount(len(labels), int(np.count_nonzero(~truth.same_as(predicted))))
    ((rule, _, options),) = choice.prices(study.delta)
    return bound_of_sample(rule, count, "upper", study.safe_delta / options).exact
