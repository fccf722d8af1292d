"""Every script in proofs/, and the command that runs them."""

import graphlib
import json
import runpy
import subprocess
import sys
from functools import cache

import pytest

from certified.cli import prove
from certified.lemmas import Lemma, Twin, finite_cases, identity, spot_check
from certified.lemmas.scripts import load, shipped_scripts

SCRIPTS = shipped_scripts()

FAULTY = """
from sympy import symbols
from certified.lemmas import Lemma, Twin, inequality, reals
x = symbols("x")
def proof(gap={gap}):
    yield "The gap is not negative", inequality(0, gap, {{x: reals(0)}})
LEMMA = Lemma(statement="s", source="here", proof=proof, twin=Twin("t", {{"gap": {twin}}}))
if __name__ == "__main__":
    LEMMA.main()
"""


@cache
def lemma(name):
    return load(SCRIPTS[name])


@pytest.mark.parametrize("name", SCRIPTS)
def test_every_step_is_proved_and_the_twin_is_refuted(name):
    report = lemma(name).check()
    assert report, report
    assert report.reach != "finite cases"
    assert (report.reach == "counterexample") == name.startswith("erratum-")
    assert SCRIPTS[name].read_text("utf-8").endswith('"__main__":\n    LEMMA.main()\n')


def test_lemmas_use_only_lemmas_that_exist_and_not_in_a_circle():
    order = graphlib.TopologicalSorter({name: lemma(name).uses for name in SCRIPTS})
    assert set(order.static_order()) == set(SCRIPTS)


def test_the_twin_of_lemma_2_fails_on_the_exact_moment():
    second = lemma("moment-bound")
    words, verdict = next(second.proof(**second.twin.arguments))
    assert words.startswith("The exact moment") and verdict.status == "refuted"


def test_the_twin_of_the_product_divergence_fails_in_the_inductive_step():
    words, _ = lemma("product-divergence").check().twin_refutation
    assert words.startswith("Inductive step")


def test_a_twin_must_fall_to_a_step_that_counts():
    def report(*wrappers):
        def proof(value=1):
            yield "A step that the twin leaves alone", identity(2, 2)
            yield from (("A step", wrap([identity(value, 1)])) for wrap in wrappers)

        return Lemma(statement="s", source="s", proof=proof, twin=Twin("t", {"value": 0})).check()

    failed = report(spot_check)
    assert (bool(failed), failed.status, failed.twin_refutation) == (False, "undecided", None)
    text = " ".join(failed.text(every_step=False).split())
    assert "NOT REFUTED, except by a spot check" in text
    assert "write finite_cases in place of spot_check" in text
    assert "spot check" not in report().text(every_step=False)
    passed = report(spot_check, finite_cases)
    assert passed and passed.twin_refutation[1].reach == "finite cases"


def test_a_script_runs_alone(tmp_path):
    done = subprocess.run([sys.executable, SCRIPTS["pinsker"]], capture_output=True, cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, b"")
    assert done.stdout.rstrip().endswith(b"checked for all values")


def test_a_failing_script_exits_with_1(tmp_path, capsys):
    faulty = tmp_path / "faulty.py"
    faulty.write_text(FAULTY.format(gap="x - 1", twin="-x"))
    with pytest.raises(SystemExit) as stopped:
        runpy.run_path(str(faulty), run_name="__main__")
    assert stopped.value.code == 1
    assert capsys.readouterr().out.endswith("REFUTED\n")


def test_prove_shows_statement_source_reach_and_assumptions(run):
    outcome = run("prove", "chernoff", "Binomial_Tail_Monotone")
    assert (outcome.code, outcome.err) == (0, "")
    for part in [
        "Pr[p̂ ≥ a]",
        "Langford and Seeger, (28)",
        "assumed    Markov's inequality.",
        "checked for all values, with 2 steps assumed",
        "checked for all values, by induction",
        "[proved (spot check)]",
        "2 of 2 passed",
    ]:
        assert part in outcome.out


def test_prove_writes_json(run):
    (record,) = json.loads(run("prove", "kl-convex", "--json").out)
    assert (record["name"], record["status"]) == ("kl-convex", "proved")
    assert "Jensen's inequality." in record["assumes"]
    assert record["twin"]["refuted"] is True


def test_prove_lists_every_lemma(run):
    assert [line.split()[0] for line in run("prove", "--list").out.splitlines()] == list(SCRIPTS)


def test_prove_suggests_a_name(run):
    outcome = run("prove", "pinsker", "pinskr")
    assert (outcome.code, outcome.out) == (2, "")
    assert "Did you mean pinsker" in outcome.err


@pytest.mark.parametrize(
    ("gap", "twin", "shown"),
    [("x - 1", "-x", "refuted at x = "), ("1 / x", "-x", "undecided"), ("x", "x", "NOT REFUTED")],
)
def test_prove_fails_unless_all_is_decided(run, tmp_path, monkeypatch, gap, twin, shown):
    faulty = tmp_path / "faulty.py"
    faulty.write_text(FAULTY.format(gap=gap, twin=twin))
    scripts = {"faulty": faulty, "per-hypothesis": SCRIPTS["per-hypothesis"]}
    monkeypatch.setattr(prove, "shipped_scripts", lambda: scripts)
    outcome = run("prove")
    assert outcome.code == 1
    assert shown in outcome.out
    assert outcome.out.endswith("1 of 2 failed: faulty\n")
    assert run("prove", "--json").code == 1
