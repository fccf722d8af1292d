"""Every check in its order, and the result. Start reading here."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from .assumptions import study_declarations, study_links
from .basics import File, Invalid, Json, TooCostly, Undecided, json_digest
from .cost import MAX_STEPS, steps
from .events import check_bounds, check_results, check_shares
from .files import check_attachment, check_model_file
from .form import read_certificate
from .intervals import UP
from .links import BYTES, FROM_EVIDENCE, FROM_SUMMARY, SUMMARY
from .recount import check_rows
from .samples import check_samples
from .study import check_claims, check_study
from .vote_words import vote_sentence, vote_unchecked
from .votes import check_version_1
from .wording import quoted, result_lines, study_sentence


@dataclass(frozen=True)
class Results:
    """A study's `claims`, and the same in words."""

    entries: tuple[Json, ...] = field(default=(), hash=False)
    lines: tuple[str, ...] = ()


@dataclass(frozen=True)
class Verdict:
    """`checked` and `unchecked` say, in plain sentences, what was shown and what was not.

    A valid certificate may report a missed goal. `met` says that it is valid and reports none.
    """

    status: str  # "valid", "invalid" or "undecided"
    reason: str
    claim: str
    depth: str  # "arithmetic" or "evidence"
    checked: tuple[str, ...]
    unchecked: tuple[str, ...]
    digest: str  # of the certificate's canonical form
    results: Results | None = field(default=None, repr=False)  # None for version 1
    shown: frozenset[str] = field(default=frozenset(), repr=False)  # for `unchecked`

    @property
    def valid(self) -> bool:
        return self.status == "valid"

    @property
    def claims(self) -> list[Json]:
        return [*map(dict, self.results.entries)] if self.results and self.valid else []

    @property
    def met(self) -> bool:
        return self.valid and all(claim.get("met", True) for claim in self.claims)

    def __bool__(self) -> bool:
        return self.valid

    def to_dict(self) -> Json:
        fields = {key: getattr(self, key) for key in ("status", "reason", "claim", "depth")}
        fields |= {
            "checked": [*self.checked],
            "unchecked": [*self.unchecked],
            "digest": self.digest,
        }
        return fields | ({"claims": self.claims, "met": self.met} if self.results else {})

    def __str__(self) -> str:
        status, goals = self.status, [claim["met"] for claim in self.claims if "met" in claim]
        if not all(goals):
            status += f", but GOALS NOT MET ({goals.count(False)} of {len(goals)} FAIL)"
        elif goals:
            status += ", and every goal is met"
        lines = [f"{status}: {self.reason}\n\nClaim: {self.claim}"]
        lines += self.results.lines if self.results and self.valid else ()
        lines.append(f"Depth: {self.depth}")
        for title, sentences in (("Checked", self.checked), ("Not checked", self.unchecked)):
            lines += [f"\n{title}:", *(f"- {s}" for s in sentences)] if sentences else []
        return "\n".join(lines)


def check_version_2(
    certificate: Json, files: Sequence[File] | None, label: str, checked: list[str]
) -> Results:
    study = check_study(certificate)
    claims = check_claims(certificate, study)
    check_shares(certificate["study"], study, claims)
    check_samples(certificate["evidence"], study, claims)
    check_results(certificate, study, claims)
    check_bounds(certificate["ledger"])
    checked.append("The study has its digest and a theorem for each claim, and the counts agree.")
    checked.append("Every event and share of delta is the one that the format fixes.")
    checked.append("Every bound follows from its sample, and every result from its bounds.")
    if files is not None:
        check_rows(certificate, study, claims, files, label)
        checked.append("The evidence has the stated digests, and every count follows from it.")
    return Results(tuple(certificate["claims"]), tuple(result_lines(certificate, study, claims)))


def claim_sentence(certificate: Json) -> str:
    if certificate["version"] == 1:  # only for: votes
        return vote_sentence(certificate)
    return study_sentence(certificate)


def unchecked(certificate: Json, shown: Collection[str]) -> tuple[str, ...]:
    """Each link to the deployed model that was not `shown`. If all are true, so is the claim."""
    if certificate["version"] == 1:  # only for: votes
        return vote_unchecked(certificate, shown)
    return (*study_links(certificate, shown), *study_declarations(certificate))


def verify(
    source: Any,
    files: Sequence[File] | None,
    saved: File | None,
    label: str,
    limited: bool = True,
    attachments: Sequence[File] = (),
) -> Verdict:
    """Check a certificate, and whichever of its files are given. May raise Unreadable."""
    certificate, checked, shown = read_certificate(source), list[str](), set[str]()
    if limited and any(work > MAX_STEPS for work in accumulate(steps(certificate))):
        raise TooCostly(f"checking the certificate is past the limit of {MAX_STEPS:,} steps")
    status, reason = "valid", FROM_SUMMARY if files is None else FROM_EVIDENCE
    results = None if certificate["version"] == 1 else Results()
    try:
        if results is None:
            shown |= check_version_1(certificate, files, label, checked)
        else:
            results = check_version_2(certificate, files, label, checked)
        if files is not None:
            shown.add(SUMMARY)
        for file in attachments:
            entry = check_attachment(certificate, file)
            checked.append(f"{file} is, byte for byte, the attachment {quoted(entry['name'])}.")
            shown.add(entry["digest"])
        if saved is not None:
            shown |= {BYTES, check_model_file(certificate, saved)}
            checked.append("The saved model is, byte for byte, the one that is named.")
    except Invalid as error:
        status, reason = "invalid", str(error)
    except Undecided as error:
        status, reason = "undecided", str(error)
    except ArithmeticError:
        status, reason = "undecided", f"the numbers are too extreme for {UP.prec} digits"
    claim, depth = claim_sentence(certificate), "arithmetic" if files is None else "evidence"
    limits, digest = unchecked(certificate, shown), json_digest(certificate)
    return Verdict(
        status,
        f"{reason}.",
        claim,
        depth,
        tuple(checked),
        limits,
        digest,
        results,
        frozenset(shown),
    )
