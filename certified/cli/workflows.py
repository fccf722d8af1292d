"""From the command's files to a workflow, for a model that saw its rows."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from certified.claims.options import read_workflow
from certified.cli.flags import Reading, Routes, Voting
from certified.cli.sources import loaded_model, table_vote, vectors_of
from certified.data.columns.files import file_rows
from certified.data.readers.source import Source
from certified.errors import InputError
from certified.pipeline.workflows import gibbs
from certified.pipeline.workflows.carrying import read_base
from certified.pipeline.workflows.compression import coded, read_compression
from certified.pipeline.workflows.proving import Worked
from certified.pipeline.workflows.steps import differences


def measure_workflow(
    paths: Sequence[Path],
    options: Mapping[str, Any],
    routes: Routes,
    voting: Voting,
    reading: Reading,
    model: Path | None,
    allow_pickle: bool,
) -> Worked:
    """`model` is a file that can be run."""
    given = [
        f"--{name.replace('_', '-')}" for name, x in vars(routes).items() if x and name != "old"
    ]
    asked, *others = given[: 1 if given == ["--gibbs", "--losses"] else None] or [
        "--seen-by selection"
    ]
    allowed = {"--classes"} if model else set[str]()
    if routes.gibbs or routes.losses:
        allowed = {"--weights", "--prior"} | (set() if routes.losses else {"--classes"})
    runs_none = routes.gibbs or routes.losses or routes.carry_over
    others += sorted({*voting.given()} - allowed) + ["--model"] * bool(model and runs_none)
    if others:
        raise InputError(f"{asked} does not go with {others[0]}")
    if routes.old and not routes.carry_over:
        raise InputError("--old goes with --carry-over")
    if len(paths) > 1:
        raise InputError(f"with {asked}, give the rows as one file")
    if routes.gibbs or routes.losses:
        return _gibbs(paths[0], options, asked, routes.losses, voting, reading)
    if model:
        return _of_model(paths[0], options, routes, voting, reading, model, allow_pickle)
    if not (routes.carry_over or routes.compressed or routes.bits):
        raise InputError(
            f"{asked} needs --model with a fitted model that can be run here"
            + ", or a --study with a list of [candidates]" * (not routes.unlabelled)
        )
    return _of_columns(paths[0], dict(options), asked, routes, reading)


def _gibbs(
    path: Path,
    options: Mapping[str, Any],
    asked: str,
    losses: bool,
    voting: Voting,
    reading: Reading,
) -> Worked:
    study = read_workflow({**options, "label": None}, asked, *gibbs.SEEN_BY)
    if not losses:
        return gibbs.gibbs_of_votes(table_vote(path, voting, reading), study)
    rows = file_rows(Source(path), gibbs.FIRST_LOSS * (path.suffix == ".npy"), reading.options())
    names = gibbs.loss_columns(rows, reading.ignore or ())
    weights, prior = vectors_of(voting, None if rows.is_array else names, reading.options())
    return gibbs.gibbs_of_losses(rows, names, weights, prior, study)


def _of_model(
    path: Path,
    options: Mapping[str, Any],
    routes: Routes,
    voting: Voting,
    reading: Reading,
    model: Path,
    allow_pickle: bool,
) -> Worked:
    from certified.models.features import read_rows, read_unlabelled
    from certified.models.workflows.routes import Route

    route = Route(routes.unlabelled, routes.compressed, routes.bits)
    study, (loaded, file) = (
        route.study({**options, "label": None}),
        loaded_model([path], model, allow_pickle),
    )
    assert study
    rows, labels = read_rows(loaded, path, reading.options())
    if routes.unlabelled:
        route = Route(read_unlabelled(loaded, routes.unlabelled, reading.options()))
    return route.measure(loaded.model, rows, labels, study, voting.class_names(), file)


def _of_columns(
    path: Path, options: dict[str, Any], asked: str, routes: Routes, reading: Reading
) -> Worked:
    label, prediction = (options.pop(name, name) for name in ("label", "prediction"))
    if routes.carry_over:
        # The declaration is in the route itself, so it need not be repeated.
        read_workflow({"seen_by": "nobody"} | options, asked, "nobody")
        _, study, workflow = read_base(routes.carry_over, options.get("delta"), redrawn=False)
        columns = routes.old or "old", prediction
        step, sample = differences(path, columns, reading.options(), labelled=False)
        return Worked(study, workflow, [step], sample)
    study = read_workflow(options, asked, "model")
    compression, files = read_compression(routes.compressed, routes.bits)
    step, sample = differences(path, (label, prediction), reading.options(), labelled=True)
    return Worked(study, compression, [coded(step, compression.bits)], sample, files=files)
