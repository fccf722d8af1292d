"""A table of votes, from any format."""

import json
import re
from pathlib import Path

from certified.data.evidence.table import Table
from certified.data.readers.labelled import LabelledGrid
from certified.data.readers.npz import npz_table
from certified.data.readers.options import DEFAULTS, ReadOptions
from certified.data.readers.parquet import LabelledParquet
from certified.data.readers.source import Source, read_errors
from certified.errors import InputError
from certified.system.files import PathLike

TABLE_FORMATS = "CSV, Parquet, xlsx or NPZ"

_JSON = re.compile(r'\s*(\{\s*"|\[\s*(\{\s*"|\[|-?[\d.]+\s*,))')
_START_BYTES = 2**20


def read_table(path: PathLike, options: ReadOptions = DEFAULTS) -> Table:
    """Only the start of the file is read here; the rest is read as the chunks are asked for."""
    source = table_source(path)
    if source.format == "npz":
        return npz_table(source, options)
    if source.format == "parquet":
        return LabelledParquet(source, options, votes=True).table()
    return LabelledGrid(source, options, votes=True).table()


def table_source(path: PathLike) -> Source:
    source = Source(path)
    if source.format == "npy":
        raise InputError(
            f"{source.name} is a .npy file, which holds one array, but a table also needs its "
            "labels. To certify its predictions or logits, give those with --labels. Otherwise "
            "save both with numpy.savez(file, votes=..., labels=...), or with X=... and y=... for "
            "--model"
        )
    if source.format == "text" and (kind := json_kind(source)):
        raise InputError(
            f"{source.name} is {kind}, which is not read as a table of votes or features. Save it "
            f"as {TABLE_FORMATS}, with the columns that hold the label and the predictions"
            + ("; or, if it is a summary, give it as a plain file" if kind == "JSON" else "")
            + ("; or certify its fields with --claim" if kind != "JSON" else "")
        )
    return source


def holds_no_votes(path: Path) -> bool:
    """A folder, one array or JSON Lines. A pipe can be read only once, so it is not looked at."""
    with read_errors(str(path)):
        if not path.is_file():
            return path.is_dir()
    source = Source(path)
    return source.format == "npy" or (source.format == "text" and json_kind(source) == "JSON Lines")


def json_kind(source: Source) -> str | None:
    """What the start of the file shows it to be: "JSON", "JSON Lines" or neither."""
    with source.open_expanded() as stream:
        text = _as_json_text(stream.read(_START_BYTES))
    if not _JSON.match(text):
        return None
    first, _, rest = text.strip().partition("\n")
    try:
        json.loads(first if rest else "")
    except (ValueError, RecursionError):
        return "JSON"
    return "JSON Lines"


def is_json_object(file: Path) -> bool:
    """A pipe can be read only once, so it is left to the reader of tables."""
    with read_errors(str(file)):
        if not file.is_file():
            return False
        with file.open("rb") as stream:
            opens = _as_json_text(stream.read(256)).lstrip("\ufeff \t\r\n").startswith("{")
    return opens and json_kind(Source(file)) != "JSON Lines"


def is_summary(file: Path, version: str = r"\d") -> bool:
    """Whether it begins as `summarize` writes one."""
    with read_errors(str(file)):
        if not file.is_file():
            return False
        with file.open("rb") as stream:
            start = "".join(_as_json_text(stream.read(512)).lstrip("\ufeff").split())
    return bool(re.match(r'\{"format":"certified-summary","version":' + version, start))


def _as_json_text(start: bytes) -> str:
    """As `json.loads` would decode it."""
    return start.decode(json.detect_encoding(start), "replace")
