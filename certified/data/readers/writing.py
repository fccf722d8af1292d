"""The one writer of CSV, in which users' text never becomes a spreadsheet's formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

import numpy as np

from certified.data.readers.numbers import is_number
from certified.system.files import PathLike, write_atomically

_FORMULA = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r\n])")
# A spreadsheet may split a cell at these, depending on its locale, unless the cell is quoted.
_SEPARATORS = re.compile(r"[;\t|\r]")


def escaped(text: str) -> str:
    """An apostrophe marks a cell as text. `unescaped` takes it off again."""
    return "'" + text if _FORMULA.match(text) and not is_number(text) else text


def unescaped(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def csv_text(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Floats are written in their shortest form, fractions as n/d, and None as an empty cell."""
    buffer = io.StringIO()
    minimal = csv.writer(buffer, lineterminator="\n")
    quoting = csv.writer(buffer, lineterminator="\n", quoting=csv.QUOTE_ALL)
    for row in (header, *rows):
        cells = ["" if value is None else escaped(str(value)) for value in row]
        (quoting if any(map(_SEPARATORS.search, cells)) else minimal).writerow(cells)
    return buffer.getvalue()


def write_csv(path: PathLike, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    text = csv_text(header, rows)
    # Without a byte-order mark, Excel does not read UTF-8.
    write_atomically(path, text.encode("ascii" if text.isascii() else "utf-8-sig", "replace"))


def write_weights(path: PathLike, names: Sequence[str] | None, weights: Iterable[object]) -> None:
    """`read_vector` gives the same exact values back; a float counts as its binary value."""
    values = [
        Decimal(float(weight)) if isinstance(weight, float | np.floating) else weight
        for weight in weights
    ]
    if names is None or len(set(names)) < len(names):
        write_csv(path, ["weight"], [[value] for value in values])
    else:
        write_csv(path, ["voter", "weight"], list(zip(names, values, strict=True)))
