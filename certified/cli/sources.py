"""From the command's files to a measurement: a table, summaries of shards, or a saved model."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from certified.claims.contents import Contents
from certified.claims.options import asks_questions, read_questions
from certified.claims.study import Study
from certified.cli.flags import Reading, Voting
from certified.core.exact.numbers import larger_reading
from certified.data.evidence.classes import read_classes
from certified.data.evidence.summarise import read_slack
from certified.data.evidence.weights import read_weights
from certified.data.readers.options import ReadOptions
from certified.data.readers.tables import (
    holds_no_votes,
    is_json_object,
    is_summary,
    read_table,
    table_source,
)
from certified.data.readers.vectors import read_vector
from certified.data.sheets import Sheets
from certified.errors import InputError
from certified.pipeline.measurement import Measurement
from certified.pipeline.shards.api import load_merged, measure_shard
from certified.pipeline.tables import TableVote, measure_table

if TYPE_CHECKING:
    from certified.pipeline.studies.tallies import Tallies


def measure(paths: Sequence[Path], voting: Voting, reading: Reading, study: Study) -> Measurement:
    if are_summaries(paths):
        return _measure_summaries(paths, voting, reading.options(), study)
    return measure_table(table_vote(paths[0], voting, reading), study)


def table_vote(path: Path, voting: Voting, reading: Reading) -> TableVote:
    options, classes = reading.options(real=bool(voting.range)), voting.class_names()
    table = read_table(path, options)
    weights, prior = vectors_of(voting, table.names, options)
    return TableVote(table, weights, prior, classes, voting.range, voting.slack)


def vectors_of(voting: Voting, names: Sequence[str] | None, options: ReadOptions) -> list[Any]:
    """The weights and the prior, or None for each that is not given."""
    files = {"weights": voting.weights, "prior": voting.prior}
    return [file and read_vector(file, what, names, options) for what, file in files.items()]


def measure_saved_model(
    paths: Sequence[Path], voting: Voting, reading: Reading, study: Study, model: Path, pickle: bool
) -> Measurement:
    from certified.models.features import read_rows
    from certified.models.routes import measure_model

    for flag in sorted({*voting.given()} - {"--weights", "--classes"}):
        raise InputError(f"{flag} cannot be used with --model, as the model itself fixes it")
    options = reading.options()
    weights = voting.weights and read_vector(voting.weights, "weights", None, options)
    loaded, file = loaded_model(paths, model, pickle)
    rows, labels = read_rows(loaded, paths[0], options)
    return measure_model(loaded.model, rows, labels, study, voting.class_names(), weights, file)


def loaded_model(paths: Sequence[Path], model: Path, pickle: bool) -> tuple[Any, str]:
    """The fitted model, and the digest of its file."""
    from certified.models.adapters.fitted import fitted
    from certified.models.adapters.saved import load_model, read_bytes

    if len(paths) > 1:
        raise InputError("with --model, give one file of features and labels")
    content = read_bytes(model)
    return fitted(load_model(content, model, pickle)), hashlib.sha256(content).hexdigest()


def study_for(
    paths: Sequence[Path], options: Mapping[str, Any], voting: Voting, asked: bool
) -> Study | None:
    """None for the true error of a vote. Some files hold no votes, and so can only be studied."""
    summary = is_summary(paths[0], "2")
    if not (asked or summary or asks_questions(options) or any(map(holds_no_votes, paths))):
        return None
    for flag in sorted({*voting.given()} - {"--classes"}):
        raise InputError(f"{flag} is for a table of votes, and does not go with a study")
    if summary and not options.keys() & {"study", "claims"}:
        from certified.pipeline.studies.shards import StudyShard

        return read_questions({**options, "study": StudyShard.load(paths[0]).study})
    return read_questions(options)


def tallies_of(
    paths: Sequence[Path],
    labels: Path | None,
    voting: Voting,
    reading: Reading,
    study: Study,
    twice: bool = False,
) -> tuple["Tallies", Sheets]:
    from certified.pipeline.studies.sources import measure_data

    if voting.classes is not None:
        raise InputError("--classes names a model's outputs, so with a study it needs --model")
    return measure_data(study, paths, labels, reading.options(), twice)


def study_saved_model(
    paths: Sequence[Path], voting: Voting, reading: Reading, study: Study, model: Path, pickle: bool
) -> tuple[Contents, Sheets]:
    from certified.models.studies import study_of_saved_model

    loaded, file = loaded_model(paths, model, pickle)
    options, classes = reading.options(), voting.class_names()
    return study_of_saved_model(loaded, paths[0], options, study, classes, file)


def is_foreign_model(model: Path | None) -> bool:
    if model is None:
        return False
    from certified.models.adapters.saved import is_foreign

    return is_foreign(model)


def are_summaries(files: Sequence[Path]) -> bool:
    """True if all the files are summaries, and False for one table. Anything else is refused."""
    tables = [file for file in files if not is_json_object(file)]
    if tables and len(files) > 1:
        # A file that is no table either has a cause of its own.
        table_source(tables[0])
        raise InputError(
            f"{tables[0]} is not a summary, and only summaries can be given several at a time. "
            "If the files hold different rows, run `certified summarize` on each, or give a "
            "--claim. If one has the labels, give that with --labels and --id"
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
