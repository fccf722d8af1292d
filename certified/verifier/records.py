"""A study's rows, read from CSV, and the digest of each part."""

import re
import struct
import unicodedata
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from .basics import File, Json, Unreadable, json_digest, matches, require
from .cells import MAX_OUTPUT_LENGTH, OUTPUT, class_name, csv_columns, nearest, unmarked
from .study import Claim, Study

# What another reader might refuse, or take for a number: nothing, a decimal comma, a long minus.
DOUBTFUL = re.compile(r"|(?=.*[,−])(?=.*[0-9])[-+−]?[0-9]*+[.,/]?[0-9]*+([eE][-+−]?[0-9]+)?")


class Record(NamedTuple):
    """The cells of one row that the study reads."""

    label: str | None
    names: dict[str, str]
    numbers: dict[str, float]


def cell_number(cell: str) -> float:
    text = cell.strip().lower()
    text = {"true": "1", "false": "0"}.get(text, text)
    if not matches(f"{OUTPUT}|[+-]?inf", text, MAX_OUTPUT_LENGTH):
        raise Unreadable(f"{cell!r:.60} is not a number")
    return (nearest(Fraction(text)) if "/" in text else float(text)) + 0.0  # −0 becomes +0


@lru_cache(maxsize=2**12)
def cell_name(cell: str) -> tuple[str, bool]:
    """Also whether another reader might find another name."""
    name = class_name(text := unmarked(cell))
    loose = name != name.strip("\ufeff") or not unicodedata.is_normalized("NFC", name)
    return name, loose or text != cell or bool(DOUBTFUL.fullmatch(name))


def columns_read(stated: Json, study: Study, claims: list[Claim]) -> tuple[list[str], list[str]]:
    """Besides the label: the columns of names, and those of numbers."""
    names, numbers = {stated["columns"].get("id"), study.unit}, set[str | None]()
    for claim in claims:
        fields, reads = claim.fields, claim.metric.reads
        names |= {*fields.get("where", {}), fields.get("by")}
        (names if reads == "prediction" else numbers).add(fields.get("versus"))
        if reads != "prediction" or study.threshold is not None:
            numbers.add(fields.get("column", study.score))
        else:
            names.update(stated.get("candidates", {}).get("predictions", [study.prediction]))
    return sorted(filter(None, names)), sorted(filter(None, numbers))


def part_records(
    file: File, label: list[str], names: list[str], numbers: list[str], missing: Counter[str]
) -> Iterator[Record]:
    """The file's rows. After the last, its digest is taken from those that are `missing`."""
    columns, start, end = [*label, *names, *numbers], len(label), len(label) + len(names)
    hashes, doubt = [sha256() for _ in columns], None
    with Path(file).open("rb") as stream:
        for cells in csv_columns(stream, columns):
            read, values = [*map(cell_name, cells[:end])], [*map(cell_number, cells[end:])]
            texts = [name for name, _ in read]
            doubt = next((name for name, doubtful in read if doubtful), doubt)
            data = [*(t.encode() + b"\xff" for t in texts), *(struct.pack("<d", x) for x in values)]
            for column, cell in zip(hashes, data, strict=True):
                column.update(cell)
            named = dict(zip(names, texts[start:], strict=True))
            yield Record(
                texts[0] if label else None, named, dict(zip(numbers, values, strict=True))
            )
    found = (column.hexdigest() for column in hashes)
    part: Json = {"label": next(found)} if label else {}
    part |= {"names": {c: next(found) for c in names}, "numbers": {c: next(found) for c in numbers}}
    digest = json_digest(part)
    if digest not in missing and doubt is not None:
        raise Unreadable(f"{doubt!r:.60} could be read in two ways")
    require(digest in missing, "a value, or the order of the rows, differs")
    require(missing[digest], "this part was given too often")
    missing[digest] -= 1
