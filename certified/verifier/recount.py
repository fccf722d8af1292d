"""Whether the given files have a study's digests, and give all of its counts."""

import csv
import struct
from collections import Counter, defaultdict
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from .basics import File, Invalid, Json, Unreadable, json_digest, require
from .cells import DAMAGE, unmarked
from .counting import outcome, tally_of
from .records import Record, columns_read, part_records
from .study import Claim, Study

OTHER = "is not what the evidence gives"


def as_fingerprint(total: int) -> str:
    return f"{total % 2**256:064x}"


class Census:
    """What `evidence` says of all the rows, counted again."""

    def __init__(self, certificate: Json, study: Study) -> None:
        self.evidence, self.study = certificate["evidence"], study
        self.id = certificate["study"]["columns"].get("id")
        self.labels, self.confusion = (
            Counter[str | None](),
            defaultdict[object, Counter[str]](Counter),
        )
        self.named = {*study.classes, study.positive}
        self.ids, self.units, self.sum_of_ids = set[str](), set[str](), 0
        self.label_hashes = [sha256()]  # one for each part, and the next

    def add(self, row: Record) -> None:
        label = [] if row.label is None else [row.label.encode()]
        self.labels[row.label] += 1
        self.label_hashes[-1].update(b"".join([*label, b"\xff"]))
        if "confusion" in self.evidence:
            named = outcome(row, self.study).prediction
            self.confusion[row.label][named if named and named in self.named else ""] += 1
        if self.id is not None:  # only for: id
            require((name := row.names[self.id]) not in self.ids, f"the id {name!r:.60} repeats")
            self.ids.add(name)
            self.sum_of_ids += int.from_bytes(
                sha256(b"\xff".join([name.encode(), *label])).digest()
            )
        if self.study.unit is not None:  # only for: unit
            self.units.add(row.names[self.study.unit])

    def check(self) -> None:
        found = {"rows": self.labels.total(), "labels": self.labels, "units": len(self.units)}
        for key, value in {**found, "confusion": self.confusion}.items():
            require(self.evidence.get(key, value) == value, f"evidence.{key} {OTHER}")
        labels = json_digest(sorted(part.hexdigest() for part in self.label_hashes[:-1]))
        for key, digest in {"labels": labels, "ids": as_fingerprint(self.sum_of_ids)}.items():
            stated = self.evidence.get("fingerprints", {}).get(key, digest)
            require(stated == digest, f"evidence.fingerprints.{key} {OTHER}")


def check_rows(
    certificate: Json, study: Study, claims: list[Claim], files: Sequence[File], label: str
) -> None:
    evidence, census = certificate["evidence"], Census(certificate, study)
    names, numbers = columns_read(certificate["study"], study, claims)
    label_column = [study.label if label == "label" else label] if "labels" in evidence else []
    tallies, missing = [tally_of(claim, study) for claim in claims], Counter(evidence["digests"])
    for file in files:
        try:
            for row in part_records(file, label_column, names, numbers, missing):
                census.add(row)
                for tally in tallies:
                    tally.add(row)
        except Invalid as error:
            raise Invalid(f"{file} is not the certificate's evidence: {error}") from None
        except DAMAGE as error:
            raise Unreadable(f"cannot read {file} as the study's rows: {error}") from None
        census.label_hashes.append(sha256())
    parts = len(evidence["digests"])
    require(not missing.total(), f"{missing.total()} of {parts} parts were not given")
    census.check()
    for index, tally in enumerate(tallies):
        fits = not tally.claim.finds_groups or tally.found == tally.listed
        require(fits, f"the list of groups of study.claims[{index}] {OTHER}")
        for place, line in tally.claim.lines.items():
            require(line["sample"] == tally.sample(line), f"ledger[{place}].sample {OTHER}")


def feature_bytes(cell: str | float) -> bytes:
    if isinstance(cell, str):
        return b"\xff" * 8 + unmarked(cell).encode() + b"\xff"
    return struct.pack("<d", cell)


def check_features(evidence: Json, file: File) -> int:
    """The number of distinct rows, in a CSV file that quotes its texts and no number."""
    limit = csv.field_size_limit(2**31 - 1)
    try:
        with Path(file).open(encoding="utf-8-sig", newline="") as text:
            next(rows := csv.reader(text, quoting=csv.QUOTE_NONNUMERIC, strict=True), None)
            digests = [sha256(b"".join(map(feature_bytes, row))).digest() for row in rows]
    except DAMAGE as error:
        raise Unreadable(f"cannot read {file} as the model's features: {error}") from None
    finally:
        csv.field_size_limit(limit)
    same = sha256(b"".join(digests)).hexdigest() == evidence["features"]
    require(same, f"{file} is not what the model was given: a value, or the order, differs")
    require(len(digests) == evidence["rows"], f"{file} does not have evidence.rows rows")
    total = as_fingerprint(sum(map(int.from_bytes, digests)))
    stated = evidence.get("fingerprints", {}).get("features", total)
    require(stated == total, f"evidence.fingerprints.features {OTHER}")
    return len(set(digests))
