"""A valid certificate in other tools' formats: an in-toto Statement, and a model-index entry."""

import hashlib
import math
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import yaml

from certified.claims import wording
from certified.claims.contents import Contents
from certified.claims.study import TRUE_ERROR, Claim
from certified.claims.version_1 import Json, decode
from certified.core.exact.rounding import exact_text, to_float, to_percent
from certified.data.readers.source import read_errors
from certified.errors import InputError
from certified.system.files import PathLike
from certified.verifier import Verdict

STATEMENT_TYPE = "https://in-toto.io/Statement/v1"
PREDICATE_TYPE = "urn:certified-bounds:certificate:v1"
DEFAULT_TASK = "tabular-classification"


def in_toto_statement(
    document: Json, verdict: Verdict, subjects: Sequence[PathLike], own_file: PathLike | bytes
) -> Json:
    """The certificate as the predicate of a Statement about files.

    These are `subjects`, the saved model if the claim is about its own predictions, and the
    certificate's `own_file`, as a path or as its content.
    """
    if isinstance(subjects, str | os.PathLike):
        subjects = [subjects]
    require_valid(verdict)
    named = [_named_digest(path) for path in subjects]
    source = decode(document).model.source
    if source and source.file and not source.new_weights:
        named.append(("model", source.file))
    elif source and any(digest == source.file for _, digest in named):
        raise InputError(
            "the saved model cannot be a subject: the claim is about its members under new "
            "weights, and not about its own predictions"
        )
    if isinstance(own_file, bytes):
        named.append(("certificate", hashlib.sha256(own_file).hexdigest()))
    else:
        named.append(_named_digest(own_file))
    return {
        "_type": STATEMENT_TYPE,
        "subject": list(_descriptors(named)),
        "predicateType": PREDICATE_TYPE,
        "predicate": document,
    }


def model_index(
    certificate: Contents,
    verdict: Verdict,
    *,
    name: str,
    dataset: str,
    task: str = DEFAULT_TASK,
    split: str | None = None,
) -> str:
    """YAML for the metadata of a Hugging Face model card, with a metric for each bound."""
    data = {"type": dataset, "name": dataset} | ({} if split is None else {"split": split})
    for what, text in {"name": name, "dataset": dataset, "task": task, **data}.items():
        if not isinstance(text, str) or not text.strip() or not text.isprintable():
            raise InputError(f"{what} must be one line of text, not {text!r}")
    require_valid(verdict)
    metrics = [_metric(certificate, claim, verdict.digest) for claim in certificate.bounds]
    result = {"task": {"type": task}, "dataset": data, "metrics": metrics}
    return _yaml({"model-index": [{"name": name, "results": [result]}]})


def require_valid(verdict: Verdict) -> None:
    """An export would pass the claim on as true."""
    if not verdict.valid:
        raise InputError(
            f"the certificate is {verdict.status}, so it is not exported: {verdict.reason}"
        )


def _named_digest(path: PathLike) -> tuple[str, str]:
    with read_errors(str(path)):
        if Path(path).exists() and not Path(path).is_file():
            raise InputError(f"{path} cannot be a subject: it is not a regular file")
        with Path(path).open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()
    return wording.printable(Path(path).name), digest


def _descriptors(named: list[tuple[str, str]]) -> Iterator[Json]:
    """One for each digest, with distinct names as the specification asks."""
    names: dict[str, str] = {}
    for name, digest in named:
        names.setdefault(digest, f"{name} ({digest[:12]})" if name in names.values() else name)
    return ({"name": name, "digest": {"sha256": digest}} for digest, name in names.items())


def _metric(certificate: Contents, claim: Claim, digest: str) -> Json:
    bound, study, label = certificate.bounds[claim].exact, certificate.study, claim.label
    scope = wording.subject(certificate) + (
        f" on class {wording.printable(label)}" if label else ""
    )
    # A viewer may round `value` to nearest, so the name holds the whole claim too.
    relation = "at most" if claim.side == "upper" else "at least"
    return {
        "type": f"{claim.quantity.name.replace('-', '_')}_{claim.side}_bound",
        "name": f"{TRUE_ERROR.words.capitalize()} of {scope}: {relation} "
        f"{to_percent(bound, 4, claim.side)}, with probability at least "
        f"{wording.confidence(study.delta)}",
        **({"config": label} if label else {}),
        "value": to_float(bound, claim.side),
        "args": {
            "delta": exact_text(study.delta),
            "theorem": certificate.rule,
            "seen_by": study.seen_by,
            "certificate": digest,
        },
    }


class _Dumper(yaml.SafeDumper):
    """Quotes every value that is text: YAML 1.1 and 1.2 disagree on which bare words are."""

    def represent_mapping(self, tag: str, mapping: Any, flow_style: Any = None) -> Any:
        node = super().represent_mapping(tag, mapping, flow_style)
        for _, value in node.value:
            if value.tag == self.DEFAULT_SCALAR_TAG:
                value.style = '"'
        return node


def _yaml(content: Json) -> str:
    text = yaml.dump(content, Dumper=_Dumper, sort_keys=False, width=math.inf)
    # These occur only between quotes. Escaped, they are no markup to a viewer of plain Markdown.
    return text.replace("<", r"\x3C").replace(">", r"\x3E")
