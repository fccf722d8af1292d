"""A study's tallies of some rows as a file: version 2 of the summary."""

import json
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from certified.claims.study import Study
from certified.data.columns.fingerprints import as_digest
from certified.data.columns.rows import digest_of
from certified.data.columns.sums import Sums
from certified.data.evidence.table import Array
from certified.errors import InputError
from certified.pipeline.shards.shard import FORMAT, damaged, read_summary
from certified.pipeline.studies.tallies import Key, Part, Tallies
from certified.system.files import PathLike, write_atomically


@dataclass(frozen=True, repr=False)
class StudyShard:
    """What a study needs of some rows. Made by `summarize_study`, or by `StudyShard.load`."""

    study: Study
    _tallies: Tallies

    @property
    def rows(self) -> int:
        """How many rows were summarised."""
        return self._tallies.rows

    def save(self, path: PathLike) -> None:
        """Write the summary as JSON."""
        tallies = self._tallies
        fields = {
            "format": FORMAT,
            "version": 2,
            "study": self.study.to_dict(),
            "rows": tallies.rows,
            "parts": [[p.digest, p.varied, _listed(p.ids), p.labels_digest] for p in tallies.parts],
            "labels": tallies.labels,
            "classes": {column: sorted(names) for column, names in tallies.classes.items()},
            "units": _pair(tallies.units),
            "sums": [[*key, *_pair(sums)] for key, sums in tallies.sums.items()],
            "confusion": [[*key, rows] for key, rows in tallies.confusion.items()],
            "sum_of_ids": as_digest(tallies.sum_of_ids),
            "selected": sorted(tallies.selected),
            "readings": tallies.readings,
        }
        text = json.dumps(fields | {"digest": digest_of(fields)}, separators=(",", ":"))
        write_atomically(path, text + "\n")

    @classmethod
    def load(cls, path: PathLike) -> "StudyShard":
        """Open what `save` wrote. A damaged file is refused."""
        fields = read_summary(path, 2)
        with damaged(path):
            if fields.pop("digest") != digest_of(fields):
                raise InputError("its digest does not match")
            parts = [
                Part(str(path), digest, varied, _array(ids, "S1"), labels)
                for digest, varied, ids, labels in fields["parts"]
            ]
            tallies = Tallies(fields["rows"], parts, Counter(fields["labels"]))
            for column, names in fields["classes"].items():
                tallies.classes[column] = dict.fromkeys(names, f"a value in {path}")
            for *key, keys, totals in fields["sums"]:
                tallies.sums[Key(*key)].add(_array(keys), np.array(totals, np.int64))
            tallies.units.add(_array(fields["units"][0]), np.array(fields["units"][1], np.int64))
            tallies.confusion.update({tuple(key): rows for *key, rows in fields["confusion"]})
            tallies.selected = {(column, name) for column, name in fields["selected"]}
            tallies.sum_of_ids, tallies.readings = int(fields["sum_of_ids"], 16), fields["readings"]
            return cls(Study.load(fields["study"]), tallies)

    def __repr__(self) -> str:
        return f"<StudyShard: {self.rows:,} rows>"


def _pair(sums: Sums) -> list[Any]:
    keys, totals = sums.totals()
    return [_listed(keys), totals.tolist()]


def _listed(keys: Array) -> list[Any]:
    return [key.decode() if isinstance(key, bytes) else key for key in keys.tolist()]


def _array(keys: list[Any], empty: str = "int64") -> Array:
    cells = [key.encode() if isinstance(key, str) else key for key in keys]
    return np.array(cells) if cells else np.zeros(0, empty)
