"""Evidence as plain CSV, which both the verifier and a spreadsheet read."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from certified.core.exact.rounding import exact_text
from certified.data.evidence.coding import CodedChunk, coded_chunks
from certified.data.evidence.outputs import Outputs
from certified.data.evidence.summary import Coding
from certified.data.evidence.table import Array, Table
from certified.data.readers.writing import escaped
from certified.verifier.tables import ROW_NAMES

ROWS, FEATURES = "rows", "features"
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")


class Sheet(NamedTuple):
    """`blocks` are matrices of numbers, and of texts that are already `escaped`.

    Any labels come first. Sheets must be read in their order, and each only once.
    """

    kind: str
    header: Sequence[str]
    blocks: Iterable[Array]
    origin: str = ""


Sheets = Callable[[], Iterable[Sheet]]


def write_sheet(sheet: Sheet, path: Path) -> int:
    """The number of rows. Texts are quoted and numbers are not, so a reader can tell them apart."""
    rows = 0
    with path.open("w", encoding="utf-8", errors="replace", newline="") as text:
        writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
        writer.writerow(map(escaped, sheet.header))
        for block in sheet.blocks:
            writer.writerows(block.tolist())
            rows += len(block)
    return rows


def name_cells(names: Sequence[str], codes: Array) -> Array:
    cells = [int(name) if _INTEGER.fullmatch(name) else escaped(name) for name in names]
    return np.array(cells, object).take(codes)


def with_label(names: Sequence[str], label: str = "label") -> list[str]:
    """A header in which no other column has the name of the first."""
    taken = {name.strip() for name in names}
    while label in taken:
        label = f"true {label}"
    return [label, *names]


def vote_sheets(table: Table, coding: Coding, shards: int = 1) -> Iterator[Sheet]:
    """One for each digest."""
    for part in table.shards() if table.shards and shards > 1 else [table]:
        yield vote_sheet(table.voters, table.names, coding, coded_chunks(part, coding))


def vote_sheet(
    voters: int, names: Sequence[str] | None, coding: Coding, chunks: Iterable[CodedChunk]
) -> Sheet:
    if not names or any(re.fullmatch(ROW_NAMES, name.strip()) for name in names):
        is_single = voters == 1 and coding.kind == "hard"
        names = ["prediction"] if is_single else [f"voter {at}" for at in range(voters)]
    if coding.kind == "soft":
        names = [f"{voter}: {name}" for voter in names for name in coding.classes]
    return Sheet(ROWS, with_label(names), (_vote_cells(chunk, coding) for chunk in chunks))


def _vote_cells(chunk: CodedChunk, coding: Coding) -> Array:
    votes = chunk.votes
    if not isinstance(votes, Outputs):
        cells = name_cells(coding.classes, votes) if coding.kind == "hard" else votes
    elif coding.kind == "binary64":
        cells = votes.cells
    else:
        values, indices = votes.distinct()
        cells = np.array([exact_text(value) for value in values], object).take(indices)
    labels = name_cells(coding.classes, chunk.labels)
    return np.column_stack([labels, cells.reshape(len(labels), -1)])
