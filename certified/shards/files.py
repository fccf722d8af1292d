"""Shards from the command line, where weights and priors are files too."""

from collections.abc import Sequence
from pathlib import Path

from certified.certificate.certificate import Certificate
from certified.claims.study import Study
from certified.errors import InputError
from certified.evidence.classes import read_classes
from certified.evidence.summarise import read_slack
from certified.evidence.weights import read_weights
from certified.exact.numbers import larger_reading
from certified.readers import ReadOptions, read_vector
from certified.readers.source import Source
from certified.readers.tables import json_kind, table_source
from certified.shards.api import certify_whole, load_merged

# Byte-order marks, the zero bytes of UTF-16, and white space.
_PADDING = b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"


def are_summaries(files: Sequence[Path]) -> bool:
    """True if all the files are summaries, and False for one table. Anything else is refused."""
    tables = [file for file in files if not _is_json_object(file)]
    if tables and len(files) > 1:
        # A file that is no table either has a cause of its own.
        table_source(tables[0])
        raise InputError(
            f"{tables[0]} is not a summary, and only summaries can be given several at a time. "
            "If the files hold different rows, run `certified summarize` on each. If one has the "
            "predictions and another the labels, join them into one table by their id"
        )
    return not tables


def _is_json_object(file: Path) -> bool:
    try:
        # A pipe can be read only once, so it is left to the reader of tables.
        if not file.is_file():
            return False
        with file.open("rb") as stream:
            opens = stream.read(256).lstrip(_PADDING).startswith(b"{")
        return opens and json_kind(Source(file)) != "JSON Lines"
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror or error}") from error


def certify_summary_files(
    files: Sequence[Path],
    settings: Study,
    reading: ReadOptions,
    *,
    weights: Path | None = None,
    prior: Path | None = None,
    classes: Sequence[str] | None = None,
    range: object = None,
    slack: object = 0,
) -> tuple[Certificate, tuple[str, ...] | None]:
    """The certificate and the voters' names.

    The summaries already fix the weights, classes, range and slack; any given must agree.
    """
    if settings.fit_weights:
        raise InputError("--fit-weights needs the rows, and a summary holds none")
    whole = load_merged(files, same_prior=prior is None)
    evidence, names = whole._evidence, whole._names
    coding, real = evidence.coding, evidence.coding.range is not None
    if weights is not None:
        values = read_vector(weights, "weights", names, reading)
        _agree("weights", read_weights(values, evidence.weights.voters), evidence.weights)
    if classes is not None:
        declared = read_classes(classes, real=real)
        _agree("classes", declared if real else tuple(sorted(declared)), coding.classes)
    if range is not None:
        _agree("range", larger_reading(range, "range"), coding.range)
    if slack is not None and read_slack(slack):
        _agree("slack", read_slack(slack), evidence.slack)
    masses = prior and read_vector(prior, "prior", names, reading)
    return certify_whole(whole, settings, masses), names


def _agree(flag: str, given: object, summarised: object) -> None:
    if given != summarised:
        raise InputError(
            f"--{flag} is not what the shards were summarised with; leave it out, or give it to "
            "`certified summarize` for every shard"
        )
