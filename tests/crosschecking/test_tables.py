"""Recorded values in, and vectors out."""

import csv
import io
import json
from fractions import Fraction
from pathlib import Path

import pytest

from certified import bounds, kl_upper
from certified.crosschecking.oracle.opinion import second_opinion
from certified.crosschecking.targets import TARGETS


@pytest.fixture
def judged(run):
    def judge(text, *arguments, against="kl-upper"):
        Path("table.csv").write_text(text, encoding="utf-8")
        return run("crosscheck", "--values", "table.csv", "--against", against, *arguments)

    return judge


# kl⁺(0, 1) = 1 − 1/e = 0.63212055882855767840…
@pytest.mark.parametrize(
    ("printed", "kind"),
    [
        ("0.633", "safe"),
        ("0.632", "safe"),
        ("0.6", "safe"),
        ("63.2%", "safe"),
        ("6.3212e-1", "safe"),
        ("0.631", "unsafe"),
        ("0.6320", "unsafe"),
        ("63.1%", "unsafe"),
        ("0.5", "unsafe"),
        ("0", "unsafe"),
        ("12/19", "unsafe"),
        ("0.6321205588285", "rounding"),
        ("0.63212055882855756", "rounding"),
        ("0.63212055882855778", "safe"),
        ("0.7", "loose"),
        ("Inf", "loose"),
        ("NaN", "failed"),
        ("-nan", "failed"),
        ("#NUM!", "failed"),
    ],
)
def test_the_printed_digits_are_allowed_for(judged, printed, kind):
    outcome = judged(f"risk,budget,value\n0,1,{printed}\n", "--json")
    assert json.loads(outcome.out)["counts"][kind] == 1
    assert outcome.code == (kind not in ("safe", "loose"))


def test_a_value_that_is_safe_only_before_printing_is_noted(judged):
    assert "Round a bound outward" in judged("risk,budget,value\n0,1,0.632\n").out
    assert "Round a bound outward" not in judged("risk,budget,value\n0,1,0.633\n").out


def test_a_short_value_among_full_floats_gets_no_allowance(judged):
    outcome = judged("risk,budget,value\n0,1,0.6321205588285578\n0,1,0.6\n0,0.01,0.0\n")
    assert outcome.code == 1
    assert "table.csv, line 3" in outcome.out
    assert "lines that fail: 3, 4." in outcome.out


def test_our_own_printed_digits_pass(judged):
    rows = [f"0.{q},0.01,{bounds.kl_upper(f'0.{q}', '0.01')}" for q in range(10, 40)]
    assert judged("\n".join(["risk,budget,value", *rows])).code == 0


def test_a_lower_bound_is_unsafe_above(judged):
    table = "errors,samples,delta,value\n1,1,0.05,{}\n"
    assert judged(table.format("0.049"), against="binomial-lower").code == 0
    assert judged(table.format("0.051"), against="binomial-lower").code == 1


def test_a_table_from_a_paper(judged):
    # Hoeffding's bound is 0.0822 at a risk of 0.07, and 0.0772 at 0.065.
    table = "Table 2: results\n\nModel;Train;n;Bound\nsmall;7%;10000;7,9%\nlarge;0,1;10000;0,113\n"
    names = ["--column", "risk=train", "--column", "samples=n", "--where", "delta=0.05"]
    assert judged(table, *names, against="hoeffding").code == 1
    outcome = judged(table, *names, "--rounded", "risk", "--json", against="hoeffding")
    assert json.loads(outcome.out)["counts"]["safe"] == 2
    too_low = table.replace("7,9%", "7,6%")
    assert judged(too_low, *names, "--rounded", "risk", against="hoeffding").code == 1


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("risk,budget,value\n", [], "no rows"),
        ("risk,value\n0,1\n", [], "--column budget=COLUMN"),
        ("risk,budget,a,b\n0,1,1,1\n", [], "--column value=COLUMN"),
        ("risk,budget,lower,upper\n0,1,1,1\n", [], "--column value=COLUMN"),
        ("risk,budget,value\n0,1,1\n", ["--column", "value=x"], "no column 'x'"),
        ("risk,budget,value\n0,1,1\n", ["--where", "risk=0"], "both a column"),
        ("budget,value\n1,1\n", ["--where", "risk=0..1"], "not a range"),
        ("risk,budget,value\n0,1,1\n1.5,1,1\n", [], "line 3, column 'risk': risk must be in"),
        ("risk,budget,value\n0,1,1\n0,x,1\n", [], "line 3, column 'budget' must be a finite"),
        ("risk,budget,value\n0,1,1\n0,1,\n", [], "line 3, column 'value' is empty"),
    ],
)
def test_a_bad_table(judged, text, arguments, message):
    outcome = judged(text, *arguments)
    assert (outcome.code, outcome.out) == (2, "")
    assert message in outcome.err


def test_inputs_that_do_not_go_together_name_their_line(judged):
    outcome = judged("errors,samples,delta,value\n5,3,0.05,1\n", against="binomial")
    assert outcome.code == 2
    assert "line 2: errors cannot exceed samples" in outcome.err


def test_a_report_on_one_row(judged):
    assert judged("risk,budget,value\n0,1e400,0.5\n", "--report", "page.html").code == 1
    assert "<svg" in Path("page.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["kl-lower", "maurer", "binomial-tail", "kl-divergence"])
def test_vectors_enclose_the_truth_in_either_format(run, name):
    target = TARGETS[name]
    assert run("vectors", name, "--count", 20, "-o", "vectors.json").code == 0
    rows = json.loads(Path("vectors.json").read_text())["vectors"]
    table = list(csv.DictReader(io.StringIO(run("vectors", name, "--count", 20).out)))
    assert len(rows) == 20
    for row, cells in zip(rows, table, strict=True):
        assert cells == {k: " ".join(x) if isinstance(x, list) else str(x) for k, x in row.items()}
        *inputs, lower, upper = row.values()
        assert all(
            Fraction(x) == float(x) for text in list(cells.values())[:-2] for x in text.split()
        )
        values = target.exact([tuple(x) if isinstance(x, list) else x for x in inputs])
        if upper != "inf":
            ends = Fraction(lower), Fraction(upper)
            assert second_opinion(name, values, *ends, 30, target.ceiling).inside
            assert ends[1] - ends[0] <= ends[1] / 10**28 + Fraction(1, 10**1000)


@pytest.mark.parametrize(("factor", "code"), [(1, 0), (1 - 2**-48, 1)])
def test_vectors_go_through_another_program_and_back(run, judged, factor, code):
    header, *rows = run("vectors", "kl-upper", "--count", 60).out.splitlines()
    lines = [f"{row},{kl_upper(*map(float, row.split(',')[:2])) * factor:.17g}" for row in rows]
    assert judged("\n".join([f"{header},value", *lines])).code == code


@pytest.mark.parametrize("name", ["entropy", "binary-kl", "binomial-lower", "gaffke"])
def test_the_safe_end_of_each_vector_passes(run, judged, name):
    table = run("vectors", name, "--count", 20).out
    assert judged(table, "--column", f"value={TARGETS[name].side}", against=name).code == 0
