"""Coq checks the development and exported certificates. Run with `pytest -m coq`."""

import json
import math
import shutil
import subprocess
from fractions import Fraction
from pathlib import Path

import pytest

import certified
from certified.exports.coq.claims import claim_of
from certified.exports.coq.source import certificate_source
from certified.system.files import proofs_folder
from tests.exports.coq.examples import VOTES, save, stored, with_bound
from tests.verifier import oracle

pytestmark = pytest.mark.coq

PROVED = "Proved, with no assumption beyond axioms.txt."
ARITHMETIC_FAILS = 'The term "eq_refl" has type "true = true"'


def shell(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=900)
    return done.returncode, " ".join((done.stdout + done.stderr).split())


def make(folder):
    return shell(folder, "make", "-j2")


@pytest.fixture(scope="module")
def development(tmp_path_factory):
    """The development, built from its sources alone."""
    folder = tmp_path_factory.mktemp("coq") / "development"
    shutil.copytree(proofs_folder() / "coq", folder)
    shell(folder, "make", "clean")
    code, log = make(folder)
    assert code == 0, log
    return folder


def coq_accepts(development, certificate):
    """Check a certificate's own file against the built development."""
    source = certificate_source(claim_of(certificate))
    Path("Certificate.v").write_text(source, encoding="utf-8")
    code, log = shell(".", "coqc", "-q", "-Q", development, "Certified", "Certificate.v")
    assert code == 0 or ARITHMETIC_FAILS in log, log
    return code == 0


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
    folder = shutil.copytree(development, tmp_path / "copy")
    (folder / "Audit.v").write_text(
        'Lemma gap : False. Admitted. Redirect "assumptions" Print Assumptions gap.\n'
    )
    code, log = make(folder)
    assert code != 0
    assert "not in axioms.txt: gap" in log


@pytest.mark.parametrize(
    "produce",
    [["demo"], ["certify", VOTES / "spambase-forest.npz", "--seen-by", "nobody"]],
    ids=["demo", "hold-out"],
)
def test_make_proves_the_claim_and_not_one_percent_less(run, produce):
    assert run(*produce, "-o", "cert.json").code == 0
    assert run("export-coq", "cert.json", "-o", "proof").code == 0
    code, log = make("proof")
    assert code == 0, log
    assert PROVED in log

    certificate = json.loads(Path("cert.json").read_text())
    lowered = with_bound(certificate, str(Fraction(certificate["claim"]["upper"]) * 99 / 100))
    assert run("export-coq", save(lowered), "-o", "lowered").code == 0
    shutil.copy("lowered/Certificate.v", "proof")
    code, log = make("proof")
    assert code != 0
    assert ARITHMETIC_FAILS in log
    assert PROVED not in log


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


@pytest.mark.parametrize("name", ["chernoff", "hoeffding", "sharp-code", "sharp-code-scores"])
def test_stored_certificates(development, run, name):
    assert coq_accepts(development, stored(name))


@pytest.mark.parametrize("name", ["chernoff", "sharp-code"])
def test_a_bound_of_one(development, run, name):
    assert coq_accepts(development, with_bound(stored(name), "1"))
