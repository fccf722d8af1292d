"""Coq checks the development and exported certificates. Run with `pytest -m coq`."""

import json
import math
import shutil
from fractions import Fraction
from pathlib import Path

import pytest

import certified
from tests.exports.coq.examples import VOTES, save, stored, with_bound
from tests.exports.coq.kinds import KINDS, carried, made, study, tighten, tightened, workflow
from tests.exports.coq.running import ARITHMETIC_FAILS, PROVED, coq_accepts, make, make_exported
from tests.verifier import oracle

pytestmark = pytest.mark.coq

ERRORS = [{"metric": "auc"}, {"metric": "error"}, {"metric": "accuracy", "share": 5}]
HOSTILE = ["north", '"". Admitted. (* \\ é *)']


def test_the_theorems_assume_only_standard_axioms(development):
    lines = (development / "assumptions.out").read_text(encoding="utf-8").splitlines()
    names = {line.split()[0] for line in lines[1:] if line[:1].strip()}
    assert {name for name in names if not name.startswith(("PrimInt63.", "Uint63."))} == {
        "ClassicalDedekindReals.sig_forall_dec",
        "ClassicalDedekindReals.sig_not_dec",
        "Classical_Prop.classic",
        "FunctionalExtensionality.functional_extensionality_dep",
    }


def test_make_fails_on_an_admitted_proof(development, tmp_path):
    for name in ("Makefile", "axioms.txt"):
        shutil.copy(development / name, tmp_path)
    (tmp_path / "TheoremsNew.v").write_text(
        "Lemma gap : False. Admitted.\nTheorem anything : False. Proof. exact gap. Qed.\n"
    )
    code, log = make(tmp_path)
    assert code != 0
    assert "not in axioms.txt: TheoremsNew.gap" in log


@pytest.mark.parametrize("kind", KINDS)
def test_make_proves_the_claim_and_not_one_percent_more(development, run, kind):
    certificate = made(KINDS[kind]())
    assert run("export-coq", save(certificate), "-o", "proof").code == 0
    code, log = make_exported(development, "proof")
    assert code == 0, log
    assert PROVED in log
    assert "Certificate.certificate" in Path("proof/Audit.v").read_text(encoding="utf-8")

    assert run("export-coq", save(tightened(certificate)), "-o", "tighter").code == 0
    code, log = make_exported(development, "tighter")
    assert code != 0
    assert ARITHMETIC_FAILS in log
    assert PROVED not in log


@pytest.mark.parametrize(
    ("kind", "place"), [("study", 0), ("units", -1), ("all-goals", -1), ("twin", 0), ("twin", 1)]
)
def test_a_line_of_the_ledger_is_checked_and_not_only_the_result(development, run, kind, place):
    certificate = made(KINDS[kind]())
    line = certificate["ledger"][place]
    tighten(line, "bound", line.get("side"))
    assert not coq_accepts(development, certificate)


@pytest.mark.parametrize(
    "make_certificate",
    [
        lambda: carried(carried(workflow("twin"))),
        lambda: carried(study("release", attempts=3, claims=ERRORS)),
        lambda: carried(study("threshold", claims=ERRORS[:2])),
        lambda: carried(stored("sharp-linear")),
        lambda: study(
            "release",
            claims=[
                {
                    "metric": "error",
                    "where": {"site": [*HOSTILE, "1. From home", "a. Require Audit. b"]},
                }
            ],
        ),
    ],
    ids=[
        "carried-twice",
        "from-a-study",
        "from-a-candidate",
        "from-an-assumed-base",
        "hostile-name",
    ],
)
def test_unusual_certificates(development, run, make_certificate):
    assert coq_accepts(development, made(make_certificate()))


def bracket(certificate):
    """The least bound that the verifier accepts, to 13 digits, from both sides."""
    low, high = Fraction(0), Fraction(1)
    while high - low > high / 10**13:
        middle = (low + high) / 2
        valid = certified.verify(with_bound(certificate, str(middle))).valid
        low, high = (low, middle) if valid else (middle, high)
    return low, high


def assert_coq_agrees_with_the_verifier(development, certificate):
    """The producer leaves a relative gap of 10⁻¹², and Coq must need no more."""
    low, high = bracket(certificate)
    assert high < 1
    assert coq_accepts(development, with_bound(certificate, str(high + high / 2 / 10**12)))
    assert not coq_accepts(development, with_bound(certificate, str(low)))


@pytest.mark.parametrize(
    ("table", "draws", "prior", "strength", "slack"),
    [
        ("spambase-boosted", 2**18, "support", 4, "0"),
        ("chess-forest", 2**18, "product", None, "1e-3"),
        ("mushroom-boosted", 2**10, "urn", 16, "0"),
        ("mushroom-forest", 1, "urn", 4096, "0"),
    ],
)
def test_the_sharp_bound_to_twelve_digits(development, run, table, draws, prior, strength, slack):
    outcome = run(
        "certify", VOTES / f"{table}.npz", "--seen-by", "weights", "--slack", slack, "--json"
    )
    certificate = json.loads(outcome.out)
    threshold = min(draws - 1, (2 * (draws - 1) + math.isqrt(25 * draws)) // 4)
    witness = {"draws": draws, "threshold": threshold, "prior": prior, "strength": strength}
    certificate["ledger"][0]["witness"] = witness
    assert_coq_agrees_with_the_verifier(development, certificate)


def test_one_voter_with_a_tiny_mass_to_twelve_digits(development, run):
    rows = [(0, (0,))] * 3000 + [(1, (0,))] * 9
    table = {"kind": "hard", "classes": ["a", "b"], "weights": [1], "rows": rows}
    witness = {"draws": 64, "threshold": 31, "prior": "urn", "strength": 1}
    certificate = oracle.certify(table | {"masses": ["7e-60"]}, "sharp", witness)
    assert_coq_agrees_with_the_verifier(development, certificate)


@pytest.mark.parametrize(("errors", "delta"), [(0, "0.05"), (9000, "1e-400")])
def test_the_test_set_bound_to_twelve_digits(development, run, errors, delta):
    rows = "a,a\n" * (100_000 - errors) + "a,b\n" * errors + "b,b\n"
    Path("votes.csv").write_text(f"label,voter\n{rows}")
    outcome = run("certify", "votes.csv", "--seen-by", "nobody", "--delta", delta, "--json")
    assert_coq_agrees_with_the_verifier(development, json.loads(outcome.out))


@pytest.mark.parametrize("name", ["chernoff", "hoeffding", "sharp-code-scores"])
def test_stored_certificates(development, run, name):
    assert coq_accepts(development, stored(name))


@pytest.mark.parametrize("name", ["chernoff", "sharp-code"])
def test_a_bound_of_one(development, run, name):
    assert coq_accepts(development, with_bound(stored(name), "1"))
