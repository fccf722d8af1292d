"""A study's certificate as the JSON that docs/reference/formats/study.md specifies.

`schema-2.json` is generated from these types, and from those of a workflow.
"""

from dataclasses import asdict, replace
from fractions import Fraction
from types import MappingProxyType
from typing import Any, Literal, NotRequired, TypedDict, cast

from certified.claims.contents import (
    Attachment,
    Contents,
    Event,
    Model,
    Sample,
    Scope,
    Source,
    Spelled,
)
from certified.claims.questions.parts import Question
from certified.claims.questions.reading import normal_form
from certified.claims.study import Claim, Study
from certified.claims.version_1 import Json, present
from certified.core.exact.rounding import Side
from certified.core.statistics import CodedCount, Count, GibbsLoss, Losses, Ranks, Statistic
from certified.errors import InputError


class Result(TypedDict):
    name: str
    group: NotRequired[str]
    lower: NotRequired[str]
    upper: NotRequired[str]
    met: NotRequired[bool]


class NamedModel(TypedDict):
    library: str
    version: str
    type: str
    classes: NotRequired[list[str]]
    digest: NotRequired[str]
    file: NotRequired[str]


class Fingerprints(TypedDict, total=False):
    labels: str
    ids: str
    features: str


class Evidence(TypedDict):
    rows: int
    units: NotRequired[int]
    labels: NotRequired[dict[str, int]]
    confusion: NotRequired[dict[str, dict[str, int]]]
    digests: list[str]
    fingerprints: NotRequired[Fingerprints]
    features: NotRequired[str]
    readings: NotRequired[list[str]]


class AttachedFile(TypedDict):
    name: str
    digest: str
    model: NotRequired[bool]


class EventSample(TypedDict, total=False):
    rows: int
    hits: int
    bins: list[tuple[int, int]]
    positives: int
    negatives: int
    points: int


Line = TypedDict(
    "Line",
    {
        "claim": int,
        "metric": str,
        "for": Side,
        "group": NotRequired[str],
        "part": NotRequired[str],
        "side": Side,
        "theorem": str,
        "share": str,
        "options": str,
        "delta": str,
        "sample": EventSample,
        "bound": str,
    },
)


class Document(TypedDict):
    format: Literal["certified-certificate"]
    version: Literal[2]
    met: bool
    claims: list[Result]
    study: dict[str, Any]
    study_digest: str
    chosen: NotRequired[str]
    model: NotRequired[NamedModel]
    evidence: Evidence
    attachments: NotRequired[list[AttachedFile]]
    ledger: list[Line]


_NUMBERS = ("share", "options", "delta")
_SAMPLES = {"bits": CodedCount, "hits": Count, "bins": Losses, "points": Ranks, "kl": GibbsLoss}


def encode(contents: Contents) -> Json:
    study = contents.study
    places = {question: place for place, question in enumerate(study.questions)}
    return present(
        format="certified-certificate",
        version=2,
        met=contents.met,
        claims=[finding.to_dict() for finding in contents.claims],
        study=study.to_dict(),
        study_digest=study.digest,
        chosen=normal_form(contents.chosen) if study.candidates else None,
        **encode_subject(contents),
        ledger=[_line(event, places) for event in contents.events],
    )


def encode_subject(contents: Contents) -> Json:
    """The model, the rows and the attachments."""
    sample, source = contents.sample, contents.model.source
    return present(
        model=source and normal_form(asdict(source) | {"new_weights": None}),
        evidence=present(
            rows=sample.rows,
            units=sample.units,
            labels=dict(sample.labels) or None,
            confusion={label: dict(row) for label, row in sample.confusion.items()} or None,
            digests=list(sample.digests),
            fingerprints=dict(sample.fingerprints) or None,
            features=sample.features,
            readings=list(sample.readings) or None,
        ),
        attachments=[
            present(name=name, digest=digest, model=is_model or None)
            for name, digest, is_model in contents.attachments
        ]
        or None,
    )


def _line(event: Event, places: dict[Any, int]) -> Json:
    question: Any = event.claim.quantity
    scope = cast(Scope, event.scope)
    return present(
        claim=places[question],
        metric=question.metric,
        **{"for": event.claim.side, **scope._asdict()},
        **encode_event(event),
    )


def encode_event(event: Event) -> Json:
    return present(
        theorem=event.rule,
        **{name: getattr(event, name) for name in _NUMBERS},
        sample={key: [] if x == () else normal_form(x) for key, x in vars(event.sample).items()},
        bound=event.bound,
    )


def decode(fields: Json) -> Contents:
    """Of a document that has the format's form. Its study and its lists must also fit together."""
    document = cast(Document, fields)
    study = Study.load(document["study"])
    try:
        events = tuple(_event(line, study) for line in document["ledger"])
        about = dict.fromkeys((event.claim.label, event.claim.quantity) for event in events)
        bounds = {
            Claim(group, side, question): Spelled(
                result["lower"] if side == "lower" else result["upper"]
            )
            for (group, question), result in zip(about, document["claims"], strict=True)
            for side in cast(Question, question).sides
        }
        ways = {normal_form(way): way for way in study.options}
        chosen = ways[document["chosen"]] if study.candidates else next(iter(study.options))
    except (LookupError, ValueError, TypeError):
        raise InputError("the certificate's claims and ledger do not fit its study") from None
    return replace(decode_subject(fields, study, events, bounds), chosen=chosen)


def decode_subject(
    document: Json, study: Study, events: tuple[Event, ...], bounds: dict[Claim, Spelled]
) -> Contents:
    evidence: Evidence = document["evidence"]
    labels = evidence.get("labels", {})
    return Contents(
        study,
        ", ".join(dict.fromkeys(event.rule for event in events)),
        Model(Spelled("0"), source=_source(document["model"]) if "model" in document else None),
        Sample(
            "rows",
            tuple(labels),
            evidence["rows"],
            tuple(evidence["digests"]),
            labels=MappingProxyType(dict(labels)),
            units=evidence.get("units"),
            features=evidence.get("features"),
            readings=tuple(evidence.get("readings", ())),
            confusion=MappingProxyType(evidence.get("confusion", {})),
            fingerprints=MappingProxyType(cast(Json, evidence.get("fingerprints", {}))),
        ),
        events,
        MappingProxyType(bounds),
        attachments=tuple(
            Attachment(file["name"], file["digest"], file.get("model", False))
            for file in document.get("attachments", ())
        ),
    )


def _source(model: NamedModel) -> Source:
    fields: Json = {**model, "classes": tuple(model.get("classes", ())) or None}
    return Source(**fields)


def _event(line: Line, study: Study) -> Event:
    question, group = study.questions[line["claim"]], line.get("group")
    event = decode_event(dict(line), Claim(None if question.gap else group, line["for"], question))
    return replace(event, scope=Scope(group, line.get("part"), line["side"]))


def decode_event(line: Json, claim: Claim) -> Event:
    share, options, delta, bound = (Spelled(line[name]) for name in (*_NUMBERS, "bound"))
    price, sample = (share, options, delta), _sample(line["sample"])
    return Event(claim, line["theorem"], *price, MappingProxyType({}), bound, sample=sample)


def _sample(fields: Json) -> Statistic:
    kind: Any = next((kind for key, kind in _SAMPLES.items() if key in fields), Count)
    if kind is Losses:
        return Losses(tuple(map(tuple, fields["bins"])))
    numbers = {key: Fraction(x) if isinstance(x, str) else x for key, x in fields.items()}
    return cast(Statistic, kind(**numbers))
