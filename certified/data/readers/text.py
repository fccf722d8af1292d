"""Decoding a text file into pieces of whole lines."""

import io
import re
from collections.abc import Iterator

from certified.data.readers import limits
from certified.data.readers.messages import note
from certified.data.readers.source import Source
from certified.errors import InputError

PIECE_CHARACTERS = 2**19

_MARKED = ("utf-8-sig", "utf-16", "utf-32")
_ENCODINGS = (*_MARKED, "utf-8", "cp1252", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
_FILLED_LINE = re.compile(r"\w[^\n]*")


class Text:
    """A byte-order mark names the encoding; else `encoding` does; else chardet does."""

    def __init__(self, source: Source, encoding: str | None) -> None:
        self.name, self._source = source.name, source
        found = _encoding_of(source)
        self.encoding = (found if found in _MARKED else encoding or found).removesuffix("-sig")
        if found == "cp1252" and not encoding:
            note(f"{self.name} is not UTF-8, and is read as Windows-1252; --encoding names another")

    def pieces(self) -> Iterator[str]:
        """Each ends in a line feed, which stands for every kind of line end."""
        with self._source.open_expanded() as binary:
            stream = io.TextIOWrapper(binary, self.encoding)
            try:
                first = self._next_piece(stream).lstrip("\ufeff")
                if "\0" in first:
                    raise self._binary()
                yield first
                while piece := self._next_piece(stream):
                    yield piece
            except UnicodeError as error:
                if self.encoding == "utf-8" and b"\0" in getattr(error, "object", b""):
                    raise self._binary() from None
                raise InputError(
                    f"{self.name} is not valid {self.encoding} text "
                    f"({getattr(error, 'reason', error)}); name its encoding with --encoding"
                ) from None
            finally:
                stream.detach()

    def whole(self, most: int, unit: str) -> str:
        content = ""
        for piece in self.pieces():
            content += piece
            limits.check(self.name, len(content), most, unit)
        return content

    def filled_lines(self, most: int) -> int:
        """The lines with a letter or digit, counted without parsing until there are over `most`."""
        count = 0
        for piece in self.pieces():
            count += len(_FILLED_LINE.findall(piece))
            if count > most:
                break
        return count

    def _binary(self) -> InputError:
        return InputError(
            f"{self.name} is not text, NPZ, Parquet or xlsx: it holds NUL bytes. "
            "If it is text, name its encoding with --encoding"
        )

    def _next_piece(self, stream: io.TextIOBase) -> str:
        piece = stream.read(PIECE_CHARACTERS)
        if piece and not piece.endswith("\n"):
            rest = stream.readline(limits.LINE_CHARACTERS + 1)
            limits.check(self.name, len(rest), limits.LINE_CHARACTERS, "characters in a line")
            piece += rest if rest.endswith("\n") else rest + "\n"
        return piece


def _encoding_of(source: Source) -> str:
    """Plain ASCII shows nothing, so chardet is given the first lines that hold more."""
    with source.open_expanded() as stream:
        while lines := stream.read(2**16) + stream.readline(limits.LINE_CHARACTERS):
            if not lines.isascii() or b"\0" in lines:
                from chardet import detect

                found = detect(lines, include_encodings=_ENCODINGS, compat_names=False)
                return found["encoding"] or "utf-8"
            if lines.isspace() or len(lines) > limits.LINE_CHARACTERS:
                break  # gigabytes may follow, which the limits refuse at once
    return "utf-8"
