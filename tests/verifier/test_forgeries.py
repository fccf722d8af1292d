"""No change that makes a claim false is accepted."""

import copy
from fractions import Fraction

import pytest

from certified.errors import InputError
from certified.verifier import form, verify
from certified.verifier.rules import RULES
from tests.verifier import oracle
from tests.verifier.examples import (
    ABSENT,
    MAKERS,
    SHARP,
    SOURCE,
    STUMP,
    at,
    changed,
    example,
    forged,
    places,
    table,
    write_evidence,
)

WORDS = [
    ["nobody", "weights", "model"],
    ["given", "reweighted", "uniform", "code"],
    ["vote", "posterior"],
    ["hard", "soft", "binary64", "rational"],
    ["upper", "lower"],
    ["product", "urn", "support"],
    ["no", "yes", "a", "b", "c", None],
    [*RULES],
]


def alternatives(value):
    yield ABSENT
    if isinstance(value, int):
        yield from {value - 1, value + 1, 2 * value, -value, 0} - {value}
    elif isinstance(value, list):
        yield from (other for other in ([], value + value[-1:], value[::-1]) if other != value)
    elif form.LEAVES[form.NUMBER](value):
        x, step = Fraction(value), Fraction(1, 10**9)
        yield from map(str, {x * (1 - step), x * (1 + step), x / 2, 2 * x, x + 1, -x, 0, 1} - {x})
    elif not isinstance(value, dict):
        others = [word for words in WORDS if value in words for word in words if word != value]
        yield from others or ["f" * 64]


def accepted_changes(name):
    """Change every field in turn, renewing the model's digest, and keep what is found valid."""
    original = example(name)
    for path in places(original):
        for value in alternatives(at(original, path)):
            certificate = changed(original, path, value)
            if path[0] == "model" and path[1:] not in ((), ("digest",)):
                certificate = oracle.seal(copy.deepcopy(certificate))
            try:
                if verify(certificate):
                    yield ".".join(key for key in path if isinstance(key, str)), certificate
            except InputError:
                continue


def assert_follows(certificate):
    """The oracle, from the certificate's own summary and witnesses, claims no less."""
    claim, evidence = certificate["claim"], certificate["evidence"]
    if "out_of_bag" in evidence:
        parts = evidence["out_of_bag"]
        groups = [
            p | {"errors": 0, "margins": [], "loss": oracle.real(p["loss"])} for p in parts.values()
        ]
        values = [
            oracle.ledger_line(certificate, theorem, None, "upper", Fraction(1, 2), group, {})
            for theorem, group in zip(parts, groups, strict=True)
        ]
        assert Fraction(claim["upper"]) >= min(Fraction(line["bound"]) for line in values) - GAP
        return
    groups = {group["class"]: group for group in evidence["groups"]}
    whole = {
        key: [] if isinstance(item, list) else 0 for key, item in evidence["groups"][0].items()
    }
    for group in groups.values():
        whole = {key: whole[key] + group[key] for key in whole if key != "class"}
    claims = {None: claim, **{part["class"]: part for part in claim.get("per_class", [])}}
    assert sum(Fraction(line["share"]) for line in certificate["ledger"]) == 1
    for line in certificate["ledger"]:
        name, side, theorem = line["class"], line["side"], certificate["theorem"]
        group, share = groups.get(name, whole), Fraction(line["share"])
        again = oracle.ledger_line(certificate, theorem, name, side, share, group, line["witness"])
        room = Fraction(claims[name][side]) - Fraction(again["bound"])
        assert (room if side == "upper" else -room) >= -GAP


GAP = 2 * oracle.GAP
# Changes that can leave a certificate true: a weaker claim, another declaration, or another model.
DECLARED = (
    *("claim.upper", "claim.lower", "claim.per_class.upper", "claim.per_class.lower"),
    *("theorem", "assumptions.seen_by", "ledger.witness", "ledger.bound", "model.origin"),
    *("model.prior", "model.source", "model.kl", "model.features", "model.slack", "model.range"),
    *("model.support", "model.voters"),
)
# Changes that only the rows can expose.
SUMMARY = (
    *("evidence.kind", "evidence.classes", "evidence.digests", "evidence.groups.errors"),
    *("evidence.groups.margins", "evidence.groups.wrong", "evidence.groups.leads"),
)


@pytest.mark.parametrize("name", MAKERS)
def test_every_field_in_turn(name, tmp_path):
    if name == "out-of-bag":
        files, summary = None, (*SUMMARY, "evidence.out_of_bag", "evidence.rows")
    else:
        files, summary = write_evidence(tmp_path, name), SUMMARY
    seen = set()
    for place, certificate in accepted_changes(name):
        assert place.startswith(DECLARED + summary)
        assert_follows(certificate)
        if files and place.startswith("evidence") and place not in seen:
            assert verify(certificate, files).status == "invalid"
        seen.add(place)
    assert {"claim.upper", "evidence.digests"} <= seen


def both(bound, side="upper", line=0):
    return {f"claim.{side}": bound, f"ledger.{line}.bound": bound}


TREE = "model.support.0.tree"
GROUP = "evidence.groups.0"
FORGERIES = [
    ("sharp", {"claim.upper": "0.5"}, "the claim's upper bound is stronger"),
    ("sharp", both("0.5"), "stronger than sharp gives"),
    ("sharp", both("0.6", "lower", 1), "stronger than sharp gives"),
    ("sharp", both("-1"), "outside [0, 1]"),
    ("sharp", {"claim.upper": "1.5"}, "outside [0, 1]"),
    ("sharp", {"claim.delta": "0.01"}, "delta is not claim.delta"),
    ("tandem", {"claim.delta": "0.01", "ledger.0.delta": "0.01"}, "stronger than tandem gives"),
    ("tandem", {"claim.delta": "1", "ledger.0.delta": "1"}, "outside (0, 1)"),
    ("sharp", {"ledger.0.options": "1", "ledger.0.delta": "0.025"}, "options must be 1368"),
    ("sharp", {"ledger.0.share": "1", "ledger.0.delta": "1/27360"}, "share must be 1/2"),
    ("sharp", {"claim.lower": ABSENT}, "needs 1 entries"),
    ("binomial", {"claim.per_class.0.lower": ABSENT}, "must have lower"),
    ("sharp", {"ledger.0.witness.draws": 17}, "off the menu: draws"),
    ("sharp", {"ledger.0.witness.draws": 2**19}, "off the menu: draws"),
    ("sharp", {"ledger.0.witness.threshold": 13}, "off the menu: threshold"),
    ("sharp", {"ledger.0.witness.strength": 2}, "off the menu: prior"),
    ("sharp", {**both("1"), "ledger.0.witness.draws": 3}, "off the menu"),
    ("sharp-posterior", {"ledger.0.witness": SHARP}, "off the menu: prior"),
    ("averaging", {"ledger.0.witness.margin": "1.1"}, "off the menu: margin"),
    ("averaging", {"ledger.0.witness.draws": 2**20 + 1}, "off the menu"),
    ("averaging-fixed", {"assumptions.draws": 41}, "not as declared"),
    ("averaging-fixed", {"assumptions.draws": ABSENT}, "must have draws"),
    ("sharp", {"evidence.rows": 6000}, "do not account for evidence.rows"),
    ("sharp", {"evidence.rows": 6000, f"{GROUP}.rows": 6000}, "does not account for its rows"),
    ("sharp", {f"{GROUP}.margins": [[0, -1], [16384, 601]]}, "count below 1"),
    ("sharp", {f"{GROUP}.margins": [[16385, 600]]}, "wrong bin"),
    ("sharp", {f"{GROUP}.margins": [[16384, 600], [16384, 600]]}, "wrong bin"),
    ("hoeffding", {f"{GROUP}.errors": 0}, "do not fit its errors"),
    ("chernoff", {f"{GROUP}.wrong": []}, "do not fit its errors"),
    ("chernoff", {f"{GROUP}.leads.0.0": 0}, "do not fit its errors"),
    ("chernoff", {f"{GROUP}.wrong.-1.0": 16384}, "do not fit its errors"),
    ("chernoff", {f"{GROUP}.wrong": ABSENT, f"{GROUP}.leads": ABSENT}, "must have wrong"),
    ("sharp", {"model.support.0.mass": "0.51"}, "sum to more than 1"),
    ("sharp", {"model.support.0.mass": "0.5" + "0" * 60 + "1"}, "sum to more than 1"),
    ("sharp", {"model.support.0.mass": "1e999999"}, "sum to more than 1"),
    ("sharp", {"model.support.0.mass": "-1"}, "not positive"),
    ("tandem", {"model.support.0.mass": "0.3"}, "not 1/voters"),
    ("sharp", {"model.support.1.voter": 0}, "columns are wrong"),
    ("sharp", {"model.support.0.weight": "2.5"}, "no positive integer"),
    ("binomial", {"assumptions.seen_by": "weights"}, "seen by nobody"),
    ("chernoff", {"assumptions.seen_by": "model", "model.prior": "given"}, "seen by nobody"),
    ("binomial", {"model.origin": "reweighted"}, "have seen the rows"),
    ("tandem", {"assumptions.seen_by": "model"}, "uniform prior does not cover"),
    ("schapire", {"model.prior": "given"}, "needs a vote with the uniform prior"),
    ("averaging", {"model.slack": "1e-30"}, "allows no slack"),
    ("binomial", {"model.slack": "1e-30"}, "a lower bound needs"),
    ("sharp-classes", {"claim.lower": "0"}, "a lower bound needs"),
    ("tandem", {"claim.lower": "0"}, "a lower bound needs"),
    ("tandem", {"model.slack": "-0.5"}, "slack is outside"),
    ("sharp-posterior", {"claim.lower": "0", "model.source": SOURCE}, "has no lower bound"),
    ("sharp-posterior", {"model.kl": "-1"}, "negative"),
    # A certificate states no divergence of a vote: it can be understated only through the model.
    ("averaging-fixed", {"model.support.0.weight": "2"}, "stronger than averaging-fixed gives"),
    ("sharp", {"model.support.0.mass": "0.29"}, "stronger than sharp gives"),
    ("sharp-posterior", {"model.kl": "0.5000001"}, "stronger than sharp gives"),
    ("sharp", {"model.kl": "0"}, "must not have kl"),
    ("sharp-code", {"model.support.0.mass": "1e-9"}, "more mass than the code gives"),
    ("sharp-code", {"model.features": 11}, "more mass than the code gives"),
    ("sharp-code", {"model.features": 0}, "names no feature"),
    ("sharp-code", {TREE: {"reading": "float32", "nodes": [1]}}, "listed twice"),
    ("sharp-code", {TREE: ABSENT}, "must have tree"),
    ("sharp-code", {f"{TREE}.nodes": [STUMP, 0]}, "unfinished"),
    ("sharp-code", {f"{TREE}.nodes": [0, STUMP, 0]}, "after its end"),
    ("sharp-code", {f"{TREE}.nodes.1": 2}, "leaf out of range"),
    ("sharp-code", {f"{TREE}.nodes.0.at": [1, 4, 0]}, "out of range"),
    ("sharp-code", {f"{TREE}.nodes.0.in": [1]}, "exactly one test"),
    ("sharp-code", {"model.support.2.tree.precision": 16}, "class or precision"),
    ("sharp-code", {"evidence.kind": "hard"}, "needs soft evidence"),
    ("sharp-code", {"model.origin": "reweighted"}, "fitted weights are new"),
    ("out-of-bag", {"claim.upper": "0.3"}, "the claim's upper bound is stronger"),
    ("out-of-bag", {"evidence.out_of_bag.first-order.rows": 601}, "out of range"),
    ("out-of-bag", {"evidence.out_of_bag.tandem.rows": 201}, "out of range"),
    ("out-of-bag", {"evidence.out_of_bag.tandem.loss": "-1"}, "out of range"),
    ("out-of-bag", {"ledger.0.share": "1", "ledger.0.delta": "0.05"}, "share must be 1/2"),
    ("out-of-bag", {"model.origin": "reweighted"}, "does not fit this model"),
]


@pytest.mark.parametrize(("name", "changes", "reason"), FORGERIES)
def test_a_forgery_is_invalid_for_its_own_reason(name, changes, reason):
    verdict = verify(forged(name, changes))
    assert verdict.status == "invalid"
    assert reason in verdict.reason
    assert not verdict


def test_a_change_to_the_model_needs_a_new_digest():
    certificate = example("sharp-posterior")
    certificate["model"]["kl"] = "0"
    assert verify(certificate).reason == "model.digest is wrong."


def test_a_consistent_forgery_is_seen_only_with_the_evidence(tmp_path):
    honest, files = example("tandem"), write_evidence(tmp_path, "tandem")
    forgery = oracle.certify(table(failures=0), "tandem")
    forgery["evidence"]["digests"] = honest["evidence"]["digests"]
    assert Fraction(forgery["claim"]["upper"]) < Fraction(honest["claim"]["upper"]) / 2

    shallow = verify(forgery)
    assert (shallow.status, shallow.depth) == ("valid", "arithmetic")
    assert "a consistent forgery of the summary cannot be seen" in str(shallow)
    assert "does not follow from the evidence" in verify(forgery, files).reason
    deep = verify(honest, files)
    assert (deep.status, deep.depth) == ("valid", "evidence")
    assert "forgery" not in str(deep)


def test_a_forged_model_is_seen_with_the_evidence(tmp_path):
    """Even weights have a smaller divergence, and here they claim the true weights' margins."""
    forgery = forged("tandem", {"model.support.0.weight": "2"})
    assert verify(forgery)
    assert "does not follow" in verify(forgery, write_evidence(tmp_path, "tandem")).reason
