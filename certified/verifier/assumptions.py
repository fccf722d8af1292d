"""What must be true for a study's claims to hold, and was not checked."""

from collections.abc import Collection, Iterator

from .basics import Json
from .links import COMMITTED, FEATURES, RUN, SUMMARY, source_links
from .wording import quoted


def study_unchecked(certificate: Json, shown: Collection[str]) -> tuple[str, ...]:
    return (*study_links(certificate, shown), *study_declarations(certificate, shown))


def study_links(certificate: Json, shown: Collection[str]) -> Iterator[str]:
    study, evidence = certificate["study"], certificate["evidence"]
    if SUMMARY not in shown:
        also = ", and that no id repeats" if "id" in study["columns"] else ""
        yield (
            f"That the counts and groups are what the rows give{also}: without the evidence, a "
            "consistent forgery of them cannot be seen."
        )
    if "id" not in study["columns"] and "features" not in evidence:
        yield (
            "That these are the very rows that were certified. The certificate pins no id and no "
            "features, so any rows with the same cells in the columns that the study reads would "
            "pass, even a few rows repeated."
        )
    if "model" not in certificate:
        yield (
            "That the predictions, scores and measured values are those of the deployed model, "
            "which treats each row by itself."
        )
    if "model" in certificate:  # only for: model
        if RUN not in shown:
            given = " on the features with the stated digest" if "features" in evidence else ""
            yield f"That the predictions and scores are what the named model gives{given}."
        if "features" in evidence and RUN not in shown and FEATURES not in shown:
            yield "That those features, which were not given, are not a few rows repeated."
        yield from source_links(certificate["model"], shown)
    yield "That the labels are true, and that every other column holds what the study takes it for."
    yield from readings_and_files(certificate, shown)


def readings_and_files(certificate: Json, shown: Collection[str]) -> Iterator[str]:
    for reading in certificate["evidence"].get("readings", []):
        yield f"That the rows were rightly read: {reading!r}."
    for entry in certificate.get("attachments", []):  # only for: attachments
        if entry["digest"] not in shown:
            yield f"That the attachment {quoted(entry['name'])}, not given, has the stated digest."


def study_declarations(certificate: Json, shown: Collection[str]) -> Iterator[str]:
    """What no program can check."""
    study, digests = certificate["study"], certificate["evidence"]["digests"]
    unit = study["columns"].get("unit")
    drawn = "rows" if unit is None else f"units ({quoted(unit)}), each with all of its rows,"
    yield f"That the {drawn} are i.i.d. draws from the distribution that the model will meet."
    if len(set(digests)) < len(digests):
        yield "That the equal parts of the evidence are equal by chance, and are not copies."
    which = "the given study" if COMMITTED in shown else "the study"
    yield (
        f"That {which}, with the digest {certificate['study_digest']}, was fixed before the rows "
        "were seen, and that the rows and their number were not picked for their results."
    )
    meaning = "no model in the study used these rows, not even for tuning or for its threshold"
    if study["seen_by"] == "selection":  # only for: candidates
        meaning = "the candidates, any prior and any other model in the study were fixed without "
        meaning += "these rows, which only chose among the candidates"
    yield f"The declaration seen-by {study['seen_by']}: {meaning}."
    if study["attempts"] == 1:
        yield "That no other release was or will be tried on these rows."
    else:
        yield (
            f"That at most {study['attempts']} releases are tried on these rows, and that their "
            "makers learn only that the earlier ones failed, and see no bound."
        )
    if marks := certificate["evidence"].get("fingerprints"):
        listed = ", ".join(f"{key} {digest[:16]}" for key, digest in marks.items())
        yield f"That no other certificate shows these rows reused. Their fingerprints: {listed}."
    yield from dict.fromkeys(  # only for: mean, brier, by, balanced-accuracy, prevalence
        line for claim in study["claims"] for line in claim_declarations(claim, study)
    )
    if any(line["theorem"] == "gaffke" for line in certificate["ledger"]):  # only for: gaffke
        yield "That Gaffke's bound is valid: the theorem is cited, and not proved here."


def claim_declarations(claim: Json, study: Json) -> Iterator[str]:
    metric, columns, all_goals = claim["metric"], study["columns"], study["control"] == "all-goals"
    by_unit = "unit" in columns
    if metric in ("mean", "brier"):  # only for: mean, brier
        low, high = claim.get("range", (0, 1))
        own = columns.get("score", "score") if metric == "brier" else None
        for column in filter(None, [own, claim.get("column"), claim.get("versus")]):
            yield f"That {quoted(column)} is between {low} and {high} on every input."
    if "by" in claim and "groups" not in claim:  # only for: by
        by = quoted(claim["by"])
        if by_unit:
            yield f"That no unit, in these rows or beyond, lies in two groups of {by}."
        # A goal that is missed in a group or class with no rows is never put to the test.
        if all_goals:
            yield f"That {by} has no groups besides those found in the rows."
    if metric == "balanced-accuracy" and (all_goals or by_unit):  # only for: balanced-accuracy
        yield "That there are no classes besides those found in the rows."
    if "prevalence" in claim:  # only for: prevalence
        yield (
            f"That the prevalence will be {claim['prevalence']}, while the rows of each class stay "
            "distributed as they are here."
        )
