"""What a certificate needs of the verifier. A bundle's copy holds only what its own needs."""

from collections.abc import Iterable

from .basics import Json, Unreadable, kind_of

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
    """Its kind and, in version 2, the names of its fields, route, metrics and theorems."""
    if kind_of(certificate) == "study":  # only for: study
        study = certificate["study"]
        needs = {*certificate, *certificate["evidence"], *study, *study["columns"]}
        needs |= {word for claim in study["claims"] for word in (*claim, claim["metric"])}
        return needs | {study["control"], *(line["theorem"] for line in certificate["ledger"])}
    if kind_of(certificate) == "workflow":  # only for: workflow
        needs = {*certificate, *certificate["evidence"], certificate["workflow"]["route"]}
        needs |= needs_of(certificate["base"]) if "base" in certificate else set()
        return needs | {line["theorem"] for line in certificate["ledger"]}
    return {"votes"}
