"""The checks of version 1, in their order."""

from collections.abc import Sequence

from .basics import File, Json, require, rises
from .evidence import check_evidence
from .ledger import check_ledger, check_theorem_applies, grouped_events, out_of_bag_events
from .prior import check_model
from .summary import check_summaries
from .vote_words import arithmetic_checked, evidence_checked


def check_version_1(
    certificate: Json, files: Sequence[File] | None, label: str, checked: list[str]
) -> set[str]:
    """The links that were shown, besides the summary."""
    check_theorem_applies(certificate)
    evidence = certificate["evidence"]
    model = check_model(certificate["model"], evidence)
    require(evidence["digests"] and rises(evidence["digests"]), "the digests must rise")
    samples = check_summaries(certificate, model.slack) if "groups" in evidence else {}
    events = grouped_events(certificate, samples) if samples else out_of_bag_events(certificate)
    check_ledger(certificate, model, list(events))
    checked += arithmetic_checked(certificate)
    if files is None:
        return set()
    shown = check_evidence(certificate, samples, files, label)
    checked += evidence_checked(certificate, shown)
    return shown
