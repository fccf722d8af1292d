"""Every check in its order, and the result. Start reading here."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from hashlib import sha256
from itertools import accumulate
from typing import Any

from .basics import File, Invalid, Json, TooCostly, Undecided, canonical, require, rises
from .cost import MAX_STEPS, steps
from .evidence import check_evidence, check_model_file
from .form import read_certificate
from .intervals import UP
from .ledger import check_ledger, check_theorem_applies, grouped_events, out_of_bag_events
from .prior import check_model
from .sentences import BYTES, FROM_EVIDENCE, FROM_SUMMARY, SUMMARY, claim_sentence, unchecked
from .summary import check_summaries


@dataclass(frozen=True)
class Verdict:
    """`checked` and `unchecked` say, in plain sentences, what was shown and what was not."""

    status: str  # "valid", "invalid" or "undecided"
    reason: str
    claim: str
    depth: str  # "arithmetic" or "evidence"
    checked: tuple[str, ...]
    unchecked: tuple[str, ...]
    digest: str  # of the certificate's RFC 8785 form

    @property
    def valid(self) -> bool:
        return self.status == "valid"

    def __bool__(self) -> bool:
        return self.valid

    def to_dict(self) -> Json:
        return {**asdict(self), "checked": list(self.checked), "unchecked": list(self.unchecked)}

    def __str__(self) -> str:
        lines = [f"{self.status}: {self.reason}\n\nClaim: {self.claim}\nDepth: {self.depth}"]
        for title, sentences in (("Checked", self.checked), ("Not checked", self.unchecked)):
            lines += [f"\n{title}:", *(f"- {s}" for s in sentences)] if sentences else []
        return "\n".join(lines)


def verify(
    source: Any, files: Sequence[File] | None, saved: File | None, label: str, limited: bool = True
) -> Verdict:
    """Check a certificate, and its evidence and saved model if given. May raise Unreadable."""
    certificate, checked, shown = read_certificate(source), [], set()
    if limited and any(work > MAX_STEPS for work in accumulate(steps(certificate))):
        raise TooCostly(f"checking the certificate is past the limit of {MAX_STEPS:,} steps")
    status, reason = "valid", FROM_SUMMARY if files is None else FROM_EVIDENCE
    try:
        check_theorem_applies(certificate)
        evidence = certificate["evidence"]
        model = check_model(certificate["model"], evidence)
        require(evidence["digests"] and rises(evidence["digests"]), "the digests must rise")
        samples = check_summaries(certificate, model.slack) if "groups" in evidence else {}
        events = grouped_events(certificate, samples) if samples else out_of_bag_events(certificate)
        check_ledger(certificate, model, list(events))
        checked.append("The model, its prior and the summary are consistent.")
        checked.append("Every share of delta is the one that the format fixes.")
        checked.append(f"The theorem {certificate['theorem']} applies, and gives every bound.")
        if files is not None:
            check_evidence(certificate, samples, files, label)
            checked.append("The evidence has the stated digests, and the summary follows from it.")
            shown.add(SUMMARY)
        if saved is not None:
            check_model_file(certificate["model"], saved)
            checked.append("The saved model is, byte for byte, the one that is named.")
            shown.add(BYTES)
    except Invalid as error:
        status, reason = "invalid", str(error)
    except Undecided as error:
        status, reason = "undecided", str(error)
    except ArithmeticError:
        status, reason = "undecided", f"the numbers are too extreme for {UP.prec} digits"
    claim, depth = claim_sentence(certificate), "arithmetic" if files is None else "evidence"
    limits, digest = unchecked(certificate, shown), sha256(canonical(certificate)).hexdigest()
    return Verdict(status, f"{reason}.", claim, depth, tuple(checked), limits, digest)
