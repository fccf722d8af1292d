"""The one way out for a new certificate: through the independent verifier."""

from certified.caller import option
from certified.certificate.certificate import Certificate
from certified.claims import version_1
from certified.claims.contents import Contents
from certified.errors import InputError, InternalError
from certified.verifier import standalone


def issue(contents: Contents) -> Certificate:
    try:
        certificate = Certificate.load(version_1.encode(contents))
    except InputError as error:
        cause = str(error).removeprefix("this is not a certificate: ")
        raise InputError(f"these inputs do not fit in a certificate's format: {cause}") from None
    try:
        # The verifier reads the very text that would be saved.
        verdict = standalone.verify(certificate, None, None, "label")
    except standalone.TooCostly as error:
        raise InputError(
            f"{error}. Give weight to fewer voters, or leave out {option('per_class')}"
        ) from None
    if not verdict.valid:
        raise InternalError(
            f"the independent verifier finds the new certificate {verdict.status}, so it is "
            f"withheld: {verdict.reason} This is a fault in certified; please report it"
        )
    return certificate
