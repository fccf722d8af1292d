"""The tables of a workflow that was certified before, from whatever holds them now."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from certified.claims.contents import Contents, Event
from certified.claims.workflows import Gibbs
from certified.core.statistics import Count
from certified.data.columns.files import file_rows
from certified.data.columns.frames import frame_rows
from certified.data.columns.rows import LABEL, Batch, Need, Rows, read
from certified.data.evidence.coding import find_coding
from certified.data.partitions import table_of
from certified.data.readers.messages import listed
from certified.data.readers.options import ReadOptions
from certified.data.readers.source import Source
from certified.data.readers.tables import read_table
from certified.data.sheets import Sheet
from certified.errors import InputError
from certified.pipeline.workflows.gibbs import vote_batches
from certified.pipeline.workflows.steps import sheets_of


def workflow_sheets(
    certificate: Contents, tables: Sequence[Any], labels: Any, options: ReadOptions
) -> Iterator[Sheet]:
    """Each table is a file, a frame or an array. Only votes in memory have their `labels` apart."""
    for table in tables:
        origin = os.fspath(table) if isinstance(table, str | os.PathLike) else ""
        if certificate.workflow == Gibbs("error") and not _is_plain_copy(
            certificate, origin, options
        ):
            yield from _votes(certificate, table, labels, options, origin)
            continue
        if labels is not None:
            raise InputError("give one table that has the labels too, or the model with X and y")
        event, rows = _event_of(certificate, table, options, origin)
        batches = partial(_batches, rows, _needs(certificate, event))
        yield from sheets_of(event.columns, batches, origin)


def _is_plain_copy(certificate: Contents, file: str, options: ReadOptions) -> bool:
    """Whether it names the voters that have weight. Otherwise it must have all, in their order."""
    if not file or (source := Source(file)).format == "npz":
        return False
    needs = _needs(certificate, certificate.events[0])
    rows = file_rows(source, needs, options)
    return all(rows.has(need.column) for need in needs)


def _votes(
    certificate: Contents, votes: Any, labels: Any, options: ReadOptions, file: str
) -> Iterator[Sheet]:
    columns, model = certificate.events[0].columns, certificate.model
    table = read_table(file, options) if file else table_of(votes, labels)
    if table.voters != model.voters:
        raise InputError(f"there are {table.voters:,} voters, and {model.voters:,} were certified")
    support = [voter.column for voter in model.support]
    batches = partial(vote_batches, table, find_coding(table), support, columns[1:])
    return sheets_of(columns, batches, file)


def _needs(certificate: Contents, event: Event) -> list[Need]:
    is_named = isinstance(event.sample, Count) or certificate.workflow == Gibbs("error")
    keys = [LABEL, *event.columns[1:]] if is_named else event.columns
    return [
        Need(k, c, not is_named, "the certificate")
        for k, c in zip(keys, event.columns, strict=True)
    ]


def _event_of(
    certificate: Contents, table: Any, options: ReadOptions, file: str
) -> tuple[Event, Rows]:
    for event in certificate.events:
        needs = _needs(certificate, event)
        rows = (
            file_rows(Source(file), needs, options)
            if file
            else frame_rows(table, "the table", needs)
        )
        if all(rows.has(column) for column in event.columns):
            return event, rows
    wanted = " or ".join(listed(event.columns) for event in certificate.events)
    raise InputError(
        f"{file or 'the table'} must have the columns {wanted}, as a bundle's tables do"
    )


def _batches(rows: Rows, needs: Sequence[Need]) -> Iterator[Batch]:
    return (batch for batch, _ in read(rows, needs))
