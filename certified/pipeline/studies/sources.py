"""Whatever holds a study's rows: files, folders, frames, Dask's partitions, or their summaries."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from certified.claims.study import Study
from certified.data.columns.files import parts_at
from certified.data.columns.frames import frame_rows
from certified.data.columns.rows import Need, Rows
from certified.data.evidence.dependence import warn_of_index
from certified.data.evidence.table import check_same_order
from certified.data.partitions import is_dask, refuse_misread_files
from certified.data.readers.options import DEFAULTS, ReadOptions
from certified.data.readers.tables import is_summary
from certified.data.sheets import Sheets
from certified.errors import InputError
from certified.pipeline.studies.measuring import measure
from certified.pipeline.studies.needs import Reader, label_needs, needs_of
from certified.pipeline.studies.plain import study_sheets
from certified.pipeline.studies.shards import StudyShard
from certified.pipeline.studies.tallies import Tallies
from certified.system.caller import option
from certified.system.extras import require


def measure_data(
    study: Study, data: Any, labels: Any, options: ReadOptions = DEFAULTS, twice: bool = False
) -> tuple[Tallies, Sheets]:
    """Only with `twice` do the sheets have the rows, as a pipe must then be kept for them."""
    if shards := shards_among(data):
        if labels is not None:
            raise InputError(f"summaries already hold their labels; leave out {option('labels')}")
        return _merged(study, shards), tuple
    if is_dask(data) and labels is None:
        tallies, again = _measure_dask(study, data), partial(reader_of, study, data, None, options)
    else:
        reader = reader_of(study, data, labels, options, list if twice else iter)
        tallies, again = measure(study, reader), partial(reader.again)
    return tallies, (lambda: study_sheets(study, again())) if twice else tuple


def sheets_of(study: Study, data: Any, labels: Any, options: ReadOptions) -> Sheets:
    """The rows of a study that was certified before. `options` may name another label column."""
    columns = study.columns
    if options.label != DEFAULTS.label:
        columns = replace(columns, label=options.label)
    reader = reader_of(replace(study, columns=columns), data, labels, options)
    return partial(study_sheets, study, reader)


def reader_of(
    study: Study,
    data: Any,
    labels: Any,
    options: ReadOptions,
    hold: Callable[[Iterator[Rows]], Iterable[Rows]] = iter,
) -> Reader:
    if not (study.columns.id or study.columns.unit or is_dask(data)):
        warn_of_index(data)
    if labels is None:
        return Reader(study, hold(_parts(data, "the data", needs_of(study), options)))
    if not (wanted := label_needs(study)):
        raise InputError(f"no claim reads the labels; leave out {option('labels')}")
    data, labels = _with_ids(study, data, needs_of(study)), _with_ids(study, labels, wanted)
    others = list(_parts(labels, "the labels", wanted, options))
    if not study.columns.id or others[0].is_array:
        if is_dask(data) or is_dask(labels):
            raise InputError(
                f"Dask may order two collections differently, so join them on {option('id')}, or "
                "put the labels in a column of the frame"
            )
        check_same_order(data, labels, "the data and the labels")
    return Reader(study, hold(_parts(data, "the data", needs_of(study), options)), others)


def _with_ids(study: Study, values: Any, needs: Sequence[Need]) -> Any:
    """A pandas Series that is indexed by the study's id becomes a frame, to be joined on it."""
    is_series = hasattr(values, "iloc") and values.ndim == 1 and not is_dask(values)
    has_ids = is_series and study.columns.id and values.index.name == study.columns.id
    return values.to_frame(needs[0].column) if has_ids else values


def shards_among(data: Any) -> list[StudyShard]:
    """Empty unless the data is one summary or a list of them."""
    given = _several(data)
    found = [isinstance(x, StudyShard) or (_is_path(x) and is_summary(Path(x))) for x in given]
    if any(found) and not all(found):
        raise InputError("give either rows or their summaries, and not some of each")
    loaded = (x if isinstance(x, StudyShard) else StudyShard.load(x) for x in given if any(found))
    return list(loaded)


def _merged(study: Study, shards: Sequence[StudyShard]) -> Tallies:
    whole = Tallies()
    for place, shard in enumerate(shards, 1):
        if shard.study != study:
            raise InputError(
                f"summary {place} was made for another study ({shard.study.digest[:12]}…, and not "
                f"{study.digest[:12]}…). Summarise every shard with the same one"
            )
        whole.merge(shard._tallies)
    return whole


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def _several(data: Any) -> Sequence[Any]:
    """A list of labels may be text too, but then its first is no file."""
    first = data[0] if isinstance(data, list | tuple) and data else None
    is_file = isinstance(first, str) and os.path.isfile(first)  # noqa: PTH113
    is_part = isinstance(first, os.PathLike | StudyShard) or hasattr(first, "columns")
    return data if is_file or is_part else [data]


def _parts(data: Any, name: str, needs: Sequence[Need], options: ReadOptions) -> Iterator[Rows]:
    given = _several(data)
    for place, part in enumerate(given):
        called = name if len(given) == 1 else f"part {place} of {name}"
        if _is_path(part):
            yield from parts_at(part, needs, options)
        elif is_dask(part):
            for at, block in enumerate(_blocks(part)):
                yield frame_rows(block.compute(), f"partition {at} of {called}", needs)
        else:
            yield frame_rows(part, called, needs)


def _blocks(frame: Any) -> list[Any]:
    if not hasattr(frame, "columns"):
        raise InputError("a study reads a Dask data frame with named columns, and no other kind")
    refuse_misread_files(frame)
    return list(frame.to_delayed())


def _measure_dask(study: Study, frame: Any) -> Tallies:
    """Each partition is measured where it lives."""
    dask = require("dask", "dask", "Reading a Dask collection")
    job, task = dask.delayed(study, traverse=False), dask.delayed(_measure_block, pure=False)
    whole = Tallies()
    for tallies in dask.compute(*(task(job, *block) for block in enumerate(_blocks(frame)))):
        whole.merge(tallies)
    return whole


def _measure_block(study: Study, place: int, block: Any) -> Tallies:
    return measure(study, Reader(study, [frame_rows(block, f"partition {place}", needs_of(study))]))
