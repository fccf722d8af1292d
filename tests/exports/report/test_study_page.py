"""What the sections of a study's page say."""

import re
from dataclasses import replace

import pytest

from certified import certify_study, verify
from certified.claims.contents import Contents
from certified.claims.study import Study
from certified.exports.report import render, tested
from certified.pipeline.studies.needs import needs_of
from certified.verifier import links
from tests.exports.report.examples import Page, example
from tests.exports.report.studies import MAKERS, MET, asked, numbered, of_classes, rows, study


def shown(certificate, bundled=False, **verdict):
    return Page(
        render("page.html", certificate, replace(verify(certificate), **verdict), bundled=bundled)
    )


def counted(cells, claim="error", **columns):
    """`cells` has the number of rows of each label and output."""
    pairs = [pair for pair, count in cells.items() for _ in range(count)]
    output = "score" if "threshold" in columns else "prediction"
    data = dict(zip(("label", output), map(list, zip(*pairs, strict=True)), strict=True))
    return certify_study({"seen_by": "nobody", "claims": [claim], "columns": columns}, data)


def test_the_sections_come_in_order():
    sections = [attrs["id"] for tag, attrs in shown(study("groups")).tags if tag == "section"]
    assert " ".join(sections) == (
        "claim tested results confusion groups baseline decisions assumptions verdict ledger "
        "digests check signature"
    )


def test_the_model_data_and_date_are_named_or_asked_for():
    assert shown(study("one")).text("stated") == (
        "Model a spam filter Data set mail of March Date 2026-04-02 As the certificate records it"
    )
    text = shown(asked(MET, about={"Test_Set": "March", "date": " ", "by": "QA"})).text("stated")
    assert 'Model Not stated. Add model = "…" under [about]' in text
    assert re.search("Data set March Date Not stated. Add date .* by QA", text)
    assert re.search("LogisticRegression.* It was run", shown(study("model")).text("recorded"))


def test_two_studies_of_the_same_rows_show_the_same_fingerprints():
    def fingerprints(claim, **changes):
        data = rows(200) | {"n": range(200)} | changes
        page = shown(certify_study({"seen_by": "nobody", "claims": [claim]}, data, id="n"))
        whole = re.findall(r"Fingerprint of the (?:labels|ids) (\w{64})", page.text("digests"))
        assert re.findall(r"(\w{16})…", page.text("recorded")) == [x[:16] for x in whole]
        assert "Nothing identifies" not in page.text()
        return whole

    labels, ids = fingerprints("recall")
    assert fingerprints("auc") == [labels, ids]
    assert [x in (labels, ids) for x in fingerprints("auc", n=range(1, 201))] == [True, False]


def test_the_columns_named_are_those_that_are_read():
    mean = {"metric": "mean", "column": "c", "versus": "v", "where": {"w": "x"}}
    others = [
        {"seen_by": "nobody", "claims": [mean], "columns": {"id": "i", "unit": "u"}},
        {"seen_by": "selection", "claims": ["error"], "candidates": {"predictions": ["a", "b"]}},
        {"seen_by": "nobody", "claims": ["auc"], "columns": {"label": "y", "score": "s"}},
    ]
    for asks in [*(study(name).study for name in MAKERS), *map(Study.load, others)]:
        assert sorted(tested.columns_read(asks)) == sorted({n.column for n in needs_of(asks)})


@pytest.mark.parametrize("link", [links.RUN, links.FEATURES])
def test_features_are_said_to_be_checked_only_if_they_were(link):
    assert "inputs were not checked" in shown(study("model"), depth="evidence").text("claim")
    text = shown(study("model"), depth="evidence", shown={link}).text("claim")
    assert "inputs were checked too" in text
    assert "Nothing identifies" not in text


def test_the_matrix_and_the_baseline_count_two_classes():
    page = shown(
        counted({("a", "a"): 70, ("a", "b"): 9, ("b", "b"): 15, ("b", "a"): 4, ("b", "other"): 2})
    )
    assert "a b any other class a 70 9 0 b 4 15 2" in page.text("confusion")
    assert "Rows right 79 of 100 (79%) 85 of 100 (85%)" in page.text("baseline")
    assert "Rows of b caught 0 of 21 (0%) 15 of 21 (71.42%)" in page.text("baseline")
    assert "right on 6 more" in page.text("baseline")
    assert "no more rows than that" in shown(study("constant")).text("baseline")


def test_under_a_threshold_every_negative_class_is_right_when_not_flagged():
    cells = {("a", 0): 30, ("a", 1): 9, ("b", 0): 20, ("x", 1): 6, ("x", 0): 35}
    page = shown(counted(cells, "recall", threshold="0.5", positive="x"))
    assert "not x x a 30 9 b 20 0 x 35 6" in page.text("confusion")
    kinds = [
        attrs["class"].split()[1]
        for tag, attrs in page.tags
        if tag == "td" and re.fullmatch("number (right|wrong|none)", attrs.get("class", ""))
    ]
    assert kinds == ["right", "wrong", "right", "none", "wrong", "right"]
    assert "Always not x The model Rows right 59 of 100 (59%) 56 of 100" in page.text("baseline")
    assert "right on 3 fewer" in page.text("baseline")


def test_the_list_of_many_classes_accounts_for_every_row():
    sample, text = study("50-classes").sample, shown(study("50-classes")).text("confusion")
    lines = re.findall(r"(class \d\d) (\d+) of (\d+) (.*?)(?= class \d\d \d+ of|$)", text)
    assert [line[0] for line in lines] == numbered(50)
    for label, right, whole, mistakes in lines:
        assert (int(right), int(whole)) == (sample.confusion[label][label], sample.labels[label])
        assert sum(map(int, re.findall(r"\((\d+)\)", mistakes))) == int(whole) - int(right)


def test_without_a_matrix_the_baseline_says_what_is_known():
    page = shown(many := of_classes(numbered(51), 600))
    assert "has none" in page.text("confusion")
    assert f"{many.events[0].sample.hits} of 600" in page.text("baseline")
    assert "does not count the model's" in shown(asked("auc")).text("baseline")
    assert "reads no labels" in shown(asked("selection-rate")).text("baseline")


def test_a_matrix_that_contradicts_the_labels_is_not_shown():
    certificate = study("one")
    sample = replace(certificate.sample, confusion={"0": {"0": 0}, "1": {"1": 3000}})
    forged = Contents(
        certificate.study,
        "binomial",
        certificate.model,
        sample,
        certificate.events,
        certificate.bounds,
    )
    page = Page(render("page.html", forged, verify(certificate)))
    assert "do not add up" in page.text("confusion")
    assert "3,000 of 3,000" not in page.text("baseline")


def test_many_groups_hide_no_failure_and_bury_no_other_goal():
    page, groups = shown(study("buried")), study("buried").claims[:-1]
    failed = [finding.group for finding in groups if not finding.met]
    assert 5 < len(failed) < 54
    tally = (
        f"{54 - len(failed)} of 54 groups pass and {len(failed)} fail; 4 of the bounds are vacuous"
    )
    for section in "claim", "claims":
        assert tally in page.text(section)
        assert "specificity" in page.text(section)
    assert page.text("claims").count("at most 22%") == 3
    also = re.search(r"Also FAIL: (.*)\. Also vacuous: d\.", page.text("claims"))[1]
    assert [*also.split(", "), *"abc"] == sorted(failed, key=lambda group: group in "abc")
    assert page.text("each-group").count("at most 22%") == 54


@pytest.mark.parametrize(
    ("claim", "side"),
    [
        ("error <= 0.5", "upper"),
        ("recall >= 0.1", "lower"),
        ("error", "upper"),
        ("recall", "lower"),
    ],
)
def test_the_groups_in_the_opening_are_the_worst(claim, side):
    certificate = asked(f"{claim} by site")
    ends = {finding.group: finding.ends[side] for finding in certificate.claims}
    named = re.findall(r"site [0-4]\d", shown(certificate).text("claims"))
    assert [ends[group] for group in named] == sorted(ends.values(), reverse=side == "upper")[:3]


def test_a_gap_shows_its_groups():
    data = rows()
    left = data["prediction"][(data["side"] == "left") & (data["label"] == 1)]
    text = shown(study("no-goal")).text()
    assert re.search(rf"left [\d.]+% {left.sum()} of {len(left)} positive rows", text)


def test_the_signer_sees_the_outcome_and_cannot_sign_an_unproved_claim():
    text = shown(study("failed")).text("signature")
    assert text.startswith("Decision and signature FAIL")
    assert verify(study("failed")).digest in text
    assert text.endswith("Conditions or reasons NameRoleDateSignature")
    assert not shown(study("failed"), status="undecided").text("signature")


@pytest.mark.parametrize("make", [lambda: study("one"), lambda: example("binomial")])
def test_a_bundles_page_leads_with_its_own_verifier(make):
    text = shown(make(), bundled=True).text("check")
    assert "python -I -S verify.py Its output, not this page, is the proof" in text
    assert text.index("python -I") < text.index("certified verify")
    assert "--standalone" not in text
    assert "is the proof" not in shown(make()).text("check")
