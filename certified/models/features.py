"""A feature file in the form that a saved model was fitted on."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from certified.core.exact.numbers import shown
from certified.data.columns.cells import cell_name
from certified.data.columns.files import file_rows
from certified.data.evidence.cells import index_cells
from certified.data.evidence.classes import class_name
from certified.data.evidence.dependence import warn_of_counted, warn_of_dependence
from certified.data.evidence.ids import IdCounter, holds_ids, is_id_name, is_index_name
from certified.data.evidence.spellings import Spellings
from certified.data.evidence.table import Array
from certified.data.readers.frames import Frame, read_frame
from certified.data.readers.messages import listed, note
from certified.data.readers.names import find_name
from certified.data.readers.numbers import looks_numeric
from certified.data.readers.options import ReadOptions
from certified.data.readers.tables import table_source
from certified.errors import InputError
from certified.models.adapters.categories import as_categories, stored_categories
from certified.models.adapters.fitted import Fitted, names_as_kept, some, with_listed_columns
from certified.models.adapters.rows import Rows, take
from certified.system.extras import require

_PROBED_ROWS = 16
_SAMPLE_ROWS = 1000
_MOST_LISTED = 50


def read_rows(model: Fitted, file: Path, options: ReadOptions) -> tuple[Rows, Array]:
    frame = read_frame(file, options)
    rows, _ = rows_of(model, frame)
    return rows, labels_of(model, frame, str(file))


def read_unlabelled(model: Fitted, file: Path, options: ReadOptions) -> Rows:
    """The readers find the rows by a column with no gaps, which is the label where there is one."""
    source = table_source(file)
    if source.format != "npz":
        table = file_rows(source, [], options)
        # The flags may name columns that only the labelled file has.
        ignore, keep = (
            tuple(filter(table.has, names))
            for names in ((*options.ignore, options.label), options.keep)
        )
        spare = {at for name in ignore for at in find_name(name, table.header)}
        names = [n for at, n in enumerate(table.header) if at not in spare and not is_index_name(n)]
        full = (
            name for name, cells in table.sample(names, _SAMPLE_ROWS) if all(map(cell_name, cells))
        )
        if (anchor := next(full, None)) is None:
            raise InputError(f"{file} needs a column in which no cell is empty")
        options = replace(options, label=anchor, ignore=ignore, keep=keep)
    rows, _ = rows_of(model, read_frame(source, options, labelled=False))
    return rows


def rows_of(model: Fitted, frame: Frame, warns: bool = True) -> tuple[Rows, tuple[str, ...]]:
    """With any warning. By name if the model and the file both have names, or else by position."""
    model = with_listed_columns(model)
    order = _order(model, frame)
    warned = _warn_of_dependence(frame, order) if warns else ()
    columns = [frame.columns[at] for at in order]
    categories = stored_categories(model.model, columns)
    for index, at in enumerate(order):
        if columns[index].dtype.kind in "OU" and index not in (categories or ()):
            _check_text(frame, at, takes_numbers=categories is not None)
    if model.columns is None and not categories:
        return _unnamed_rows(model, frame), warned
    pandas = require("pandas", "sklearn", "A model with named columns")
    for index, known in (categories or {}).items():
        columns[index] = as_categories(pandas, columns[index], known)
    return _data_frame(columns, model.columns or range(len(columns))), warned


def labels_of(model: Fitted, frame: Frame, file: str) -> Array:
    """With one spelling for each class, after a warning if the file or the model has another."""
    cells = index_cells(frame.labels)
    values, spellings = list(cells.values), Spellings(file)
    spellings.check((values[index] for index in cells.used()), "labels")
    words = [output for output in model.outputs or () if isinstance(output, str)]
    # A text file's labels come without their outer spaces.
    spellings.check(map(str.strip, words), "model's classes")
    first: dict[str | None, object] = {class_name(word): word for word in words}
    for index in cells.used():
        if (name := class_name(values[index])) is None:
            place = frame.place(cells.first(index)[0], None)
            raise InputError(f"{place} is {shown(values[index])}, but every row needs a label")
        values[index] = first.setdefault(name, values[index])
    return np.fromiter(values, object, len(values))[cells.indices]


def _warn_of_dependence(frame: Frame, order: Sequence[int]) -> tuple[str, ...]:
    """An id counts whether or not the model reads it, and a copy only in what the model reads."""
    if frame.names is None:
        return warn_of_dependence(frame.matrix())
    unused = sorted(set(range(len(frame.names))) - set(order))
    spare = frame.left_out | {frame.names[at]: frame.columns[at] for at in unused}
    ids = (
        (f"column {name!r}", IdCounter(name, [np.asarray(cells)]))
        for name, cells in spare.items()
        if is_id_name(name) or holds_ids(name, [str(cell) for cell in cells[:_SAMPLE_ROWS]])
    )
    used, names = [frame.columns[at] for at in order], [frame.names[at] for at in order]
    return warn_of_counted(ids) or warn_of_dependence(_data_frame(used, names))


def _order(model: Fitted, frame: Frame) -> list[int]:
    """The file's column for each of the model's."""
    if model.columns is not None and frame.names is not None:
        return _order_by_name(model, model.columns, frame.names, list(frame.left_out))
    count = len(frame.columns)
    if model.width not in (None, count):
        names = "" if frame.names is None else f" ({listed(frame.names, _MOST_LISTED)})"
        extra = bool(names) and count > (model.width or 0)
        raise InputError(
            f"the data has {count} columns besides the label{names}, but the model was fitted on "
            f"{model.width}" + (". Leave out all that are not features with --ignore" * extra)
        )
    if frame.names is not None and count > 1:
        note(f"the model lists no columns, so it gets these in order: {listed(frame.names)}")
    elif model.columns is not None and count > 1:
        note(f"the data names no columns, so they are taken to be {listed(model.columns)}")
    return list(range(count))


def _order_by_name(
    model: Fitted, wanted: Sequence[str], names: Sequence[str], left_out: Sequence[str]
) -> list[int]:
    """Letter case and outer spaces count only where they must."""
    kept = names_as_kept(model, names)
    if set(wanted) <= set(names):
        found, keys = list(names), list(wanted)
    else:
        found, keys = ([name.strip(" _").casefold() for name in part] for part in (kept, wanted))
        if len(set(found)) < len(found) or len(set(keys)) < len(keys):
            found, keys = kept, list(wanted)
    places = {name: index for index, name in enumerate(found)}
    if absent := [name for name, key in zip(wanted, keys, strict=True) if key not in places]:
        spare = [name for name in left_out if {name, name.replace(" ", "_")} & set(absent)]
        raise InputError(
            f"the model needs the columns {listed(absent, _MOST_LISTED)}, which the data lacks"
            + (f". If {some(spare)} is a feature, use it with --keep" if spare else "")
        )
    order = [places[key] for key in keys]
    if unused := sorted(set(range(len(names))) - set(order)):
        names = [names[at] for at in unused]
        note(f"the model does not use the columns {listed(names, _MOST_LISTED)}")
    return order


def _check_text(frame: Frame, at: int, takes_numbers: bool) -> None:
    cells = frame.columns[at].tolist()
    texts = {cell for cell in cells if isinstance(cell, str)}
    words = {text for text in texts if not _is_number(text)}
    if not words or (len(words) * 2 > len(texts) and not takes_numbers):
        return
    row = next(row for row, cell in enumerate(cells) if isinstance(cell, str) and cell in words)
    found = f"{frame.place(row, at)} is {shown(cells[row])}"
    if not takes_numbers:
        note(f"{found}, so the numbers in that column reach the model as text")
        return
    hint = "; name the decimal mark with --decimal" * (
        "," in cells[row] and looks_numeric(cells[row])
    )
    raise InputError(f"{found}, but the model takes numbers in this column{hint}")


def _is_number(text: str) -> bool:
    try:
        float(text.encode("ascii"))
    except ValueError:
        return False
    return True


def _unnamed_rows(model: Fitted, frame: Frame) -> Rows:
    """An array, unless the model takes only a frame, as one that picks its columns by name does."""
    matrix = frame.matrix()
    is_text = model.width is None and matrix.shape[1] == 1 and matrix.dtype == object
    rows = matrix[:, 0] if is_text else matrix
    if frame.names is None:
        return rows
    try:
        model.predict(take(rows, slice(_PROBED_ROWS)))
    except InputError as error:
        named = _data_frame(frame.columns, frame.names)
        with suppress(InputError):
            model.predict(take(named, slice(_PROBED_ROWS)))
            return named
        if model.width is not None:
            raise
        raise InputError(
            f"{error}. It was given the columns {listed(frame.names, _MOST_LISTED)}; leave out any "
            "that are not features with --ignore"
        ) from error
    return rows


def _data_frame(columns: Sequence[Any], names: Sequence[object]) -> Any:
    pandas = require("pandas", "sklearn", "A model with named columns")
    return pandas.DataFrame(dict(enumerate(columns))).set_axis(list(names), axis=1)
