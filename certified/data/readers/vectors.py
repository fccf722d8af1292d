"""Weights, priors and margins: one number for each voter or row."""

import json
from collections.abc import Sequence
from typing import Any

from certified.data.evidence.table import Array
from certified.data.readers import limits
from certified.data.readers.entries import Entries, grid_entries, headings, record_entries
from certified.data.readers.layout import heads
from certified.data.readers.messages import counted, listed, quoted
from certified.data.readers.names import folded
from certified.data.readers.npy import StoredArray, stored_array
from certified.data.readers.npz import Archive
from certified.data.readers.numbers import Spelling, ambiguous_number, is_number
from certified.data.readers.options import DEFAULTS, ReadOptions
from certified.data.readers.parquet import ParquetFile
from certified.data.readers.records import parquet_records
from certified.data.readers.source import Source
from certified.data.readers.tables import json_kind
from certified.data.readers.text import Text
from certified.data.readers.writing import unescaped
from certified.errors import InputError
from certified.system.files import PathLike

Value = str | int | float

_NEAR_MISS = 10_000


def read_vector(
    path: PathLike,
    what: str,
    names: Sequence[str] | None = None,
    options: ReadOptions = DEFAULTS,
) -> list[Value]:
    """The "weights", "prior" or "margins" in a file, in the order of the voters' `names`.

    A number that the file holds as text stays text, so it stays exact.
    """
    source = Source(path)
    # --sheet is about the table, and this is another file.
    options = ReadOptions(encoding=options.encoding, decimal=options.decimal)
    entries = _entries(source, what, names, options)
    if not entries.values:
        raise InputError(f"{source.name} holds no {what}")
    limits.check(source.name, len(entries.values), limits.LIST_CELLS, "values")
    _refuse_far_too_many(source.name, len(entries.values), what, names)
    values = _numbers(entries, options)
    if entries.keys is not None and what != "margins":
        values = [values[at] for at in _order(source.name, entries, entries.keys, names)]
    if names is not None and len(values) != len(names):
        heading = len(values) == len(names) + 1 and values[0] == "0"
        raise InputError(
            f"{source.name} has {counted(len(values), 'value')} for the {what}, but the table has "
            f"{counted(len(names), 'voter')}"
            + ("; if the first 0 is a pandas column name, remove it" if heading else "")
        )
    return values


def _entries(
    source: Source, what: str, names: Sequence[str] | None, options: ReadOptions
) -> Entries:
    if source.format == "npy":
        return _array_entries(stored_array(source.name, source.open_expanded))
    if source.format == "npz":
        archive = Archive(source)
        only = archive.keys if archive.keys == ["arr_0"] else []
        return _array_entries(archive.need(what, what.removesuffix("s"), *only))
    if source.format == "parquet":
        _refuse_far_too_many(source.name, ParquetFile(source).rows, what, names, "row")
        return record_entries(parquet_records(source, exact=True), what, names)
    if source.format == "text":
        text = Text(source, options.encoding)
        if _is_json(source.name, next(text.pieces())):
            if json_kind(source) == "JSON Lines":
                raise InputError(f"{source.name} is JSON Lines; give the {what} as one JSON value")
            return _json_entries(text, what, names)
        if names is not None:
            lines = text.filled_lines(limits.LIST_CELLS)
            limits.check(source.name, lines, limits.LIST_CELLS, "cells")
            _refuse_far_too_many(source.name, lines, what, names, "line")
    return grid_entries(heads(source, options), what, names, options)


def _refuse_far_too_many(
    source: str, count: int, what: str, names: Sequence[str] | None, unit: str = "value"
) -> None:
    """Reading them all would take long, and only a near miss has a more telling message."""
    if names is not None and count > len(names) + _NEAR_MISS:
        raise InputError(
            f"{source} has {counted(count, unit)} for the {what}, but the table has "
            f"{counted(len(names), 'voter')}"
        )


def _array_entries(array: StoredArray) -> Entries:
    if sum(size != 1 for size in array.shape) > 1:
        raise InputError(f"{array.name} has the shape {array.shape}, not one row or one column")
    values = array.whole(limits.LIST_CELLS).ravel()
    return Entries(_exact_items(values), None, lambda at: f"{array.name}[{at}]")


def _exact_items(values: Array) -> list[Any]:
    if values.dtype.kind == "S":
        return [value.decode(errors="replace").strip() for value in values.tolist()]
    if values.dtype.kind == "f" and values.dtype.itemsize > 8:
        return [
            "{}/{}".format(*v.as_integer_ratio()) if abs(v) < float("inf") else str(v)
            for v in values
        ]
    return list(values.astype(int).tolist() if values.dtype.kind == "b" else values.tolist())


def _is_json(name: str, start: str) -> bool:
    return name.lower().endswith(".json") or start.lstrip().startswith(("[", "{"))


class _Pairs(list[tuple[str, Any]]):
    """A JSON object, with any repeated keys still in it."""


def _json_entries(text: Text, what: str, names: Sequence[str] | None) -> Entries:
    written = text.whole(limits.JSON_BYTES, "characters of JSON")
    try:
        content = json.loads(
            written,
            parse_float=str,
            parse_int=str,
            parse_constant=str,
            object_pairs_hook=_Pairs,
        )
    except json.JSONDecodeError as error:
        raise InputError(
            f"{text.name}, line {error.lineno}, column {error.colno}: not valid JSON ({error.msg})"
        ) from None
    except RecursionError:
        raise InputError(f"{text.name} is nested too deeply to be a list of {what}") from None
    if isinstance(content, _Pairs):
        inner = [v for k, v in content if folded(k) in headings(what) and isinstance(v, list)]
        if len(inner) == 1:
            content = inner[0]
    if isinstance(content, _Pairs):
        keys = [key.strip() for key, _ in content]
        return Entries([v for _, v in content], keys, lambda at: f"{text.name}, {quoted(keys[at])}")
    return Entries(content, None, lambda at: f"{text.name}, item {at + 1}")


def _numbers(entries: Entries, options: ReadOptions) -> list[Value]:
    spelling = Spelling({v for v in entries.values if isinstance(v, str)}, options.decimal)
    numbers: list[Value] = []
    for at, value in enumerate(entries.values):
        if isinstance(value, str):
            if spelling.is_ambiguous(value):
                raise ambiguous_number(entries.place(at), value)
            if not is_number(number := spelling.number(value.strip())):
                problem = f"{quoted(value)} is not a number" if value else "the value is empty"
                raise InputError(f"{entries.place(at)}: {problem}")
            numbers.append(number.replace(" ", ""))
        elif type(value) in (int, float) and abs(value) < float("inf"):
            numbers.append(value)
        else:
            shown = "a list or an object" if isinstance(value, list) else json.dumps(value)
            raise InputError(f"{entries.place(at)}: {shown} is not a finite number")
    return numbers


def _order(
    source: str, entries: Entries, keys: Sequence[str], names: Sequence[str] | None
) -> list[int]:
    """For each voter, the position of its entry."""
    wanted, plain = list(names or ()), [unescaped(key) for key in keys]
    for given, spelled in (
        (keys, wanted),
        (plain, wanted),
        ([folded(key) for key in plain], [folded(name) for name in wanted]),
    ):
        position = {key: at for at, key in enumerate(given)}
        if len(position) == len(keys) == len(spelled) and set(position) == set(spelled):
            return [position[name] for name in spelled]
    position = {key: at for at, key in enumerate(keys)}
    if len(position) < len(keys):
        at = next(at for at, key in enumerate(keys) if position[key] != at)
        raise InputError(f"{entries.place(position[keys[at]])}: {quoted(keys[at])} is given twice")
    # Numbers are positions, unless the table uses numbers as names.
    if not any(name.isdigit() for name in wanted):
        for first in (0, 1):
            if set(keys) == {str(first + at) for at in range(len(keys))}:
                return [position[str(first + at)] for at in range(len(keys))]
    raise _mismatch(source, entries, keys, names)


def _mismatch(
    source: str, entries: Entries, keys: Sequence[str], names: Sequence[str] | None
) -> InputError:
    if names is None:
        return InputError(
            f"{source} names its voters ({listed(keys, 3)}), but the table's columns have no "
            "names; give the numbers alone, in the order of the columns"
        )
    known, given = {folded(name) for name in names}, {folded(unescaped(key)) for key in keys}
    for at, key in enumerate(keys):
        if folded(unescaped(key)) not in known:
            return InputError(
                f"{entries.place(at)}: the table has no voter {quoted(key)}, only {listed(names)}"
            )
    if missing := [name for name in names if folded(name) not in given]:
        return InputError(
            f"{source} has no value for {listed(missing)}; give every voter one, or leave a "
            "column that is no voter out of the table with --ignore"
        )
    return InputError(
        f"{source} cannot be matched to the table by name: some names repeat, or differ only in "
        "letter case; spell them as the table does, or give the numbers alone, in order"
    )
