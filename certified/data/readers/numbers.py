"""Numbers as spreadsheets print them, rewritten with a decimal point and the same digits."""

import re
from collections.abc import Iterable

from certified.data.readers.messages import quoted
from certified.errors import InputError

_EXPONENT = r"(?:[eE][+-]?\d+)?"
_NUMBER = re.compile(rf"[+-]?(?:(?:\d+\.?\d*|\.\d+){_EXPONENT}|\d+ ?/ ?\d+)", re.ASCII)
_WITH_COMMA = re.compile(rf"[+-]?\d*,\d+{_EXPONENT}", re.ASCII)
_WITH_POINT = re.compile(rf"[+-]?\d*\.\d+{_EXPONENT}", re.ASCII)
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", re.ASCII)
_GROUPED = re.compile(
    r"([+-]?[1-9]\d{0,2}([.,\u00a0\u2009\u202f'’])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?", re.ASCII
)
_GROUPED_BY_POINTS = re.compile(r"\.\d{3}\.")
_SHEET_ERROR = re.compile(r"#(N/[AD]|NV|[¡¿]?[A-Z][A-Z/0]+[!?])")
_MISSING = frozenset(["", "nan", "na", "n/a", "#n/a", "<na>", "null", "none"])


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING


def is_sheet_error(cell: str) -> bool:
    """Such as #N/A, #DIV/0! and #NAME?, in any language."""
    return cell.startswith("#") and _SHEET_ERROR.fullmatch(cell) is not None


def looks_numeric(cell: str) -> bool:
    """Whether the cell stands where a number should, so that it is no title or heading."""
    return (
        is_number(with_point(cell, "comma"))
        or (cell != "" and is_missing(cell))
        or cell.lower().lstrip("+-") in ("inf", "infinity")
        or is_sheet_error(cell)
    )


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark, "point" or "comma", if the cells that have only one reading agree on it."""
    marks = set()
    for cell in cells:
        cell = cell.replace("−", "-")
        if not _EITHER.fullmatch(cell):
            if _WITH_COMMA.fullmatch(cell):
                marks.add("comma")
            elif _WITH_POINT.fullmatch(cell):
                marks.add("point")
    return marks.pop() if len(marks) == 1 else None


def with_point(cell: str, mark: str | None) -> str:
    """Text that is no number, or `1,234` while the `mark` is unknown, comes back as it is."""
    text = cell.replace("−", "-")
    if _EITHER.fullmatch(text):
        if mark is None:
            return text
        thousands = "," if mark == "point" else "."
        return text.replace(thousands, "").replace(",", ".")
    if _WITH_COMMA.fullmatch(text):
        return text.replace(",", ".")
    if text is not cell and is_number(text):
        return text
    if grouped := _GROUPED.fullmatch(text):
        return grouped[1].replace(grouped[2], "") + (f".{grouped[3]}" if grouped[3] else "")
    return cell


class Spelling:
    """How one file writes its numbers: as `--decimal` says, or as a sample of its cells shows."""

    def __init__(self, sample: Iterable[str], declared: str | None) -> None:
        self._declared = declared
        self._shown = declared or decimal_mark(sample)

    def is_plain(self, cells: Iterable[str]) -> bool:
        """A quick way to know that none of the cells is ambiguous or needs rewriting."""
        text = "\n".join(cells)
        if self._shown == "comma" or not text.isascii() or "," in text or "'" in text:
            return False
        return _GROUPED_BY_POINTS.search(text) is None

    def is_ambiguous(self, cell: str) -> bool:
        """Whether the mark in `1,234` or `1.234` might set off thousands, or might not."""
        if self._declared or ("," in cell) == (self._shown == "comma"):
            return False
        return _EITHER.fullmatch(cell.replace("−", "-")) is not None

    def number(self, cell: str) -> str:
        if self._shown != "comma" and _WITH_POINT.fullmatch(cell):
            return cell
        return with_point(cell, self._shown)

    def class_name(self, cell: str) -> str:
        """Only plain decimals are rewritten, since a class such as `1.000.000` is a name."""
        if self._declared == "point" or not _WITH_COMMA.fullmatch(cell.replace("−", "-")):
            return cell.replace("−", "-") if is_number(cell.replace("−", "-")) else cell
        return cell if self.is_ambiguous(cell) else self.number(cell)


def ambiguous_number(place: str, cell: str) -> InputError:
    return InputError(
        f"{place}: {quoted(cell)} is {with_point(cell, 'point')} with --decimal point and "
        f"{with_point(cell, 'comma')} with --decimal comma; say which"
    )
