"""From a certificate to what Coq is asked to prove, and the refusal of what it does not cover."""

from certified.claims import formats, version_1
from certified.claims.version_1 import Json
from certified.claims.workflows import CarryOver, Compression, Gaussian, Gibbs, Selection, Twin
from certified.errors import AssumptionError, InputError
from certified.exports.coq import disagreement, studies, votes, workflows
from certified.exports.coq.source import Export, Uncovered
from certified.verifier import verify

# Beyond the range of any metric.
FAR = {"lower": "-1e9999", "upper": "1e9999"}


def claim_of(document: Json) -> Export:
    """Of a document whose form has been checked."""
    certificate = formats.decode(document)
    if not certificate.study.questions:
        for bound in certificate.bounds.values():
            if not 0 <= bound.exact <= 1:
                raise InputError(f"the certificate is not valid: it claims {bound}, outside [0, 1]")
    else:
        met = [finding.met for finding in certificate.claims]
        stated = [result.get("met") for result in document["claims"]]
        if (document["met"] and not certificate.met) or (True, False) in zip(
            stated, met, strict=True
        ):
            raise InputError(
                "the certificate is not valid: it calls a goal met that its bounds miss"
            )
    # Verify all but the bounds, which are left to Coq: a trivial bound needs no arithmetic.
    if not isinstance(certificate.workflow, Gaussian) and not (
        verdict := verify(_vacuous(document))
    ):
        raise InputError(f"the certificate is not valid: {verdict.reason}")
    try:
        return _export(document)
    except Uncovered as gap:
        raise AssumptionError(
            f"the Coq development does not cover {gap}; `certified verify` checks it"
        ) from None


def _export(document: Json) -> Export:
    certificate = formats.decode(document)
    match route := certificate.workflow:
        case None if certificate.study.questions:
            return studies.export(certificate, document)
        case None:
            return votes.export(certificate)
        case Selection():
            return workflows.selection(certificate, route)
        case Compression():
            return workflows.compression(certificate, route)
        case Gibbs():
            return workflows.gibbs(certificate)
        case Twin():
            return disagreement.twin(certificate)
        case CarryOver():
            return disagreement.carry_over(certificate, route, _base(document["base"]))
    raise Uncovered(f"the route {route.route}")


def _base(document: Json) -> Export | None:
    if "study" in document:
        return studies.error_bound(formats.decode(document), document)
    try:
        return _export(document)
    except Uncovered:
        return None


def _vacuous(document: Json) -> Json:
    if document["version"] == 1:
        return version_1.made_vacuous(document)
    ledger = [
        line | {"bound": str(int(line.get("side") != "lower"))} for line in document["ledger"]
    ]
    ends: Json = {"upper": "1"} if "workflow" in document else FAR | {"met": False}
    claims = [{key: ends.get(key, result[key]) for key in result} for result in document["claims"]]
    met = not any("met" in result for result in claims)
    return document | {"ledger": ledger, "claims": claims, "met": met}
