import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from certified.crosschecking.oracle.formulas import FORMULAS

QUICK = ("--budget", 60, "--seconds", 3600, "--timeout", 600)
MODULE = """
import math
print("importing")

def hoeffding(q, m, d):
    return (q + math.sqrt(-math.log(d) / (2 * m))) * (1 + 1e-12)

def shuffled(delta, *, samples, risk):
    return hoeffding(risk, samples, delta)

def interval(n, rate, alpha=0.1, method="normal"):
    return 0, hoeffding(rate, n, alpha / 2) if method == "hoeffding" else rate

class Bounds:
    @staticmethod
    def optimistic(q, m, d):
        return q

constant = 3
"""
INTERVAL = "f(samples, risk, alpha=2 * delta, method='hoeffding')[1]"


@pytest.fixture
def check(run):
    Path("mine.py").write_text(MODULE)
    Path("a folder").mkdir()
    Path("a folder/my-bounds.py").write_text("from beside import *")
    Path("a folder/beside.py").write_text(MODULE)
    return lambda *arguments: run("crosscheck", "--against", "hoeffding", *QUICK, *arguments)


@pytest.mark.parametrize(
    "arguments",
    [
        ["mine:hoeffding"],
        ["mine.py:hoeffding"],
        ["a folder/my-bounds.py:hoeffding"],
        ["mine:shuffled"],
        ["mine:interval", "--call", INTERVAL],
        ["mine:hoeffding", "--call", "f(risk, samples, 0.05)", "--where", "delta=0.05"],
    ],
)
def test_a_safe_function_passes(check, arguments):
    outcome = check(*arguments, "--json")
    result = json.loads(outcome.out)
    assert (outcome.code, result["passed"]) == (0, True)
    assert sum(result["counts"].values()) == result["tried"] > 40
    assert "importing" not in outcome.err


@pytest.mark.parametrize(
    "arguments",
    [
        ["mine:Bounds.optimistic"],
        ["a folder/my-bounds.py:Bounds.optimistic"],
        ["mine:interval", "--call", "f(samples, risk, math.sqrt(delta))[1]"],
    ],
)
def test_an_unsafe_function_fails_with_a_line_that_runs(check, arguments):
    outcome = check(*arguments, "--json")
    example = json.loads(outcome.out)["examples"][0]
    assert outcome.code == 1
    printed = subprocess.check_output([sys.executable, "-S", "-c", example["reproduce"]], text=True)
    assert printed.split() == ["importing", example["value"]]


def test_ranges_hold_every_input(check):
    Path("strict.py").write_text(
        "def f(q, m, d):\n    assert q <= 0.25 and 7 <= m <= 100 and d == 0.01\n    return q"
    )
    ranges = ["--where", "risk=..0.25", "--where", "samples=7..1e2", "--where", "delta=0.01"]
    result = json.loads(check("strict:f", *ranges, "--budget", 400, "--json").out)
    assert result["counts"]["unsafe"] == result["tried"]
    assert result["where"] == ["risk=0.0..0.25", "samples=7..100", "delta=0.01"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import not_installed", "No module named 'not_installed'"),
        ("def f(:", "SyntaxError"),
        ("raise SystemExit('usage: train')", "SystemExit: usage: train"),
        ("import os; os._exit(5)", "exit status 5"),
    ],
)
@pytest.mark.parametrize("name", ["broken:f", "broken.py:f"])
def test_a_module_that_cannot_be_imported(check, name, source, cause):
    Path("broken.py").write_text(source)
    outcome = check(name)
    assert (outcome.code, outcome.out) == (2, "")
    assert "cannot import broken" in outcome.err
    assert cause in outcome.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give either"),
        (["mine:hoeffding", "--values", "x.csv"], "give either"),
        (["mine"], "MODULE:FUNCTION"),
        (["absent:f"], "No module named 'absent'"),
        (["absent.py:f"], "no such file"),
        (["mine:absent"], "nothing called absent"),
        (["mine:constant"], "not a function"),
        (["mine:hoeffding", "--against", "kl-upper"], "--call"),
        (["mine:hoeffding", "--against", "hoefding"], "did you mean hoeffding?"),
        (["mine:hoeffding", "--call", "f(risk, n, delta)"], "uses n"),
        (["mine:hoeffding", "--call", "risk, samples, delta"], "must use f"),
        (["mine:hoeffding", "--call", "f(risk"], "Python expression"),
        (["mine:hoeffding", "--call", "f(risk, samples, 0.05)"], "--where delta="),
        (["mine:hoeffding", "--where", "delta=2"], "delta must be in (0, 1)"),
        (["mine:hoeffding", "--where", "delta=1e-400"], "as a float"),
        (["mine:hoeffding", "--where", "samples=9..3"], "is empty"),
        (["mine:hoeffding", "--where", "kl=1"], "no input 'kl'"),
        (["mine:hoeffding", "--where", "delta"], "--where takes"),
        (["mine:hoeffding", "--tolerance", "-1"], "tolerance must be"),
        (["mine:hoeffding", "--budget", 0], "budget must be"),
        (["mine:hoeffding", "--timeout", "nan"], "timeout must be"),
        (["mine:hoeffding", "--rounded", "risk"], "need --values"),
        (["mine.py:hoeffding", "--report", "mine.py"], "will not write"),
        (["mine:hoeffding", "--report", "absent/page.html"], "no folder"),
    ],
)
def test_bad_usage(check, arguments, message):
    outcome = check(*arguments)
    assert (outcome.code, outcome.out) == (2, "")
    assert message in outcome.err


def test_the_report_is_self_contained_and_escaped(check):
    Path("rude.py").write_text(
        "def f(q, m, d):\n    if m == 1: raise ValueError('<script>')\n    return q"
    )
    assert check("rude:f", "--report", "page.html").code == 1
    page = Path("page.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page
    assert not re.search(r"<script|src=|href=|url\(", page)
    assert page.count("<svg") == 3 + 3
    assert '<rect class="unsafe"' in page
    assert '<rect class="failed"' in page


@pytest.mark.parametrize("name", ["kl-divergence", "entropy", "gaussian-kl", "cc-tandem"])
def test_a_report_for_every_shape_of_input(check, name):
    Path("half.py").write_text("def f(*inputs): return 0.5")
    assert check("half:f", "--against", name, "--report", "page.html").code == 1
    assert '<rect class="unsafe"' in Path("page.html").read_text(encoding="utf-8")


SEARCHED = ["averaging", "--margin-risk", "0.01", "--margin", "0.5", "--kl", 2, "--samples", 10**5]


def test_a_second_opinion_that_agrees(run):
    outcome = run("bound", *SEARCHED, "--second-opinion", "--json")
    result = json.loads(outcome.out)
    assert outcome.code == 0
    assert result["lower"] < result["second_opinion"] < result["upper"]
    assert run("bound", *SEARCHED, "--second-opinion").out == run("bound", *SEARCHED).out


def test_a_second_opinion_that_differs_in_the_last_digit(run, monkeypatch):
    formula = FORMULAS["averaging"]
    monkeypatch.setitem(FORMULAS, "averaging", lambda **values: formula(**values) + 2e-17)
    outcome = run("bound", *SEARCHED, "--second-opinion")
    assert (outcome.code, outcome.out) == (1, "")
    assert "outside" in outcome.err


@pytest.mark.parametrize("name", ["bound", "plan", "crosscheck", "vectors"])
def test_no_flag_shows_a_python_type_in_the_help(run, name):
    flags = [line for line in run(name, "--help").out.splitlines() if "--" in line[:8]]
    assert [line for line in flags if "<" in line and "--help" not in line] == []
