"""The slips that a newcomer makes with the manual's examples get a message that mends them."""

import shutil
import zipfile
from pathlib import Path

import pytest

from tests.manual.pages import DOCS

CLAIM = '[[claims]]\nmetric = "recall"\n'


@pytest.fixture
def run(run):
    shutil.copytree(DOCS / "data", ".", dirs_exist_ok=True)
    return run


@pytest.mark.parametrize(
    ("study", "advice"),
    [
        (f"[about]\nmodel = “mine”\n{CLAIM}", "straight quotes"),
        ('[claims]\nmetric = "error"\n[claims]\nmetric = "recall"', "[[claims]]"),
        (CLAIM, "under [columns]"),
        ('claims = ["mean(score) >= 3.5"]', "mean(grade, 1..5)"),
    ],
)
def test_a_slip_in_a_study(run, study, advice):
    Path("s.toml").write_text(f'seen_by = "nobody"\n{study}', "utf-8")
    outcome = run("certify", "predictions.csv", "--study", "s.toml")
    assert outcome.code == 2 and advice in outcome.err


@pytest.mark.parametrize(
    ("line", "caution"),
    [
        ("attempts = 20", "attempts under [about] is only text; the bounds use attempts = 1."),
        ('Delta = "1 in 100"', "delta under [about] is only text; the bounds use delta = 0.05."),
        ('delta = "5%"', None),
    ],
)
def test_a_setting_under_about_gets_a_caution_and_its_study_still_verifies(run, line, caution):
    Path("s.toml").write_text(f'seen_by = "nobody"\nclaims = ["error <= 9%"]\n[about]\n{line}')
    flags = "--study=s.toml", "--output=c.json", "--report=r.html"
    printed = run("certify", "predictions.csv", *flags).out
    for text in printed, run("study", "s.toml").out, Path("r.html").read_text("utf-8"):
        assert caution in text if caution else "only text" not in text
    assert run("verify", "c.json", "--study=s.toml").code == 0


def test_a_file_that_holds_no_votes(run):
    assert "--claim error" in run("certify", "predictions.csv", "--seen-by=nobody").err
    assert "--model" in run("certify", "spambase.csv.gz", "--seen-by=nobody").err
    with zipfile.ZipFile("logits.pt", "w") as archive:
        archive.writestr("logits/data.pkl", "")
    assert ".npy" in run("certify", "logits.pt", "--seen-by=nobody").err


def test_the_recall_of_many_classes(run):
    Path("t.csv").write_text("label,prediction\na,a\nb,b\nc,c\n")
    asking = "certify", "t.csv", "--seen-by=nobody", "--claim"
    assert "accuracy by label" in run(*asking, "recall by label").err
    assert run(*asking, "accuracy by label").code == 0


def test_a_bundle_that_replaces_another_says_so(run):
    flags = "--seen-by=nobody", "--claim=error", "--bundle=audit"
    names = "predictions.csv", "predictions.csv", "predictions-stumps.csv"
    assert ["replaced" in run("certify", x, *flags).err for x in names] == [False, False, True]


def test_a_confidence_in_place_of_delta(run):
    asking = "bound", "binomial", "--errors=57", "--samples=1395", "--delta"
    assert "95% confidence is 0.05" in run(*asking, "0.95").err
    assert not run(*asking, "0.05").err


def test_a_function_that_takes_other_arguments(run):
    asking = "crosscheck", "scipy.stats:beta.isf", "--against=binomial", "--budget=100"
    assert "give --call" in run(*asking).out
    assert "give --call" not in run(*asking, "--call=f(delta, errors + 1, samples - errors)").out
