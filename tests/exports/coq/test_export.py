"""The exporter, without Coq."""

import re
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest

from certified import InputError
from certified.exports.coq import effort, folder
from certified.exports.coq.claims import HoldOutClaim, Voter, claim_of
from certified.exports.coq.source import certificate_source
from certified.system.files import proofs_folder
from tests.exports.coq.examples import STORED, save, stored, with_bound

DEVELOPMENT = proofs_folder() / "coq"
VOTE = claim_of(stored("sharp-code"))


def pairs(source, name):
    body = re.search(rf"Definition {name} .*?:=(.*?)\.\n", source, re.DOTALL)[1]
    return re.findall(r"\((.+?), (.+?)\)", body)


def test_the_folder_holds_the_development_and_the_certificate_s_numbers(run):
    certificate = stored("sharp-code")
    outcome = run("export-coq", save(certificate), "-o", "my proof")
    assert (outcome.code, outcome.err) == (0, "")
    assert "make -C 'my proof'" in outcome.out
    for name in ("Statements.v", "Checker.v", "Makefile", "axioms.txt"):
        assert Path("my proof", name).read_bytes() == (DEVELOPMENT / name).read_bytes()
    source = Path("my proof/Certificate.v").read_text(encoding="utf-8")
    assert f"upper : rational := {certificate['claim']['upper']}.\n" in source
    assert f"rows : Z := {certificate['evidence']['rows']}.\n" in source
    histogram = [[int(low), int(count)] for low, count in pairs(source, "histogram")]
    assert histogram == certificate["evidence"]["groups"][0]["margins"]
    weights = [weight for weight, _ in pairs(source, "voters")]
    assert weights == [voter["weight"] for voter in certificate["model"]["support"]]


@pytest.mark.parametrize(
    ("name", "named"),
    [
        ("out-of-bag", "out-of-bag"),
        ("sharp-per-class", "many classes"),
        ("sharp-linear", "posterior"),
        ("tandem", "the theorem tandem"),
        ("averaging", "the theorem averaging"),
    ],
)
def test_what_is_not_covered_is_refused_by_name(run, name, named):
    outcome = run("export-coq", STORED / f"{name}.json", "-o", "out")
    assert (outcome.code, outcome.out) == (2, "")
    assert named in outcome.err
    assert not Path("out").exists()


@pytest.mark.parametrize(("flag", "named"), [("--per-class", "per-class"), ("--interval", "lower")])
def test_a_claim_is_never_proved_in_part(run, flag, named):
    run("certify", STORED / "two-classes.csv", "--seen-by", "nobody", flag, "-o", "cert.json")
    outcome = run("export-coq", "cert.json", "-o", "out")
    assert outcome.code == 2
    assert f"does not cover {named}" in outcome.err


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"assumptions": {"seen_by": "weights"}}, "needs rows seen by nobody"),
        ({"ledger": []}, "entries in the ledger"),
        ({"claim": {"quantity": "true-error", "delta": "0.05", "upper": "2"}}, "outside [0, 1]"),
    ],
)
def test_a_certificate_that_breaks_another_rule_is_refused(run, change, reason):
    outcome = run("export-coq", save(stored("chernoff") | change), "-o", "out")
    assert outcome.code == 2
    assert reason in outcome.err


def test_the_bound_itself_is_left_to_coq(run):
    assert run("export-coq", save(with_bound(stored("chernoff"), "1/999")), "-o", "out").code == 0
    assert "upper : rational := 1 # 999." in Path("out/Certificate.v").read_text(encoding="utf-8")


def test_what_is_not_a_certificate_is_refused(run):
    outcome = run("export-coq", STORED / "two-classes.csv", "-o", "out")
    assert outcome.code == 2
    assert "not a certificate" in outcome.err


@pytest.mark.parametrize("output", [".", "cert.json", "no/such/folder"])
def test_nothing_is_overwritten(run, output):
    before = Path(save(stored("chernoff"))).read_bytes()
    outcome = run("export-coq", "cert.json", "-o", output)
    assert outcome.code == 2
    assert f"write {Path(output)}:" in outcome.err
    assert [path.read_bytes() for path in Path().iterdir()] == [before]


def test_a_failed_write_leaves_nothing(tmp_path, monkeypatch):
    def sync(descriptor):
        if len(list((tmp_path / "out").iterdir())) > 3:
            raise OSError("the disk is full")

    monkeypatch.setattr("os.fsync", sync)
    with pytest.raises(InputError, match="full"):
        folder.write_folder(VOTE, tmp_path / "out")
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("mass", [Fraction(2, 3**90), Fraction(7, 10**9000)])
def test_a_long_mass_is_rounded_down_and_barely(mass):
    ((_, text),) = pairs(certificate_source(replace(VOTE, voters=(Voter(1, mass),))), "voters")
    top, shift = map(int, text.split(" # 2 ^ "))
    assert mass * (1 - Fraction(1, 10**30)) < Fraction(top, 2**shift) <= mass


def test_a_slow_check_names_a_max_draws_that_is_quick():
    voters = (Voter(1, Fraction(1, 10**1000)),) * 1000
    slow = replace(VOTE, upper="0.5", voters=voters, draws=2**18, prior="urn", strength=4)
    draws = int(re.search(r"--max-draws (\d+)", effort.slowness_warning(slow))[1])
    assert effort.slowness_warning(replace(slow, draws=draws)) is None
    assert effort.slowness_warning(replace(slow, draws=2 * draws))
    assert "would not" in effort.slowness_warning(replace(slow, voters=voters * 20))
    assert "errors" in effort.slowness_warning(HoldOutClaim(10**9, "0.05", "0.2", 10**8))


def test_the_warning_goes_to_standard_error(run, monkeypatch):
    monkeypatch.setattr(effort, "PATIENCE", 0)
    outcome = run("export-coq", STORED / "sharp-code.json", "-o", "out")
    assert outcome.code == 0
    assert outcome.err.startswith("warning: make may take")


def test_no_proof_is_left_open_and_no_check_is_turned_off():
    forbidden = r"\b(Admitted|admit|Abort|Axioms?|Parameters?|Conjecture|Unset|bypass_check)\b"
    sources = {path.name: path.read_text(encoding="utf-8") for path in DEVELOPMENT.glob("*.v")}
    assert "Checker.v" in sources
    assert [name for name, text in sources.items() if re.search(forbidden, text)] == []


def test_every_statement_is_proved_audited_and_has_an_example():
    statements, theorems, audit, examples = (
        (DEVELOPMENT / f"{name}.v").read_text(encoding="utf-8")
        for name in ("Statements", "Theorems", "Audit", "Examples")
    )
    wanted = r"\w+_(?:statement|claim)\b"
    assert set(re.findall(wanted, statements)) == set(re.findall(wanted, theorems)) != set()
    for name in re.findall(r"Theorem (\w+)", theorems):
        assert f"Theorems.{name}," in audit
        assert re.search(rf"\b{name}\b", examples)


def test_the_file_itself_is_verified_and_not_what_is_read_of_it():
    document = stored("sharp-code")
    document["model"]["kind"] = "posterior"
    with pytest.raises(InputError, match="not valid"):
        claim_of(document)
