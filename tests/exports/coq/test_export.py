"""The exporter, without Coq."""

import json
import re
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import product
from pathlib import Path

import pytest

import certified
from certified import AssumptionError, InputError
from certified.claims.contents import Spelled, Voter
from certified.exports.coq import effort, folder, literals, questions
from certified.exports.coq.claims import claim_of
from certified.system.files import proofs_folder
from certified.verifier.metrics import COUNTED, METRICS, Outcome
from tests.exports.coq.examples import STORED, save, stored, with_bound
from tests.exports.coq.kinds import carried, made, study, workflow

DEVELOPMENT = proofs_folder() / "coq"
STUDIES = Path(__file__).parents[2] / "pipeline" / "stored"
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
        ("sharp-linear", "posterior"),
    ],
)
def test_what_is_not_covered_is_refused_by_name(run, name, named):
    outcome = run("export-coq", STORED / f"{name}.json", "-o", "out")
    assert (outcome.code, outcome.out) == (2, "")
    assert named in outcome.err
    assert not Path("out").exists()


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
    top, shift = map(int, literals.mass(mass).split(" # 2 ^ "))
    assert mass * (1 - Fraction(1, 10**30)) < Fraction(top, 2**shift) <= mass


def test_a_slow_check_names_a_max_draws_that_is_quick():
    def warning(voters, draws):
        support = (Voter(0, Spelled("1"), Spelled("1e-1000")),) * voters
        cost = partial(effort.sharp_seconds, support, 100, prior="urn")
        return effort.slowness_warning(replace(VOTE, seconds=cost, draws=draws))

    draws = int(re.search(r"--max-draws (\d+)", warning(1000, 2**18))[1])
    assert warning(1000, draws) is None
    assert warning(1000, 2 * draws)
    assert "would not" in warning(20_000, 1)
    slow = replace(VOTE, seconds=lambda _: effort.tail_seconds(10**8), draws=0)
    assert "errors" in effort.slowness_warning(slow)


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


@pytest.mark.parametrize("topic", sorted(p.stem[10:] for p in DEVELOPMENT.glob("Statements*.v")))
def test_every_statement_is_proved_and_has_an_example(topic):
    statements, theorems, examples = (
        (DEVELOPMENT / f"{name}{topic}.v").read_text(encoding="utf-8")
        for name in ("Statements", "Theorems", "Examples")
    )
    wanted = r"\w+_(?:statement|claim)\b"
    assert set(re.findall(wanted, statements)) == set(re.findall(wanted, theorems)) != set()
    assert not re.search(r"^ *(Proof|Lemma|Theorem)\b", statements, re.MULTILINE)
    for name in re.findall(r"Theorem (\w+)", theorems):
        assert re.search(rf"\b{name}\b", examples)


def test_the_file_itself_is_verified_and_not_what_is_read_of_it():
    document = stored("sharp-code")
    document["model"]["kind"] = "posterior"
    with pytest.raises(InputError, match="not valid"):
        claim_of(document)


def test_a_study_exports_what_is_covered_and_names_the_rest(run):
    outcome = run("export-coq", STUDIES / "release-v2.json", "-o", "out")
    assert outcome.code == 0
    assert "leaves out the claim 'auc' (study.claims[4]), which rests on u-statistic" in outcome.err
    assert "leaves out the claim 'brier' (study.claims[5]), which rests on gaffke" in outcome.err
    source = Path("out/Certificate.v").read_text(encoding="utf-8")
    assert re.findall(r"Definition claim_(\d+)", source) == ["0", "1", "2", "3", "8", "9", "10"]
    assert "leaves out study.claims[4]" in source


def test_a_study_with_nothing_covered_is_refused(run):
    outcome = run("export-coq", STUDIES / "patients-v2.json", "-o", "out")
    assert outcome.code == 2
    assert 'gaffke (with method = "chernoff" it would)' in outcome.err


def test_a_failed_test_of_all_goals_is_refused():
    claims = [{"metric": "recall", "at_least": "0.99"}]
    with pytest.raises(AssumptionError, match="asserts nothing"):
        claim_of(made(study("release", control="all-goals", claims=claims)))


def test_a_study_that_takes_too_much_of_delta_is_refused():
    certificate = json.loads((STUDIES / "threshold-v2.json").read_text())
    certificate["ledger"][0]["share"] = "1"
    with pytest.raises(InputError, match="share is not the format's"):
        claim_of(certificate)


def test_a_gaussian_posterior_is_refused():
    with pytest.raises(AssumptionError, match="the route gaussian"):
        claim_of(workflow("gaussian"))


def test_a_base_that_is_not_proved_is_named():
    assert not claim_of(workflow("carry-over")).left_out
    (gap,) = claim_of(made(carried(stored("sharp-linear")))).left_out
    assert "base" in gap
    assert "assumed and not proved" in claim_of(made(carried(stored("sharp-linear")))).says


def test_a_goal_that_is_missed_cannot_be_called_met():
    study = {"seen_by": "nobody", "claims": ["error <= 1%"]}
    failed = certified.certify_study(study, [0, 1, 1], labels=[0, 1, 0]).to_dict()
    assert claim_of(failed)
    failed["met"] = failed["claims"][0]["met"] = True
    with pytest.raises(InputError, match="calls a goal met"):
        claim_of(failed)


@pytest.mark.parametrize("metric", [name for name in METRICS if METRICS[name].hit])
def test_a_proportion_means_in_coq_what_it_means_to_the_verifier(metric):
    def truth(text, row):
        text = re.sub(r"is_(\w+) t x", r"row.\1", text or "True")
        return eval(text.replace("~", "not").replace("/\\", "and").replace("\\/", "or"))

    counts, hit = questions.PROPORTIONS[metric]
    for row in (Outcome(None, None, *bits) for bits in product([False, True], repeat=3)):
        assert truth(counts, row) == COUNTED[METRICS[metric].rows](row)
        assert truth(hit, row) == METRICS[metric].hit(row)


def test_a_name_stays_one_string_of_plain_characters():
    texts = ['a"b', "a\\", 'a\\"', "a\\u0022b", "é\n*)", "", "1. From"]
    written = [literals.name(text) for text in texts]
    assert all(re.fullmatch(r'"[ !#-~]*"%string', name) for name in written)
    assert [json.loads(name.removesuffix("%string")) for name in written] == texts
