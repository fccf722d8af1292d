"""A workflow's certificate as the JSON that docs/reference/formats/workflow.md specifies."""

from dataclasses import replace
from fractions import Fraction
from typing import Any, Literal, NotRequired, TypedDict, cast

from certified.claims import version_2
from certified.claims.contents import Contents, Event, Spelled, Voter
from certified.claims.study import Claim, Study
from certified.claims.version_1 import Json, present
from certified.claims.workflows import ROUTES, Selection, Workflow
from certified.core.statistics import Count, GibbsLoss, Losses
from certified.errors import InputError


class StepSample(TypedDict, total=False):
    rows: int
    hits: int
    bits: int
    bins: list[tuple[int, int]]
    mean: str
    kl: str


class Step(TypedDict):
    theorem: str
    share: str
    options: str
    delta: str
    sample: StepSample
    bound: str
    columns: list[str]
    digest: str


class ListedVoter(TypedDict):
    voter: int
    weight: str
    mass: str


class ListedPosterior(TypedDict):
    voters: int
    prior: Literal["uniform", "given"]
    support: list[ListedVoter]


class WorkflowDocument(TypedDict):
    format: Literal["certified-certificate"]
    version: Literal[2]
    met: bool
    claims: list[version_2.Result]
    delta: str
    seen_by: Literal["nobody", "selection", "weights", "model"]
    workflow: dict[str, Any]
    posterior: NotRequired[ListedPosterior]
    model: NotRequired[version_2.NamedModel]
    evidence: version_2.Evidence
    attachments: NotRequired[list[version_2.AttachedFile]]
    ledger: list[Step]
    base: NotRequired[dict[str, Any]]


def encode(contents: Contents) -> Json:
    workflow, model = cast(Workflow, contents.workflow), contents.model
    support = [present(voter=v.column, weight=v.weight, mass=v.mass) for v in model.support]
    posterior = {"voters": model.voters, "prior": model.prior, "support": support}
    own = present(route=workflow.route, **vars(workflow))
    base = own.pop("base", None)
    return present(
        format="certified-certificate",
        version=2,
        met=True,
        claims=[present(name=workflow.quantity.name, upper=contents.upper)],
        delta=Spelled.of(contents.study.delta),
        seen_by=contents.study.seen_by,
        workflow=own,
        posterior=posterior if support else None,
        **version_2.encode_subject(contents),
        ledger=[
            version_2.encode_event(event) | {"columns": [*event.columns], "digest": event.digest}
            for event in contents.events
        ],
        base=base,
    )


def decode(document: Json) -> Contents:
    """Of a document that has the format's form."""
    own, delta = (
        present(**document["workflow"], base=document.get("base")),
        Fraction(document["delta"]),
    )
    workflow = ROUTES[own.pop("route")](**own)
    claim = Claim(quantity=workflow.quantity)
    try:
        events = tuple(
            replace(
                version_2.decode_event(line, claim),
                columns=tuple(line["columns"]),
                digest=line["digest"],
            )
            for line in document["ledger"]
        )
        (upper,) = (Spelled(result["upper"]) for result in document["claims"])
        for event, price in zip(events, workflow.prices(delta), strict=True):
            _check_step(event, price.rule)
    except (LookupError, ValueError, TypeError, ZeroDivisionError):
        raise InputError("the certificate's claims and ledger do not fit its workflow") from None
    study = Study(document["seen_by"], delta, delta)
    contents = version_2.decode_subject(document, study, events, {claim: upper})
    if stated := document.get("posterior"):
        listed = stated["support"]
        support = tuple(Voter(v["voter"], Spelled(v["weight"]), Spelled(v["mass"])) for v in listed)
        model = replace(contents.model, **stated | {"support": support})
        contents = replace(contents, model=model)
    chosen = (workflow.name or workflow.chosen) if isinstance(workflow, Selection) else None
    return replace(contents, workflow=workflow, chosen=chosen)


def _check_step(event: Event, rule: str) -> None:
    """Only as much as printing needs. The rest is the verifier's."""
    kind = {"exact-moment": GibbsLoss, "gaffke": Losses, "chernoff": Losses}.get(rule, Count)
    is_whole = isinstance(event.sample, kind) and event.sample and event.sample.rows > 0
    if not is_whole or (kind is Count and len(event.columns) != 2):
        raise ValueError
