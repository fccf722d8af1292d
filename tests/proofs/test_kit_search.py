"""What `inequality` finds unaided, in Python and from the command."""

import json

import pytest
from sympy import floor, log, sqrt

from certified.errors import InputError
from certified.lemmas import identity, inequality, integers, kl, reals, spot_check
from tests.proofs.literature import FALSE, LINE, POSITIVE, SAMPLES, TRUE, UNSEEN, n, p, q, x, y

# One for each method that the samples leave out. The benchmark tries them all.
OTHERS = ["harmonic above", "central binomial", "Mills", "triangle", "strict tangent", "doubling"]
OTHERS += ["Basel", "harmonic halves", "Minkowski", "cosine"]
QUICK = [name for name in SAMPLES if name != "change of measure"] + OTHERS

SCRIPT = """
from sympy import exp, symbols
from certified.lemmas import Lemma, Twin, inequality, reals
x = symbols("x")
def proof(slope=1):
    {line}
    yield "The tangent", inequality(1 + slope * x, exp(x), {{x: reals()}})
LEMMA = Lemma(statement="s", source="here", proof=proof, twin=Twin("t", {{"slope": 2}}))
"""


@pytest.mark.parametrize("name", QUICK)
def test_true_statements_are_proved_as_written(name):
    smaller, larger, domain, *strict = TRUE[name]
    verdict = inequality(smaller, larger, domain, strict=bool(strict), seconds=60)
    assert verdict, verdict
    assert verdict.steps


@pytest.mark.parametrize("name", FALSE)
def test_near_misses_are_refuted(name):
    smaller, larger, domain, strict = FALSE[name]
    assert inequality(smaller, larger, domain, strict=strict, seconds=60).status == "refuted"


def test_a_failure_beyond_the_range_of_floats_is_found():
    verdict = inequality(log(log(x)), 7, {x: reals(2)})
    assert verdict.witness[x] > 10**400


def test_a_box_is_covered_even_where_the_gap_is_zero():
    assert inequality(0, (floor(n / 2) - 2) ** 2, {n: integers(0, 40)})


def test_a_proved_inequality_serves_as_a_fact():
    tangent = inequality(log(x), x - 1, {x: POSITIVE})
    twice = inequality(
        log(x * y) + log(x), x * y + x - 2, {x: POSITIVE, y: POSITIVE}, using=[tangent]
    )
    assert twice
    assert any("[proved before]" in line for line in twice.steps)


def test_a_fact_reaches_under_a_root():
    below = {q: reals(0, 1, "()"), p: reals(q, 1, "()")}
    pinsker = inequality((p - q) ** 2 / (2 * p), kl(q, p), below)
    inverse = inequality(p, q + sqrt(2 * p * kl(q, p)), below, using=[pinsker])
    assert any("[proved before]" in line for line in inverse.steps), inverse


def test_only_a_proved_inequality_is_a_fact():
    one_case = spot_check([inequality(0, 1)])
    for fact in (inequality(1, 0), identity(1, 1), one_case, True):
        with pytest.raises(InputError, match="proved inequalities"):
            inequality(0, 1, using=[fact])


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ((log(x), x, {x: LINE}), "remains to show that 0 < x"),
        ((0, 1 / (x**2 - 2) ** 2, {x: LINE}), "a side may be undefined"),
        ((floor(x), x, {x: LINE}), "no rule for floor"),
        (UNSEEN["Kearns and Saul"], "it remains to show that"),
    ],
)
def test_undecided_says_what_is_left(claim, reason):
    verdict = inequality(*claim, seconds=0.3)
    assert str(verdict).startswith("undecided (neither proved nor refuted): ")
    assert reason in verdict.reason
    assert not verdict.witness


def test_the_command_prints_the_steps_of_a_proof(run):
    outcome = run("prove", "--claim", "log(1+x) <= x", "--where", "x > -1")
    assert (outcome.code, outcome.err) == (0, "")
    assert outcome.out.startswith("log(x + 1) <= x for x > -1  [cut the range of x at 0]\n")
    assert outcome.out.endswith("proved (all values)\n")


@pytest.mark.parametrize(
    ("claim", "where", "status"),
    [
        ("x/(1+x) <= ln(1+x) <= x", "x > -1", "proved"),
        ("x/(1+x) <= ln(1+x) < x", "x > -1", "refuted"),
        ("(x+1)^2 = x^2 + 2*x + 1", "x real", "proved"),
        ("2^n >= n^2", "n integer, n >= 3", "refuted"),
        ("x/x <= 1", "x > 0", "proved"),
        ("x/x <= 1", "x >= 0", "undecided"),
        ("exp(log(x)) >= x", "x real", "undecided"),
        ("sqrt(x)^2 >= 0", "x real", "undecided"),
    ],
)
def test_a_claim_is_judged_as_it_was_typed(run, claim, where, status):
    outcome = run("prove", "--claim", claim, "--where", where, "--json", "--seconds", 2)
    record = json.loads(outcome.out)
    assert (record["status"], outcome.code) == (status, int(status != "proved"))
    assert bool(record["witness"]) == (status == "refuted")
    assert bool(record["steps"]) == (status == "proved")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--claim", "__import__('os') <= 1"], "no meaning here"),
        (["--claim", "x + 1"], "needs one of"),
        (["--where", "x > 0"], "--claim, which is missing"),
        (["pinsker", "--claim", "0 < 1"], "stands alone"),
        (["--claim", "0 < 1", "--seconds", "0"], "positive number"),
        (["absent.py"], "there is no file absent.py"),
    ],
)
def test_the_command_refuses_unclear_requests(run, arguments, message):
    outcome = run("prove", *arguments)
    assert (outcome.code, outcome.out) == (2, "")
    assert message in outcome.err


@pytest.mark.parametrize(
    ("line", "code", "shown"),
    [
        ("pass", 0, "The proof found for: The tangent"),
        ("1 / 0", 2, "mine.py, line 6: ZeroDivisionError"),
        ("if", 2, "mine.py: SyntaxError"),
        ("while True: pass", 1, "the time ran out"),
    ],
)
def test_the_command_checks_a_script_of_the_users(run, tmp_path, line, code, shown):
    (tmp_path / "mine.py").write_text(SCRIPT.format(line=line))
    outcome = run("prove", "mine.py", "--seconds", 0.1 if code == 1 else 60)
    assert outcome.code == code
    assert shown in outcome.out + outcome.err


def test_a_refutation_shows_the_domain_as_it_was_read(run):
    assert "read for X > 0, all x" in run("prove", "--claim", "x > 0", "--where", "X > 0").out
    assert run("prove", "--claim", "sin(x) <= x", "--where", "x >= 0").code == 0
    assert run("prove", "--claim", "tan(x) - tan(x) <= 0", "--seconds", 0.2).code == 1


def test_a_script_that_exits_has_checked_nothing(run, tmp_path):
    (tmp_path / "quits.py").write_text("raise SystemExit(0)")
    assert run("prove", "quits.py").code == 2
