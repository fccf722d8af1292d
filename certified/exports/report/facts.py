"""The rows of the page's tables. Only `digests`, `commands` and `witness` take any certificate."""

import shlex
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

from certified.claims import wording
from certified.claims.contents import Contents, Event, Model, Source
from certified.claims.rules import RULES, hold_out
from certified.core.exact.rounding import to_text

# What each check is for, and its lines.
Commands = Iterator[tuple[str, list[str]]]

WITH_MODEL = (
    "Also recompute the evidence from the saved model and its labelled rows.",
    "--model MODEL --evidence DATA",
)
WITH_ATTACHMENT = ("Also compare an attachment. Repeat the flag for each.", "--attach FILE")

_MOST_NAMES = 12

_VOTES = {
    "hard": "each voter names a class",
    "soft": "each voter spreads its vote over the classes",
    "binary64": "each voter gives a real number",
    "rational": "each voter gives a real number",
}
PRIORS = {
    "uniform": "Uniform over the voters",
    "given": "Given by the certificate's maker, a mass for each voter",
    "code": "A fixed code over all decision trees, which favours small ones",
}
_SEEN_BY = {
    "nobody": "they were held out",
    "weights": "the weights may have used them, but not the voters",
    "model": "the model was trained on them",
}
_SINGLE_SEEN_BY = {
    "nobody": "Declared to be held out",
    "weights": "Declared to have played no part in making the model",
    "model": "The model was trained on them",
}


def share(part: int, whole: int) -> str:
    return wording.percent(Fraction(part, whole))


def counts_errors(certificate: Contents) -> bool:
    return RULES[certificate.rule].family == hold_out.FAMILY


def pinned(certificate: Contents) -> str:
    """All that version 1 hashes of a row."""
    if certificate.model.kl:
        return "margins"
    return "labels and predictions" if wording.is_single_model(certificate) else "labels and votes"


def library_model(source: Source) -> str:
    return f"{source.type}, from {source.library} {source.version}"


def about(certificate: Contents) -> Iterator[tuple[str, str]]:
    single = wording.is_single_model(certificate)
    return _about_single_model(certificate) if single else _about_vote(certificate)


def _about_single_model(certificate: Contents) -> Iterator[tuple[str, str]]:
    source, rule = certificate.model.source, certificate.rule
    yield "Model", library_model(source) if source else "Not named. Only its predictions were given"
    yield "Data set, date", "Not stated. Only a study can state them, under [about]"
    yield "Rows", f"{_rows(certificate)}. {_SINGLE_SEEN_BY[certificate.study.seen_by]}"
    yield "Theorem", f"{rule}: {RULES[rule].words}" if counts_errors(certificate) else rule


def _rows(certificate: Contents) -> str:
    shards = len(certificate.sample.digests)
    return f"{certificate.sample.rows:,}" + (f", in {shards:,} shards" if shards > 1 else "")


def _about_vote(certificate: Contents) -> Iterator[tuple[str, str]]:
    model, sample, source = certificate.model, certificate.sample, certificate.model.source
    if source:
        yield "Model", library_model(source)
    if model.kl:
        divergence = to_text(model.kl.exact, 6, "upper")
        yield "Vote", f"An average over a posterior, at most {divergence} nats from its prior"
    elif model.voters == 1:
        yield "Vote", "One voter"
    else:
        used = f"{len(model.support):,} of {model.voters:,} voters with weight"
        yield "Vote", f"{used}; {_VOTES[sample.kind]}"
    if model.reweighted:
        yield "Weights", "Fitted during certification. The claim is about these, and no others"
    elif source and source.new_weights:
        yield "Weights", "Not the model's own. The claim is not about its own predictions"
    if model.prior and not counts_errors(certificate):
        yield "Prior", PRIORS[model.prior]
    if model.slack.exact:
        allowed = to_text(model.slack.exact, 2, "lower")
        yield "Slack", f"The claim also counts a win by a lead of up to {allowed} as an error"
    seen_by = certificate.study.seen_by
    yield "Rows", _rows(certificate)
    yield "Seen by", f"{seen_by}: {_SEEN_BY[seen_by]}"
    yield "Theorem", f"{certificate.rule}: {RULES[certificate.rule].words}"


def first_names(names: Sequence[str]) -> tuple[Sequence[str], int]:
    """The names to show, and how many more there are."""
    return names[:_MOST_NAMES], max(len(names) - _MOST_NAMES, 0)


def witness(event: Event) -> list[str]:
    prior = [f"{event.witness['prior']} prior"] if "prior" in event.witness else []
    return [*wording.parameters(event.witness), *prior, *wording.strength(event.witness)]


def digests(certificate: Contents) -> Iterator[tuple[str, str | None]]:
    model = certificate.model
    if wording.is_single_model(certificate):
        yield "The certificate's model object", model.digest
    else:
        yield "Posterior" if model.kl else "Weights and prior", model.digest
    yield from model_digests(model)
    shards = certificate.sample.digests
    for number, digest in enumerate(shards, 1):
        yield f"Evidence, shard {number}" if len(shards) > 1 else "Evidence", digest


def model_digests(model: Model) -> Iterator[tuple[str, str]]:
    if model.source and model.source.file:
        yield "Saved model, its bytes", model.source.file
    if model.source and model.source.digest:
        yield "Model, its content", model.source.digest


def attachment_digests(certificate: Contents) -> Iterator[tuple[str, str]]:
    for name, digest, is_model in certificate.attachments:
        yield f"{'Model file' if is_model else 'Attachment'} {name}", digest


def commands(certificate: Contents, file_name: str, bundled: bool) -> Commands:
    if certificate.model.source:
        return checks(file_name, [WITH_MODEL], bundled)
    shards = len(certificate.sample.digests)
    tables = "--evidence SHARD1 --evidence SHARD2 …" if shards > 1 else "--evidence TABLE"
    cells = "predictions" if wording.is_single_model(certificate) else "votes"
    purpose = f"Also recompute the summary from the table of {cells}."
    return checks(file_name, [(purpose, tables)], bundled)


def checks(file_name: str, deeper: Iterable[tuple[str, str]], bundled: bool) -> Commands:
    """The checks of any certificate, around the `deeper` ones: each a purpose and its flags."""
    safe_name = f"./{file_name}" if file_name.startswith("-") else file_name
    file = shlex.quote(safe_name) if safe_name.isprintable() else "CERTIFICATE"
    check = f"certified verify {file}"
    if bundled:
        yield "Check the whole folder, as verify.py does.", ["certified verify ."]
    yield (
        "Redo the arithmetic. The digest that it prints must be the one above.",
        [f"{check} --json"],
    )
    for purpose, flags in deeper:
        yield purpose, [f"{check} {flags}"]
    if not bundled:  # it would replace the bundle's own verify.py
        yield (
            "Or take the verifier as one file that you can read, and run it on a bare Python.",
            ["certified verify --standalone verify.py", f"python -I -S verify.py {file}"],
        )
