"""What a certificate needs of the verifier. A bundle's copy holds only what its own needs."""

from collections.abc import Iterable

from .basics import Json, Unreadable

# The needs that this copy has no code for. The whole verifier has code for all.
LEFT_OUT = ""


class OutOfScope(Unreadable):
    """The file may be a certificate, but this copy cannot check it."""


def require_scope(needs: Iterable[str]) -> None:
    if lacking := sorted(set(needs).intersection(LEFT_OUT.split())):
        raise OutOfScope(
            "this copy of the verifier was cut down for another certificate, and has no code for "
            f"{', '.join(lacking)}. Write a whole one with: certified verify --standalone FILE.py"
        )


def needs_of(certificate: Json) -> set[str]:
    """Its kind and, for a study, the names of its fields, metrics and theorems."""
    if certificate["version"] == 2:  # only for: study
        study = certificate["study"]
        needs = {*certificate, *certificate["evidence"], *study, *study["columns"]}
        needs |= {word for claim in study["claims"] for word in (*claim, claim["metric"])}
        return needs | {study["control"], *(line["theorem"] for line in certificate["ledger"])}
    return {"votes"}
