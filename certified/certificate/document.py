"""The JSON document of a certificate, as docs/certificate-format.md specifies it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from certified.caller import option, worded
from certified.certificate.ledger import Json, build_ledger
from certified.errors import AssumptionError
from certified.evidence.canonical import json_digest
from certified.evidence.summary import Evidence, Summary
from certified.evidence.weights import DeclaredPosterior, Posterior, Prior
from certified.exact.rounding import exact_text
from certified.settings import Settings

FORMAT = "certified-certificate"
VERSION = 1


@dataclass(frozen=True)
class Description:
    """What an adapter adds to the certificate's `model`, and to each column's support entry."""

    model: Mapping[str, object] = field(default_factory=dict)
    voters: Sequence[Mapping[str, object]] | None = None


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
    settings: Settings,
    description: Description | None = None,
) -> Json:
    if isinstance(posterior, Posterior):
        check_prior(posterior.prior, settings.seen_by)
        if posterior.weights != evidence.weights:
            raise AssumptionError("the rows were summarised with other weights than these")
    ledger = build_ledger(evidence, posterior, settings)
    groups = evidence.groups if settings.per_class else (evidence.overall,)
    origin = "reweighted" if settings.fit_weights else "given"
    model = model_fields(posterior, evidence.slack, evidence.coding.range, origin, description)
    fields = {
        "kind": evidence.coding.kind,
        "classes": list(evidence.coding.classes),
        "rows": evidence.overall.rows,
        "digests": list(evidence.digests),
        "groups": [group_fields(group) for group in groups],
    }
    return assemble(settings.method, settings, model, fields, ledger)


def assemble(
    theorem: str, settings: Settings, model: Json, evidence: Json, ledger: list[Json]
) -> Json:
    assumptions: Json = {"seen_by": settings.seen_by}
    if settings.draws is not None:
        assumptions["draws"] = settings.draws
    return {
        "format": FORMAT,
        "version": VERSION,
        "theorem": theorem,
        "claim": _claim(settings.delta, ledger),
        "assumptions": assumptions,
        "ledger": ledger,
        "model": model,
        "evidence": evidence,
    }


def model_fields(
    posterior: Posterior | DeclaredPosterior,
    slack: Fraction,
    range: Fraction | None = None,
    origin: str = "given",
    description: Description | None = None,
) -> Json:
    added = description or Description()
    model: Json = {"kind": "vote", "origin": origin, "slack": exact_text(slack), **added.model}
    if isinstance(posterior, DeclaredPosterior):
        model |= {"kind": "posterior", "kl": exact_text(posterior.kl)}
    else:
        weights = posterior.weights
        model |= {"voters": weights.voters, "prior": posterior.prior.kind}
        if range is not None:
            model["range"] = exact_text(range)
        model["support"] = [
            {"voter": column, "weight": exact_text(weight), "mass": exact_text(mass)}
            | dict(added.voters[column] if added.voters else {})
            for column, weight, mass in zip(
                weights.support, weights.integers, posterior.masses, strict=True
            )
        ]
    return model | {"digest": json_digest(model)}


def group_fields(summary: Summary) -> Json:
    fields: Json = {"class": summary.label, "rows": summary.rows, "errors": summary.errors}
    for name in ("margins", "wrong", "leads"):
        if (histogram := getattr(summary, name)) is not None:
            fields[name] = [list(pair) for pair in histogram]
    return fields


def group_summary(fields: Json) -> Summary:
    """The inverse of `group_fields`."""
    histograms = {
        name: tuple((index, count) for index, count in fields[name])
        for name in ("margins", "wrong", "leads")
        if name in fields
    }
    return Summary(fields["class"], fields["rows"], fields["errors"], **histograms)


def _claim(delta: Fraction, ledger: list[Json]) -> Json:
    by_class: dict[str | None, Json] = {}
    # Where several entries bound the same error, each has its share of δ, and the best counts.
    for item in sorted(ledger, key=lambda item: -Fraction(item["bound"])):
        by_class.setdefault(item["class"], {})[item["side"]] = item["bound"]
    claim: Json = {"quantity": "true-error", "delta": exact_text(delta), **by_class[None]}
    labels = dict.fromkeys(item["class"] for item in ledger if item["class"] is not None)
    if labels:
        claim["per_class"] = [{"class": label, **by_class[label]} for label in labels]
    return claim
