"""Rows that only chose: a booster's number of rounds, or one of several models."""

import logging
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
from certified.models.stopping import Stop, stop_of, stops_within
from certified.models.stopping_rows import check_stopping_rows
from certified.models.studies import is_function
from certified.models.workflows.running import Run, run, worked_by_occam
from certified.pipeline.ledger import bound_of_sample
from certified.pipeline.workflows.proving import Worked

_TRAINED = "they are its training rows, and this route gives a false bound."


def select(
    given: Any, rows: Rows, labels: Array, study: Study, classes: Any, file: str | None
) -> Worked:
    is_list = isinstance(given, list | tuple | Mapping)
    models = given if isinstance(given, Mapping) else dict(enumerate(given if is_list else [given]))
    if not models:
        raise InputError("there are no models to choose among")
    best: tuple[Fraction, Run, Selection, bool] | None = None
    for place, (key, model) in enumerate(models.items()):
        try:
            ran, stop = run(model, rows, classes, file), stop_of(model)
            rounds, is_shown = _rounds(model, stop, alone=len(models) == 1), False
            if stop:
                # A list of one sets aside the model's record, which weights on the rows can spoil.
                record = Stop(stop.rounds) if is_list and len(models) == 1 else stop
                is_shown = check_stopping_rows(
                    fitted(model), record, rows, labels, classes, not is_list
                )
        except CertifiedError as error:
            raise type(error)(f"model {key!r}: {error}") if is_list else error from None
        name = free_text(str(key), "a model's name") if isinstance(given, Mapping) else None
        choice = Selection(len(models), place, name or None, rounds)
        bound = _bound(ran, labels, study, choice)
        best = best if best and best[0] <= bound else (bound, ran, choice, is_shown)
    assert best
    if any(hasattr(model, "best_estimator_") for model in models.values()):
        _warn(
            f"a search was refitted on the rows that it was given. If those are these, {_TRAINED}"
        )
    shown = "The model's log loss on these rows is the one that it recorded when it stopped."
    unshown = "Nothing in the model shows that it was fitted without these rows. That is declared."
    ran = replace(best[1], readings=(*best[1].readings, shown if best[3] else unshown))
    return worked_by_occam(ran, labels, study, best[2])


def _rounds(model: Any, stop: Stop | None, alone: bool) -> int | None:
    """Those to pay for. Among several models, only of a booster that was stopped early."""
    if alone and stop:
        if not stop.is_early:
            _warn(
                "this model shows no sign of early stopping. The bound pays only for its number of "
                "rounds; if these rows chose anything else, list every model that was tried"
            )
        return stop.rounds
    if alone:
        raise AssumptionError(
            f"this {type(model).__name__} is no booster, and one model does not show what the rows "
            "chose. List every model or checkpoint that they chose among, each fitted without "
            f"them. If a search was refitted on these rows, {_TRAINED} {hold_out_advice()}"
        )
    found = set() if is_function(model) else stops_within(model)
    if len(found) > 1:
        raise AssumptionError(
            "it holds several boosters that were stopped early, and only one can be paid for. If "
            "other rows stopped them, list its predict method in its place"
        )
    return min(found, default=None)


def _warn(message: str) -> None:
    logging.getLogger("certified").warning("%s", message)


def _bound(ran: Run, labels: Array, study: Study, choice: Selection) -> Fraction:
    (names, codes), (own, own_codes) = (
        named(labels, "the label"),
        named(ran.predictions, "the prediction"),
    )
    truth, predicted = Names(codes, names), Names(own_codes, own)
    count = CodedCount(len(labels), int(np.count_nonzero(~truth.same_as(predicted))))
    ((rule, _, options),) = choice.prices(study.delta)
    return bound_of_sample(rule, count, "upper", study.safe_delta / options).exact
