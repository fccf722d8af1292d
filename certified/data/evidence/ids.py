"""Which columns say whose a row is, and how often their values repeat."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from certified.data.evidence.hashing import Keys, cell_keys

# What pandas calls an index that has no name, when it reads CSV and when it writes Parquet.
_INDEX = re.compile(r"|Unnamed: \d+(\.\d+)?|__index_level_\d+__|__null_dask_index__", re.I)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]+")
_MARK = "(?:id|ids|uid|uuid|guid|identifier)"
_UNIT = (
    "(?:row|sample|example|record|instance|observation|item|case|patient|subject|subj|participant"
    "|person|individual|respondent|user|customer|client|account|member|student|employee|household"
    "|family|speaker|author|writer|donor|animal|session|visit|encounter|device|document|doc|image"
    "|img|file|video|recording|scan|slide|study|question|prompt|query|conversation)"
)
_OF_A_UNIT = re.compile(
    rf"{_MARK}|index|idx|level 0|mrn|pid|{_MARK} {_UNIT}"
    rf"|{_UNIT} ?(?:{_MARK}|no|nr|nbr|num|number|index|idx|key|code|name|path|hash)?"
)
_MARKED = re.compile(rf"{_MARK} .*|.* {_MARK}")
_NO_UNIT = re.compile(
    r"\b(class|label|target|pred|predicted|prediction|category|type|kind|status|fold|split|model"
    r"|age|year|date|time|timestamp|ms|seconds|length|size|count|tokens|score|price|cost|amount"
    r"|income|salary|weight|zip)\b"
)
_CODE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])(?!\d{4}-\d\d-\d\d)(?![\d.]+[eE][+-]?\d+$)[\w.:/@#-]+")
_WHOLE = re.compile(r"(\d{1,30})(\.0)?", re.ASCII)
_MISSING = frozenset(["", "nan", "na", "n/a", "<na>", "nat", "null", "none"])

_FEW_CATEGORIES = 8
_MOST_KEYS = 2**23
_MOST_EXAMPLES = 2**12


def is_index_name(name: str) -> bool:
    return _INDEX.fullmatch(name) is not None


def is_id_name(name: str) -> bool:
    """Such as `id`, `subject`, `patientID` and `store_id`, but not `class_id` or `user_age`."""
    words = _words(name)
    marked = _MARKED.fullmatch(words) and not _NO_UNIT.search(words)
    return bool(marked) or _names_a_unit(name)


def holds_ids(name: str, cells: Sequence[str]) -> bool:
    """Whether a column's first cells are many codes or serial numbers, whatever it is named."""
    distinct = {cell for cell in cells if cell.lower() not in _MISSING}
    if len(distinct) < max(_FEW_CATEGORIES, len(cells) / 50) or _NO_UNIT.search(_words(name)):
        return False
    numbers = {int(match[1]) for cell in distinct if (match := _WHOLE.fullmatch(cell))}
    if len(numbers) < len(distinct):
        return all(map(_CODE.fullmatch, distinct))
    serial = max(numbers) - min(numbers) < len(numbers) and len(numbers) > max(20, len(cells) / 12)
    return serial or sorted(numbers)[len(numbers) // 10] >= 1000


def _text(cell: object) -> str:
    return cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)


def _words(name: str) -> str:
    return " ".join(_WORD.findall(name)).casefold()


def _names_a_unit(name: str) -> bool:
    return is_index_name(name) or _OF_A_UNIT.fullmatch(_words(name)) is not None


@dataclass(frozen=True)
class Repeats:
    """`rows` have only `distinct` ids. Both are estimates unless `exact`."""

    rows: int
    distinct: int
    exact: bool
    example: str | None

    def __str__(self) -> str:
        example = "" if self.example is None else f", such as {self.example[:40]!r}"
        count = f"{'only' if self.exact else 'about'} {self.distinct:,}"
        return f"{self.rows:,} rows have {count} different id{'s' * (self.distinct > 1)}{example}"


class IdCounter:
    """Counts one column's ids, a part at a time.

    To bound the memory, a long column is thinned by id: every row of an id is kept, or none.
    """

    def __init__(self, name: str = "", parts: Iterable[NDArray[Any]] = ()) -> None:
        self._may_be_category = not _names_a_unit(name)
        self._parts: list[Keys] = []
        self._examples: dict[int, str] = {}
        self._rows = self._held = self._halvings = 0
        for ids in parts:
            self.add(ids)

    def add(self, ids: NDArray[Any]) -> None:
        if ids.dtype.kind in "fmM":
            ids = ids[~np.isnan(ids)]
        elif ids.dtype.kind == "S":
            ids = ids[ids != b""]
        elif ids.dtype.kind not in "biu":
            ids = ids[[str(cell).strip().lower() not in _MISSING for cell in ids.tolist()]]
        keys = cell_keys(ids)
        room = _MOST_EXAMPLES - len(self._examples)
        self._examples.update(zip(keys[:room].tolist(), map(_text, ids[:room]), strict=True))
        self._rows += len(keys)
        self._hold(keys)

    def merge(self, other: "IdCounter") -> None:
        self._examples = self._examples or other._examples
        self._rows += other._rows
        self._halvings = max(self._halvings, other._halvings)
        for keys in other._parts:
            self._hold(keys)

    def repeats(self) -> Repeats | None:
        if not self._parts:
            return None
        keys, counts = np.unique(self._thinned(np.concatenate(self._parts)), return_counts=True)
        if len(keys) == counts.sum() and (len(keys) or not self._rows):
            return None
        distinct = max(1, min(len(keys) << self._halvings, self._rows - 1))
        if self._may_be_category and distinct < min(_FEW_CATEGORIES, self._rows / 10):
            return None
        known = np.fromiter(self._examples, np.uint64, len(self._examples))
        repeated = known[np.isin(known, keys[counts > 1], assume_unique=True, kind="sort")]
        example = self._examples[int(repeated[0])] if len(repeated) else None
        return Repeats(self._rows, distinct, not self._halvings, example)

    def _hold(self, keys: Keys) -> None:
        self._parts.append(self._thinned(keys))
        self._held += len(self._parts[-1])
        if self._held > _MOST_KEYS:
            keys = np.sort(np.concatenate(self._parts))
            # Two copies of an id show that it repeats as well as more do.
            keys = keys[np.r_[True, True, keys[2:] != keys[:-2]]]
            while len(keys) > _MOST_KEYS // 2:
                self._halvings += 1
                keys = self._thinned(keys)
            self._parts, self._held = [keys], len(keys)

    def _thinned(self, keys: Keys) -> Keys:
        return keys[keys <= np.uint64((2**64 - 1) >> self._halvings)]
