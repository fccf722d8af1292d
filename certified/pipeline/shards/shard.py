"""A shard's summary and its file, as docs/reference/formats/other.md specifies it."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from certified.claims.version_1 import decode_group, encode_group
from certified.core.exact.numbers import shown, to_fraction
from certified.core.exact.rounding import exact_text
from certified.core.posterior import Prior
from certified.core.statistics import Summary
from certified.data.evidence.canonical import json_digest
from certified.data.evidence.classes import read_classes
from certified.data.evidence.summarise import read_slack
from certified.data.evidence.summary import Coding, Evidence
from certified.data.evidence.weights import read_prior, read_weights
from certified.data.readers import limits
from certified.data.readers.source import read_errors
from certified.data.readers.tables import TABLE_FORMATS
from certified.errors import InputError
from certified.system.caller import worded
from certified.system.files import PathLike, write_atomically
from certified.verifier.basics import Invalid
from certified.verifier.summary import check_group

FORMAT = "certified-summary"
VERSION = 1


@dataclass(frozen=True, repr=False)
class Shard:
    """What a certificate needs of some rows. Made by `summarize`, or by `Shard.load`."""

    _evidence: Evidence
    _names: tuple[str, ...] | None
    _prior: Prior
    _classes_declared: bool

    @property
    def rows(self) -> int:
        """How many rows were summarised."""
        return sum(group.rows for group in self._evidence.groups)

    def save(self, path: PathLike) -> None:
        """Write the summary as JSON."""
        fields = _fields(self)
        lines = [
            f"  {json.dumps(key)}: {json.dumps(value, separators=(',', ':'))}"
            for key, value in (fields | {"digest": json_digest(fields)}).items()
        ]
        write_atomically(path, "{\n" + ",\n".join(lines) + "\n}\n")

    @classmethod
    def load(cls, path: PathLike) -> "Shard":
        """Open what `save` wrote. A damaged file is refused."""
        fields = read_summary(path, VERSION)
        with damaged(path):
            _require(fields.pop("digest") == json_digest(fields), "its digest does not match")
            shard = _shard(fields)
            _require(json_digest(_fields(shard)) == json_digest(fields), "a field is out of form")
        return shard

    def __repr__(self) -> str:
        return f"<Shard: {self.rows:,} rows, {self._evidence.weights.voters:,} voters>"


def read_summary(path: PathLike, version: int) -> dict[str, Any]:
    """The fields, unchecked but for the format and the version."""
    name = os.fspath(path)
    with read_errors(name), Path(name).open("rb") as stream:
        content = stream.read(limits.JSON_BYTES + 1)
    limits.check(name, len(content), limits.JSON_BYTES, "bytes for a summary")
    try:
        fields = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not a summary, or is cut short ({error})") from None
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        raise InputError(
            f"{name} is JSON, but not a summary made by summarize. A table is read from "
            f"{TABLE_FORMATS}"
        )
    if (found := fields.get("version")) not in (1, 2):
        raise InputError(
            f"{name} is a summary of version {shown(found)}, but this release of certified reads "
            "versions 1 and 2"
        )
    if found != version:
        made, merger = ("a table of votes", "shards") if found == 1 else ("a study", "study")
        advice = worded(command="Give it only with its like", python=f"Use certify_{merger}")
        raise InputError(f"{name} is the summary of {made}. {advice}")
    return fields


@contextmanager
def damaged(path: PathLike) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        cause = error if isinstance(error, InputError) else "a field is missing or out of form"
        raise InputError(
            f"{os.fspath(path)} was damaged or edited ({cause}); summarise that shard again"
        ) from None


def _fields(shard: Shard) -> dict[str, Any]:
    evidence, prior = shard._evidence, shard._prior
    coding = evidence.coding
    return {
        "format": FORMAT,
        "version": VERSION,
        "kind": coding.kind,
        "classes": list(coding.classes),
        "classes_declared": shard._classes_declared,
        "range": None if coding.range is None else exact_text(coding.range),
        "slack": exact_text(evidence.slack),
        "names": None if shard._names is None else list(shard._names),
        "weights": [exact_text(weight) for weight in evidence.weights.dense()],
        "prior": None if prior.kind == "uniform" else [exact_text(mass) for mass in prior.masses],
        "digests": list(evidence.digests),
        "groups": [encode_group(group) for group in evidence.groups],
    }


def _shard(fields: dict[str, Any]) -> Shard:
    real = fields["range"] is not None
    _require(fields["kind"] in (("binary64", "rational") if real else ("hard",)), "unknown kind")
    classes = read_classes(fields["classes"], real=real)
    limit = to_fraction(fields["range"], "range") if real else None
    _require(limit is None or limit > 0, "the range is not positive")
    coding = Coding(fields["kind"], classes if real else tuple(sorted(classes)), limit)
    weights = read_weights(list(fields["weights"]))
    names = None if fields["names"] is None else tuple(map(str, fields["names"]))
    _require(names is None or len(names) == weights.voters, "names and weights differ in number")
    digests = tuple(sorted(set(fields["digests"])))
    _require(bool(digests) and all(re.fullmatch("[0-9a-f]{64}", d) for d in digests), "no digest")
    groups = tuple(map(decode_group, fields["groups"]))
    labels = [group.label for group in groups]
    _require(bool(labels) and labels == [c for c in classes if c in labels], "unknown labels")
    evidence = Evidence(coding, weights, read_slack(fields["slack"]), digests, groups)
    for group in groups:
        _require(_adds_up(group, evidence), f"the counts of class {group.label!r} do not add up")
    prior = read_prior(fields["prior"], weights.voters)
    return Shard(evidence, names, prior, bool(fields["classes_declared"]))


def _adds_up(group: Summary, evidence: Evidence) -> bool:
    """The verifier's check of a certificate's group, which takes the numbers to be integers."""
    pairs = chain([(group.rows, group.errors)], group.margins, group.wrong or (), group.leads or ())
    if not all(type(first) is type(second) is int for first, second in pairs):
        return False
    try:
        check_group(encode_group(group), len(evidence.coding.classes), evidence.slack, "group")
    except Invalid:
        return False
    return True


def _require(condition: bool, problem: str) -> None:
    if not condition:
        raise InputError(problem)
