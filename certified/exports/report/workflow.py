"""The frame of a workflow's page."""

from collections.abc import Iterator

from certified.claims.contents import Contents
from certified.claims.workflows import CarryOver, Compression, Gaussian, Selection, Twin
from certified.data.columns.rows import digest_of
from certified.exports.report import facts

_MOST_COLUMNS = 4


def about(certificate: Contents) -> Iterator[tuple[str, str]]:
    model = certificate.model
    if model.source:
        yield "Model", facts.library_model(model.source)
    elif model.support:
        yield "Posterior", f"{len(model.support):,} of {model.voters:,} voters with weight"
        yield "Prior", facts.PRIORS[model.prior]
    else:
        yield "Model", "Not named. Only its predictions were given"
    yield "Theorems", certificate.rule


def digests(certificate: Contents) -> Iterator[tuple[str, str]]:
    own, sample = certificate.workflow, certificate.sample
    for event in certificate.events:
        more = " and more" * (len(event.columns) > _MOST_COLUMNS)
        yield f"Table of {', '.join(event.columns[:_MOST_COLUMNS])[:48]}{more}", str(event.digest)
    if sample.features:
        yield "Features, in their order", sample.features
    if marks := sample.fingerprints.get("features"):
        yield "Features, in any order", marks
    yield from facts.model_digests(certificate.model)
    if isinstance(own, Twin) and own.labelled:
        yield "Labelled features, in any order", own.labelled
    if isinstance(own, CarryOver):
        yield "Old certificate", digest_of(own.base)
    if isinstance(own, Gaussian):
        yield "Rows that the prior saw", own.prior_digest
    yield from facts.attachment_digests(certificate)


def commands(certificate: Contents, file_name: str, bundled: bool) -> facts.Commands:
    tables = (
        "--evidence TABLE"
        if len(certificate.events) == 1
        else "--evidence TABLE1 --evidence TABLE2"
    )
    deeper = [("Also recount the tables, which a bundle holds.", tables)]
    if certificate.model.source and isinstance(certificate.workflow, Selection | Compression):
        deeper.append(facts.WITH_MODEL)
    if certificate.attachments:
        deeper.append(facts.WITH_ATTACHMENT)
    return facts.checks(file_name, deeper, bundled)
