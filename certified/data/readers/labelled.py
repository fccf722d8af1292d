"""A CSV file or a sheet with a label column, streamed as chunks."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from certified.data.evidence.dependence import warn_of_counted
from certified.data.evidence.ids import IdCounter, Repeats
from certified.data.evidence.spellings import Spellings
from certified.data.evidence.table import SIGNS, Array, Chunk, Table
from certified.data.readers import limits
from certified.data.readers.columns import choose_columns, id_columns
from certified.data.readers.grid import Block
from certified.data.readers.layout import labelled_layout, refuse_second_header, refuse_totals
from certified.data.readers.messages import flag, quoted
from certified.data.readers.numbers import Spelling, ambiguous_number, is_sheet_error
from certified.data.readers.options import ReadOptions
from certified.data.readers.source import Source
from certified.data.readers.strangers import find_strangers, refuse_columns
from certified.data.readers.workbook import Worksheet
from certified.errors import InputError


class LabelledGrid:
    """Its other columns are a model's features unless they are `votes`."""

    def __init__(self, source: Source, options: ReadOptions, *, votes: bool = False) -> None:
        self.layout = labelled_layout(source, options)
        self.name = self.layout.grid.name
        self.sample = list(zip(*(row.cells for row in self.layout.sample), strict=True))
        self.columns = choose_columns(self.name, self.layout.header, self.sample, options)
        self.spelling = Spelling(
            set().union(*(self.sample[at] for at in [*self.columns.inputs, self.columns.label])),
            options.decimal,
        )
        named = {*self.columns.inputs, self.columns.label}
        self._blank = [
            column
            for column, name in enumerate(self.layout.header)
            if not name and column not in named and not any(self.sample[column])
            if f"Unnamed: {column}" not in options.ignore
        ]
        self._real = options.real
        self._latest: tuple[int, Array] = (0, np.empty(0))
        self._spellings = Spellings(self.name)
        self._unchecked_ids = id_columns(self.columns, self.sample) if votes else []
        problems = dict(self.columns.unsettled)
        if votes:
            refuse_second_header(self.layout, [*self.columns.inputs, self.columns.label])
            problems |= find_strangers(
                self.name, self.columns, self.sample, self._real, self._all_labels
            )
        refuse_columns(self.name, self.columns, self.sample, problems, self._repeats_in, votes)

    def table(self) -> Table:
        names = self.columns.input_names
        return Table(
            len(names), self._chunks, self.place, names, spellings=self._spellings, doubts={SIGNS}
        )

    def place(self, row: int, voter: int | None) -> str:
        column = self.columns.label if voter is None else self.columns.inputs[voter]
        return self.layout.place(self._line(row), column)

    def blocks(self) -> Iterator[Block]:
        """The end of the first whole pass warns of repeats in an id that is left out."""
        rows = 0
        last = None
        counters = {at: IdCounter(self.columns.names[at]) for at in self._unchecked_ids}
        written: dict[str, str] = {}
        for last in self._unchecked_blocks():
            self._latest = rows, last.lines
            rows += len(last.lines)
            limits.check_table(self.name, rows, len(self.layout.header))
            self._refuse_stray_cells(last)
            self._refuse_rounded(last, [self.columns.label])
            self._compare_labels(last, written)
            _count(last, counters)
            yield last
        if last is not None:
            refuse_totals(self.layout, last.lines[-1], last.symbols[last.codes[-1, 0]])
        self._unchecked_ids = []
        warn_of_counted(
            (f"{self.name}: column {quoted(self.columns.names[at])}", counter)
            for at, counter in counters.items()
        )

    def numbers(self, block: Block) -> list[str]:
        """The block's symbols, for the columns that hold numbers."""
        if self.spelling.is_plain(block.symbols):
            return list(block.symbols)
        self._refuse(block, self.columns.inputs, self.spelling.is_ambiguous, ambiguous_number)
        return [self.spelling.number(symbol) for symbol in block.symbols]

    def _repeats_in(self, columns: list[int]) -> dict[int, Repeats]:
        counters = {at: IdCounter(self.columns.names[at]) for at in columns}
        for block in self._unchecked_blocks():
            _count(block, counters)
        return {at: found for at, counter in counters.items() if (found := counter.repeats())}

    def _compare_labels(self, block: Block, written: dict[str, str]) -> None:
        """Spaces, accents and decimal commas are tidied before anyone else sees the labels."""
        for code in np.unique(block.codes[:, self.columns.label]).tolist():
            raw = block.raw[code]
            first = written.setdefault(self.spelling.class_name(block.symbols[code]), raw)
            if first != raw:
                self._spellings.merged(first, "labels", raw, "labels")

    def _refuse_rounded(self, block: Block, columns: list[int]) -> None:
        if isinstance(grid := self.layout.grid, Worksheet) and grid.rounded:
            self._refuse(block, columns, grid.rounded.__contains__, _rounded)

    def _unchecked_blocks(self) -> Iterator[Block]:
        return self.layout.grid.blocks(self.layout.start, len(self.layout.header))

    def _chunks(self) -> Iterator[Chunk]:
        inputs = self.columns.inputs
        adjacent = inputs[-1] - inputs[0] + 1 == len(inputs)
        voters = slice(inputs[0], inputs[-1] + 1) if adjacent else np.array(inputs)
        for block in self.blocks():
            if "#" in (text := "".join(block.symbols)) or "\n" in text:
                self._refuse(block, [*inputs, self.columns.label], _is_broken, _broken)
            votes, labels = block.codes[:, voters], block.codes[:, self.columns.label]
            if self._real:
                symbols = self.numbers(block)
                used, labels = np.unique(labels, return_inverse=True)
                labels += len(symbols)
                symbols += [self.spelling.class_name(block.symbols[code]) for code in used]
            else:
                self._refuse_rounded(block, inputs)
                symbols = block.symbols
                if not self.spelling.is_plain(symbols):
                    symbols = [self.spelling.class_name(symbol) for symbol in symbols]
            yield Chunk(votes, labels, symbols)

    def _all_labels(self) -> Iterator[str]:
        for block in self._unchecked_blocks():
            for code in np.unique(block.codes[:, self.columns.label]):
                yield block.symbols[code]

    def _line(self, row: int) -> int:
        """Only the latest block's lines are kept, so an earlier row is looked for again."""
        first, lines = self._latest
        if not first <= row < first + len(lines):
            first = 0
            for block in self._unchecked_blocks():
                lines = block.lines
                if row < first + len(lines):
                    break
                first += len(lines)
        return int(lines[row - first])

    def _refuse(
        self,
        block: Block,
        columns: list[int],
        is_wrong: Callable[[str], bool],
        error: Callable[[str, str], InputError],
    ) -> None:
        """Raise the error for the first wrong cell in `columns`, given its place and its text."""
        wrong = np.fromiter(map(is_wrong, block.symbols), bool, len(block.symbols))
        if wrong.any() and (found := np.argwhere(wrong[block.codes[:, columns]])).size:
            row, column = found[0][0], columns[found[0][1]]
            place = self.layout.place(block.lines[row], column)
            raise error(place, block.symbols[block.codes[row, column]])

    def _refuse_stray_cells(self, block: Block) -> None:
        if self.layout.header[self.columns.label] in block.symbols:
            self._refuse_repeated_header(block)
        for column in self._blank:
            self._refuse(block, [column], bool, partial(_unnamed, self.columns.names[column]))

    def _refuse_repeated_header(self, block: Block) -> None:
        header, label = self.layout.header, self.columns.label
        is_name = np.array([symbol == header[label] for symbol in block.symbols])
        for row in np.flatnonzero(is_name[block.codes].any(axis=1)):
            cells = [block.symbols[code] for code in block.codes[row]]
            if cells[label] == header[label] or set(cells) == set(header):
                place = self.layout.place(block.lines[row], cells.index(header[label]))
                remedy = (
                    "; remove that line"
                    if cells == header
                    else ", but with other columns or in another order. Join the files by the "
                    "names of their columns, as pandas.concat does"
                )
                raise InputError(
                    f"{place}: {quoted(header[label])} repeats the header, as when files are "
                    f"joined{remedy}"
                )


def _count(block: Block, counters: dict[int, IdCounter]) -> None:
    if counters:
        symbols = np.array(block.symbols, dtype=object)
        for column, counter in counters.items():
            counter.add(symbols[block.codes[:, column]])


def _is_broken(cell: str) -> bool:
    return "\n" in cell or is_sheet_error(cell)


def _broken(place: str, cell: str) -> InputError:
    if is_sheet_error(cell):
        return InputError(f"{place}: {quoted(cell)} is a spreadsheet's error, not a value")
    return InputError(f"{place}: {quoted(cell)} runs over several lines; is a quote out of place?")


def _unnamed(name: str, place: str, cell: str) -> InputError:
    return InputError(
        f"{place}: {quoted(cell)} is in a column without a name; name the column, or pass "
        + flag("ignore", name)
    )


def _rounded(place: str, cell: str) -> InputError:
    return InputError(
        f"{place}: {quoted(cell)} is stored as a number, and from 2^53 on one such number stands "
        "for several classes; write the classes as text"
    )
