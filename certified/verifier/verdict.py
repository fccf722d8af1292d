"""Every check in its order, and the result. Start reading here."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .assumptions import study_unchecked
from .basics import File, Invalid, Json, Undecided, json_digest, kind_of, require
from .commitment import check_commitment
from .cost import require_affordable
from .events import check_bounds, check_results, check_shares
from .files import check_attachment, check_model_file
from .form import read_certificate
from .intervals import UP
from .links import BYTES, COMMITTED, FEATURES, FROM_EVIDENCE, FROM_SUMMARY, SUMMARY
from .recount import check_features, check_rows
from .samples import check_samples
from .study import check_claims, check_study
from .vote_words import vote_sentence, vote_unchecked
from .votes import check_version_1
from .wording import quoted, result_lines, study_sentence
from .workflow_tables import check_tables
from .workflow_words import workflow_sentence, workflow_unchecked
from .workflows import check_workflow


@dataclass(frozen=True)
class Given:
    """What a certificate is checked against."""

    evidence: Sequence[File] | None = None
    label: str = "label"
    models: Sequence[File] = ()
    attachments: Sequence[File] = ()
    studies: Sequence[File] = ()  # or their digests
    limited: bool = True
    features: Sequence[File] = ()


@dataclass(frozen=True)
class Results:
    """Version 2's `claims`, and a study's in words."""

    entries: tuple[Json, ...] = field(default=(), hash=False)
    lines: tuple[str, ...] = ()


@dataclass(frozen=True)
class Verdict:
    """The outcome of a check. A valid certificate may still report a missed goal.

    status, reason: "valid", "invalid" or "undecided", and why.
    claim: the certificate's claim, as a sentence.
    depth: "arithmetic" or, if the rows were counted again, "evidence".
    checked, unchecked: in plain sentences, what was shown and what was not.
    digest: the SHA-256 of the certificate's RFC 8785 form, with keys in the order of code points.
    """

    status: str
    reason: str
    claim: str
    depth: str
    checked: tuple[str, ...]
    unchecked: tuple[str, ...]
    digest: str
    results: Results | None = field(default=None, repr=False)  # None for version 1
    shown: frozenset[str] = field(default=frozenset(), repr=False)  # for `unchecked`

    @property
    def valid(self) -> bool:
        """Whether `status` is valid. `bool()` says the same."""
        return self.status == "valid"

    @property
    def claims(self) -> list[Json]:
        """The results of a valid certificate of version 2, as dicts."""
        return [*map(dict, self.results.entries)] if self.results and self.valid else []

    @property
    def met(self) -> bool:
        """Whether it is valid, and reports no missed goal."""
        return self.valid and all(claim.get("met", True) for claim in self.claims)

    def __bool__(self) -> bool:
        return self.valid

    def to_dict(self) -> Json:
        """What `--json` prints. It has `claims` and `met` only for version 2."""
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


def check_all_of_study(certificate: Json, given: Given, checked: list[str]) -> Results:
    study = check_study(certificate)
    claims = check_claims(certificate, study)
    check_shares(certificate["study"], study, claims)
    check_samples(certificate, study, claims)
    check_results(certificate, study, claims)
    check_bounds(certificate["ledger"])
    checked.append("The study has its digest and a theorem for each claim, and the counts agree.")
    checked.append("Every event and share of delta is the one that the format fixes.")
    checked.append("Every bound follows from its sample, and every result from its bounds.")
    if given.evidence is not None:
        check_rows(certificate, study, claims, given.evidence, given.label)
        checked.append("The evidence has the stated digests, and every count follows from it.")
    return Results(tuple(certificate["claims"]), tuple(result_lines(certificate, study, claims)))


def check_all_of_workflow(certificate: Json, given: Given, checked: list[str]) -> Results:
    if "base" in certificate:  # only for: base
        base = verify(certificate["base"], Given(limited=False))
        if not base.valid:
            failure = Invalid if base.status == "invalid" else Undecided
            raise failure(f"in the base, {base.reason.removesuffix('.')}")
    check_workflow(certificate)
    checked.append("Every event and share of delta is the one that the format fixes for the route.")
    checked.append("Every bound follows from its sample, and the claim from its bounds.")
    if "base" in certificate:  # only for: base
        checked.append(f"The base's arithmetic. It has the digest {base.digest}.")
    if given.evidence is not None:
        check_tables(certificate, given.evidence)
        checked.append("The evidence has the stated digests, and every sample follows from it.")
    return Results(tuple(certificate["claims"]))


def check_files(certificate: Json, given: Given, checked: list[str]) -> Iterator[str]:
    """The links that the files besides the evidence show."""
    for study in given.studies:
        require("study" in certificate, "this certificate has no study")
        check_commitment(certificate, study)  # only for: study
        checked.append("The certificate's study is the one that was given.")
        yield COMMITTED
    for file in given.features:  # only for: features
        distinct = check_features(certificate["evidence"], file)
        rows = f"{certificate['evidence']['rows']:,} rows, of which {distinct:,} are distinct"
        checked.append(f"The model's features have the stated digest. They are {rows}.")
        yield FEATURES
    for file in given.attachments:
        entry = check_attachment(certificate, file)
        checked.append(f"A file is, byte for byte, the attachment {quoted(entry['name'])}.")
        if entry["digest"] == certificate.get("workflow", {}).get("file"):  # only for: compression
            bits = 8 * Path(file).stat().st_size
            require(bits == certificate["workflow"]["bits"], f"{file} has {bits} bits")
            checked.append("It has the number of bits that is paid for.")
        yield entry["digest"]
    for file in given.models:
        yield from (check_model_file(certificate, file), BYTES)
        checked.append("The saved model is, byte for byte, the one that is named.")


def claim_sentence(certificate: Json) -> str:
    if certificate["version"] == 1:  # only for: votes
        return vote_sentence(certificate)
    if "workflow" in certificate:  # only for: workflow
        return workflow_sentence(certificate)
    return study_sentence(certificate)  # only for: study


def unchecked(certificate: Json, shown: Collection[str]) -> tuple[str, ...]:
    """Each link to the deployed model that was not `shown`. If all are true, so is the claim."""
    if certificate["version"] == 1:  # only for: votes
        return vote_unchecked(certificate, shown)
    if "workflow" in certificate:  # only for: workflow
        inherited = unchecked(certificate["base"], ()) if "base" in certificate else ()
        return (*workflow_unchecked(certificate, shown), *(f"Of the base: {s}" for s in inherited))
    return study_unchecked(certificate, shown)  # only for: study


def verify(source: Any, given: Given) -> Verdict:
    """Check a certificate, and whichever of its files are given. May raise Unreadable."""
    certificate, checked, shown = read_certificate(source), list[str](), set[str]()
    if given.limited:  # only for: strangers
        require_affordable(certificate)
    depth, results = "arithmetic" if given.evidence is None else "evidence", None
    status, reason = "valid", FROM_SUMMARY if given.evidence is None else FROM_EVIDENCE
    try:
        if certificate["version"] == 1:  # only for: votes
            shown |= check_version_1(certificate, given.evidence, given.label, checked)
        if kind_of(certificate) == "study":  # only for: study
            results = Results()
            results = check_all_of_study(certificate, given, checked)
        if kind_of(certificate) == "workflow":  # only for: workflow
            results = Results()
            results = check_all_of_workflow(certificate, given, checked)
        if given.evidence is not None:
            shown.add(SUMMARY)
        shown.update(check_files(certificate, given, checked))
    except Invalid as error:
        status, reason = "invalid", str(error)
    except Undecided as error:
        status, reason = "undecided", str(error)
    except ArithmeticError:
        status, reason = "undecided", f"the numbers are too extreme for {UP.prec} digits"
    head = status, f"{reason}.", claim_sentence(certificate), depth
    lists = tuple(checked), unchecked(certificate, shown)
    return Verdict(*head, *lists, json_digest(certificate), results, frozenset(shown))
