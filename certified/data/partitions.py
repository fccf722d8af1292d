"""Dask arrays and data frames: each partition is summarised where it lives, as a shard.

Every task is a pure function of its partitions, so Dask may run it again after losing a worker.
"""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from certified.core.exact.numbers import shown
from certified.core.posterior import Weights
from certified.data.evidence.census import Census
from certified.data.evidence.coding import Declared, coding_of, settle_signs, take_census
from certified.data.evidence.dependence import (
    ids_among_votes,
    warn_of_counted,
    warn_of_ids_among_votes,
)
from certified.data.evidence.ids import IdCounter
from certified.data.evidence.spellings import Spellings
from certified.data.evidence.summarise import read_slack, summarise_coded
from certified.data.evidence.summary import Coding, Evidence, merge
from certified.data.evidence.table import (
    SIGNS,
    Array,
    Chunk,
    Table,
    array_place,
    as_array,
    check_same_order,
    check_shapes,
    table_from_arrays,
)
from certified.errors import InputError
from certified.system.extras import require

# Two partitions are not equal by chance if this many of their rows differ from the commonest.
_TOO_VARIED_FOR_CHANCE = 64
_BLOCK_CELLS = 2**22
# The tasks of the shuffles whose rows arrive in no fixed order.
_SHUFFLE = re.compile(r"diskshuffle|(shuffle|join)[-_](p2p|transfer)")


def table_of(votes: Any, labels: Any) -> Table:
    """The table of votes and labels in memory or in Dask."""
    if is_dask(votes) or is_dask(labels):
        table = Partitions(votes, labels).table
    else:
        table = table_from_arrays(votes, labels)
        warn_of_ids_among_votes(votes, labels)
    table.doubts.add(SIGNS)
    if isinstance(name := getattr(labels, "name", None), str) and name in (table.names or ()):
        logging.getLogger("certified").warning(
            "the column %r votes, and the labels have that name too. If it holds the labels, "
            "drop it from the votes, or the bound is too low",
            name,
        )
    return table


def is_dask(value: object) -> bool:
    return hasattr(value, "__dask_graph__") and value.__dask_graph__() is not None


@dataclass(frozen=True)
class _Part:
    """The rows from `start` on. In a task, `votes` and `labels` are computed blocks."""

    start: int
    votes: Array
    labels: Array
    indexes: list[tuple[str, str, Array]]

    def chunks(self) -> Iterator[Chunk]:
        return table_from_arrays(self.votes, self.labels).chunks()

    def table(self) -> Table:
        """Warnings are left to the caller, who sees all the parts."""
        return Table(
            self.votes.shape[1],
            self.chunks,
            lambda row, voter: array_place(self.start + row, voter),
            spellings=Spellings(warned=True),
        )


class Partitions:
    """Votes and labels, of which at least one is a Dask collection, paired by position."""

    def __init__(self, votes: Any, labels: Any) -> None:
        self._dask = require("dask", "dask", "Reading a Dask collection")
        columns = getattr(votes, "columns", None)
        vote_blocks, vote_edges, vote_shape = self._blocks(votes, "votes")
        label_blocks, label_edges, label_shape = self._blocks(labels, "labels")
        check_shapes(vote_shape, label_shape)
        if _shuffles(vote_blocks) != _shuffles(label_blocks):
            raise InputError(
                "votes and labels do not come from one run of a Dask shuffle, so their rows can "
                "be in different orders. Pass frame.drop(columns=...) and frame[...] of one "
                "frame, without .values, or call frame.persist() before taking it apart"
            )
        for collection in (votes, labels):
            refuse_misread_files(collection)
        self._index_checked = False
        # Where Dask does not know the index, an unnamed one starts again in each file or block.
        self._indexed = all(getattr(v, "known_divisions", True) for v in (votes, labels))
        order = None if columns is None else list(columns)
        self._parts, self._starts = [], []
        for block, (start, stop) in zip(vote_blocks, pairwise(vote_edges), strict=True):
            if start == stop:
                continue
            first = int(np.searchsorted(label_edges, start, "right")) - 1
            last = int(np.searchsorted(label_edges, stop))
            labelled = label_blocks[first:last]
            rows = start, stop, label_edges[first], label_edges[last]
            self._parts.append(self._task(_paired, block, labelled, order, *rows))
            self._starts.append(start)
        names = None if columns is None else tuple(str(name) for name in columns)
        self._groups: list[list[int]] = []
        self.table = Table(
            vote_shape[1], self._chunks, names=names, summariser=self.summarise, shards=self._shards
        )

    def summarise(
        self, weights: Weights, classes: object = None, range: object = None, slack: object = 0
    ) -> Evidence:
        """As `summarise` of the whole table, but with a digest for each partition."""
        eta = read_slack(slack)
        job = self._dask.delayed(
            (self._coding(classes, range), weights, eta), traverse=False, pure=False
        )
        # A certificate's digests are distinct, so partitions that are equal become one shard.
        pending = [[at] for at, _ in enumerate(self._parts)]
        done: dict[str, tuple[list[int], Evidence]] = {}
        while pending:
            tasks = [self._task(_summarised, [self._parts[at] for at in g], job) for g in pending]
            equal: dict[str, list[int]] = {}
            for group, evidence in zip(pending, self._dask.compute(*tasks), strict=True):
                (digest,) = evidence.digests
                if digest in done:
                    self._allow_equal(done[digest][0][0], group[0], evidence, len(group))
                    equal.setdefault(digest, list(done[digest][0])).extend(group)
                else:
                    done[digest] = group, evidence
            for digest in equal:
                del done[digest]
            pending = list(equal.values())
        shards = list(done.values())
        self._groups = [group for group, _ in shards]
        return merge([shard for _, shard in shards], [f"partition {at[0]}" for at, _ in shards])

    def _shards(self) -> Iterator[Table]:
        for group in self._groups:
            yield _joined([self._parts[at].compute() for at in group])

    def _allow_equal(self, one: int, other: int, evidence: Evidence, copies: int) -> None:
        counts = [count for group in evidence.groups for _, count in group.margins]
        if sum(counts) - max(counts) >= _TOO_VARIED_FOR_CHANCE * copies:
            raise InputError(
                f"the partitions that start at rows {self._starts[one]} and {self._starts[other]} "
                "hold the same rows, which would be counted twice"
            )

    def _coding(self, classes: object, range: object) -> Coding:
        declared = Declared.read(classes, range)
        tasks = [self._task(_surveyed, part, (declared, self._indexed)) for part in self._parts]
        whole, indexes = Census(), []
        for census, spellings, counters in self._dask.compute(*tasks):
            whole.merge(census)
            self.table.spellings.merge(spellings)
            indexes.append(counters)
        self._warn_of_index(indexes)
        coding = coding_of(whole, declared)
        settle_signs(self.table, coding, whole.signs)
        return coding

    def _chunks(self) -> Iterator[Chunk]:
        indexes = []
        for task in self._parts:
            part = task.compute()
            if not self._index_checked:
                indexes.append(_counted(part, self._indexed))
            yield from part.chunks()
        self._warn_of_index(indexes)

    def _warn_of_index(self, parts: list[dict[str, IdCounter]]) -> None:
        if self._index_checked:
            return
        self._index_checked = True
        whole: dict[str, IdCounter] = {}
        for place, counter in (item for part in parts for item in part.items()):
            if whole.setdefault(place, counter) is not counter:
                whole[place].merge(counter)
        warn_of_counted(whole.items())

    def _task(self, function: Any, *arguments: Any) -> Any:
        return self._dask.delayed(function, pure=False)(*arguments)

    def _blocks(self, values: Any, name: str) -> tuple[list[Any], list[int], tuple[int, ...]]:
        """Delayed blocks of whole rows, the row numbers at their edges, and the whole shape."""
        if not is_dask(values) and not hasattr(values, "iloc"):
            values = as_array(values, name)
        if not isinstance(axes := getattr(values, "ndim", 0), int) or not axes:
            raise InputError(f"{name} must be an array or a data frame, with one row per example")
        if not is_dask(values):
            rows = getattr(values, "iloc", values)
            height = max(1, _BLOCK_CELLS // max(1, rows[:1].size))
            edges = [*range(0, len(values), height), len(values)]
            blocks = [self._dask.delayed(rows[a:b], pure=False) for a, b in pairwise(edges)]
            return blocks, edges, values.shape
        # Optimised apart, votes and labels could each get a shuffle, and an order, of their own.
        if not hasattr(values, "divisions"):
            if any(np.isnan(size) for size in values.shape[1:]):
                values = values.copy().compute_chunk_sizes()
            values = values.rechunk(dict.fromkeys(range(1, values.ndim), -1))
            blocks = list(values.to_delayed(optimize_graph=False).ravel())
            lengths, width = values.chunks[0], values.shape[1:]
        else:
            blocks = values.to_delayed(optimize_graph=False)
            lengths, width = [np.nan], (len(values.columns),) if values.ndim == 2 else ()
        if np.isnan(lengths).any():
            lengths = self._dask.compute(*(self._task(len, block) for block in blocks))
        edges = [0, *accumulate(map(int, lengths))]
        return blocks, edges, (edges[-1], *width)


def refuse_misread_files(values: Any) -> None:
    """`read_csv` gives the first file's header to every file's second and later blocks."""
    for source in values.expr.walk() if hasattr(values, "divisions") else ():
        if getattr(source, "_parameters", ()).count("label") and (split := _split(source)):
            dask, frames = (
                require(m, "dask", "Reading a Dask frame") for m in ("dask", "dask.dataframe")
            )
            blocks = frames.DataFrame(source).to_delayed(optimize_graph=False)
            first, *others = dask.compute(
                *(dask.delayed(list, pure=False)(blocks[at]) for at in split)
            )
            for other in (other for other in others if other != first):
                raise InputError(
                    f"one CSV file has the columns {shown(first)} and another {shown(other)}, and "
                    "Dask reads most of a large file under the first file's header. Read them with "
                    "blocksize=None, or one by one and join them with concat"
                )


def _shuffles(blocks: list[Any]) -> set[str]:
    keys = blocks[0].__dask_graph__() if blocks else ()
    names = {str(key[0] if isinstance(key, tuple) else key) for key in keys}
    return set(filter(_SHUFFLE.search, names))


def _split(source: Any) -> list[int]:
    """If `source` reads CSV files and splits a later one: the first block of each such file."""
    if source.operand("label") != "read-csv":
        return []
    marks = [mark[-2:] for mark in source.operand("iterables")[-1]]
    later = [at for at, (is_first, is_last) in enumerate(marks) if at and is_first and not is_last]
    return later and [0, *later]


def _paired(
    votes: Any,
    labels: Sequence[Any],
    order: list[object] | None,
    start: int,
    stop: int,
    label_start: int,
    label_stop: int,
) -> _Part:
    if len(votes) != stop - start or sum(map(len, labels)) != label_stop - label_start:
        raise InputError(f"the partition at row {start} changed its length between two passes")
    if order is not None and (own := list(getattr(votes, "columns", order))) != order:
        if len(own) != len(order) or set(own) != set(order) or len(set(own)) < len(own):
            raise InputError(
                f"the partition at row {start} has the columns {shown(own)}, but the frame has "
                f"{shown(order)}"
            )
        votes = votes[order]
    rows, filled = slice(start - label_start, stop - label_start), [b for b in labels if len(b)]
    if all(hasattr(block, "iloc") for block in filled):
        column = require("pandas", "dask", "Reading a Dask frame").concat(filled).iloc[rows]
        check_same_order(votes, column, f"in the partition at row {start}, votes and labels")
    else:
        column = np.concatenate([as_array(block, "labels") for block in filled])[rows]
    indexes = ids_among_votes(votes, column)
    return _Part(start, as_array(votes, "votes"), as_array(column, "labels"), indexes)


def _surveyed(
    part: _Part, job: tuple[Declared, bool]
) -> tuple[Census, Spellings, dict[str, IdCounter]]:
    declared, indexed = job
    table = part.table()
    return take_census(table, declared), table.spellings, _counted(part, indexed)


def _counted(part: _Part, indexed: bool) -> dict[str, IdCounter]:
    return {
        place: IdCounter(name, [ids])
        for place, name, ids in part.indexes
        if indexed or place != "the index" or ids.dtype.kind not in "iu"
    }


def _summarised(parts: Sequence[_Part], job: tuple[Coding, Weights, Any]) -> Evidence:
    coding, weights, slack = job
    return summarise_coded(_joined(parts), coding, weights, slack)


def _joined(parts: Sequence[_Part]) -> Table:
    # Several parts are equal, so any fault is in the first.
    return replace(parts[0].table(), chunks=lambda: (c for part in parts for c in part.chunks()))
