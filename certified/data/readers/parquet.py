"""Tables in Parquet files, read a batch at a time."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from decimal import Decimal
from typing import Any

import numpy as np

from certified.data.evidence.dependence import warn_of_counted
from certified.data.evidence.ids import IdCounter, Repeats, is_index_name
from certified.data.evidence.spellings import Spellings
from certified.data.evidence.table import SIGNS, Array, Chunk, Table, rows_per_chunk
from certified.data.readers import limits
from certified.data.readers.columns import choose_columns, id_columns
from certified.data.readers.messages import quoted
from certified.data.readers.names import find_name
from certified.data.readers.options import ReadOptions
from certified.data.readers.source import NoRowsError, Source
from certified.data.readers.strangers import find_strangers, refuse_columns
from certified.errors import CertifiedError, InputError
from certified.system.extras import require

_SAMPLE_CELLS = 100_000
# The cost of a batch is mostly per column, so a batch is several chunks high.
_CHUNKS_PER_BATCH = 8


class ParquetFile:
    def __init__(self, source: Source) -> None:
        self.name = source.name
        self._source = source
        self._arrow = require("pyarrow", "parquet", "Reading Parquet")
        self._parquet = require("pyarrow.parquet", "parquet", "Reading Parquet")
        with self._open() as file:
            self.schema, metadata = file.schema_arrow, file.metadata
            self.rows: int = metadata.num_rows
            self.header = [name.strip() for name in self.schema.names]
            limits.check_table(self.name, self.rows, len(self.header))
            size = sum(
                metadata.row_group(group).total_byte_size
                for group in range(metadata.num_row_groups)
            )
            # Runs of equal values take almost no room even before compression.
            size = max(size, self.rows * len(self.header))
            limits.check(self.name, size, limits.EXPANDED_BYTES, "bytes once expanded")
            # A RangeIndex is described here too, but is not stored as a column.
            index = (self.schema.pandas_metadata or {}).get("index_columns", [])
            self.index = [name for name in index if isinstance(name, str)]
        if not self.rows or not self.header:
            raise NoRowsError(f"{self.name} has no rows")

    def batches(self, height: int, columns: Sequence[int]) -> Iterator[list[Any]]:
        names = [self.schema.names[column] for column in columns]
        # The library selects columns by name, and takes a dot as a path into a nested column.
        by_name = len(set(self.header)) == len(self.header) and not any("." in n for n in names)
        with self._open() as file:
            for batch in file.iter_batches(
                height, columns=names if by_name else None, use_threads=False
            ):
                yield [batch.column(key) for key in (names if by_name else columns)]

    def as_text(self, column: Any, exact: bool = False) -> list[str]:
        values = self.values(column)
        if exact:
            values = [Decimal(value) if isinstance(value, float) else value for value in values]
        return ["" if value is None else str(value).strip() for value in values]

    def values(self, column: Any) -> list[Any]:
        with self._errors():
            return list(column.to_pylist())

    def as_numbers(self, column: Any) -> Array | None:
        """None unless the column holds numbers or booleans, and none is missing."""
        types, kind = self._arrow.types, column.type
        numeric = types.is_integer(kind) or types.is_floating(kind) or types.is_boolean(kind)
        if not numeric or column.null_count:
            return None
        return np.asarray(column.to_numpy(zero_copy_only=False))

    def as_ids(self, column: Any) -> Array:
        """The values that are there. With gaps among them, large integers would become floats."""
        with self._errors():
            return self.as_array([column.drop_null()])

    def as_array(self, parts: Sequence[Any]) -> Array:
        """A whole column, with NaN for a missing number and None for anything else missing."""
        with self._errors():
            column = self._arrow.chunked_array(parts)
            if self._arrow.types.is_dictionary(column.type):
                column = column.cast(column.type.value_type)
            return np.asarray(column.to_numpy())

    def coded(self, column: Any, symbols: dict[tuple[type, object], int]) -> Array:
        """The column as indices of `symbols`, which gains the values that it lacks."""
        with self._errors():
            if self._arrow.types.is_dictionary(column.type):
                column = column.dictionary_decode()
            if self._arrow.types.is_float16(column.type):
                column = column.cast(self._arrow.float32())
            encoded = column.dictionary_encode(null_encoding="encode")
            codes = [symbols[type(value), value] for value in encoded.dictionary.to_pylist()]
            indices = encoded.indices.fill_null(len(codes)).to_numpy()
        return np.asarray(np.array([*codes, symbols[type(None), None]], np.int32)[indices])

    def is_nested(self, column: int) -> bool:
        return bool(self._arrow.types.is_nested(self.schema.types[column]))

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except CertifiedError:
            raise
        except (self._arrow.ArrowException, OSError, ValueError, OverflowError) as error:
            raise InputError(f"{self.name} is not valid Parquet ({str(error).strip()})") from error

    @contextmanager
    def _open(self) -> Iterator[Any]:
        with self._source.open() as stream, self._errors():
            yield self._parquet.ParquetFile(
                stream, buffer_size=2**16, pre_buffer=False, page_checksum_verification=True
            )


class LabelledParquet:
    """Its other columns are a model's features unless they are `votes`."""

    def __init__(self, source: Source, options: ReadOptions, *, votes: bool = False) -> None:
        self.file = file = ParquetFile(source)
        height = max(20, min(1000, _SAMPLE_CELLS // len(file.header)))
        first = next(file.batches(height, range(len(file.header))), None)
        if first is None:
            raise InputError(f"{file.name} has no rows")
        sample = [file.as_text(column) for column in first]
        in_use = {at for n in (options.label, *options.keep) for at in find_name(n, file.header)}
        index = [name for name in file.index if not in_use & set(find_name(name, file.header))]
        self.columns = choose_columns(
            file.name, file.header, sample, replace(options, ignore=(*options.ignore, *index))
        )
        self.used = [*self.columns.inputs, self.columns.label]
        if file.is_nested(self.columns.label):
            raise InputError(
                f"{file.name}: column {quoted(file.header[self.columns.label])} holds lists or "
                "records, but a label is a single value"
            )
        problems = dict(self.columns.unsettled)
        if votes:
            problems |= find_strangers(
                file.name, self.columns, sample, options.real, self._all_labels
            )
        nested = filter(file.is_nested, self.columns.inputs)
        problems |= dict.fromkeys(nested, "holds lists or records, not single values")
        refuse_columns(file.name, self.columns, sample, problems, self._repeats_in, votes)
        if votes:
            self._warn_of_ids(id_columns(self.columns, sample), index)

    def _warn_of_ids(self, ids: list[int], index: list[str]) -> None:
        file = self.file
        # The levels of an index need only tell the rows apart together.
        if len(index) == 1 and (at := file.header.index(index[0].strip())) not in ids:
            ids.append(at)
        elif len(index) > 1:
            ids = [at for at in ids if not is_index_name(file.header[at])]
        warn_of_counted(
            (f"{file.name}: column {quoted(file.header[at])}", self._counted(at)) for at in ids
        )

    def table(self) -> Table:
        names, spellings = self.columns.input_names, Spellings(self.file.name)
        return Table(
            len(names), self._chunks, self.place, names, spellings=spellings, doubts={SIGNS}
        )

    def _counted(self, column: int) -> IdCounter:
        parts = (self.file.as_ids(part) for (part,) in self.file.batches(2**16, [column]))
        return IdCounter(self.file.header[column], parts)

    def _repeats_in(self, columns: list[int]) -> dict[int, Repeats]:
        return {at: found for at in columns if (found := self._counted(at).repeats())}

    def place(self, row: int, voter: int | None) -> str:
        name = self.columns.names[self.used[-1 if voter is None else voter]]
        return f"{self.file.name}, row {row + 1}, column {quoted(name)}"

    def _all_labels(self) -> Iterator[str]:
        for (column,) in self.file.batches(2**16, [self.columns.label]):
            yield from self.file.as_text(column.unique())

    def _chunks(self) -> Iterator[Chunk]:
        step = rows_per_chunk(len(self.used))
        for columns in self.file.batches(step * _CHUNKS_PER_BATCH, self.used):
            votes, labels, symbols = self._converted(columns)
            for start in range(0, len(labels), step):
                rows = slice(start, start + step)
                yield Chunk(votes[:, rows].T.copy(), labels[rows], symbols)

    def _converted(self, columns: list[Any]) -> tuple[Array, Array, list[object] | None]:
        """Votes (voters × rows), labels, and the symbols that both index, if any."""
        numbers = [self.file.as_numbers(column) for column in columns]
        votes = [column for column in numbers[:-1] if column is not None]
        if len(votes) == len(columns) - 1 and _stack_exactly(votes):
            labels = numbers[-1]
            if labels is None:
                labels = np.array(self.file.values(columns[-1]), dtype=object)
            return np.stack(votes), labels, None
        symbols: dict[tuple[type, object], int] = defaultdict(itertools.count().__next__)
        codes = np.stack([self.file.coded(column, symbols) for column in columns])
        return codes[:-1], codes[-1], [value for _, value in symbols]


def _stack_exactly(columns: Sequence[Array]) -> bool:
    """Beside floats, numpy would round large integers."""
    if np.result_type(*{column.dtype for column in columns}).kind != "f":
        return True
    return all(
        column.dtype.kind == "f" or (int(column.min()) >= -(2**53) and int(column.max()) <= 2**53)
        for column in columns
    )
