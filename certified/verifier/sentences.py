"""The claim in words, and each link to the deployed model that a run did not show."""

from collections.abc import Collection, Iterator

from .basics import Json
from .rules import RULES
from .wording import quoted, study_sentence

SEEN_BY = {
    "nobody": "neither the voters nor their weights used these rows, not even for tuning",
    "weights": "the list of all candidate voters, and the prior that the certificate gives them, "
    "were fixed without these rows",
    "model": "the prior was fixed without these rows, covers every voter that could be grown, and "
    "gives each column the mass of its own voter, which no other column shares",
}
FROM_SUMMARY = "the claim follows from the certificate's summary and assumptions"
FROM_EVIDENCE = "the claim follows from the evidence and the certificate's assumptions"

# What can be shown beyond the arithmetic. The last two need the model's library, so never here.
# An attachment that was matched is shown by its digest.
SUMMARY = "the summary follows from the evidence"
BYTES = "the saved model has the digest source.file"
CONTENT = "the saved model has the digest, type and classes of source"
RUN = "on the rows, the saved model gives the evidence, the voters, their weights and the slack"


def claim_sentence(certificate: Json) -> str:
    def span(part: Json) -> str:
        lower = f"at least {part['lower']} and " if "lower" in part else ""
        return f"{lower}at most {part['upper']}"

    if certificate["version"] == 2:
        return study_sentence(certificate)
    claim, subject = certificate["claim"], "the true error"
    if source := certificate["model"].get("source"):
        members = "the reweighted members of " if source["weights"] == "new" else ""
        name = source["type"] if source["type"].isprintable() else repr(source["type"])
        subject += f" of {members}this {name}"
    spans = [span(claim), *(f"on {c['class']!r}, {span(c)}" for c in claim.get("per_class", []))]
    return f"With probability at least 1 - {claim['delta']}, {subject} is {'; '.join(spans)}."


def unchecked(certificate: Json, shown: Collection[str]) -> tuple[str, ...]:
    """Each link from the arithmetic to the deployed model that was not `shown`.

    If they are all true, so is the claim.
    """
    if certificate["version"] == 2:
        return (*study_links(certificate, shown), *study_declarations(certificate))
    links = *evidence_links(certificate, shown), *model_links(certificate, shown)
    return (*links, *declarations(certificate))


def evidence_links(certificate: Json, shown: Collection[str]) -> Iterator[str]:
    model = certificate["model"]
    if SUMMARY not in shown:
        yield (
            "That the summary is what the rows give under the certificate's weights and slack: "
            "without the evidence, a consistent forgery of the summary cannot be seen."
        )
    if RUN in shown:
        return
    whose = "the named model, which was not run" if "source" in model else "the deployed model"
    if "kl" in model:
        yield (
            f"That the margins in the evidence are those of the posterior behind {whose}, and are "
            "exact or rounded down."
        )
        yield f"That this posterior's divergence from its prior is at most {model['kl']}."
    else:
        yield f"That the votes in the evidence are those of {whose}."
    if "features" in model:
        yield "That the described trees are the model's voters, and cast these votes."


def source_links(source: Json, shown: Collection[str]) -> Iterator[str]:
    yield "That the named model is the one that is deployed, and predicts each row by itself."
    if CONTENT not in shown:
        yield "That the named model has the type, classes and content digest that are stated."
    elif BYTES not in shown:
        yield (
            "That the given file holds the named model, as any named file does: its bytes "
            "were not matched, and a content digest leaves out code and the order of a dict."
        )
    if names := source.get("classes"):
        first = ", ".join(map(repr, names[:10])) + (" and so on" if names[10:] else "")
        yield f"That the deployed model's outputs stand for {first}, in this order."


def model_links(certificate: Json, shown: Collection[str]) -> Iterator[str]:
    model, source = certificate["model"], certificate["model"].get("source", {})
    slack, weights = model["slack"], "the certificate's weights"
    refitted = model["origin"] == "reweighted" or source.get("weights") == "new"
    if source:
        yield from source_links(source, shown)
    if refitted:
        yield "That the deployed model has the certificate's new weights, and not its own."
    elif RUN not in shown and model.get("voters", 1) > 1:
        yield f"That {weights} are the deployed model's own."
    # The hard vote of one voter is the prediction itself: it has no sum to round, and no ties.
    if certificate["evidence"]["kind"] != "hard" or model.get("voters") != 1:
        if refitted or RUN not in shown:
            rule = "the posterior's average" if "kl" in model else f"the vote under {weights}"
            yield (
                f"That the deployed model predicts by {rule}, with a lead that is always within "
                f"the slack, {slack}, of the exact one."
            )
        if "lower" in certificate["claim"]:
            yield "For the lower bound, that a tie counts as an error of the deployed model."


def declarations(certificate: Json) -> Iterator[str]:
    """What no program can check."""
    model, assumptions = certificate["model"], certificate["assumptions"]
    rule = RULES[certificate["theorem"]]
    yield "That the rows are i.i.d. draws from the distribution that the model will meet."
    meaning = rule.seen_by_means or SEEN_BY[assumptions["seen_by"]]
    if "kl" in model and assumptions["seen_by"] != "nobody":
        meaning = "the posterior's prior was fixed without these rows"
    yield f"The declaration seen-by {assumptions['seen_by']}: {meaning}."
    yield "That the rows, theorem, delta and kind of claim were not picked after trying several."
    if "features" in model or ("source" in model and assumptions["seen_by"] == "model"):
        yield "That the features, their coding and the classes were chosen without the rows."
    if "range" in model:
        yield f"That the range {model['range']} was fixed beforehand and holds on every input."
        signs = " and ".join(map(repr, certificate["evidence"]["classes"][:2]))
        yield f"That a negative and a positive sum stand for {signs}, in this order."
    if "draws" in assumptions:
        yield "That the number of draws was fixed before the rows were seen."
    if "lower" in certificate["claim"] and rule.lower_assumes:
        yield f"For the lower bound, that {rule.lower_assumes}."


def study_links(certificate: Json, shown: Collection[str]) -> Iterator[str]:
    study, evidence = certificate["study"], certificate["evidence"]
    if SUMMARY not in shown:
        also = ", and that no id repeats" if "id" in study["columns"] else ""
        yield (
            f"That the counts and groups are what the rows give{also}: without the evidence, a "
            "consistent forgery of them cannot be seen."
        )
    if "model" not in certificate:
        yield (
            "That the predictions, scores and measured values are those of the deployed model, "
            "which treats each row by itself."
        )
    else:
        if RUN not in shown:
            given = " on the features with the stated digest" if "features" in evidence else ""
            yield f"That the predictions and scores are what the named model gives{given}."
        yield from source_links(certificate["model"], shown)
    yield "That the labels are true, and that every other column holds what the study takes it for."
    for reading in evidence.get("readings", []):
        yield f"That the rows were rightly read: {reading!r}."
    for entry in certificate.get("attachments", []):
        if entry["digest"] not in shown:
            yield f"That the attachment {quoted(entry['name'])}, not given, has the stated digest."


def study_declarations(certificate: Json) -> Iterator[str]:
    """What no program can check."""
    study, digests = certificate["study"], certificate["evidence"]["digests"]
    claims, unit = study["claims"], study["columns"].get("unit")
    drawn = "rows" if unit is None else f"units ({quoted(unit)}), each with all of its rows,"
    yield f"That the {drawn} are i.i.d. draws from the distribution that the model will meet."
    if len(set(digests)) < len(digests):
        yield "That the equal parts of the evidence are equal by chance, and are not copies."
    yield (
        f"That the study, with the digest {certificate['study_digest']}, was fixed before the rows "
        "were seen, and that the rows and their number were not picked for their results."
    )
    meaning = "no model in the study used these rows, not even for tuning or for its threshold"
    if study["seen_by"] == "selection":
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
    yield from dict.fromkeys(line for claim in claims for line in claim_declarations(claim, study))
    if any(line["theorem"] == "gaffke" for line in certificate["ledger"]):
        yield "That Gaffke's bound is valid: the theorem is cited, and not proved here."


def claim_declarations(claim: Json, study: Json) -> Iterator[str]:
    metric, columns, all_goals = claim["metric"], study["columns"], study["control"] == "all-goals"
    if metric in ("mean", "brier"):
        low, high = claim.get("range", (0, 1))
        own = columns.get("score", "score") if metric == "brier" else None
        for column in filter(None, [own, claim.get("column"), claim.get("versus")]):
            yield f"That {quoted(column)} is between {low} and {high} on every input."
    if "by" in claim and "groups" not in claim:
        by = quoted(claim["by"])
        if "unit" in columns:
            yield f"That no unit, in these rows or beyond, lies in two groups of {by}."
        # A goal that is missed in a group or class with no rows is never put to the test.
        if all_goals:
            yield f"That {by} has no groups besides those found in the rows."
    if metric == "balanced-accuracy" and (all_goals or "unit" in columns):
        yield "That there are no classes besides those found in the rows."
    if "prevalence" in claim:
        yield (
            f"That the prevalence will be {claim['prevalence']}, while the rows of each class stay "
            "distributed as they are here."
        )
