"""The part of a certificate that Coq needs, and the refusal of what it does not cover."""

from dataclasses import dataclass
from fractions import Fraction

from certified.claims import formats, version_1
from certified.claims.contents import Contents
from certified.claims.rules import RULES, hold_out
from certified.core.exact.rounding import exact_text
from certified.errors import AssumptionError, InputError
from certified.verifier import verify


@dataclass(frozen=True)
class HoldOutClaim:
    rows: int
    delta: str
    upper: str
    errors: int


@dataclass(frozen=True)
class Voter:
    weight: int
    mass: Fraction


@dataclass(frozen=True)
class VoteClaim:
    rows: int
    delta: str
    upper: str
    slack: str
    voters: tuple[Voter, ...]
    histogram: tuple[tuple[int, int], ...]
    draws: int
    threshold: int
    prior: str
    strength: int | None


Claim = HoldOutClaim | VoteClaim


def claim_of(document: version_1.Json) -> Claim:
    """Of a document whose form has been checked."""
    certificate = formats.decode(document)
    if gap := _uncovered(certificate):
        raise AssumptionError(
            f"the Coq development does not cover {gap}. It covers upper bounds on the overall"
            " error, from a hold-out set or from the sharp bound on a two-class vote;"
            " `certified verify` checks the rest"
        )
    if not 0 <= (upper := certificate.upper).exact <= 1:
        raise InputError(f"the certificate is not valid: claim.upper is {upper}, outside [0, 1]")
    # Verify all but the bound, which is left to Coq: a bound of 1 needs no arithmetic.
    if not (verdict := verify(version_1.made_vacuous(document))):
        raise InputError(f"the certificate is not valid: {verdict.reason}")
    model, (group,) = certificate.model, certificate.sample.groups
    stated = group.rows, exact_text(certificate.study.delta), str(certificate.upper)
    if certificate.rule != "sharp":
        # Chernoff's and Hoeffding's bounds are never below the binomial one, which proves them.
        return HoldOutClaim(*stated, group.errors)
    voters = tuple(Voter(int(voter.weight.exact), voter.mass.exact) for voter in model.support)
    witness = certificate.events[0].witness
    return VoteClaim(*stated, str(model.slack), voters, tuple(group.margins), **witness)


def _uncovered(certificate: Contents) -> str | None:
    rule, classes = certificate.rule, len(certificate.sample.classes)
    if certificate.study.questions:
        return "studies"
    if certificate.workflow:
        return f"the route {certificate.workflow.route}"
    if rule == "out-of-bag":
        return "out-of-bag certificates"
    if rule != "sharp" and RULES[rule].family != hold_out.FAMILY:
        return f"the theorem {rule}"
    if rule == "sharp" and classes > 2:
        return f"the sharp bound with many classes (this certificate has {classes})"
    if rule == "sharp" and certificate.model.kl:
        return "a posterior that is known only by its margins and its divergence"
    if certificate.study.per_class:
        return "per-class claims"
    return "lower bounds" if certificate.study.interval else None
