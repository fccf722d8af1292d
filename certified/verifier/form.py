"""What a certificate looks like: strict JSON, limits, fields and types."""

import json
import math
import os
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate, chain
from pathlib import Path
from typing import Any

from .basics import MAX_NUMBER_LENGTH, Json, Unreadable, kind_of, matches
from .metrics import METRICS
from .rules import ORDERS, RULES
from .scope import OutOfScope, needs_of, require_scope

MAX_BYTES = 64 * 2**20
MAX_MARKS = 5_000_000
MAX_NESTING = 16
MAX_ROWS = 10**12
MAX_CLASSES = 2**16
MAX_CLAIMS = 1000
MAX_BASES = 8
HOLDERS = {"predicate": "an in-toto Statement", "certificate": "a saved classifier"}

EXACT = r"-?(0|[1-9][0-9]*)(/[1-9][0-9]*|(\.[0-9]+)?(e[+-]?[0-9]{1,%d})?)"
EXAMPLES = f'a string such as "0.05", "1.5e-7" or "1/3", of at most {MAX_NUMBER_LENGTH} characters'
NUMBER = f"{EXAMPLES}, and 4 digits in the exponent"
MASS = f"{EXAMPLES}, and 6 digits in the exponent"
INTEGER = "an integer below 2^53, with no exponent"
DIGEST = "64 lower-case hexadecimal digits"
TEXT = "a non-empty string of Unicode characters"
BIN = "a pair of integers [bin, count]"
ANY_TEXT = "a string of Unicode characters"
BOOLEAN = "true or false"
TRUE = "true"
PAIR = f"a pair [low, high], each {NUMBER}"
# Every field that a witness may have. A rule names its own.
WITNESS: Json = {"prior?": {"product", "urn", "support"}, "strength?": (None, INTEGER)}
WITNESS |= {"margin?": NUMBER, "draws?": INTEGER, "threshold?": INTEGER}


def is_integer(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 2**53 and value % 1 == 0


LEAVES: dict[str | None, Callable[[Any], bool]] = {
    None: lambda x: x is None,
    NUMBER: lambda x: matches(EXACT % 4, x),
    MASS: lambda x: matches(EXACT % 6, x),
    INTEGER: is_integer,
    DIGEST: lambda x: matches("[0-9a-f]{64}", x),
    TEXT: lambda x: matches(r"[^\ud800-\udfff]+", x, MAX_BYTES),
    BIN: lambda x: type(x) is list and len(x) == 2 and is_integer(x[0]) and is_integer(x[1]),
    ANY_TEXT: lambda x: matches(r"[^\ud800-\udfff]*", x, MAX_BYTES),
    BOOLEAN: lambda x: type(x) is bool,
    TRUE: lambda x: x is True,
    PAIR: lambda x: type(x) is list and len(x) == 2 and all(map(LEAVES[NUMBER], x)),
}
SOURCE: Json = {"library": TEXT, "version": TEXT, "type": TEXT}
SOURCE |= {"classes?": [TEXT], "digest?": DIGEST, "file?": DIGEST}


@dataclass(frozen=True)
class Keyed:
    """The shape of an object whose keys are the user's."""

    value: Any
    key: str = TEXT


def certificate_shape() -> Json:
    """A shape is a leaf, a set of strings, [item], (leaf, a shape), Keyed or a dict of fields.

    A field that ends in "?" may be absent; a later check says when.
    """
    tests: Json = {"at?": [INTEGER], "raw?": TEXT, "in?": [INTEGER]}
    nodes = [(INTEGER, {"feature": INTEGER, "missing": {"left", "right"}, **tests})]
    tree: Json = {"reading": {"float32", "float64", "float64-flush"}, "nodes": nodes}
    tree |= {"class?": INTEGER, "precision?": INTEGER}
    source = SOURCE | {"weights": {"own", "new"}}
    model: Json = {"kind": {"vote", "posterior"}, "origin": {"given", "reweighted"}}
    model |= {"slack": NUMBER, "digest": DIGEST, "range?": NUMBER, "kl?": NUMBER, "source?": source}
    model |= {"voters?": INTEGER, "prior?": {"uniform", "given", "code"}, "features?": INTEGER}
    model |= {"support?": [{"voter": INTEGER, "weight": NUMBER, "mass": MASS, "tree?": tree}]}
    group: Json = {"class": (None, TEXT), "rows": INTEGER, "errors": INTEGER, "margins": [BIN]}
    group |= {"wrong?": [BIN], "leads?": [BIN]}
    evidence: Json = {"kind": {"hard", "soft", "binary64", "rational"}, "classes": [TEXT]}
    evidence |= {"rows": INTEGER, "digests": [DIGEST], "groups?": [group]}
    evidence |= {"out_of_bag?": {name: {"rows": INTEGER, "loss": NUMBER} for name in ORDERS}}
    theorems = set(RULES) - {"out-of-bag"}
    line: Json = {"class": (None, TEXT), "side": {"upper", "lower"}, "theorem": theorems}
    line |= {"share": NUMBER, "options": NUMBER, "delta": NUMBER, "bound": NUMBER}
    claim: Json = {"quantity": {"true-error"}, "delta": NUMBER, "upper": NUMBER, "lower?": NUMBER}
    claim |= {"per_class?": [{"class": TEXT, "upper": NUMBER, "lower?": NUMBER}]}
    return {
        "format": TEXT,
        "version": INTEGER,
        "theorem": set(RULES),
        "claim": claim,
        "assumptions": {"seen_by": {"nobody", "weights", "model"}, "draws?": INTEGER},
        "model": model,
        "evidence": evidence,
        "ledger": [{**line, "witness": WITNESS}],
    }


def version_2_shape(**evidence: Any) -> Json:
    """What a study and a workflow share."""
    evidence |= {"rows": INTEGER, "labels?": Keyed(INTEGER), "digests": [DIGEST]}
    evidence |= {"features?": DIGEST, "readings?": [TEXT]}
    head = {"format": TEXT, "version": INTEGER, "met": BOOLEAN, "model?": SOURCE}
    attached = {"name": TEXT, "digest": DIGEST, "model?": BOOLEAN}
    return head | {"evidence": evidence, "attachments?": [attached]}


def workflow_shape(stated: Any) -> Json:
    """Without any `base`. The fields of the `stated` workflow depend on its route."""
    sampling = dict.fromkeys(["weights", "draws", "batch", "attempts", "priors", "chosen"], INTEGER)
    prior = {"prior_rows": INTEGER, "prior_digest": DIGEST, "prior_ranges?": [BIN]}
    routes: Json = {
        "selection": {"models": INTEGER, "chosen": INTEGER, "name?": TEXT, "rounds?": INTEGER},
        "compression": {"bits": INTEGER, "file?": DIGEST},
        "twin": {"fitted_rows": INTEGER, "labelled?": DIGEST},
        "carry-over": {"base_delta": NUMBER, "base_upper": NUMBER},
        "gibbs": {"loss": {"error", "given"}},
        "gaussian": {**sampling, **prior, "method": {"gaffke", "chernoff"}},
    }
    route = shaped(isinstance(stated, dict) and stated.get("route"), {*routes}, "workflow.route")
    sample: Json = dict.fromkeys(["rows?", "hits?", "bits?"], INTEGER)
    sample |= {"bins?": [BIN], "mean?": NUMBER, "kl?": NUMBER}
    line: Json = {"theorem": {"binomial", "occam-binomial", "gaffke", "chernoff", "exact-moment"}}
    line |= {"share": NUMBER, "options": NUMBER, "delta": NUMBER, "bound": NUMBER}
    voter = {"voter": INTEGER, "weight": NUMBER, "mass": MASS}
    return version_2_shape(**{"fingerprints?": {"features": DIGEST}}) | {
        "claims": [{"name": TEXT, "upper": NUMBER}],
        "delta": NUMBER,
        "seen_by": {"nobody", "selection", "weights", "model"},
        "workflow": {"route": TEXT, **routes[route]},
        "posterior?": {"voters": INTEGER, "prior": {"uniform", "given"}, "support": [voter]},
        "ledger": [{**line, "sample": sample, "columns": [TEXT], "digest": DIGEST}],
    }


def study_shape() -> Json:
    sides = {"lower", "upper"}
    claim: Json = {"metric": set(METRICS), "name": TEXT, "side": {*sides, "both"}, "share": NUMBER}
    claim |= {"at_least?": NUMBER, "at_most?": NUMBER, "where?": Keyed([TEXT]), "by?": TEXT}
    claim |= {"groups?": [TEXT], "gap?": TRUE, "versus?": TEXT, "column?": TEXT, "range?": PAIR}
    claim |= {"costs?": Keyed(Keyed(NUMBER)), "prevalence?": NUMBER}
    columns = dict.fromkeys(["label?", "prediction?", "score?", "positive?", "id?", "unit?"], TEXT)
    study: Json = {"seen_by": {"nobody", "selection"}, "delta": NUMBER, "attempts": INTEGER}
    study |= {"control": {"all-bounds", "all-goals"}, "method?": {"chernoff"}, "claims": [claim]}
    study |= {"about?": Keyed(ANY_TEXT, ANY_TEXT), "columns": {**columns, "threshold?": NUMBER}}
    study |= {"candidates?": {"thresholds?": [NUMBER], "predictions?": [TEXT], "prior?": [NUMBER]}}
    evidence: Json = {"units?": INTEGER, "confusion?": Keyed(Keyed(INTEGER, ANY_TEXT))}
    evidence |= {"fingerprints?": dict.fromkeys(["labels?", "ids?", "features?"], DIGEST)}
    counts = dict.fromkeys(["rows?", "hits?", "positives?", "negatives?", "points?"], INTEGER)
    line: Json = {"claim": INTEGER, "metric": set(METRICS), "for": sides, "side": sides}
    line |= {"group?": TEXT, "part?": TEXT, "sample": {**counts, "bins?": [BIN]}}
    line |= {"theorem": {"binomial", "u-statistic", "gaffke", "chernoff"}}
    line |= {"share": NUMBER, "options": NUMBER, "delta": NUMBER, "bound": NUMBER}
    result = {"name": TEXT, "group?": TEXT, "lower?": NUMBER, "upper?": NUMBER, "met?": BOOLEAN}
    return version_2_shape(**evidence) | {
        "claims": [result],
        "study": study,
        "study_digest": DIGEST,
        "chosen?": TEXT,
        "ledger": [line],
    }


def shaped(value: Any, shape: Any, place: str) -> Any:
    """The value, if it has the shape. Protocol Buffers write 1.0, which becomes 1."""

    def expect(condition: bool, what: str) -> None:
        if not condition:
            raise Unreadable(f"{place.lstrip('.') or 'the top level'} must {what}")

    if isinstance(shape, str):
        expect(LEAVES[shape](value), f"be {shape}")
        return int(value) if shape == INTEGER else [*map(int, value)] if shape == BIN else value
    if isinstance(shape, set):
        expect(isinstance(value, str) and value in shape, f"be one of {', '.join(sorted(shape))}")
        return value
    if isinstance(shape, tuple):  # only for: votes
        if value is None and shape[0] is None:
            return None
        return shaped(value, shape[0] if LEAVES[shape[0]](value) else shape[1], place)
    if isinstance(shape, list):
        expect(isinstance(value, list), "be a list")
        if shape == [BIN] and are_plain_bins(value):  # only for: votes, gaffke, chernoff
            return value
        return [shaped(item, shape[0], f"{place}[{index}]") for index, item in enumerate(value)]
    expect(isinstance(value, dict), "be an object")
    if isinstance(shape, Keyed):
        expect(all(map(LEAVES[shape.key], value)), f"have as each key {shape.key}")
        return {key: shaped(x, shape.value, f"{place}[{key!r:.60}]") for key, x in value.items()}
    fields, copy = {name.rstrip("?"): inner for name, inner in shape.items()}, {}
    for name in value:
        expect(name in fields, f"not have the unknown field {name!r:.60}")
        copy[name] = shaped(value[name], fields[name], f"{place}.{name}")
    for name in shape:
        expect(name.endswith("?") or name in value, f"have the field {name!r}")
    return copy


def are_plain_bins(pairs: list[Any]) -> bool:
    """A short cut, since a certificate may have a million bins."""
    if set(map(type, pairs)) != {list} or set(map(len, pairs)) != {2}:
        return False
    numbers = list(chain.from_iterable(pairs))
    return set(map(type, numbers)) == {int} and max(map(abs, numbers)) < 2**53


def unique_keys(pairs: list[tuple[str, Any]]) -> Json:
    if len(fields := dict(pairs)) < len(pairs):
        repeated = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise Unreadable(f"an object has the duplicate key {repeated!r:.60}")
    return fields


def parse_json(data: bytes) -> Any:
    """Fractions, exponents and long integers come out as infinity, which no shape admits."""
    if data.startswith(b"PK\3\4"):  # only for: strangers
        raise Unreadable("it is a zip file. If it holds a bundle, unzip it and name the folder")
    if len(data) > MAX_BYTES:
        raise Unreadable(f"it is larger than the limit of {MAX_BYTES >> 20} MiB")
    if sum(map(data.count, b'[]{},"')) > MAX_MARKS:
        raise Unreadable(f"it is past the limit of {MAX_MARKS} brackets, commas and quotes")
    brackets = re.sub(rb'"(?:[^"\\]++|\\.)*+"?|[^][{}"]++', b"", data)
    if any(depth > MAX_NESTING for depth in accumulate(1 if b in b"[{" else -1 for b in brackets)):
        raise Unreadable(f"it is nested deeper than the limit of {MAX_NESTING} levels")
    try:
        return json.loads(
            data.decode("utf-8-sig"),
            object_pairs_hook=unique_keys,
            parse_float=lambda text: float(text) if matches(r"-?[0-9]+\.0+", text) else math.inf,
            parse_int=lambda digits: int(digits) if len(digits) < 20 else math.inf,
        )
    except (UnicodeDecodeError, json.JSONDecodeError) as error:
        raise Unreadable(f"it is not complete JSON in UTF-8 ({error})") from None


def checked_form(document: Any, bases: int) -> Json:
    """It may hold this many certificates, one within another."""
    if not isinstance(document, dict) or document.get("format") != "certified-certificate":
        raise Unreadable('it is not an object whose format is "certified-certificate"')
    if (version := shaped(document.get("version"), INTEGER, "version")) not in (1, 2):
        hint = "; use a newer verifier" if version > 2 else ""
        raise Unreadable(f"it has version {version}, and only 1 and 2 are known here{hint}")
    require_scope([kind := kind_of(document)])
    if kind == "votes":  # only for: votes
        certificate = shaped(document, certificate_shape(), "")
    if kind == "study":  # only for: study
        certificate = shaped(document, study_shape(), "")
        if len(certificate["study"]["claims"]) > MAX_CLAIMS:
            raise Unreadable(f"it is past the limit of {MAX_CLAIMS} claims")
    if kind == "workflow":  # only for: workflow
        own = {name: value for name, value in document.items() if name != "base"}
        certificate = shaped(own, workflow_shape(document["workflow"]), "")
        if ("base" in document) != (certificate["workflow"]["route"] == "carry-over"):
            raise Unreadable("it must have a base just if its route is carry-over")
        if "base" in document and not bases:
            raise Unreadable(f"it is carried over more than the limit of {MAX_BASES} times")
        if "base" in document:
            certificate["base"] = checked_form(document["base"], bases - 1)
    require_scope(needs_of(certificate))
    evidence = certificate["evidence"]
    classes = evidence.get("classes" if version == 1 else "labels", ())
    if evidence["rows"] > MAX_ROWS or len(classes) > MAX_CLASSES:
        raise Unreadable(f"it is past the limits of {MAX_ROWS} rows and {MAX_CLASSES} classes")
    return dict(certificate)


def read_certificate(source: Any) -> Json:
    """The fields of a path, a dict or an object with `to_dict()`, once their form is checked."""
    is_file = isinstance(source, str | os.PathLike)
    try:
        if is_file:
            with Path(source).open("rb") as stream:
                document = parse_json(stream.read(MAX_BYTES + 1))
        else:
            document = source.to_dict() if hasattr(source, "to_dict") else source
        for key, holder in HOLDERS.items():  # only for: strangers
            if isinstance(document, dict) and key in document:
                raise Unreadable(f"it is {holder}; save its {key} as a file")
        return checked_form(document, MAX_BASES)
    except OutOfScope:
        raise
    except OSError as error:
        raise Unreadable(f"cannot read {source!s:.300}: {error.strerror}") from None
    except ValueError as error:
        raise Unreadable(f"{source if is_file else 'this'} is not a certificate: {error}") from None
