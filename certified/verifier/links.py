"""The links from the arithmetic to the deployed model that a run can show."""

from collections.abc import Collection, Iterator

from .basics import Json

FROM_SUMMARY = "the claim follows from the certificate's summary and assumptions"
FROM_EVIDENCE = "the claim follows from the evidence and the certificate's assumptions"

# What can be shown beyond the arithmetic. The last two need the model's library, so never here.
# An attachment that was matched is shown by its digest.
SUMMARY = "the summary follows from the evidence"
FEATURES = "the features have the digest evidence.features"
COMMITTED = "the study is the one that was given"
BYTES = "the saved model has the digest source.file"
CONTENT = "the saved model has the digest, type and classes of source"
RUN = "on the rows, the saved model gives the evidence, the voters, their weights and the slack"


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
