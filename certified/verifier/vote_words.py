"""The claim of version 1 in words, and each link that a run did not show."""

from collections.abc import Collection, Iterator

from .basics import Json
from .links import RUN, SUMMARY, source_links
from .rules import RULES

SEEN_BY = {
    "nobody": "neither the voters nor their weights used these rows, not even for tuning",
    "weights": "the list of all candidate voters, and the prior that the certificate gives them, "
    "were fixed without these rows",
    "model": "the prior was fixed without these rows, covers every voter that could be grown, and "
    "gives each column the mass of its own voter, which no other column shares",
}


def vote_sentence(certificate: Json) -> str:
    def span(part: Json) -> str:
        lower = f"at least {part['lower']} and " if "lower" in part else ""
        return f"{lower}at most {part['upper']}"

    claim, subject = certificate["claim"], "the true error"
    if source := certificate["model"].get("source"):
        members = "the reweighted members of " if source["weights"] == "new" else ""
        name = source["type"] if source["type"].isprintable() else repr(source["type"])
        subject += f" of {members}this {name}"
    spans = [span(claim), *(f"on {c['class']!r}, {span(c)}" for c in claim.get("per_class", []))]
    return f"With probability at least 1 - {claim['delta']}, {subject} is {'; '.join(spans)}."


def vote_unchecked(certificate: Json, shown: Collection[str]) -> tuple[str, ...]:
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
