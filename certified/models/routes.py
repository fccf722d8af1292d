"""Choosing the theorem from who saw the rows and what the model is."""

import logging
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from certified.claims.contents import Model
from certified.claims.rules.choice import rule_for
from certified.claims.study import Study
from certified.data.evidence.dependence import warn_of_dependence
from certified.data.evidence.spellings import Spellings
from certified.data.evidence.table import Array
from certified.data.evidence.weights import read_masses
from certified.errors import AssumptionError, InputError
from certified.models.adapters.categories import refuse_numbers_for_text, warn_of_unknown_cells
from certified.models.adapters.dispatch import vote_of_members, vote_of_trees
from certified.models.adapters.fingerprint import fingerprint
from certified.models.adapters.fitted import (
    Fitted,
    check_columns,
    check_row_by_row,
    fitted,
    is_booster,
    library_errors,
)
from certified.models.adapters.linear import LINEAR_MODELS
from certified.models.adapters.pipelines import Unwrapped, refuse_fitted_steps, unwrap
from certified.models.adapters.rows import Rows, blocks, checked_labels, checked_rows, take
from certified.models.adapters.sklearn_votes import FORESTS, sklearn_type
from certified.models.adapters.vote import Vote, class_shares, hold_out_advice, parts_of
from certified.models.adapters.xgboost_models import early_stop
from certified.models.case import Case
from certified.models.gaussian import measure_gaussian
from certified.models.hold_out import measure_hold_out
from certified.models.labels import check_spellings, labels_of_outputs, match_labels
from certified.models.out_of_bag import measure_out_of_bag
from certified.models.source import compare_source, source_of
from certified.models.votes import cells_per_row, checked_votes, measure_vote
from certified.pipeline.measurement import Measurement
from certified.system.caller import option

_BAGGED = (*FORESTS, "BaggingClassifier")


def measure_model(
    given: Any,
    X: Any,
    y: Any,
    study: Study,
    classes: object = None,
    weights: object = None,
    file: str | None = None,
    earlier: Model | None = None,
) -> Measurement:
    """`file` is the digest of the model's file.

    `earlier` is the model of a certificate to reproduce, whose choices replace any search.
    """
    model, rows = _model_and_rows(given, X)
    labels, outputs = checked_labels(y, rows), labels_of_outputs(model, classes)
    spellings = Spellings()
    check_spellings(spellings, labels, "labels")
    if classes is None:
        spellings.check(model.outputs or (), "model's classes")
    parts = unwrap(model.model)
    bagged = study.seen_by == "model" and sklearn_type(parts.final) in _BAGGED
    linear = study.seen_by == "model" and sklearn_type(parts.final) in LINEAR_MODELS
    rule_for(study, bagged=bagged, rounded_down=linear)
    _check_new_weights(study, weights, has_weights=not (bagged or linear))
    describe = partial(
        source_of, model, outputs, file, weights is not None or bool(study.fit_weights)
    )
    # A first predict may change a model's state. A file has the state before, and a model that
    # is saved later has the state after.
    saved = describe() if file else None
    try:
        check_row_by_row(model, rows)
    except InputError:
        refuse_numbers_for_text(model, rows)
        raise
    source = saved or describe()
    _warn_of_unused_rounds(model)
    warn_of_unknown_cells(model, rows)
    if file is None and earlier is None:
        # A file's rows were looked at with the columns that the model does not get.
        warn_of_dependence(rows, y)
    confirmed = classes is not None
    if study.seen_by == "nobody":
        return measure_hold_out(model, rows, labels, outputs, confirmed, source, study)

    if outputs is None or len(outputs) < 2:
        raise AssumptionError(f"this model does not list two classes or more. {hold_out_advice()}")
    if study.seen_by == "model":
        refuse_fitted_steps(parts.steps, parts.final)
    case = Case(model, parts, rows, match_labels(labels, outputs, confirmed), source)
    if linear:
        return measure_gaussian(case, study, earlier.kl.exact if earlier and earlier.kl else None)
    vote = _vote(model, parts, rows, described=study.seen_by == "model" and not bagged)
    if bagged:
        return measure_out_of_bag(case, vote)
    new_weights = None if weights is None else _scaled(weights, vote)
    if earlier and earlier.source and earlier.source.new_weights:
        new_weights = _certified_weights(earlier, vote)
    votes = partial(checked_votes, case, vote)
    return measure_vote(vote, votes, case.labels, study, source, new_weights)


def predict_certified(given: Any, certified: Model, X: Any) -> Array:
    model, rows = _model_and_rows(given, X)
    source = certified.source
    if source is None:
        raise InputError("the certificate is not about this model: it names no fitted model")
    found = compare_source(model, source)
    if found.difference or (source.digest is None and fingerprint(model.model)):
        cause = found.difference or "is not the certified model"
        raise InputError(f"the certificate is not about this model, which {cause}")
    model = found.model
    if not source.new_weights:
        return model.predict(rows)
    parts, outputs = unwrap(model.model), model.outputs or []
    vote = _vote(model, parts, rows, described=certified.prior == "code")
    weights = parts_of(_certified_weights(certified, vote))
    best = []
    for _, block in blocks(rows, cells_per_row(vote, len(outputs))):
        with library_errors():
            votes = vote.votes(parts.transform(block))
        best.append(class_shares(votes, weights, len(outputs)).argmax(axis=1))
    return np.asarray(np.array(outputs)[np.concatenate(best)])


def _model_and_rows(given: Any, X: Any) -> tuple[Fitted, Rows]:
    model, rows = fitted(given), checked_rows(X)
    check_columns(model, rows)
    return model, rows


def _vote(model: Fitted, parts: Unwrapped, rows: Rows, *, described: bool) -> Vote:
    first = take(rows, slice(1))
    # The model's own complaint about the rows is clearer than that of one of its parts.
    model.predict(first)
    with library_errors():
        return (vote_of_trees if described else vote_of_members)(
            parts.final, parts.transform(first)
        )


def _warn_of_unused_rounds(model: Fitted) -> None:
    if is_booster(model.model, "xgboost") and (stop := early_stop(model.model)):
        logging.getLogger("certified").warning(
            "this Booster stopped early, and its first %d rounds are certified. Its predict uses "
            "all %d unless it is given iteration_range=(0, %d), so deploy it with that",
            *stop,
            stop[0],
        )


def _check_new_weights(study: Study, weights: object, has_weights: bool) -> None:
    if weights is not None and study.seen_by != "weights":
        raise AssumptionError(
            f"new weights for the members of a model need {option('seen_by', 'weights')}, and "
            "rows that the members were not grown on"
        )
    if study.fit_weights and not has_weights:
        raise AssumptionError(
            f"{option('fit_weights')} is not available for a bagged forest or a linear model on "
            "its training rows; leave it out"
        )


def _scaled(weights: object, vote: Vote) -> list[Fraction]:
    """A user's weight multiplies a member's output as it is, and a voter is that over its scale."""
    exact = read_masses(weights, "weights", len(vote.weights))
    if vote.scales is None:
        return exact
    return [weight * scale for weight, scale in zip(exact, vote.scales, strict=True)]


def _certified_weights(certified: Model, vote: Vote) -> list[Fraction]:
    positive = {voter.column: voter.weight.exact for voter in certified.support}
    return [positive.get(column, Fraction(0)) for column in range(len(vote.weights))]
