import json
import shlex
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest

from certified import InputError, certify_votes, verify
from certified.claims import wording
from tests.exports.report.examples import (
    MAKERS,
    MARKUP,
    SCRIPT,
    Page,
    example,
    notebook_html,
    restated,
    write_report,
    write_table,
)
from tests.verifier.examples import ABSENT, at, changed, places


@pytest.fixture
def page(tmp_path):
    def written(certificate, **options):
        write_report(certificate, tmp_path / "page.html", **options)
        return read_page(tmp_path / "page.html")

    return written


def read_page(name):
    return Page(Path(name).read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", MAKERS)
def test_every_kind_of_certificate_has_every_part(name, page):
    document = example(name).to_dict()
    shown, verdict = page(example(name)), verify(document)
    assert wording.claim_sentence(example(name)) in shown.text("claim")
    assert ("vacuous" in shown.text("claim")) == (example(name).bound.upper == 1)
    for sentence in wording.assumptions(example(name)):
        assert sentence in shown.text("assumptions")
    for sentence in (verdict.reason, *verdict.checked, *verdict.unchecked):
        assert sentence in shown.text("verdict")
    for entry in document["ledger"]:
        row = " ".join(entry[field] for field in ("share", "options", "delta", "bound"))
        assert row in shown.text("ledger")
    for digest in (verdict.digest, document["model"]["digest"], *document["evidence"]["digests"]):
        assert digest in shown.text("digests")
    assert "Explanatory, not certified" in shown.text("gap")
    assert "certified verify certificate.json" in shown.text("check")
    has_plot = any(attributes.get("role") == "img" for _, attributes in shown.tags)
    assert has_plot == (name != "out-of-bag")


@pytest.mark.parametrize("name", MAKERS)
def test_a_notebook_shows_the_claim_and_leaves_its_own_styles_alone(name):
    shown = Page(example(name)._repr_html_())
    for sentence in (wording.claim_sentence(example(name)), *wording.assumptions(example(name))):
        assert sentence in shown.text()
    assert not {tag for tag, _ in shown.tags} & {"html", "style", "script", "link", "img"}


def test_printed_bounds_round_toward_their_safe_side(page):
    # Rounding to nearest would give 0.13%, 20%, 0.1% and 30%.
    document = restated("hold-out-classes", upper="0.2000001", lower="0.0012999999")
    document["claim"]["per_class"][0] |= {"upper": "0.3000001", "lower": "0.0009999999"}
    for shown in (page(document), Page(notebook_html(document))):
        assert "between 0.1299% and 20.01%" in shown.text()
        assert "between 0.09999% and 30.01%" in shown.text("classes")
    assert page(document).text("gap").endswith("20.01%")
    third = certify_votes([[1]] * 50, [1] * 50, seen_by="nobody", delta=Fraction(1, 3))
    assert "at least 66.666666%" in page(third).text("claim")


def test_each_class_has_its_own_counts(page):
    votes = [["a"]] * 90 + [["b"]] * 10 + [["b"]] * 50
    made = certify_votes(
        votes, ["a"] * 100 + ["b"] * 50, seen_by="nobody", per_class=True, classes=["a", "b", "c"]
    )
    # 1 − (0.05/4)^(1/50) = 0.083909…
    text = page(made).text("classes")
    assert "a 100 10 10% at most" in text
    assert "b 50 0 0% at most 8.391%" in text
    assert "A class that labels no row has no bound" in text


def test_markup_in_names_stays_text(page):
    for shown in (
        page(example("markup"), name="<script>.json"),
        Page(notebook_html(example("markup"))),
    ):
        assert not {tag for tag, _ in shown.tags} & {"script", "img"}
        assert all(name in shown.text("classes") for name in MARKUP)


def test_invisible_characters_are_spelled_out(page):
    made = certify_votes([["a\u202eb"]] * 9, ["a\u202eb"] * 9, seen_by="nobody", per_class=True)
    shown = page(made, name="bad\udcff\n.json")
    assert r"a\u202eb" in shown.text("classes")
    assert r"bad\udcff\n.json" in shown.text()
    assert "certified verify CERTIFICATE" in shown.text("check")


def test_an_invalid_certificate_shows_no_claim(page):
    forged = restated("many-classes", upper="0.001")
    for shown in (page(forged), Page(notebook_html(forged))):
        assert "This certificate does not prove its claim." in shown.text()
        assert verify(forged).reason in shown.text()
        assert "%" not in shown.text()
        assert "With probability" not in shown.text()
    assert "as stated and unproved" in page(forged).text("ledger")


def test_an_undecided_certificate_shows_no_claim(page):
    # With no error in one row and δ = ½, the theorem's value is exactly ½.
    document = certify_votes([[1]], [1], seen_by="nobody", delta="0.5").to_dict()
    document["claim"]["upper"] = document["ledger"][0]["bound"] = "0.5"
    assert verify(document).status == "undecided"
    for shown in (page(document), Page(notebook_html(document))):
        assert "Treat the claim as unproved." in shown.text()
        assert "%" not in shown.text()


@pytest.mark.parametrize("name", ["binomial", "out-of-bag"])
def test_any_changed_field_gives_a_refusal_or_a_page_that_follows_the_verdict(name, page):
    document, statuses = example(name).to_dict(), set()
    for path in places(document):
        if len(path) > 4 or "support" in path[:-1]:
            continue
        values = {str: ["0", "-1e9999", SCRIPT], int: [0], list: [[]]}.get(type(at(document, path)))
        for value in [ABSENT, *(values or [])]:
            other = changed(document, path, value)
            try:
                verdict = verify(other)
            except InputError:
                continue
            shown = page(other, verdict=verdict)
            statuses.add(verdict.status)
            assert ("With probability" in shown.text()) == verdict.valid
            assert "script" not in {tag for tag, _ in shown.tags}
    assert "invalid" in statuses


def test_the_verdicts_text_is_escaped(page):
    verdict = replace(verify(example("binomial")), status="invalid", reason=SCRIPT)
    assert SCRIPT in page(example("binomial"), verdict=verdict).text("claim")


def test_the_command_writes_the_same_page_as_python(run, tmp_path):
    (tmp_path / "private").mkdir()
    example("sharp").save("private/certificate.json")
    outcome = run("report", "private/certificate.json")
    assert (outcome.code, outcome.out) == (0, "Wrote certificate.html. The verdict is valid.\n")
    example("sharp").save_report("other.html")
    assert (tmp_path / "certificate.html").read_bytes() == (tmp_path / "other.html").read_bytes()


@pytest.mark.parametrize("name", ["my cert's.json", "-x.json", "<script>.json"])
def test_the_command_on_the_page_prints_the_digest_on_the_page(name, run):
    example("binomial").save(name)
    assert run("report", f"./{name}", "-o", "page.html").code == 0
    shown = read_page("page.html")
    line = shown.text("check").partition("certified verify")[2].partition("Also")[0]
    outcome = run("verify", *shlex.split(line))
    assert f"Certificate {json.loads(outcome.out)['digest']}" in shown.text("digests")


def test_evidence_deepens_the_verdict_or_overturns_it(run):
    write_table("votes.csv")
    write_table("other.csv", rows=901)
    made = run("certify", "votes.csv", "--seen-by", "nobody", "-o", "c.json", "--report", "c.html")
    assert made.code == 0
    assert "but not the rows" in read_page("c.html").text("claim")
    assert "certified verify c.json" in read_page("c.html").text("check")

    assert run("report", "c.json", "--evidence", "votes.csv").code == 0
    opening = read_page("c.html").text("claim")
    assert "so were the labels and votes. Nothing identifies the rows beyond" in opening
    assert "forgery" not in read_page("c.html").text()

    outcome = run("report", "c.json", "--evidence", "other.csv")
    assert outcome.code == 1
    assert "other.csv is not the certificate's evidence" in outcome.err
    assert "do not match this certificate" in read_page("c.html").text("claim")
    assert "%" not in read_page("c.html").text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.json"], "cannot read missing.json"),
        (["votes.csv"], "not a certificate"),
        (["c.json", "-o", "c.json"], "will not write"),
        (["c.json", "--evidence", "votes.csv", "-o", "votes.csv"], "will not write"),
        (["c.json", "-o", "nowhere/page.html"], "no folder"),
    ],
)
def test_bad_usage_changes_no_file(arguments, message, run, tmp_path):
    example("binomial").save("c.json")
    write_table("votes.csv", rows=3)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    outcome = run("report", *arguments)
    assert outcome.code == 2
    assert message in outcome.err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
