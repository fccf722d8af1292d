"""A workflow's claim in words, and what must be true for it and was not checked."""

from collections.abc import Collection, Iterator

from .assumptions import readings_and_files
from .basics import Json
from .links import RUN, SUMMARY, source_links
from .wording import quoted
from .workflows import is_drawn


def workflow_sentence(certificate: Json) -> str:
    model, upper = certificate.get("model"), certificate["claims"][:1] or [{"upper": "1"}]
    subject = f"the true error of this {quoted(model['type'])}" if model else "the true error"
    if is_drawn(certificate):
        subject = (
            "the mean loss of a predictor that is drawn from the posterior afresh for each row"
        )
    return (
        f"With probability at least 1 - {certificate['delta']}, {subject} is at most "
        f"{upper[0]['upper']}."
    )


def workflow_unchecked(certificate: Json, shown: Collection[str]) -> Iterator[str]:
    evidence, route = certificate["evidence"], certificate["workflow"]["route"]
    if SUMMARY not in shown:
        also = " and the divergence" if route == "gaussian" else ""
        yield (
            f"That the counts{also} are what the tables give: without the evidence, a consistent "
            "forgery of them cannot be seen."
        )
    if "features" not in evidence and route != "gaussian":
        yield (
            "That these are the very rows that were certified. The certificate pins no features, "
            "so any rows with the same cells would pass, even a few rows repeated."
        )
    if route == "gaussian":  # only for: gaussian
        yield "That the sampled losses are those of independent draws of the weights and the rows."
        yield f"That those rows number {evidence['rows']:,}: no table holds them."
    if "model" not in certificate:
        yield "That the predictions or losses are those of what is deployed, row by row."
    elif route != "gaussian":
        if RUN not in shown:
            yield "That the predictions are what the named model gives on the stated features."
        yield from source_links(certificate["model"], shown)
    yield from readings_and_files(certificate, shown)
    yield "That all rows are i.i.d. draws from what the model will meet, and any labels are true."
    yield from route_declarations(certificate)
    yield (
        "That delta, the route and the rows were not picked after seeing the bound that they give."
    )


def route_declarations(certificate: Json) -> Iterator[str]:
    own = certificate["workflow"]
    if own["route"] == "selection":  # only for: selection
        chose = [f"one of {own['models']} models, which are all that were tried"] * (
            own["models"] > 1
        )
        chose += [f"the number of rounds, which is {own.get('rounds')}"] * ("rounds" in own)
        yield (
            f"That these rows chose nothing but {' and '.join(chose) or 'this model'}. They "
            "trained no model, and tuned no setting or preprocessing."
        )
    if own["route"] == "compression":  # only for: compression
        yield (
            f"That a decoder which was fixed without these rows rebuilds the model, with all its "
            f"preprocessing and its classes, from {own['bits']} bits and nothing else."
        )
    if own["route"] == "twin":  # only for: twin
        yield (
            "That the twin's predictions are those of one model, whose recipe, settings and "
            "features were fixed without the labelled rows, and which was fitted without those "
            "held out."
        )
    if own["route"] in ("twin", "carry-over"):
        yield "That the unlabelled rows played no part in making or choosing either model."
    if own["route"] == "carry-over":  # only for: carry-over
        yield "That the old predictions are those of the model that the base is about."
        if is_drawn(certificate["base"]):
            yield "That each came from a draw of its own, and that the base's loss is the error."
    if own["route"] == "gibbs":  # only for: gibbs
        covered = "could have been grown" if certificate["seen_by"] == "model" else "was considered"
        yield (
            "That the loss, in [0, 1] on every input, and the prior were fixed without these rows. "
            f"It covers every voter that {covered}, and gives no voter's mass to two columns."
        )
    if own["route"] == "gaussian":  # only for: gaussian
        yield (
            f"That each prior of {own['priors']}, the loss, in [0, 1] on every input, and all of "
            f"the network but its random weights saw at most the {own['prior_rows']} rows left out."
        )
        yield f"That the number of attempts on these rows is at most {own['attempts']}."
        if own["method"] == "gaffke":
            yield "That Gaffke's bound is valid: the theorem is cited, and not proved here."
