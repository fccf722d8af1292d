"""From evidence to the contents of a certificate."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from certified.caller import option, worded
from certified.certificate.ledger import build_ledger
from certified.claims.contents import Contents, Event, Model, Sample, Source, Spelled, Voter
from certified.claims.study import Study
from certified.errors import AssumptionError
from certified.evidence.posterior import DeclaredPosterior, Posterior, Prior
from certified.evidence.summary import Evidence
from certified.evidence.trees import Tree
from certified.exact.rounding import exact_text


@dataclass(frozen=True)
class Description:
    """What an adapter adds to the certificate's model. `trees` has one for each column."""

    source: Source | None = None
    features: int | None = None
    trees: Sequence[Tree] | None = None


def check_prior(prior: Prior, seen_by: str) -> None:
    if seen_by == "model" and prior.kind == "uniform":
        raise AssumptionError(
            "these voters were grown on these rows, so a uniform prior over the columns was not "
            f"fixed beforehand. Give {option('prior')} with each voter's mass among all voters "
            "that could have been grown, certify the fitted model with "
            f"{worded(command='--model', python='certify()')}, or hold some rows out"
        )


def build_document(
    evidence: Evidence,
    posterior: Posterior | DeclaredPosterior,
    settings: Study,
    description: Description | None = None,
) -> Contents:
    if isinstance(posterior, Posterior):
        check_prior(posterior.prior, settings.seen_by)
        if posterior.weights != evidence.weights:
            raise AssumptionError("the rows were summarised with other weights than these")
    ledger = build_ledger(evidence, posterior, settings)
    groups = evidence.groups if settings.per_class else (evidence.overall,)
    coding, reweighted = evidence.coding, bool(settings.fit_weights)
    model = model_of(posterior, evidence.slack, coding.range, reweighted, description)
    sample = Sample(coding.kind, coding.classes, evidence.overall.rows, evidence.digests, groups)
    return assemble(settings.method or "", settings, model, sample, ledger)


def assemble(
    rule: str, study: Study, model: Model, sample: Sample, events: list[Event]
) -> Contents:
    bounds: dict[Any, Spelled] = {}
    for event in events:
        bounds[event.claim] = min(bounds.get(event.claim, event.bound), event.bound, key=Fraction)
    return Contents(study, rule, model, sample, tuple(events), bounds)


def model_of(
    posterior: Posterior | DeclaredPosterior,
    slack: Fraction,
    range: Fraction | None = None,
    reweighted: bool = False,
    description: Description | None = None,
) -> Model:
    def spelled(number: Fraction | int) -> Spelled:
        return Spelled(exact_text(number))

    added = description or Description()
    if isinstance(posterior, DeclaredPosterior):
        return Model(spelled(slack), reweighted, added.source, spelled(posterior.kl))
    weights = posterior.weights
    support = tuple(
        Voter(column, spelled(weight), spelled(mass), added.trees[column] if added.trees else None)
        for column, weight, mass in zip(
            weights.support, weights.integers, posterior.masses, strict=True
        )
    )
    limit = None if range is None else spelled(range)
    vote = (weights.voters, posterior.prior.kind, support, limit, added.features)
    return Model(spelled(slack), reweighted, added.source, None, *vote)
