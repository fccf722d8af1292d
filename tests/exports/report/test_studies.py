"""Every export of a study's certificate."""

import hashlib
import json
import re
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest
import yaml
from google.protobuf import json_format
from huggingface_hub import ModelCard
from in_toto_attestation.v1 import statement_pb2
from in_toto_attestation.v1.statement import Statement

from certified import Certificate, InputError, certify_study, verify
from certified.claims import study_wording
from tests.exports.report.examples import MARKUP, Page, write_report
from tests.exports.report.studies import MAKERS, MET, asked, rows, study

CARD = ("--format", "model-index", "--name", "m", "--dataset", "d")


@pytest.fixture
def html(tmp_path):
    def written(certificate, **options):
        write_report(certificate, tmp_path / "page.html", **options)
        return (tmp_path / "page.html").read_text(encoding="utf-8")

    return written


def entries(certificate):
    text = certificate.to_model_index(name="m", dataset="d")
    assert text.isascii()
    assert "<" not in text
    assert ModelCard(f"---\n{text}---\n").data.eval_results
    return yaml.safe_load(text)["model-index"][0]["results"][0]["metrics"]


@pytest.mark.parametrize("name", MAKERS)
def test_the_page_and_the_cell_hold_every_result_and_assumption(name, html):
    certificate = study(name)
    for page in Page(html(certificate)), Page(certificate._repr_html_()):
        text, tags = page.text(), [tag for tag, _ in page.tags]
        plots = [attrs for _, attrs in page.tags if attrs.get("class") == "bound"]
        assert len(plots) >= len(certificate.claims)
        assert not {"script", "img"} & set(tags)
        assert not re.search(r"\b(voters?|witness|ties?|margins?)\b", text, re.IGNORECASE)
        for sentence in (
            study_wording.headline(certificate),
            study_wording.guarantee(certificate),
            *study_wording.decisions(certificate),
            *study_wording.assumptions(certificate),
            *(study_wording.one_side(f, side) for f in certificate.claims for side in f.ends),
        ):
            assert sentence in text


@pytest.mark.parametrize(
    ("name", "opening", "classes", "footer"),
    [
        ("one", "PASS", "valid", "PASS"),
        ("no-goal", "This study sets no goal", "valid", "No goal"),
        ("failed", "FAIL", "valid failed", "FAIL"),
        ("vacuous", "Caution: a claim would hold for every", "valid vacuous", "CAUTION"),
        ("constant", "Caution: a constant prediction", "valid vacuous", "CAUTION"),
    ],
)
def test_the_worst_news_comes_first(name, opening, classes, footer, html):
    page = Page(text := html(study(name)))
    assert page.text("claim").startswith(opening)
    assert ("body", {"class": classes}) in page.tags
    assert re.search(f'@bottom-left {{ content: "Certificate \\w+…, {footer}', text)
    assert Page(study(name)._repr_html_()).text().startswith(opening)


@pytest.mark.parametrize("name", ["all-goals", "all-goals-failed"])
def test_all_goals_never_claims_the_bounds_together(name, html):
    certificate = study(name)
    names = [entry["name"] for entry in entries(certificate)]
    for text in Page(html(certificate)).text(), Page(certificate._repr_html_()).text(), *names:
        assert "claimed together" in text
        assert not re.search("at once|probability at least", text)
        assert ("certifies no goal" in text) != certificate.met


def test_the_bar_crosses_the_goal_just_if_it_is_missed(html):
    section = html(study("groups")).partition('id="groups"')[2]
    paths = [attrs for tag, attrs in Page(section).tags if tag == "path"]
    ends = [float(p["d"].partition("H")[2]) for p in paths if p.get("class") == "bound"]
    goals = [float(p["d"][1:].split()[0]) for p in paths if p.get("class") == "goal"]
    clear = [end <= goal for end, goal in zip(ends, goals, strict=True)]
    assert clear == [finding.met for finding in study("groups").claims]


@pytest.mark.parametrize(("metric", "side"), [("recall", "lower"), ("error", "upper")])
def test_a_goal_that_is_just_met_looks_met(metric, side):
    end = asked({"metric": metric, "side": side}).claims[0].to_dict()[side]
    (found,) = asked({"metric": metric, "at_least" if side == "lower" else "at_most": end}).claims
    assert found.met
    assert Fraction(study_wording.one_side(found, side).split()[-1][:-1]) / 100 == Fraction(end)


def test_users_text_stays_text(html):
    page = Page(html(study("markup")))
    assert all(text in page.text("stated") and text in page.text("claims") for text in MARKUP)
    assert [entry["config"] for entry in entries(study("markup"))] == sorted(MARKUP)


@pytest.mark.parametrize(
    "damage",
    [
        lambda document: document["claims"][0].update(lower="0.999"),
        lambda document: document["claims"].pop(),
        lambda document: document["ledger"][0].update(claim=7),
        lambda document: document["study"].update(delta="2"),
    ],
)
def test_a_damaged_study_shows_no_result_and_is_not_exported(damage, run):
    damage(document := study("all-goals").to_dict())
    Path("c.json").write_text(json.dumps(document))
    outcome = run("report", "c.json")
    text = Path("c.html").read_text(encoding="utf-8")
    assert outcome.code == 1
    assert "does not prove its claim" in text
    assert "verdict: invalid" in text
    assert "PASS" not in text + outcome.out
    for flags in CARD, ("--format", "in-toto"):
        outcome = run("export", "c.json", *flags)
        assert (outcome.code, outcome.out) == (1, "")


def test_python_shows_no_result_unless_valid(html):
    undecided = replace(verify(study("one")), status="undecided")
    assert "could not decide" in (text := html(study("one"), verdict=undecided))
    document = study("one").to_dict()
    document["claims"][0]["lower"] = "0.999"
    assert "PASS" not in text + html(document) + Certificate.load(document)._repr_html_()
    with pytest.raises(InputError, match="invalid"):
        Certificate.load(document).to_in_toto()


def test_the_commands_say_that_a_valid_study_failed(run):
    Path("rows.csv").write_text("label,prediction\n" + "1,1\n0,0\n" * 9)
    flags = "--seen-by", "nobody", "--claim", "recall >= 0.99", "-o", "c.json"
    assert run("certify", "rows.csv", *flags, "--report", "first.html").code == 1
    outcome = run("report", "c.json")
    assert (outcome.code, "FAIL" in outcome.out) == (0, True)
    assert Path("first.html").read_bytes() == Path("c.html").read_bytes()
    assert run("report", "c.json", "--evidence", "rows.csv").code == 0
    opening = Page(Path("c.html").read_text(encoding="utf-8")).text("claim")
    assert "study reads: label, prediction. Nothing identifies the rows beyond those" in opening
    outcome = run("export", "c.json", *CARD)
    assert (outcome.code, "FAIL" in outcome.out, "warning" in outcome.err) == (0, True, True)


@pytest.mark.parametrize("name", MAKERS)
def test_the_card_has_every_bound_on_its_safe_side(name):
    bounds = [(f, side) for f in study(name).claims for side in f.quantity.sides]
    for entry, (finding, side) in zip(entries(study(name)), bounds, strict=True):
        assert entry["type"].endswith(f"_{side}_bound")
        assert (entry.get("config"), entry["args"].get("met")) == (finding.group, finding.met)
        assert ("FAIL" in entry["name"]) == (finding.met is False)
        assert ("the study failed" in entry["name"]) != study(name).met
        for value in Fraction(entry["value"]), Fraction(repr(entry["value"])):
            assert 0 <= (value - finding.ends[side]) * (1 if side == "upper" else -1) < 1e-12


def test_the_card_says_what_a_bound_is_of():
    types = {entry["type"] for entry in entries(study("no-goal"))}
    assert {"error_difference_upper_bound", "recall_gap_lower_bound"} <= types
    assert entries(study("chosen"))[0]["args"]["threshold"] == "0.4"
    assert "constant prediction" in entries(study("constant"))[0]["name"]


def test_the_card_tells_a_claim_on_some_rows_from_one_on_all():
    where = {MARKUP[0]: MARKUP[1:]}
    on_all, on_some = entries(asked(MET, MET | {"where": where}))
    assert "where" not in on_all["args"]
    assert json.loads(on_some["args"]["where"]) == where
    assert entries(study("markup"))[0]["args"]["by"] == MARKUP[0]


def test_a_models_attached_file_is_a_subject_and_is_said_not_to_be_run(html, tmp_path):
    (file := tmp_path / "<b>.onnx").write_bytes(b"a network")
    claims = [MET | {"by": "side", "side": "both"}]
    certificate = certify_study({"seen_by": "nobody", "claims": claims}, rows(), model=file)
    statement, digest = certificate.to_in_toto(), hashlib.sha256(b"a network").hexdigest()
    assert statement["subject"][0] == {"name": file.name, "digest": {"sha256": digest}}
    stated = [(c["group"], "lower" in c, "upper" in c) for c in statement["predicate"]["claims"]]
    assert stated == [("left", True, True), ("right", True, True)]
    page = Page(html(certificate))
    assert "The attached file <b>.onnx. It was not run" in page.text("recorded")
    assert f"Model file <b>.onnx {digest}" in page.text("digests")


def test_attachments_and_the_models_file_are_subjects_and_digests(html, tmp_path):
    (file := tmp_path / "<img src=x>").write_bytes(b"a plan")
    document = asked(MET, attach=[file]).to_dict()
    document["model"] = study("model").to_dict()["model"] | {"file": "a" * 64}
    document["evidence"]["features"] = "b" * 64
    certificate, attached = Certificate.load(document), hashlib.sha256(b"a plan").hexdigest()
    statement = certificate.to_in_toto()
    message = json_format.Parse(json.dumps(statement), statement_pb2.Statement())
    Statement.copy_from_pb(message).validate()
    assert statement["predicateType"] == "urn:uuid:61cf5d12-bc84-4951-b45a-74157be2b92a"
    assert verify(statement["predicate"]).met
    subjects = [(entry["name"], entry["digest"]["sha256"]) for entry in statement["subject"]]
    assert subjects[:-1] == [("model", "a" * 64), (file.name, attached)]
    shown = Page(html(certificate)).text("digests")
    cells, study_digest = document["evidence"]["digests"][0], document["study_digest"]
    assert all(x in shown for x in (file.name, attached, "a" * 64, "b" * 64, cells, study_digest))
