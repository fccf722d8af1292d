"""The one way from a measurement to a certificate, which ends at the independent verifier."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from certified.claims import formats
from certified.claims.contents import Contents, Spelled
from certified.claims.rules.choice import facts_of, rule_for
from certified.claims.study import Claim, Study
from certified.core.posterior import Posterior
from certified.data.evidence.capacity import check_size
from certified.data.sheets import Sheets
from certified.errors import InputError, InternalError
from certified.pipeline.certificate import Certificate
from certified.pipeline.ledger import prove_claims
from certified.pipeline.measurement import Measurement
from certified.system.caller import option
from certified.system.files import PathLike
from certified.verifier.basics import TooCostly
from certified.verifier.verdict import Given, verify


def issue(measured: Measurement, study: Study, bundle: PathLike | None = None) -> Certificate:
    vote, sample = measured.posterior, measured.stated_sample(study)
    voters = len(vote.masses) if isinstance(vote, Posterior) else 0
    # A fitted model's posterior has its margins worked out by us, and from below.
    known = facts_of(sample) | {"rounded_down": not voters and measured.source is not None}
    rule = rule_for(study, posterior=vote, slack=measured.slack, **known)
    check_size(sample.groups, voters, len(sample.classes), len(study.sides), rule.parameters)
    events = tuple(prove_claims(rule, study, measured))
    bounds: dict[Claim, Spelled] = {}
    for event in events:
        # Each of a claim's events has its own share of δ, so the best of them counts.
        if event.claim not in bounds or event.bound.exact < bounds[event.claim].exact:
            bounds[event.claim] = event.bound
    model = measured.stated_model(study)
    certificate = verified(Contents(study, rule.name, model, sample, events, bounds))
    # Version 1 stores the rows of each class only with per_class, but a new certificate knows them.
    labels = {group.label or "": group.rows for group in measured.sample.groups}
    if bundle is not None:
        bundled(certificate, bundle, measured.sheets)
    return replace(certificate, sample=replace(certificate.sample, labels=labels))


def bundled(
    certificate: Certificate,
    folder: PathLike,
    sheets: Sheets,
    model: Path | None = None,
    attachments: Sequence[Path] = (),
) -> str:
    """Write the certificate's bundle, and return its digest."""
    from certified.exports.bundle import write_bundle

    return write_bundle(certificate, certificate.to_json(), folder, sheets, model, attachments)


def verified(contents: Contents) -> Certificate:
    try:
        certificate = Certificate.load(formats.encode(contents))
    except InputError as error:
        cause = str(error).removeprefix("this is not a certificate: ")
        raise InputError(f"these inputs do not fit in a certificate's format: {cause}") from None
    try:
        # The verifier reads the very text that would be saved.
        verdict = verify(certificate, Given())
    except TooCostly as error:
        remedy = f"Give weight to fewer voters, or leave out {option('per_class')}"
        remedy = "Ask about fewer groups" if contents.study.questions else remedy
        raise InputError(f"{error}. {remedy}") from None
    if not verdict.valid:
        raise InternalError(
            f"the independent verifier finds the new certificate {verdict.status}, so it is "
            f"withheld: {verdict.reason} This is a fault in certified; please report it"
        )
    return certificate
