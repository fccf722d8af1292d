"""Whether the given files have a certificate's digests, and give its summary."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256
from typing import IO

from .bags import BagTally, check_bags
from .basics import File, Invalid, Json, NotVotes, Undecided, Unreadable, require
from .cells import seekable
from .features import feature_rows
from .rows import in_row, vote_rows
from .summary import Samples
from .tables import ZIP_DAMAGE, Layout, Row, table_form
from .tally import MarginTally, add_groups, voter_weights
from .trees import DescribedTrees

# What the evidence of version 1 can show, besides the links in `links`.
TREES_RUN = "the described trees cast the votes on the rows"
SUMMARY_ALONE = "the summary follows from rows whose digest could not be recomputed"

RUN_IT = "Features are checked by running the model, with certified verify --model --evidence"
FEATURE_HINT = (
    "Features must be in the model's column order, with categories as their numbers, and empty "
    "wherever the model takes the value for missing"
)


@dataclass(frozen=True)
class CountedShard:
    tally: MarginTally | BagTally
    digest: str | None  # None if it cannot be recomputed
    from_features: bool


def evidence_layout(certificate: Json) -> Layout:
    evidence = certificate["evidence"]
    return Layout(evidence["classes"], evidence["kind"], certificate["model"].get("voters", 1))


def shard_digest(
    layout: Layout, rows: Callable[[], Iterator[Row]], listed: set[str], tally: Callable[..., None]
) -> str:
    """The digest of a shard, or its other one if this is not listed. Each row goes to `tally`."""
    digest, encode, used = sha256(layout.head()), layout.encoder(), set[int]()
    for number, (y, votes) in enumerate(rows(), 1):
        digest.update(encode(y, votes))
        try:
            tally(y, votes)
        except NotVotes as error:
            raise in_row(number, error) from None
        if layout.kind == "hard" and len(used) < len(layout.classes):
            used.update([y], votes)
    if 0 < len(used) < len(layout.classes) and digest.hexdigest() not in listed:
        # The other digest that a hard shard may have: with only the classes that it uses.
        index = {c: place for place, c in enumerate(sorted(used))}
        narrow = replace(layout, classes=[layout.classes[c] for c in index])
        digest, encode = sha256(narrow.head()), narrow.encoder()
        for y, votes in rows():
            digest.update(encode(index[y], [index[vote] for vote in votes]))
    return digest.hexdigest()


class ShardReader:
    """Reads a file as votes or, if the certificate describes trees, as their features."""

    def __init__(self, certificate: Json, label: str) -> None:
        self.certificate, self.label, model = certificate, label, certificate["model"]
        self.layout, self.weights = evidence_layout(certificate), voter_weights(model)
        self.listed = set(certificate["evidence"]["digests"])
        self.bagged = "out_of_bag" in certificate["evidence"]
        self.trees = DescribedTrees(model, self.layout) if "features" in model else None

    def as_votes(self, stream: IO[bytes]) -> CountedShard:
        layout, certificate = self.layout, self.certificate
        tally = BagTally(layout) if self.bagged else MarginTally(certificate, layout, self.weights)
        rows = partial(vote_rows, layout, stream, self.label)
        digest = shard_digest(layout, rows, self.listed, tally.add)
        require(digest in self.listed, "a value, or the order of rows or columns, differs")
        return CountedShard(tally, digest, from_features=False)

    def as_features(self, trees: DescribedTrees, stream: IO[bytes]) -> CountedShard:
        layout = replace(self.layout, voters=len(self.weights))
        tally = MarginTally(self.certificate, layout, dict(enumerate(self.weights.values())))
        rows = partial(feature_rows, trees, stream, self.label)
        digest = shard_digest(layout, rows, self.listed, tally.add)
        if not trees.complete:
            return CountedShard(tally, None, from_features=True)
        cause = f"its labels, the order of its rows, or the {layout.noun} on its features differ"
        require(digest in self.listed, f"{cause}. {FEATURE_HINT}")
        return CountedShard(tally, digest, from_features=True)

    def read(self, file: File) -> CountedShard:
        """The first reading that works. One that no digest can refute is tried last."""
        failures: dict[str, Exception] = {}
        try:
            with seekable(file) as stream:
                form, ways = table_form(stream), [(self.layout.noun, self.as_votes)]
                if self.trees and form == "csv":
                    features = "features", partial(self.as_features, self.trees)
                    ways.insert(0 if self.trees.complete else 1, features)
                for name, way in ways:
                    try:
                        return way(stream)
                    except (Invalid, *ZIP_DAMAGE) as error:
                        failures[name] = error
        except OSError as error:
            form, failures = "", {self.layout.noun: error}
        raise self.refusal(file, form, failures)

    def refusal(self, file: File, form: str, failures: dict[str, Exception]) -> Exception:
        """A table without even the shape of the votes may hold a model's features, unrefuted."""
        named = "source" in self.certificate["model"]
        has_features = form != "canonical" and (named or self.bagged or self.trees)
        refuted = {
            name: str(error)
            for name, error in failures.items()
            if isinstance(error, Invalid) and not (isinstance(error, NotVotes) and has_features)
        }
        if refuted:
            each = [f"as {name}, {cause}" for name, cause in refuted.items()]
            lines = each if len(refuted) > 1 else refuted.values()
            return Invalid(f"{file} is not the certificate's evidence: {'; '.join(lines)}")
        for name, error in failures.items():
            if not isinstance(error, Invalid):
                return Unreadable(f"cannot read {file} as a table of {name}: {error}")
        causes = " or ".join(f"the {name} ({error})" for name, error in failures.items())
        return Undecided(f"{file} does not hold {causes}" + (f". {RUN_IT}" if named else ""))


def check_evidence(
    certificate: Json, samples: Samples, files: Sequence[File], label: str
) -> set[str]:
    """The links that were shown, besides the summary."""
    reader, evidence = ShardReader(certificate, label), certificate["evidence"]
    found: Samples = {}
    digests, from_features = list[str | None](), list[bool]()
    for file in files:
        shard = reader.read(file)
        twice = shard.digest and shard.digest in digests
        require(not twice, f"{file} is not the certificate's evidence: this shard was given twice")
        digests.append(shard.digest)
        from_features.append(shard.from_features)
        if isinstance(shard.tally, BagTally):
            check_bags(evidence, shard.tally, reader.weights)
        else:
            add_groups(found, shard.tally.groups)
    missing = 0 if None in digests else len(reader.listed) - len(digests)
    require(not missing, f"{missing} of {len(reader.listed)} shards were not given")
    stated = {group["class"]: samples[group["class"]] for group in evidence.get("groups", [])}
    cause = "the summary in the certificate does not follow from the evidence"
    require(found == stated, f"{cause}. {FEATURE_HINT}" if None in digests else cause)
    links = {TREES_RUN: all(from_features), SUMMARY_ALONE: None in digests}
    return {link for link, shown in links.items() if shown}
