"""The sheets of an xlsx workbook, as grids."""

import itertools
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from xml.etree import ElementTree

from certified.data.evidence.table import rows_per_chunk
from certified.data.readers import limits
from certified.data.readers.formulas import uncalculated
from certified.data.readers.grid import Block, Row, all_cleaned, block_of, cleaned
from certified.data.readers.messages import listed, quoted
from certified.data.readers.names import find_name
from certified.data.readers.source import Source
from certified.errors import InputError
from certified.system.extras import require

_ADVICE = "save it as CSV"
# A cell with content. One that is only formatted closes its own tag.
_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d{1,9})"[^>]*(?<!/)>')
_ERROR_CELL = re.compile(rb'<(?:\w+:)?c ([^>]*\bt="e"[^>]*)(?<!/)>')
_REFERENCE = re.compile(rb'\br="([A-Z]+\d+)"')


@dataclass(frozen=True)
class Worksheet:
    """`rounded` gathers the text of each number so large that it may stand for several."""

    source: Source
    book: Any
    title: str
    unit: str = "row"
    rounded: set[str] = field(default_factory=set)

    @property
    def name(self) -> str:
        return f"{self.source.name}, sheet {quoted(self.title)}"

    def rows(self) -> Iterator[Row]:
        return (Row(line, all_cleaned(cells)) for line, cells in self._raw_rows())

    def _raw_rows(self) -> Iterator[Row]:
        if self._cells.start is None:
            return
        # The library starts at the first row of the sheet, but at the first column in use.
        for line, values in enumerate(self._cells.iter_rows(), 1):
            cells = [self._as_text(value) for value in values]
            if any(map(cleaned, cells)):
                yield Row(line, cells)

    def blocks(self, start: int, width: int, only: list[int] | None = None) -> Iterator[Block]:
        rows = (row for row in self._raw_rows() if row.line >= start)
        while batch := list(itertools.islice(rows, rows_per_chunk(width))):
            yield block_of(self, batch, width)

    def refuse_broken_cells(self) -> None:
        """The library reads these as empty or 0, which would pass for an empty row or a class."""
        if self._broken_cell is not None:
            raise InputError(f"{self.name}, {self._broken_cell}")

    def _as_text(self, value: object) -> str:
        """A number is the shortest decimal that gives its double back: the one that was typed."""
        if not isinstance(value, float):
            return str(value)
        text = repr(value).removesuffix(".0")
        if abs(value) >= 2**53:
            self.rounded.add(text)
        return text

    @cached_property
    def _cells(self) -> Any:
        self._broken_cell  # noqa: B018 - the scan also checks the size, which must come first
        try:
            return self.book.get_sheet_by_name(self.title)
        except Exception as error:
            raise InputError(f"{self.name} is damaged ({error})") from error

    @cached_property
    def _broken_cell(self) -> str | None:
        with self.source.open_archive() as archive:
            content = archive.read(_member(archive, self))
            workbook = archive.read("xl/workbook.xml")
        # The library allots the whole rectangle, however few of its cells are in use.
        columns, height = set(), 0
        for cell in _CELL.finditer(content):
            columns.add(cell[1])
            height = max(height, int(cell[2]))
        width = max(map(_column_number, columns), default=0)
        limits.check(self.name, width * height, limits.WORKBOOK_CELLS, "cells", _ADVICE)
        if b't="e"' in content and (match := _ERROR_CELL.search(content)):
            attributes, problem = match[1], "it holds an error, such as #N/A or #DIV/0!"
        elif found := uncalculated(workbook, content):
            attributes, problem = found
        else:
            return None
        reference = _REFERENCE.search(attributes)
        return f"{f'cell {reference[1].decode()}' if reference else 'a cell'}: {problem}"


def worksheets(source: Source, wanted: str | None) -> list[Worksheet]:
    calamine = require("python_calamine", "excel", "Reading xlsx")
    with source.open_archive() as archive:
        size = sum(member.file_size for member in archive.infolist())
        limits.check(source.name, size, limits.WORKBOOK_BYTES, "bytes once expanded", _ADVICE)
        # The sizes are only what the archive says of itself, and the library does not enforce them.
        if (damaged := archive.testzip()) is not None:
            raise InputError(f"{source.name} is damaged, in its part {quoted(damaged)}")
    with source.open() as stream:
        try:
            book = calamine.CalamineWorkbook.from_filelike(stream)
        except calamine.CalamineError as error:
            raise InputError(f"{source.name} is damaged ({error})") from error
    sheets = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
    titles = [sheet.name for sheet in sheets]
    if wanted is None:
        shown = [s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible]
        return [Worksheet(source, book, title) for title in shown or titles]
    if not (found := find_name(wanted, titles)):
        raise InputError(f"{source.name} has no sheet {quoted(wanted)}, only {listed(titles)}")
    return [Worksheet(source, book, titles[found[0]])]


def _member(archive: zipfile.ZipFile, sheet: Worksheet) -> zipfile.ZipInfo:
    try:
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        entry = next(e for e in book.iterfind(".//{*}sheet") if e.get("name") == sheet.title)
        target = next(
            link.attrib["Target"] for link in links if link.get("Id") == _link_of(entry.attrib)
        )
        return archive.getinfo(target[1:] if target.startswith("/") else f"xl/{target}")
    except (KeyError, StopIteration, ElementTree.ParseError) as error:
        raise InputError(f"{sheet.name} is damaged: its cells cannot be found") from error


def _link_of(attributes: dict[str, str]) -> str:
    return next(value for key, value in attributes.items() if key.endswith("}id"))


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
