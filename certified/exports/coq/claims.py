"""From a certificate to what Coq is asked to prove, and the refusal of what it does not cover."""

from certified.claims import formats, version_1
from certified.claims.version_1 import Json
from certified.errors import AssumptionError, InputError
from certified.exports.coq import votes
from certified.exports.coq.source import Export, Uncovered
from certified.verifier import verify


def claim_of(document: Json) -> Export:
    """Of a document whose form has been checked."""
    certificate = formats.decode(document)
    try:
        if certificate.study.questions:
            raise Uncovered("studies")
        if certificate.workflow:
            raise Uncovered(f"the route {certificate.workflow.route}")
        for bound in certificate.bounds.values():
            if not 0 <= bound.exact <= 1:
                raise InputError(f"the certificate is not valid: it claims {bound}, outside [0, 1]")
        # Verify all but the bounds, which are left to Coq: a trivial bound needs no arithmetic.
        if not (verdict := verify(version_1.made_vacuous(document))):
            raise InputError(f"the certificate is not valid: {verdict.reason}")
        return votes.export(certificate)
    except Uncovered as gap:
        raise AssumptionError(
            f"the Coq development does not cover {gap}; `certified verify` checks it"
        ) from None
