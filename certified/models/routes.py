"""Measuring a fitted model on its rows, by the route that suits its kind and who saw them."""

import logging
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import chain
from typing import Any

from certified.claims.contents import Contents, Model
from certified.claims.rules.choice import rule_for
from certified.claims.study import Study
from certified.data.evidence.dependence import warn_of_dependence
from certified.data.evidence.spellings import Spellings
from certified.data.evidence.table import Array
from certified.data.evidence.weights import read_masses
from certified.errors import AssumptionError, InputError
from certified.models.adapters.categories import refuse_numbers_for_text, warn_of_unknown_cells
from certified.models.adapters.fitted import Fitted, check_row_by_row, is_booster, model_and_rows
from certified.models.adapters.linear import LINEAR_MODELS
from certified.models.adapters.pipelines import refuse_fitted_steps, unwrap
from certified.models.adapters.rows import Rows, checked_labels, column_names
from certified.models.adapters.sklearn_votes import FORESTS, sklearn_type
from certified.models.adapters.vote import Vote, hold_out_only
from certified.models.adapters.xgboost_models import early_stop
from certified.models.feature_sheets import labelled_feature_sheets, tree_sheets
from certified.models.gaussian import measure_gaussian
from certified.models.held_out import warn_of_use
from certified.models.hold_out import measure_hold_out
from certified.models.labels import check_spellings, labels_of_outputs, match_labels
from certified.models.out_of_bag import measure_out_of_bag
from certified.models.source import source_of
from certified.models.votes import (
    ModelOnRows,
    certified_weights,
    checked_votes,
    measure_vote,
    vote_of,
)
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
    model, rows = model_and_rows(given, X)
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
    warn_of_model(model, rows)
    warn_of_use(model, rows, labels, study, classes)
    if file is None and earlier is None:
        # A file's rows were looked at with the columns that the model does not get.
        warn_of_dependence(rows, y)
    confirmed = classes is not None

    def with_features(measured: Measurement) -> Measurement:
        return replace(
            measured, sheets=lambda: chain(measured.sheets(), labelled_feature_sheets(rows, labels))
        )

    if study.seen_by == "nobody":
        return with_features(
            measure_hold_out(model, rows, labels, outputs, confirmed, source, study)
        )

    if outputs is None or len(outputs) < 2:
        raise hold_out_only("this model does not list two classes or more.")
    if study.seen_by == "model":
        refuse_fitted_steps(parts.steps, parts.final)
    on_rows = ModelOnRows(model, parts, rows, match_labels(labels, outputs, confirmed), source)
    if linear:
        kl = earlier.kl.exact if earlier and earlier.kl else None
        return with_features(measure_gaussian(on_rows, study, kl))
    vote = vote_of(model, parts, rows, described=study.seen_by == "model" and not bagged)
    if bagged:
        return with_features(measure_out_of_bag(on_rows, vote))
    new_weights = None if weights is None else _scaled(weights, vote)
    if earlier and earlier.source and earlier.source.new_weights:
        new_weights = certified_weights(earlier, vote)
    votes = partial(checked_votes, on_rows, vote)
    measured = measure_vote(vote, votes, on_rows.labels, study, source, new_weights)
    if not (vote.trees and (read := vote.matrix)):
        return with_features(measured)

    def matrix(block: Rows, columns: list[int]) -> Array:
        return read(parts.transform(block), columns)

    # A pipeline's steps may make other columns than it is given.
    names = None if parts.steps else column_names(rows)
    sheets = partial(tree_sheets, vote.trees, matrix, vote.features, rows, labels, names)
    return replace(measured, sheets=sheets)


def measure_again(model: Any, X: Any, y: Any, certificate: Contents) -> Measurement:
    """With the choices that a certificate states, in place of any search."""
    stated, study = certificate.model, replace(certificate.study, method=None, interval=False)
    return measure_model(
        model, X, y, study, stated.source and stated.source.classes, earlier=stated
    )


def warn_of_model(model: Fitted, rows: Rows) -> None:
    if is_booster(model.model, "xgboost") and (stop := early_stop(model.model)):
        logging.getLogger("certified").warning(
            "this Booster stopped early, and its first %d rounds are certified. Its predict uses "
            "all %d unless it is given iteration_range=(0, %d), so deploy it with that",
            *stop,
            stop[0],
        )
    warn_of_unknown_cells(model, rows)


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
