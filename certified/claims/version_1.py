"""A certificate as the JSON that docs/reference/formats/vote.md specifies. This never changes."""

import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from types import MappingProxyType
from typing import Any

from certified.claims.contents import Contents, Event, Model, Sample, Source, Spelled, Voter
from certified.claims.study import TRUE_ERROR, Claim, Study
from certified.core.exact.rounding import exact_text, to_text
from certified.core.statistics import MeanLoss, Summary
from certified.core.trees import Split, Tree
from certified.data.evidence.canonical import json_digest

Json = dict[str, Any]

FORMAT = "certified-certificate"
# Of a bound, and of a loss out of bag.
DIGITS = 10

_HISTOGRAMS = ("margins", "wrong", "leads")
_NUMBERS = ("share", "options", "delta")
_LINE_WIDTH = 100


def encode(contents: Contents) -> Json:
    study, sample = contents.study, contents.sample
    losses = {
        rule: {"rows": mean.rows, "loss": to_text(mean.loss, DIGITS, "upper")}
        for rule, mean in sample.out_of_bag.items()
    }
    return {
        "format": FORMAT,
        "version": 1,
        "theorem": contents.rule,
        "claim": {
            "quantity": TRUE_ERROR.name,
            "delta": exact_text(study.delta),
            **_encode_bounds(contents.bounds),
        },
        "assumptions": present(seen_by=study.seen_by, draws=study.draws),
        "ledger": [
            {"class": event.claim.label, "side": event.claim.side, "theorem": event.rule}
            | {name: str(getattr(event, name)) for name in _NUMBERS}
            | {"witness": dict(event.witness), "bound": str(event.bound)}
            for event in contents.events
        ],
        "model": _encode_model(contents.model),
        "evidence": present(
            kind=sample.kind,
            classes=list(sample.classes),
            rows=sample.rows,
            digests=list(sample.digests),
            groups=[encode_group(group) for group in sample.groups] or None,
            out_of_bag=losses or None,
        ),
    }


def decode(document: Json) -> Contents:
    """Of any document that has the format's form, valid or not."""
    claim, declared, evidence = document["claim"], document["assumptions"], document["evidence"]
    delta = Spelled(claim["delta"]).exact
    study = Study(declared["seen_by"], delta, delta, document["theorem"], "per_class" in claim)
    losses = {
        rule: MeanLoss(mean["rows"], Spelled(mean["loss"]).exact)
        for rule, mean in evidence.get("out_of_bag", {}).items()
    }
    bounds = {
        Claim(part.get("class"), side): Spelled(part[side])
        for part in (claim, *claim.get("per_class", ()))
        for side in ("upper", "lower")
        if side in part
    }
    return Contents(
        replace(study, interval="lower" in claim, draws=declared.get("draws")),
        document["theorem"],
        _decode_model(document["model"]),
        Sample(
            evidence["kind"],
            tuple(evidence["classes"]),
            evidence["rows"],
            tuple(evidence["digests"]),
            tuple(map(decode_group, evidence.get("groups", ()))),
            MappingProxyType(losses),
        ),
        tuple(
            Event(
                Claim(line["class"], line["side"]),
                line["theorem"],
                Spelled(line["share"]),
                Spelled(line["options"]),
                Spelled(line["delta"]),
                MappingProxyType(dict(line["witness"])),
                Spelled(line["bound"]),
            )
            for line in document["ledger"]
        ),
        MappingProxyType(bounds),
    )


def made_vacuous(document: Json) -> Json:
    """The same claims, with every bound at 0 or 1 and all else as it is."""
    ends = {"lower": "0", "upper": "1"}
    claim: Json = {key: ends.get(key, value) for key, value in document["claim"].items()}
    if "per_class" in claim:
        claim["per_class"] = [{k: ends.get(k, c[k]) for k in c} for c in claim["per_class"]]
    ledger = [line | {"bound": ends[line["side"]]} for line in document["ledger"]]
    return document | {"claim": claim, "ledger": ledger}


def laid_out(value: Any, indent: str = "") -> str:
    """JSON for people: short objects and histograms take one line."""
    flat = json.dumps(value, ensure_ascii=False)
    inner = indent + "  "
    if isinstance(value, dict) and len(flat) > _LINE_WIDTH:
        lines = [
            f"{inner}{json.dumps(key)}: {laid_out(item, inner)}" for key, item in value.items()
        ]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
        lines = [inner + laid_out(item, inner) for item in value]
        return "[\n" + ",\n".join(lines) + f"\n{indent}]"
    return flat


def encode_group(group: Summary) -> Json:
    histograms = {name: getattr(group, name) for name in _HISTOGRAMS}
    pairs = {name: list(map(list, bins)) for name, bins in present(**histograms).items()}
    return {"class": group.label, "rows": group.rows, "errors": group.errors, **pairs}


def decode_group(fields: Json) -> Summary:
    histograms: Json = {n: tuple(map(tuple, fields[n])) for n in _HISTOGRAMS if n in fields}
    return Summary(fields["class"], fields["rows"], fields["errors"], **histograms)


def present(**fields: Any) -> Json:
    return {
        name: str(value) if isinstance(value, Spelled) else value
        for name, value in fields.items()
        if value is not None
    }


def _encode_bounds(bounds: Mapping[Claim, Spelled]) -> Json:
    by_label: dict[str | None, Json] = {}
    # Within a class, the larger number comes first.
    for claim, bound in sorted(bounds.items(), key=lambda item: -item[1].exact):
        by_label.setdefault(claim.label, {})[claim.side] = str(bound)
    labels = dict.fromkeys(claim.label for claim in bounds if claim.label is not None)
    classes = [{"class": label, **by_label[label]} for label in labels]
    return present(**by_label[None], per_class=classes or None)


def _encode_model(model: Model) -> Json:
    fields = present(
        kind="vote" if model.kl is None else "posterior",
        origin="reweighted" if model.reweighted else "given",
        slack=model.slack,
        source=model.source and _encode_source(model.source),
        features=model.features,
        kl=model.kl,
        voters=model.voters or None,
        prior=model.prior or None,
        range=model.range,
        support=[
            present(
                voter=v.column, weight=v.weight, mass=v.mass, tree=v.tree and encode_tree(v.tree)
            )
            for v in model.support
        ]
        or None,
    )
    return fields | {"digest": model.digest or json_digest(fields)}


def _decode_model(fields: Json) -> Model:
    plain: Json = {n: fields[n] for n in ("voters", "prior", "features", "digest") if n in fields}
    plain |= {name: Spelled(fields[name]) for name in ("slack", "kl", "range") if name in fields}
    return Model(
        reweighted=fields["origin"] == "reweighted",
        source=_decode_source(fields["source"]) if "source" in fields else None,
        support=tuple(
            Voter(
                voter["voter"],
                Spelled(voter["weight"]),
                Spelled(voter["mass"]),
                _decode_tree(voter["tree"]) if "tree" in voter else None,
            )
            for voter in fields.get("support", ())
        ),
        **plain,
    )


def _encode_source(source: Source) -> Json:
    fields = asdict(source) | {"classes": source.classes and list(source.classes)}
    fields["new_weights"] = "new" if source.new_weights else "own"
    return {name.removeprefix("new_"): value for name, value in present(**fields).items()}


def _decode_source(fields: Json) -> Source:
    texts = {name: value for name, value in fields.items() if name not in ("weights", "classes")}
    classes = tuple(fields["classes"]) if "classes" in fields else None
    return Source(new_weights=fields["weights"] == "new", classes=classes, **texts)


def encode_tree(tree: Tree) -> Json:
    def node_fields(node: Split | int) -> Json | int:
        if not isinstance(node, Split):
            return int(node)
        operands: object = [int(operand) for operand in node.operands]
        if node.test == "raw":
            operands = f"{node.operands[0]:0{8 if tree.reading == 'float32' else 16}x}"
        side = "left" if node.missing_left else "right"
        return {"feature": int(node.feature), node.test: operands, "missing": side}

    scored = tree.scored_class
    scoring = {} if scored is None else {"class": int(scored), "precision": tree.precision}
    return {"reading": tree.reading, **scoring, "nodes": list(map(node_fields, tree.nodes))}


def _decode_tree(fields: Json) -> Tree | None:
    """None if a split has no single, well-formed test, as in no valid certificate."""

    def split(node: Json) -> Split:
        (test,) = node.keys() - {"feature", "missing"}
        operands = (int(node[test], 16),) if test == "raw" else tuple(node[test])
        return Split(node["feature"], test, operands, node["missing"] == "left")  # type: ignore[arg-type]

    try:
        nodes = tuple(node if isinstance(node, int) else split(node) for node in fields["nodes"])
    except ValueError:
        return None
    return Tree(nodes, fields["reading"], fields.get("class"), fields.get("precision", 0))
