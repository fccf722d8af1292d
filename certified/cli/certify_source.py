"""Choosing the route for `certified certify`: a table, summaries of shards, or a saved model."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from certified.api import measure_table
from certified.certificate.certificate import Certificate
from certified.cli.claim_flags import read_per_voter, split_classes
from certified.errors import InputError
from certified.pipeline.issuing import issue
from certified.readers import ReadOptions, read_table, read_vector
from certified.settings import read_settings
from certified.shards import are_summaries, certify_summary_files


@dataclass(frozen=True)
class Source:
    """The files, and the flags that say what is in them."""

    paths: list[Path]
    reading: ReadOptions
    weights: Path | None
    prior: Path | None
    classes: str | None
    range: str | None
    slack: str
    model: Path | None
    allow_pickle: bool


def certify_source(
    source: Source, seen_by: str | None, options: dict[str, Any]
) -> tuple[Certificate, tuple[str, ...] | None]:
    """The certificate, and the voters' names if they have any."""
    if source.model:
        return _certify_model(source, source.model, seen_by, options), None
    settings, classes = read_settings(seen_by, **options), split_classes(source.classes)
    if are_summaries(source.paths):
        return certify_summary_files(
            source.paths,
            settings,
            source.reading,
            weights=source.weights,
            prior=source.prior,
            classes=classes,
            range=source.range,
            slack=source.slack,
        )
    table = read_table(source.paths[0], source.reading)
    weights = read_per_voter(source.weights, "weights", table, source.reading)
    prior = read_per_voter(source.prior, "prior", table, source.reading)
    certificate = issue(
        measure_table(table, settings, weights, prior, classes, source.range, source.slack),
        settings,
    )
    return certificate, table.names


def _certify_model(
    source: Source, model: Path, seen_by: str | None, options: dict[str, Any]
) -> Certificate:
    from certified.cli.certify_model import certify_saved_model

    if len(source.paths) > 1:
        raise InputError("with --model, give one file of features and labels")
    unwanted = {"--prior": source.prior, "--range": source.range, "--slack": source.slack != "0"}
    for flag, given in unwanted.items():
        if given:
            raise InputError(f"{flag} cannot be used with --model, as the model itself fixes it")
    return certify_saved_model(
        source.paths[0],
        model,
        seen_by=seen_by,
        reading=source.reading,
        classes=source.classes,
        allow_pickle=source.allow_pickle,
        weights=source.weights and read_vector(source.weights, "weights", None, source.reading),
        **options,
    )
