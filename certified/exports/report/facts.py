"""The rows of the page's tables. Only `digests`, `commands` and `witness` take any certificate."""

import shlex
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

from certified.claims import wording
from certified.claims.contents import Contents, Event, Model
from certified.claims.rules import RULES, hold_out
from certified.core.exact.rounding import to_text

WITH_MODEL = (
    "Also recompute the evidence from the saved model and its labelled rows.",
    "--model MODEL --evidence DATA",
)

_MOST_NAMES = 12

_VOTES = {
    "hard": "each voter names a class",
    "soft": "each voter spreads its vote over the classes",
    "binary64": "each voter gives a real number",
    "rational": "each voter gives a real number",
}
_PRIORS = {
    "uniform": "Uniform over the voters",
    "given": "Given by the certificate's maker, a mass for each voter",
    "code": "A fixed code over all decision trees, which favours small ones",
}
_SEEN_BY = {
    "nobody": "they were held out",
    "weights": "the weights may have used them, but not the voters",
    "model": "the model was trained on them",
}


def share(part: int, whole: int) -> str:
    return wording.percent(Fraction(part, whole))


def counts_errors(certificate: Contents) -> bool:
    return RULES[certificate.rule].family == hold_out.FAMILY


def about(certificate: Contents) -> Iterator[tuple[str, str]]:
    model, sample, source = certificate.model, certificate.sample, certificate.model.source
    if source:
        yield "Model", f"{source.type}, from {source.library} {source.version}"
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
        yield "Prior", _PRIORS[model.prior]
    if model.slack.exact:
        allowed = to_text(model.slack.exact, 2, "lower")
        yield "Slack", f"The claim also counts a win by a lead of up to {allowed} as an error"
    seen_by, shards = certificate.study.seen_by, len(sample.digests)
    yield "Rows", f"{sample.rows:,}" + (f", in {shards:,} shards" if shards > 1 else "")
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


def commands(certificate: Contents, file_name: str) -> Iterator[tuple[str, list[str]]]:
    """What each check is for, and its lines."""
    if certificate.model.source:
        return checks(file_name, [WITH_MODEL])
    shards = len(certificate.sample.digests)
    tables = "--evidence SHARD1 --evidence SHARD2 …" if shards > 1 else "--evidence TABLE"
    return checks(file_name, [("Also recompute the summary from the table of votes.", tables)])


def checks(file_name: str, deeper: Iterable[tuple[str, str]]) -> Iterator[tuple[str, list[str]]]:
    """The checks of any certificate, around the `deeper` ones: each a purpose and its flags."""
    safe_name = f"./{file_name}" if file_name.startswith("-") else file_name
    file = shlex.quote(safe_name) if safe_name.isprintable() else "CERTIFICATE"
    check = f"certified verify {file}"
    yield (
        "Redo the arithmetic. The digest that it prints must be the one above.",
        [f"{check} --json"],
    )
    for purpose, flags in deeper:
        yield purpose, [f"{check} {flags}"]
    yield (
        "Or take the verifier as one file that you can read, and run it on a bare Python.",
        ["certified verify --standalone verify.py", f"python -I -S verify.py {file}"],
    )
