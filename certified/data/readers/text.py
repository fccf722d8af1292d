"""Decoding a text file into pieces of whole lines."""

import codecs
import io
import re
from collections.abc import Iterator

from certified.data.readers import limits
from certified.data.readers.messages import note
from certified.data.readers.source import Source
from certified.errors import InputError

PIECE_CHARACTERS = 2**19

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_FILLED_LINE = re.compile(r"\w[^\n]*")
_UNDECODED = re.compile("[\udc80-\udcff]")
# The five bytes that Windows-1252 leaves undefined stay distinct, as control characters.
_WINDOWS = {
    0xDC00 + byte: bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(128, 256)
}


class Text:
    """A byte-order mark names the encoding; else `encoding` does; else it is found."""

    def __init__(self, source: Source, encoding: str | None) -> None:
        self.name = source.name
        self._source = source
        with source.open_expanded() as stream:
            start = stream.read(4096)
        marked = next((name for mark, name in _MARKS if start.startswith(mark)), None)
        self.encoding = marked or encoding or _unmarked_utf16(start)
        self._noted = False

    def pieces(self) -> Iterator[str]:
        """Each ends in a line feed, which stands for every kind of line end."""
        errors = "strict" if self.encoding else "surrogateescape"
        with self._source.open_expanded() as binary:
            stream = io.TextIOWrapper(binary, self.encoding or "utf-8", errors)
            try:
                first = self._next_piece(stream).lstrip("\ufeff")
                if "\0" in first:
                    raise InputError(
                        f"{self.name} is not text, NPZ, Parquet or xlsx: it holds NUL bytes. "
                        "If it is text, name its encoding with --encoding"
                    )
                yield first
                while piece := self._next_piece(stream):
                    yield piece
            except UnicodeError as error:
                raise InputError(
                    f"{self.name} is not valid {self.encoding} text "
                    f"({getattr(error, 'reason', error)}); name its encoding with --encoding"
                ) from None
            finally:
                stream.detach()

    def filled_lines(self, most: int) -> int:
        """The lines with a letter or digit, counted without parsing until there are over `most`."""
        count = 0
        for piece in self.pieces():
            count += len(_FILLED_LINE.findall(piece))
            if count > most:
                break
        return count

    def _next_piece(self, stream: io.TextIOBase) -> str:
        piece = stream.read(PIECE_CHARACTERS)
        if piece and not piece.endswith("\n"):
            rest = stream.readline(limits.LINE_CHARACTERS + 1)
            limits.check(self.name, len(rest), limits.LINE_CHARACTERS, "characters in a line")
            piece += rest if rest.endswith("\n") else rest + "\n"
        if piece.isascii() or "\0" in piece or not _UNDECODED.search(piece):
            return piece
        if not self._noted:
            note(f"{self.name} is not UTF-8, and is read as Windows-1252; --encoding names another")
            self._noted = True
        return piece.translate(_WINDOWS)


def _unmarked_utf16(start: bytes) -> str | None:
    even, odd = start[0::2].count(0), start[1::2].count(0)
    if max(even, odd) <= len(start) / 4 or min(even, odd) > len(start) / 16:
        return None
    return "utf-16-be" if even > odd else "utf-16-le"
