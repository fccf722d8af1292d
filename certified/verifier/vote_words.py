"""The claim of version 1 in words, what a run showed, and each link that it did not."""

from collections.abc import Collection, Iterator

from .basics import Json
from .evidence import SUMMARY_ALONE, TREES_RUN, evidence_layout
from .links import RUN, SUMMARY, source_links
from .rules import RULES

SEEN_BY = {
    "nobody": "neither the voters nor their weights used these rows, not even for tuning",
    "weights": "the list of all candidate voters, and the prior that the certificate gives them, "
    "were fixed without these rows",
    "model": "the prior was fixed without these rows, covers every voter that could be grown, and "
    "gives each column the mass of its own voter, which no other column shares",
}
SINGLE_SEEN_BY = {
    "nobody": "the model did not use these rows, not even for tuning",
    "weights": "the list of all candidate models, and the probability that the certificate gives "
    "each in advance, were fixed without these rows",
    "model": "every model that could be grown was given a probability without these rows, and "
    "the certificate states this model's own",
}


def is_single(certificate: Json) -> bool:
    """One hard voter is a model's predictions: it has no weights, no sum to round, and no ties."""
    return evidence_layout(certificate).single


def vote_sentence(certificate: Json) -> str:
    def span(part: Json) -> str:
        lower = f"at least {part['lower']} and " if "lower" in part else ""
        return f"{lower}at most {part['upper']}"

    claim, subject = certificate["claim"], "the true error"
    if source := certificate["model"].get("source"):
        members = "the one member of " if is_single(certificate) else "the reweighted members of "
        members = members if source["weights"] == "new" else ""
        name = source["type"] if source["type"].isprintable() else repr(source["type"])
        subject += f" of {members}this {name}"
    spans = [span(claim), *(f"on {c['class']!r}, {span(c)}" for c in claim.get("per_class", []))]
    return f"With probability at least 1 - {claim['delta']}, {subject} is {'; '.join(spans)}."


def arithmetic_checked(certificate: Json) -> Iterator[str]:
    model = "The model" if is_single(certificate) else "The model, its prior"
    yield f"{model} and the summary are consistent."
    yield "Every share of delta is the one that the format fixes."
    yield f"The theorem {certificate['theorem']} applies, and gives every bound."


def evidence_checked(certificate: Json, shown: Collection[str]) -> Iterator[str]:
    if TREES_RUN in shown and is_single(certificate):
        yield "The described tree was run on the rows' features, and made the predictions."
    elif TREES_RUN in shown:
        yield "The described trees were run on the rows' features, and cast the votes."
    if SUMMARY_ALONE in shown:
        yield "The summary follows from the evidence. Its digests were not recomputed."
    elif "out_of_bag" in certificate["evidence"]:
        yield (
            "The evidence has the stated digest and numbers of out-of-bag rows, and each stated "
            "loss is at least the exact one."
        )
    else:
        yield "The evidence has the stated digests, and the summary follows from it."


def vote_unchecked(certificate: Json, shown: Collection[str]) -> tuple[str, ...]:
    links = (row_links, evidence_links, model_links)
    return (*(line for of in links for line in of(certificate, shown)), *declarations(certificate))


def row_links(certificate: Json, shown: Collection[str]) -> Iterator[str]:
    if SUMMARY not in shown:
        under = "" if is_single(certificate) else " under the certificate's weights and slack"
        yield (
            f"That the summary is what the rows give{under}: "
            "without the evidence, a consistent forgery of the summary cannot be seen."
        )
        return
    noun = "margins" if "kl" in certificate["model"] else evidence_layout(certificate).noun
    order = "the same order"
    if SUMMARY_ALONE in shown and RUN not in shown:
        order = "any order"
        yield (
            "That the evidence has the stated digests: they also cover voters without weight, "
            "which are not described and so cannot be run. Only the summary was checked."
        )
    yield (
        "That these are the very rows that were certified. The certificate does not identify the "
        f"rows themselves: any rows with the same labels and {noun} in {order} would pass, even a "
        "few rows repeated."
    )


def evidence_links(certificate: Json, shown: Collection[str]) -> Iterator[str]:
    model, single = certificate["model"], is_single(certificate)
    if RUN in shown:
        return
    if TREES_RUN in shown:
        trees = "tree is the deployed model" if single else "trees are the deployed model's voters"
        yield f"That the described {trees}, and that it gets its features as the rows have them."
        return
    whose = "the named model, which was not run" if "source" in model else "the deployed model"
    if "kl" in model:
        yield (
            f"That the margins in the evidence are those of the posterior behind {whose}, and are "
            "exact or rounded down."
        )
        yield f"That this posterior's divergence from its prior is at most {model['kl']}."
    else:
        noun = evidence_layout(certificate).noun
        yield f"That the {noun} in the evidence are those of {whose}."
    if "features" in model and single:
        yield "That the described tree is the model, and makes these predictions."
    elif "features" in model:
        yield "That the described trees are the model's voters, and cast these votes."
    if "out_of_bag" in certificate["evidence"] and SUMMARY in shown:
        yield "That the zeros in the evidence mark the rows that each tree really drew."


def model_links(certificate: Json, shown: Collection[str]) -> Iterator[str]:
    model, source = certificate["model"], certificate["model"].get("source", {})
    slack, weights = model["slack"], "the certificate's weights"
    refitted = model["origin"] == "reweighted" or source.get("weights") == "new"
    if source:
        yield from source_links(source, shown)
    if is_single(certificate):
        if source.get("weights") == "new":
            yield "That the named model is deployed as its one member, and not by its own predict."
        return
    if refitted:
        yield "That the deployed model has the certificate's new weights, and not its own."
    elif RUN not in shown and model.get("voters", 1) > 1:
        yield f"That {weights} are the deployed model's own."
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
    rule, single = RULES[certificate["theorem"]], is_single(certificate)
    yield "That the rows are i.i.d. draws from the distribution that the model will meet."
    meaning = rule.seen_by_means or (SINGLE_SEEN_BY if single else SEEN_BY)[assumptions["seen_by"]]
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
        assumed = rule.lower_assumes.replace("voter", "prediction" if single else "voter")
        yield f"For the lower bound, that {assumed}."
