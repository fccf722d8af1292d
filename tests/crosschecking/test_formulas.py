import json
import math
import pickle
from fractions import Fraction
from pathlib import Path
from random import Random

import mpmath
import pytest
import sympy

import certified
from certified import InputError, crosscheck
from certified.crosschecking.formula.target import formula_target
from certified.crosschecking.judge import Kind, judge
from certified.crosschecking.space import explore, space_of
from certified.crosschecking.targets import TARGETS
from certified.lemmas import integers, reals

risk, n, delta = sympy.symbols("risk n δ")
RANGES = "0 <= risk <= 1, n integer, n >= 1, 1e-9 < delta < 0.5"


def check(function, formula, where, budget=60, **options):
    options |= {"seconds": 3600, "timeout": 600}
    return crosscheck(function, formula=formula, where=where, budget=budget, **options)


def hoeffding(n, risk, delta, two=2):
    assert isinstance(n, int) and 0 <= risk <= 1
    return risk + math.sqrt(-math.log(delta) / (two * n))


@pytest.mark.parametrize(
    ("formula", "where"),
    [
        ("risk + sqrt(ln(1/δ) / (2*n))", RANGES),
        (
            risk + sympy.sqrt(-sympy.log(delta) / (2 * n)),
            {risk: reals(0, 1), n: integers(1), delta: 0.05},
        ),
        (lambda risk, n, delta: risk + (-delta.log() / (2 * n)).sqrt(), RANGES),
    ],
)
def test_each_form_of_formula_passes_its_code_and_fails_a_wrong_constant(formula, where):
    result = check(hoeffding, formula, where, tolerance="rounding")
    assert result.passed and result.counts["rounding"] > 10
    assert str(pickle.loads(pickle.dumps(result))) == str(result)
    wrong = {"call": "f(n, risk, delta, 2.001)", "tolerance": "rounding", "budget": 12}
    assert not check(hoeffding, formula, where, **wrong)
    assert check(hoeffding, formula, where, unsafe="above", **wrong)


def test_cancellation_inside_the_range_is_found_in_a_negative_value():
    result = check(lambda x: math.log(1 + x) - x, "log(1+x) - x", "-0.9 < x < 5", 300)
    assert result.to_dict()["worst"]["relative"] > 0.01
    assert result.to_dict()["everyday"]["worst"]["relative"] < 1e-8


def test_inputs_keep_to_ranges_that_depend_on_each_other():
    def strict(k, n, q, p):
        assert 0 <= k <= n and 0 < q < p <= 1 - q
        return math.inf

    where = ["k, n integer", "0 <= k <= n", "0 < q < p", "p + q <= 1"]
    result = check(strict, "k + n + q*p", where)
    assert result.passed and result.tried > 40


def test_inputs_where_the_text_is_undefined_are_left_out_and_counted():
    result = check(lambda x: math.sqrt(x) and x, "sqrt(x)^2", "x real", 40)
    assert result.passed and "were left out" in result.notes[0]


@pytest.mark.parametrize(
    ("formula", "x", "value", "kind"),
    [
        ("-x", 2.0, Fraction(-2), Kind.SAFE),
        ("-x", 2.0, Fraction(-3), Kind.UNSAFE),
        ("-x", 2.0, Fraction(0), Kind.LOOSE),
        ("exp(-x)", 1e9, Fraction(0), Kind.ROUNDING),
        ("-exp(-x)", 1e9, Fraction(0), Kind.SAFE),
        ("exp(x) - 1 - x", 1e-100, Fraction(0), Kind.UNSAFE),
        ("cosh(x)^2 - sinh(x)^2 - 1", 3.0, Fraction(0), Kind.SAFE),
        ("xi(x)", 2.0, Fraction(249, 100), Kind.UNSAFE),
        ("xi(x) / sqrt(x)", 1e8, Fraction(1254, 1000), Kind.SAFE),
        ("x/3", 1.0, Fraction(1 / 3), Kind.ROUNDING),
    ],
)
def test_one_case(formula, x, value, kind):
    assert judge(formula_target(formula, "x real", None, "upper"), (x,), value).kind is kind


@pytest.mark.parametrize(
    ("name", "bracket"), [("kl-upper", "0 <= q <= p <= 1"), ("kl-lower", "0 <= p <= q <= 1")]
)
def test_a_root_agrees_with_the_catalogue(name, bracket):
    known = TARGETS[name]
    own = formula_target("kl(q, p) = c", [bracket, "c >= 0"], "p", known.side)
    cases = explore(space_of(known, {"budget": (0, 50)}), Random(0))
    for _ in range(30):
        case = next(cases)
        ours, theirs = (x.enclosure(x.exact(case), 22) for x in (own, known))
        assert max(ours[0], theirs[0]) <= min(ours[1], theirs[1]) + Fraction(1, 10**999), case
        assert ours[1] - ours[0] <= ours[1] / 10**20 + Fraction(1, 10**999)


@pytest.mark.parametrize(
    ("equation", "where", "c", "truth"),
    [
        ("y^3 = c", "y real", -5.0, lambda c: -mpmath.cbrt(-c)),
        ("y^3 = c", "y real", 0.0, lambda c: c),
        ("y*exp(y) = c", "y >= 0", 1e200, mpmath.lambertw),
        ("c = -y", "y < 0", 1e-200, lambda c: -c),
        ("c - y", "0 <= y <= 1", 0.5, lambda c: c),
        ("y^2 = c", "0 <= y <= 1", 4.0, lambda c: mpmath.mpf(1)),
    ],
)
def test_a_root_agrees_with_mpmath(equation, where, c, truth):
    target = formula_target(equation, [where, "c real"], "y", "upper")
    lower, upper = target.enclosure(target.exact((c,)), 22)
    with mpmath.workdps(80):
        for end in (lower, upper):
            end = mpmath.mpf(end.numerator) / end.denominator
            assert mpmath.almosteq(end, truth(mpmath.mpf(c)), rel_eps=1e-21, abs_eps=0)


def test_a_function_against_a_root():
    options = {"where": "0.01 <= q <= p < 1, 0.001 < c < 3", "solve": "p", "budget": 12}
    assert check(certified.kl_upper, "kl(q, p) = c", call="f(q, c)", **options)
    assert not check(lambda q, c: 0.999 * certified.kl_upper(q, c), "kl(q, p) = c", **options)


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("x + y", {}, "y needs a range"),
        ("x", {"where": "x > 0, z > 0"}, "does not use it"),
        ("x + y", {"where": "x, y > 0"}, "say how to call it"),
        ("x = 1", {}, "its unknown"),
        ("x <= y", {"solve": "y"}, "one equation"),
        ("x", {"solve": "y"}, "must be a real variable"),
        ("(y-0.5)^2 = x", {"where": "x > 0, 0 < y < 1", "solve": "y"}, "not monotone"),
        ("log(-x)", {}, "no valid input"),
        ("x", {"where": "0 < x < 1e-400"}, "holds no float"),
        ("x", {"where": "x integer"}, "lower end"),
        ("f", {"where": "f > 0"}, "rename"),
        ("x", {"unsafe": "left"}, "below or above"),
        ("x", {"against": "hoeffding"}, "either"),
        (risk * 0.5, {}, "float"),
        (lambda x: math.log(x), {}, "must return a flint.arb"),
        (lambda x: x / 9 + math.log(x), {}, "into a float"),
        (lambda x: x.nothing(), {}, "AttributeError"),
    ],
)
def test_what_cannot_be_the_truth_is_refused(formula, options, message):
    with pytest.raises(InputError, match=message):
        check(lambda a, b=0: a, formula, **{"where": "x > 0"} | options)


def test_the_command_with_a_function_a_page_and_a_table(run):
    formula = "--formula", "2*sqrt(lambda)/n", "--where", "lambda=0..4", "--where", "n=10"
    Path("low.py").write_text("def f(lambda_, n): return lambda_ / n")
    outcome = run("crosscheck", "low:f", *formula, "--budget", 40, "--json", "--report", "p.html")
    assert outcome.code == 1 and json.loads(outcome.out)["where"] == ["lambda in [0, 4]", "n = 10"]
    assert '<rect class="unsafe"' in Path("p.html").read_text(encoding="utf-8")
    Path("t.csv").write_text("lambda,value\n2,0.283\n3,0.340\n")
    counts = json.loads(run("crosscheck", "--values", "t.csv", *formula, "--json").out)["counts"]
    assert (counts["safe"], counts["unsafe"]) == (1, 1)
