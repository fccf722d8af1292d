"""From the command's files to a measurement: a table, summaries of shards, or a saved model."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from certified.claims.study import Study
from certified.cli.flags import Reading, Voting
from certified.core.exact.numbers import larger_reading
from certified.data.evidence.classes import read_classes
from certified.data.evidence.summarise import read_slack
from certified.data.evidence.weights import read_weights
from certified.data.readers.options import ReadOptions
from certified.data.readers.tables import is_json_object, read_table, table_source
from certified.data.readers.vectors import read_vector
from certified.errors import InputError
from certified.pipeline.measurement import Measurement
from certified.pipeline.shards.api import load_merged, measure_shard
from certified.pipeline.tables import TableVote, measure_table


def measure(paths: Sequence[Path], voting: Voting, reading: Reading, study: Study) -> Measurement:
    if are_summaries(paths):
        return _measure_summaries(paths, voting, reading.options(), study)
    return measure_table(table_vote(paths[0], voting, reading), study)


def table_vote(path: Path, voting: Voting, reading: Reading) -> TableVote:
    options, classes = reading.options(real=bool(voting.range)), voting.class_names()
    table = read_table(path, options)
    weights, prior = (
        file and read_vector(file, what, table.names, options)
        for what, file in (("weights", voting.weights), ("prior", voting.prior))
    )
    return TableVote(table, weights, prior, classes, voting.range, voting.slack)


def measure_saved_model(
    paths: Sequence[Path], voting: Voting, reading: Reading, study: Study, model: Path, pickle: bool
) -> Measurement:
    from certified.models.adapters.fitted import fitted
    from certified.models.adapters.saved import load_model, read_bytes
    from certified.models.features import read_rows
    from certified.models.routes import measure_model

    if len(paths) > 1:
        raise InputError("with --model, give one file of features and labels")
    for flag in sorted({*voting.given()} - {"--weights", "--classes"}):
        raise InputError(f"{flag} cannot be used with --model, as the model itself fixes it")
    options, content = reading.options(), read_bytes(model)
    weights = voting.weights and read_vector(voting.weights, "weights", None, options)
    loaded = fitted(load_model(content, model, pickle))
    rows, labels = read_rows(loaded, paths[0], options)
    file = hashlib.sha256(content).hexdigest()
    return measure_model(loaded.model, rows, labels, study, voting.class_names(), weights, file)


def are_summaries(files: Sequence[Path]) -> bool:
    """True if all the files are summaries, and False for one table. Anything else is refused."""
    tables = [file for file in files if not is_json_object(file)]
    if tables and len(files) > 1:
        # A file that is no table either has a cause of its own.
        table_source(tables[0])
        raise InputError(
            f"{tables[0]} is not a summary, and only summaries can be given several at a time. "
            "If the files hold different rows, run `certified summarize` on each. If one has the "
            "predictions and another the labels, join them into one table by their id"
        )
    return not tables


def _measure_summaries(
    files: Sequence[Path], voting: Voting, options: ReadOptions, study: Study
) -> Measurement:
    """The summaries already fix the weights, classes, range and slack; any given must agree."""
    if study.fit_weights:
        raise InputError("--fit-weights needs the rows, and a summary holds none")
    whole = load_merged(files, same_prior=voting.prior is None)
    evidence, names = whole._evidence, whole._names
    coding, real = evidence.coding, evidence.coding.range is not None
    if voting.weights is not None:
        values = read_vector(voting.weights, "weights", names, options)
        _agree("weights", read_weights(values, evidence.weights.voters), evidence.weights)
    if voting.classes is not None:
        declared = read_classes(voting.class_names(), real=real)
        _agree("classes", declared if real else tuple(sorted(declared)), coding.classes)
    if voting.range is not None:
        _agree("range", larger_reading(voting.range, "range"), coding.range)
    if slack := read_slack(voting.slack):
        _agree("slack", slack, evidence.slack)
    return measure_shard(whole, voting.prior and read_vector(voting.prior, "prior", names, options))


def _agree(flag: str, given: object, summarised: object) -> None:
    if given != summarised:
        raise InputError(
            f"--{flag} is not what the shards were summarised with; leave it out, or give it to "
            "`certified summarize` for every shard"
        )
