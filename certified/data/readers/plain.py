"""Splitting regular text with numpy, which makes no Python object for each cell.

This is only a short cut. Whatever it does not recognise goes to the `csv` module, and the tests
hold it to that module's results.
"""

import re
from functools import reduce

import numpy as np

from certified.data.evidence.hashing import as_words
from certified.data.evidence.table import Array

_Coded = tuple[Array, list[bytes]]

LONGEST = 40
_MASKS = np.array([2 ** (8 * size) - 1 for size in range(9)], dtype=np.uint64)
_POWERS = np.array([float(10**places) for places in range(16)])
_FEW_SYMBOLS = 16
_QUOTED = re.compile(r' *"([^"]*)" *')
_LINE_FEED, _QUOTE = b'\n"'


def split_plain(piece: str, delimiter: str) -> tuple[Array, list[str]] | None:
    """Codes (lines × cells) and their symbols, if all lines have as many cells, each short."""
    if "\0" in piece or delimiter == " ":
        return None
    text = piece.encode(errors="surrogatepass")
    width = piece.count(delimiter, 0, piece.index("\n")) + 1
    found = _single_bytes(text, ord(delimiter), width) or _short_cells(text, ord(delimiter), width)
    if found is None:
        return None
    symbols = b"\n".join(found[1]).decode(errors="surrogatepass").split("\n")
    for at, symbol in enumerate(symbols) if '"' in piece else ():
        if '"' in symbol:
            if not (match := _QUOTED.fullmatch(symbol)):
                return None
            symbols[at] = match[1]
    return found[0].reshape(-1, width), symbols


def _single_bytes(text: bytes, delimiter: int, width: int) -> _Coded | None:
    if len(text) % (2 * width):
        return None
    data = np.frombuffer(text, np.uint8)
    ends = np.full(width, delimiter, np.uint8)
    ends[-1] = _LINE_FEED
    if not (data[1::2].reshape(-1, width) == ends).all():
        return None
    cells = data[::2].copy()
    low, high = int(cells.min()), int(cells.max())
    if high > 127 or any(low <= end <= high and end in cells for end in (delimiter, _LINE_FEED)):
        return None
    # A line feed in this range is unused, and would split the symbols once they are joined.
    symbols = [bytes([byte]).replace(b"\n", b" ") for byte in range(low, high + 1)]
    return cells - np.uint8(low), symbols


def _short_cells(text: bytes, delimiter: int, width: int) -> _Coded | None:
    if (edges := _edges(text, delimiter, width)) is None:
        return None
    starts, ends = edges
    if (words := _words(text + bytes(LONGEST), starts, ends)) is None:
        return None
    codes, examples = _numbered(words)
    cuts = zip(starts[examples].tolist(), ends[examples].tolist(), strict=True)
    return codes, [text[start:end] for start, end in cuts]


def split_columns(piece: str, delimiter: str, width: int, wanted: list[int]) -> list[Array] | None:
    """Some columns as arrays of bytes, if all lines have `width` cells and these are short."""
    if "\0" in piece or delimiter == " ":
        return None
    text = piece.encode(errors="surrogatepass")
    if (edges := _edges(text, ord(delimiter), width)) is None:
        return None
    starts, ends = edges
    if b'"' in text:
        data = np.frombuffer(text, np.uint8)
        quoted = (data[starts] == _QUOTE) & (data[ends - 1] == _QUOTE) & (ends - starts > 1)
        if 2 * np.count_nonzero(quoted) != text.count(b'"'):
            return None
        starts, ends = starts + quoted, ends - quoted
    columns, padded = {}, text + bytes(LONGEST)
    for column in set(wanted):
        if (words := _words(padded, starts[column::width], ends[column::width])) is None:
            return None
        joined = words[0] if len(words) == 1 else np.stack(words, axis=1)
        columns[column] = joined.view(f"S{8 * len(words)}").ravel()
    # A row of bare separators is to be skipped, which only the slow way does.
    last = columns[wanted[-1]]
    if (np.strings.strip(last[last.view(np.uint8)[:: last.itemsize] <= ord(" ")]) == b"").any():
        return None
    return [columns[column] for column in wanted]


def short_decimals(cells: Array) -> Array | None:
    """The nearest doubles, if each cell of bytes is up to 15 digits with at most one point.

    The digits and a power of ten are then exact doubles, so one division rounds correctly.
    """
    columns = np.ascontiguousarray(cells.view(np.uint8).reshape(len(cells), -1).T)
    if columns[15:].any():
        return None
    whole = np.zeros(len(cells))
    points, places, digits = (np.zeros(len(cells), np.uint8) for _ in range(3))
    for column in filter(np.any, columns):
        digit, is_point = column - np.uint8(ord("0")), column == ord(".")
        is_digit = digit < 10
        if not (is_digit | is_point | (column == 0)).all():
            return None
        whole *= is_digit * np.uint8(9) + np.uint8(1)
        whole += digit * is_digit
        points, places, digits = points + is_point, places + (is_digit & points), digits + is_digit
    return whole / _POWERS.take(places) if digits.all() and points.max() <= 1 else None


def index_bytes(cells: Array) -> tuple[Array, list[int]]:
    """As `_numbered`, for an array of bytes."""
    return _numbered(list(np.ascontiguousarray(as_words(cells).T)))


def _edges(text: bytes, delimiter: int, width: int) -> tuple[Array, Array] | None:
    """Where each cell starts and ends, if every line has `width` of them."""
    data = np.frombuffer(text, np.uint8)
    line_feeds = data == _LINE_FEED
    ends = np.flatnonzero(line_feeds | (data == delimiter))
    if len(ends) != width * np.count_nonzero(line_feeds):
        return None
    if not line_feeds[ends[width - 1 :: width]].all():
        return None
    return np.concatenate([[0], ends[:-1] + 1]), ends


def _words(padded: bytes, starts: Array, ends: Array) -> list[Array] | None:
    """The cells' first eight bytes, their next eight and so on, unless one is too long."""
    sizes = ends - starts
    if (longest := sizes.max()) > LONGEST:
        return None
    # Element i of this view is the eight bytes from byte i on.
    windows = np.ndarray(len(padded) - 7, "<u8", padded, strides=(1,))
    return [
        windows[offset:][starts] & _MASKS.take(sizes - offset, mode="clip")
        for offset in range(0, max(1, longest), 8)
    ]


def _numbered(words: list[Array]) -> tuple[Array, list[int]]:
    """A number for each distinct cell, and the position of one cell with each number.

    Votes take few values, and comparing all cells with each is much faster than sorting them.
    """
    codes = np.zeros(len(words[0]), np.uint8)
    pending = np.ones(len(codes), bool)
    examples: list[int] = []
    while len(examples) < _FEW_SYMBOLS and pending.any():
        examples.append(int(pending.argmax()))
        pending &= reduce(np.logical_or, (word != word[examples[-1]] for word in words))
        codes += pending
    if not pending.any():
        return codes, examples
    rest = np.flatnonzero(pending)
    order = rest[np.lexsort([word[rest] for word in words])]
    new = np.r_[True, reduce(np.logical_or, (np.diff(word[order]) != 0 for word in words))]
    wide = codes.astype(np.int32)
    wide[order] += np.cumsum(new) - 1
    return wide, examples + order[new].tolist()
