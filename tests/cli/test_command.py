"""The command, from files to a certificate."""

import json
import re
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from certified import Certificate, bounds, certify_votes, verify
from certified.claims.rules import CATALOGUE
from certified.cli.app import COMMANDS

RNG = np.random.default_rng(0)
LABELS = RNG.integers(0, 2, 600)
VOTES = np.where(RNG.random((600, 7)) < 0.85, LABELS[:, None], 1 - LABELS[:, None])
WEIGHTS = [3, 1, 1, 0, 2, 2, 1]


@pytest.fixture
def files(run):
    rows = np.column_stack([VOTES, LABELS])
    np.savetxt("votes.csv", rows, "%d", ",", header="a,b,c,d,e,f,g,label", comments="")
    np.savez("votes.npz", votes=VOTES, labels=LABELS, weights=WEIGHTS)
    np.savetxt("weights.txt", WEIGHTS, "%d")


def test_the_demo(run):
    outcome = run("demo")
    certificate = Certificate.load("mushroom-certificate.json")
    assert (
        outcome.code == 0 and certificate.bound <= Fraction("0.023") and verify(certificate).valid
    )
    assert certificate.to_dict()["model"]["voters"] == 22 * 26 * 2
    steps = [float(x) for x in re.findall(r"^  \S.{20} +([\d.]+)%", outcome.out, re.MULTILINE)]
    assert len(steps) == 6 and steps == sorted(set(steps), reverse=True)
    assert "5,644 rows" in outcome.out and "Schlimmer" in outcome.out


def test_csv_npz_and_python_give_the_same_certificate(run, files):
    outcome = run("certify", "votes.csv", "--seen-by", "weights", "--weights", "weights.txt")
    run("certify", "votes.npz", "--seen-by", "weights", "-o", "npz.json")
    certificate = certify_votes(VOTES, LABELS, WEIGHTS, seen_by="weights")
    assert Certificate.load("votes-certificate.json") == Certificate.load("npz.json") == certificate
    printed = re.match(r"With probability at least 95%, .* at most ([\d.]+)%\.\n", outcome.out)
    assert (
        certificate.bound
        <= Fraction(printed[1]) / 100
        < certificate.bound.upper * Fraction("1.001")
    )
    assert "Error on the sample" in outcome.out and "This assumes" in outcome.out


def test_fitted_weights_are_saved_and_are_the_ones_certified(run, files):
    run("certify", "votes.csv", "--seen-by", "weights", "--fit-weights", "boost", "-o", "a.json")
    again = run("certify", "votes.csv", "--seen-by=weights", "--weights=a-weights.csv", "--json")
    fitted, given = json.loads(Path("a.json").read_text()), json.loads(again.out)
    assert (fitted["model"]["origin"], given["model"]["origin"]) == ("reweighted", "given")
    assert (fitted["claim"], fitted["model"]["support"]) == (
        given["claim"],
        given["model"]["support"],
    )


def test_classes_and_sides_share_delta():
    certificate = certify_votes(VOTES, LABELS, seen_by="nobody", per_class=True, interval=True)
    wrong = (VOTES.sum(axis=1) > 3) != LABELS
    assert [item["share"] for item in certificate.to_dict()["ledger"]] == ["1/4"] * 2 + ["1/8"] * 4
    for label, bound in certificate.per_class.items():
        own = wrong[int(label) == LABELS]
        expected = bounds.binomial(own.sum(), len(own), Fraction(1, 160))
        assert bound.lower <= expected.lower <= expected.upper <= bound.upper
    lower = bounds.binomial_lower(wrong.sum(), 600, Fraction(1, 80))
    assert certificate.lower_bound.lower <= lower.lower <= certificate.lower_bound.upper


def test_a_float_delta_is_stated_as_it_prints():
    assert certify_votes(VOTES, LABELS, seen_by="nobody", delta=0.3).delta == Fraction(3, 10)
    assert "at least 1 − 1e-300," in str(
        certify_votes(VOTES, LABELS, seen_by="nobody", delta=1e-300)
    )


def test_a_vacuous_bound_says_what_would_help():
    text = str(certify_votes(VOTES[:4], LABELS[:4], WEIGHTS, seen_by="weights", delta=1e-9))
    assert "vacuous" in text and "More rows" in text and "nobody has seen" in text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("certify votes.csv", "--seen-by is required"),
        ("certify absent.csv --seen-by nobody", "absent.csv"),
        ("certify votes.csv --seen-by nobody --fit-weights boost", "no longer seen by nobody"),
        ("certify votes.csv --seen-by nobody --delta 1", "delta must be in (0, 1)"),
        ("certify votes.csv --seen-by nobody --prior weights.txt", "sums to 10"),
        ("certify votes.csv --seen-by nobody --classes 1,2", "votes.csv"),
        ("certify votes.csv --seen-by nobody -o votes.csv", "will not write votes.csv"),
        ("certify votes.csv --seen-by nobody -o absent/c.json", "no folder absent"),
        ("certify votes.csv votes.npz --seen-by nobody", "summarize"),
        ("bound binomal --errors 1 --samples 9", "did you mean binomial?"),
        ("bound binomial --errors 1", "needs samples"),
        ("bound binomial --errors 1.5 --samples 9", "errors must be a whole number"),
        ("bound hoeffding --risk nan --samples 9", "risk must be a finite number"),
        ("bound hoeffding --risk 0 --samples 9 --digits 0", "digits must be from 1"),
    ],
)
def test_bad_input_is_exit_2_and_writes_nothing(run, files, arguments, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    outcome = run(*arguments.split())
    assert (outcome.code, outcome.out) == (2, "") and message in outcome.err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(
    ("columns", "named"),
    [
        (["prediction"], "The predictions are the column prediction."),
        (["prediction", "female"], "2 columns voted: prediction, female. For the error of the"),
        (
            [*(f"v{i}" for i in range(50)), "female", "v50", "v51"],
            "53 columns voted: v0 … v49 (50), female, v50, v51.",
        ),
    ],
)
def test_the_summary_names_the_columns_that_voted(run, columns, named):
    rows = [["label", *columns], *([str(i % 2)] * (len(columns) + 1) for i in range(20))]
    Path("t.csv").write_text("\n".join(map(",".join, rows)))
    assert named in run("certify", "t.csv", "--seen-by", "nobody").out
    assert named in run("certify", "t.csv", "--seen-by", "nobody", "--json").err


def test_delta_may_be_a_percentage(run, files):
    outcome = run("certify", "votes.csv", "--seen-by", "nobody", "--delta", "2.5%", "--json")
    assert json.loads(outcome.out)["claim"]["delta"] == "0.025"


def test_list_shows_the_whole_catalogue(run):
    names = [line for line in run("list").out.splitlines() if re.fullmatch(r"[a-z-]+", line)]
    assert names == [*CATALOGUE, "sharp", "u-statistic", "out-of-bag"]
    listed = {item["name"]: item["inputs"] for item in json.loads(run("list", "--json").out)}
    assert listed["binomial"] == ["errors", "samples", "delta"]


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(run, name):
    outcome = run(name, "--help")
    assert outcome.code == 0 and f"certified {name}" in outcome.out
    assert not re.search(r"<(bool|str|int|path|list)", outcome.out + run("--help").out)


def test_importing_loads_nothing_heavy():
    code = "import sys, certified, certified.cli; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    heavy = {"flint", "numpy", "scipy", "sympy", "mpmath", "sklearn", "xgboost", "lightgbm"}
    assert not heavy & set(loaded.stdout.split())
