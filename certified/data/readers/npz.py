"""Tables in NPZ archives."""

import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO

from certified.data.evidence.dependence import warn_of_counted
from certified.data.evidence.ids import IdCounter, is_id_name
from certified.data.evidence.spellings import Spellings
from certified.data.evidence.table import (
    SIGNS,
    Array,
    Chunk,
    Table,
    array_place,
    check_shapes,
    rows_per_chunk,
)
from certified.data.readers import limits
from certified.data.readers.messages import listed, note, quoted
from certified.data.readers.names import find_name
from certified.data.readers.npy import StoredArray, stored_array
from certified.data.readers.options import DEFAULTS, ReadOptions
from certified.data.readers.source import Source
from certified.errors import InputError

_CHUNK_BYTES = 2**23


class Archive:
    def __init__(self, source: Source) -> None:
        self._source = source
        with source.open_archive() as archive:
            self._members = [m for m in archive.infolist() if m.filename.endswith(".npy")]
        self.keys = [member.filename.removesuffix(".npy") for member in self._members]
        self.unused = list(self.keys)

    def find(self, *keys: str) -> StoredArray | None:
        """The array under the first of `keys` that the archive has, in any letter case."""
        found = next((found for key in keys if (found := find_name(key, self.keys))), None)
        if found is None:
            return None
        key, member = self.keys[found[0]], self._members[found[0]]
        if len(found) > 1:
            raise InputError(f"{self._source.name} has several arrays named {quoted(key)}")
        self.unused = [other for other in self.unused if other != key]
        return self._array(key, member)

    def _array(self, key: str, member: zipfile.ZipInfo) -> StoredArray:
        name = f"{self._source.name}, array {quoted(key)}"
        if member.compress_type != zipfile.ZIP_STORED:
            limits.check(name, member.file_size, limits.EXPANDED_BYTES, "bytes once expanded")
        return stored_array(name, partial(self._open, member))

    def need(self, *keys: str) -> StoredArray:
        if (array := self.find(*keys)) is None:
            raise InputError(
                f"{self._source.name} has no array {quoted(keys[0])}, only {listed(self.keys)}; "
                f"name it as in numpy.savez(file, {keys[0]}=...)"
            )
        return array

    def labels(self, options: ReadOptions, *other_keys: str) -> StoredArray:
        if options.ignore or options.keep:
            raise InputError(f"{self._source.name} has no column names for --ignore or --keep")
        keys = ("labels", "label", *other_keys)
        labels = self.need(*(keys if options.label == DEFAULTS.label else [options.label]))
        warn_of_counted(self._ids(labels.shape[:1]))
        return labels

    def _ids(self, rows: tuple[int, ...]) -> Iterator[tuple[str, IdCounter]]:
        for key, member in zip(self.keys, self._members, strict=True):
            name = key.removesuffix("s")
            if key in self.unused and is_id_name(name):
                # An array that cannot be read, such as a pickled one, is not needed either.
                with suppress(InputError):
                    array = self._array(key, member)
                    if rows and array.shape == rows:
                        step = max(1, _CHUNK_BYTES // array.row_bytes)
                        yield array.name, IdCounter(name, array.slices(step))

    @contextmanager
    def _open(self, member: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
        with self._source.open_archive() as archive, archive.open(member) as stream:
            yield stream


def npz_table(source: Source, options: ReadOptions) -> Table:
    archive = Archive(source)
    votes, labels = archive.need("votes"), archive.labels(options)
    try:
        check_shapes(votes.shape, _without_unit_column(labels.shape))
    except InputError as error:
        raise InputError(f"{source.name}: {error}") from None
    limits.check_table(source.name, *votes.shape)
    weights, prior = archive.find("weights", "weight"), archive.find("prior", "priors")
    if archive.unused:
        note(f"{source.name}: not using the arrays {listed(archive.unused)}")
    return Table(
        votes.shape[1],
        partial(_chunks, votes, labels),
        lambda row, voter: f"{source.name}, {array_place(row, voter)}",
        weights=_per_voter(weights, votes.shape[1]),
        prior=_per_voter(prior, votes.shape[1]),
        spellings=Spellings(source.name),
        doubts={SIGNS},
    )


def _without_unit_column(shape: Sequence[int]) -> tuple[int, ...]:
    return (shape[0],) if shape[1:] == (1,) else tuple(shape)


def _per_voter(array: StoredArray | None, voters: int) -> Array | None:
    if array is None:
        return None
    if array.shape not in ((voters,), (voters, 1), (1, voters)):
        raise InputError(f"{array.name} has the shape {array.shape}, but there are {voters} voters")
    return array.whole(limits.LIST_CELLS).ravel()


def _chunks(votes: StoredArray, labels: StoredArray) -> Iterator[Chunk]:
    fitting = max(1, _CHUNK_BYTES // (votes.row_bytes + labels.row_bytes))
    step = min(rows_per_chunk(votes.shape[1]), fitting)
    for some_votes, some_labels in zip(votes.slices(step), labels.slices(step), strict=True):
        yield Chunk(some_votes, some_labels.ravel())
