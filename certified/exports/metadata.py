"""A valid certificate in other tools' formats: an in-toto Statement, and a model-index entry."""

import hashlib
import json
import math
import os
from collections.abc import Iterator, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any, cast

import yaml

from certified.claims import study_wording, wording
from certified.claims.contents import Contents, Finding
from certified.claims.formats import decode
from certified.claims.questions.metrics import metric_of
from certified.claims.questions.parts import DEFAULT_POSITIVE, Question
from certified.claims.shares import rule_of
from certified.claims.study import Claim
from certified.claims.version_1 import Json
from certified.core.exact.rounding import Side, exact_text, to_float, to_percent
from certified.data.readers.source import read_errors
from certified.errors import InputError
from certified.system.files import PathLike
from certified.verifier import Verdict

STATEMENT_TYPE = "https://in-toto.io/Statement/v1"
# By the certificate's version. A UUID needs no registered namespace.
PREDICATE_TYPES = {
    1: "urn:certified-bounds:certificate:v1",
    2: "urn:uuid:61cf5d12-bc84-4951-b45a-74157be2b92a",
}
DEFAULT_TASK = "tabular-classification"


def in_toto_statement(
    document: Json, verdict: Verdict, subjects: Sequence[PathLike], own_file: PathLike | bytes
) -> Json:
    """The certificate as the predicate of a Statement about files.

    These are `subjects`, the saved model if the claim is about its own predictions, a study's
    attachments, and the certificate's `own_file`, as a path or as its content.
    """
    if isinstance(subjects, str | os.PathLike):
        subjects = [subjects]
    require_valid(verdict)
    named = [_named_digest(path) for path in subjects]
    certificate = decode(document)
    source = certificate.model.source
    if source and source.file and not source.new_weights:
        named.append(("model", source.file))
    elif source and any(digest == source.file for _, digest in named):
        raise InputError(
            "the saved model cannot be a subject: the claim is about its members under new "
            "weights, and not about its own predictions"
        )
    named += [(wording.printable(name), digest) for name, digest, _ in certificate.attachments]
    if isinstance(own_file, bytes):
        named.append(("certificate", hashlib.sha256(own_file).hexdigest()))
    else:
        named.append(_named_digest(own_file))
    return {
        "_type": STATEMENT_TYPE,
        "subject": list(_descriptors(named)),
        "predicateType": PREDICATE_TYPES[document["version"]],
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
    if certificate.study.questions:
        metrics = list(_study_metrics(certificate, verdict.digest))
    else:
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
        "name": f"{certificate.quantity.words.capitalize()} of {scope}: {relation} "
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


def _study_metrics(certificate: Contents, digest: str) -> Iterator[Json]:
    study, chosen, met = certificate.study, certificate.chosen, certificate.met
    whole = {"study_met": met} if any(question.goals for question in study.questions) else {}
    digests = {"study": study.digest, "certificate": digest}
    for finding in certificate.claims:
        question = cast(Question, finding.quantity)
        metric = metric_of(question, study.columns.unit)
        cut = metric.output == "prediction" and isinstance(chosen, Fraction)
        positive = study.columns.positive or DEFAULT_POSITIVE
        args = {
            "delta": exact_text(study.delta),
            "control": study.control,
            "theorem": rule_of(study, question),
            "seen_by": study.seen_by,
            "positive": positive if metric.needs_positive or cut else None,
            "threshold": exact_text(cast(Fraction, chosen)) if cut else None,
            "prediction": chosen if study.candidates and isinstance(chosen, str) else None,
            **_scope(question, study.columns.unit),
            "goal": study_wording.goal(question) or None,
            "met": finding.met,
        }
        # A gap or a difference must not be listed with the metric itself.
        kind = question.metric + "_difference" * bool(question.versus) + "_gap" * bool(question.gap)
        for side in question.sides:
            yield {
                "type": f"{kind.replace('-', '_')}_{side}_bound",
                "name": _whole_claim(certificate, finding, side, met),
                **({} if finding.group is None else {"config": wording.printable(finding.group)}),
                "value": to_float(finding.ends[side], side),
                "args": {key: x for key, x in args.items() if x is not None} | whole | digests,
            }


def _scope(question: Question, unit: str | None) -> Json:
    """What tells apart two entries with one `type` and `config`."""
    return {
        # As text, since YAML's keys are not quoted and these are the user's.
        "where": question.where and json.dumps(dict(question.where), ensure_ascii=False),
        "by": question.by,
        "versus": question.versus,
        "column": question.column,
        "prevalence": question.prevalence and exact_text(question.prevalence),
        "unit": unit,
    }


def _whole_claim(certificate: Contents, finding: Finding, side: Side, study_met: bool) -> str:
    """A viewer may show one entry alone, and without its `args`."""
    study, together = certificate.study, certificate.study.control == "all-bounds"
    claim = f"{study_wording.title(study, finding)}: {study_wording.one_side(finding, side)}"
    parts = [claim + f", with probability at least {wording.confidence(study.delta)}" * together]
    if finding.met is not None:
        goal = study_wording.goal(cast(Question, finding.quantity))
        parts.append(f"the goal is {goal}: {'PASS' if finding.met else 'FAIL'}")
    parts += filter(None, [study_wording.caution(certificate, finding)])
    if not study_met:
        parts.append("the study failed" + ("" if together else ", and certifies no goal"))
    if not together:
        parts.append("this bound only decides its goal, and is not claimed together with others")
    return "; ".join(parts)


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
