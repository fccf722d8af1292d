"""The flags that describe a vote and its claim, shared by the commands that take a table."""

import csv
from pathlib import Path
from typing import Annotated, Any

import typer

from certified.cli.percentages import without_percent
from certified.errors import InputError
from certified.evidence.table import Table
from certified.readers import ReadOptions, read_vector

_VOTE = "The vote"

SeenBy = Annotated[
    str | None,
    typer.Option(
        "--seen-by",
        metavar="nobody|weights|model",
        help="Required: who saw these rows. nobody: they were held out. weights: the voters were "
        "fixed beforehand, and every candidate has a column. model: the voters were grown on them.",
    ),
]
Delta = Annotated[
    str,
    typer.Option(
        "--delta",
        metavar="δ",
        help="The probability that the claim fails.",
        callback=lambda text: without_percent(text, "--delta"),
    ),
]
WeightsFile = Annotated[
    Path | None,
    typer.Option(
        "--weights",
        metavar="FILE",
        help="One weight per voter, on any scale. Default: those in the table, or equal ones.",
        rich_help_panel=_VOTE,
    ),
]
PriorFile = Annotated[
    Path | None,
    typer.Option(
        "--prior",
        metavar="FILE",
        help="One mass per voter, fixed before the rows were seen. Default: the one in the table, "
        "or uniform.",
        rich_help_panel=_VOTE,
    ),
]
Classes = Annotated[
    str | None,
    typer.Option(
        "--classes",
        metavar="A,B,…",
        help="All the classes, where the table leaves doubt. With --range: the negative, then the "
        "positive. With --model: the labels that its outputs 0, 1, … stand for.",
        rich_help_panel=_VOTE,
    ),
]
Range = Annotated[
    str | None,
    typer.Option(
        "--range",
        metavar="A",
        help="The votes are real outputs that lie in [-A, A] on every input.",
        rich_help_panel=_VOTE,
    ),
]
Slack = Annotated[
    str,
    typer.Option(
        "--slack",
        metavar="η",
        help="How far the deployed model's margin can be from the exact one, on any input.",
        rich_help_panel=_VOTE,
    ),
]


def split_classes(classes: str | None) -> list[str] | None:
    """The names in a --classes flag. One that holds a comma is quoted as in CSV."""

    if classes is None:
        return None
    try:
        return next(csv.reader([classes], skipinitialspace=True), [])
    except csv.Error as error:
        raise InputError(f"--classes is not a list of names: {error}") from None


def read_per_voter(path: Path | None, what: str, table: Table, reading: ReadOptions) -> Any:
    """The values of --weights or --prior in the order of the table's columns, if it was given."""
    return None if path is None else read_vector(path, what, table.names, reading)
