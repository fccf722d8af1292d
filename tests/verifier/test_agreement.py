"""The verifier and the producer, which share no code, agree."""

import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import certified
from certified.claims.rules import METHODS
from certified.verifier.form import certificate_shape
from certified.verifier.rules import RULES, held_out
from tests.rules import TABLE_METHODS
from tests.verifier.test_parser import VALIDATOR

TESTS = Path(__file__).parents[1]
STORED = sorted((TESTS / "certificates").glob("*.json"))
TABLES = sorted(path for path in (TESTS / "data" / "votes").iterdir() if ".test." not in path.name)


def assert_agree(certificate, evidence=None):
    """The bounds are valid and tight: the producer rounds at the tenth digit, and no earlier."""
    assert (verdict := certified.verify(certificate, evidence)).valid, verdict.reason
    for line in certificate["ledger"]:
        text, sign = line["bound"], 1 if line["side"] == "lower" else -1
        if Fraction(text) > 0:
            line["bound"] = str(Fraction(text) * (1 + sign * Fraction(1, 10**8)))
            assert "stronger than" in certified.verify(certificate).reason
            line["bound"] = text
            break


def test_every_theorem_is_covered_and_has_a_stored_certificate():
    assert set(METHODS) == set(RULES)
    stored = {json.loads(path.read_bytes())["theorem"] for path in STORED}
    assert stored == certificate_shape()["theorem"]


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.stem)
def test_stored_certificates_stay_valid(path):
    certificate = json.loads(path.read_bytes())
    VALIDATOR.validate(certificate)
    table = {"sharp-per-class": "three-classes", "sharp-outputs": "outputs"}.get(path.stem)
    rows = (
        None
        if "source" in certificate["model"]
        else path.with_name(f"{table or 'two-classes'}.csv")
    )
    assert (verdict := certified.verify(path, rows)).valid, verdict.reason
    assert certified.Certificate.load(path).to_dict() == certificate
    assert Fraction(certificate["claim"]["upper"]) < 1


@pytest.mark.parametrize("path", TABLES, ids=lambda path: path.stem)
def test_real_tables(path):
    with np.load(path) as table:
        votes, labels, weights = table["votes"], table["labels"], table["weights"]
    certificate = certified.certify_votes(votes, labels, weights, seen_by="weights")
    assert (verdict := certified.verify(certificate, path)).valid, verdict.reason


@st.composite
def tables(draw):
    """Votes, labels, weights and the options that suit them."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows, classes = draw(st.sampled_from([300, 1, 2, 30])), draw(st.sampled_from([2, 3, 5]))
    weight = st.integers(0, 3) | st.floats(0, 1e300) | st.fractions(0, 1, max_denominator=99)
    weights = draw(st.lists(weight, min_size=1, max_size=5).filter(any))
    labels, shape = rng.integers(classes, size=rows), (rows, len(weights))
    right = rng.random(shape) < draw(st.sampled_from([0.9, 1, 0.5, 0]))
    votes = np.where(right, labels[:, None], rng.integers(classes, size=shape))
    options = {"classes": list(range(classes))}
    if classes == 2 and draw(st.booleans()):
        votes = (2 * votes - 1) * rng.choice([1.5, 1.5, 1.5, 0.1, 0.2, 0.3, 0, 5e-324], shape)
        options["range"] = "1.5"
    return votes, labels, weights, options


@pytest.mark.parametrize("method", TABLE_METHODS)
@settings(max_examples=6)
@given(table=tables(), data=st.data())
def test_random_tables(method, table, data, tmp_path_factory):
    def pick(*choices):
        return data.draw(st.sampled_from(choices))

    votes, labels, weights, options = table
    options |= {"delta": pick("0.05", "1e-300", "0.999"), "per_class": pick(False, True)}
    options["seen_by"] = "nobody" if RULES[method].conditions is held_out else "weights"
    if "margin" not in RULES[method].witness:
        options["slack"] = pick("0", "1/3", "1e-7")
    if method != "schapire" and pick(False, True):
        options["prior"] = [Fraction(1, 2 ** (h + 1)) for h in range(len(weights))]
    if method == "averaging-fixed":
        options["draws"] = pick(1, 100)
    two_sided = {"binomial": options.get("slack") == "0", "sharp": len(options["classes"]) == 2}
    options["interval"] = two_sided.get(method, False) and pick(True, False)
    certificate = certified.certify_votes(votes, labels, weights, method=method, **options)
    path = tmp_path_factory.mktemp("table") / "table.npz"
    np.savez(path, votes=votes, labels=labels)
    assert_agree(certificate.to_dict(), path)


@settings(max_examples=6)
@given(st.lists(st.floats(-1, 1), max_size=5), st.sampled_from(["0", "0.01", "3.2"]))
def test_random_margins(tmp_path_factory, margins, kl):
    margins, path = [*margins, *[0.8] * 500], tmp_path_factory.mktemp("table") / "margins.csv"
    path.write_text("label,margin\n" + "".join(f"1,{margin}\n" for margin in margins))
    assert_agree(certified.certify_margins(margins, kl).to_dict(), path)
