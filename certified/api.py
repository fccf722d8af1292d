"""From votes or margins to a certificate."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from certified.certificate.certificate import Certificate
from certified.claims.rules.choice import rule_for
from certified.claims.study import Study
from certified.errors import InputError
from certified.evidence.coding import find_coding
from certified.evidence.posterior import DeclaredPosterior, Posterior
from certified.evidence.summarise import read_slack, summarise
from certified.evidence.summary import Evidence
from certified.evidence.table import Table, as_array, check_same_order, table_from_arrays
from certified.evidence.weights import read_prior, read_weights
from certified.exact.numbers import Number
from certified.partitions import table_of
from certified.pipeline.issuing import issue
from certified.pipeline.measurement import Measurement
from certified.reweighting import refit
from certified.settings import read_settings
from certified.theorems.inputs import DEFAULT_DELTA, KL


def certify_votes(
    votes: Any,
    labels: Any,
    weights: Any = None,
    *,
    seen_by: str | None = None,
    prior: Any = None,
    delta: Number = DEFAULT_DELTA,
    method: str | None = None,
    classes: Iterable[object] | None = None,
    range: Number | None = None,
    slack: Number = 0,
    per_class: bool = False,
    interval: bool = False,
    fit_weights: str | None = None,
    rounds: int | None = None,
    max_draws: int | None = None,
    draws: int | None = None,
) -> Certificate:
    """Bound the true error of a weighted vote, with probability at least 1 − `delta`.

    votes: one row per example and one column per voter, holding each voter's class or, with
        `range` A, its real output in [−A, A].
    weights: one per voter, on any scale; equal if left out.
    seen_by: required. "nobody" for held-out rows; "weights" if the voters were fixed beforehand
        and every candidate has a column; "model" if the voters were grown on these rows.
    prior: a mass per voter, fixed before the rows were seen; uniform if left out.
    method: the theorem; "binomial" for "nobody" and otherwise "sharp" if left out.
    classes: all the classes, where the table leaves doubt; with `range`, the negative first.
    slack: how far the deployed model's margin can be from the exact one, on any input.
    per_class, interval: also bound each class's error, and bound from below. They share `delta`.
    fit_weights: "boost" runs `rounds` of AdaBoost over the columns; "bound" minimises the bound.
    max_draws: search only N up to this. draws: the N declared for "averaging-fixed".
    """
    settings = read_settings(
        seen_by,
        delta=delta,
        method=method,
        per_class=per_class,
        interval=interval,
        max_draws=max_draws,
        draws=draws,
        fit_weights=fit_weights,
        rounds=rounds,
    )
    return issue(
        measure_table(table_of(votes, labels), settings, weights, prior, classes, range, slack),
        settings,
    )


def certify_margins(
    margins: Any,
    kl: Number,
    *,
    delta: Number = DEFAULT_DELTA,
    method: str | None = None,
    slack: Number = 0,
    max_draws: int | None = None,
    draws: int | None = None,
) -> Certificate:
    """Bound the true error of any average of voters, from each row's margin in [−1, 1].

    A margin is y·f(x)/A; with many classes it is twice the weight on the label, less 1. `kl` is the
    posterior's divergence from a prior. Calling this declares that the prior was fixed before the
    rows were seen.
    """
    settings = read_settings(
        "weights", delta=delta, method=method, max_draws=max_draws, draws=draws
    )
    posterior = DeclaredPosterior(Fraction(KL.read(kl)))
    column = as_array(margins, "margins")
    if column.ndim != 1 or not len(column):
        raise InputError(f"margins must be one number per row, not the shape {column.shape}")
    table = table_from_arrays(column[:, None], np.ones(len(column), np.int8))
    table = replace(table, place=lambda row, voter: f"margins[{row}]")
    evidence = summarise(table, read_weights(None, 1), (-1, 1), 1, slack)
    return issue(Measurement.of(evidence, posterior), settings)


def measure_table(
    table: Table,
    settings: Study,
    weights: object = None,
    prior: object = None,
    classes: object = None,
    range: object = None,
    slack: object = 0,
) -> Measurement:
    """`weights` and `prior` default to those stored with the table. `prior` may be a `Prior`."""
    posterior = table_posterior(table, weights, prior, fitting=settings.fit_weights is not None)
    rule_for(settings, posterior=posterior, slack=read_slack(slack), bagged=False)
    if settings.fit_weights:
        coding = find_coding(table, classes, range)
        posterior, evidence = refit(table, coding, posterior, read_slack(slack), settings)
    else:
        evidence = summarise(table, posterior.weights, classes, range, slack)
    if classes is None and range is None:
        _note_unlabelled_classes(evidence)
    return Measurement.of(evidence, posterior, names=table.names)


def table_posterior(
    table: Table, weights: object, prior: object, *, fitting: bool = False
) -> Posterior:
    if table.names is None:
        check_same_order(weights, prior, "weights and prior")
    exact_prior = read_prior(table.prior if prior is None else prior, table.voters, table.names)
    weights = table.weights if weights is None else weights
    if weights is None and fitting:
        # Only a starting point, so it leaves out the voters that the prior rules out.
        weights = [int(mass > 0) for mass in exact_prior.masses]
        if not any(weights):
            raise InputError("the prior is 0 for every voter, so none can be given weight")
    return Posterior(read_weights(weights, table.voters, table.names), exact_prior)


def _note_unlabelled_classes(evidence: Evidence) -> None:
    labels = {group.label for group in evidence.groups}
    if strays := [name for name in evidence.coding.classes if name not in labels]:
        logging.getLogger("certified").warning(
            "no row has the label %s; votes for it are read as votes for a class of its own",
            " or ".join(repr(name) for name in strays[:5]),
        )
