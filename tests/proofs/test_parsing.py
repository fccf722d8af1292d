"""The parser of mathematical text: what it reads, what it refuses, and that it hides nothing."""

import itertools
import operator
from fractions import Fraction

import mpmath
import pytest
import sympy
from flint import arb
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Rational, exp, log, sqrt, symbols

from certified.core.exact.precision import working_precision
from certified.errors import InputError
from certified.lemmas import integers, kl, reals
from certified.lemmas.balls import enclose
from certified.lemmas.parsing import parse_claim, parse_domain, parse_expression
from certified.lemmas.verdict import UndecidedError

x, y, p, q, n, delta, lam = symbols("x y p q n delta lambda")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0.1 + 5% + 1e-3", Rational(151, 1000)),
        ("-x^2 + 2^-x + x**y^2", -(x**2) + 2**-x + x ** (y**2)),
        ("sqrt(ln(1/δ) / (2·n))", sqrt(log(1 / delta) / (2 * n))),
        ("e^(λ*x²) − lambda*pi", exp(lam * x**2) - lam * sympy.pi),
        ("kl(q, p)", kl(q, p)),
        ("Max(x, y) + factorial(4) + binomial(5, 2) + xi(2)", sympy.Max(x, y) + Rational(73, 2)),
        ("(1 - x)^1000000", (1 - x) ** 10**6),
    ],
)
def test_an_expression_is_read_exactly_and_hides_nothing(text, value):
    formula = parse_expression(text)
    assert formula.value == value and formula.hidden == ()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 + 2x", "missing before x, at character 6"),
        ("(1+x)(1-x)", "missing before (, at character 6"),
        ("x(1-x)", "'x' is not a known function, at character 1"),
        ("log x", "write log(…)"),
        ("log(x, 2)", "takes 1 argument, not 2"),
        ("x + * 2", "a term is missing next to *, at character 5"),
        ("x +", "a term is missing next to +"),
        ("(x", "never closed"),
        ("|x|", "abs(x)"),
        ("x < 1", "not a relation"),
        ("x, y", "one value"),
        ("", "empty"),
        ("x + 1/0", "'1/0' is not defined"),
        ("0*log(-1)", "not defined"),
        ("__import__('os').getcwd()", "no meaning"),
        ("x.real", "no meaning"),
        ("9**9**9", "too many digits"),
        ("(2*x)^(10^9)", "too many digits"),
        ("exp(x + 1e9*log(3))", "too many digits"),
        ("((3^999)^999)^999", "too many digits"),
        ("exp(exp(exp(99)))", "beyond the limit"),
        ("factorial(10^9)", "beyond the limit"),
        ("xi(10^9)", "up to 200"),
        ("1e999999999", "beyond the limit"),
        ("(" * 500 + "x" + ")" * 500, "too deeply"),
        ("-" * 1900 + "x", "too deeply"),
        ("kl(" * 30 + "x" + ", y)" * 30, "too long"),
        ("x+" * 5000 + "x", "longer than"),
    ],
    ids=lambda text: text[:24],
)
def test_bad_text_is_refused_with_its_cause(text, message):
    with pytest.raises(InputError) as refusal:
        parse_expression(text)
    assert message in str(refusal.value)


def value_at(formula, point):
    try:
        with working_precision(200):
            balls = {name: arb(value) for name, value in point.items()}
            for part in formula.hidden:
                enclose(part, balls)
            return enclose(formula.value, balls)
    except UndecidedError:
        return None


@pytest.mark.parametrize(
    ("text", "outside"),
    [
        ("x/x", 0),
        ("sqrt(x)^2", -1),
        ("exp(log(x))", 0),
        ("1/(1/x)", 0),
        ("0*log(x)", -1),
        ("kl(0, x)", 0),
        ("x^x/x^x", -0.5),
        ("atanh(x) - atanh(x)", 1),
        ("0*xi(x)", -3),
    ],
)
def test_simplifying_does_not_hide_where_the_text_is_undefined(text, outside):
    formula = parse_expression(text)
    assert value_at(formula, {x: outside}) is None
    assert value_at(formula, {x: 1 if "xi" in text else 0.5}) is not None


def test_a_claim_is_a_chain():
    claim = parse_claim("x ≥ log(1+x) > y/y = 1")
    assert claim.relations == ((log(1 + x), "<=", x), (1, "<", log(1 + x)), (1, "=", 1))
    assert claim.hidden == (1 / y,) and claim.variables == (x, y)
    with pytest.raises(InputError, match="needs one of"):
        parse_claim("x + 1")


@pytest.mark.parametrize(
    ("conditions", "domain"),
    [
        (["x > -1"], {x: reals(-1, ends="()")}),
        (["0 <= q <= p", "0 < p < 1"], {p: reals(0, 1, "()"), q: reals(0, p)}),
        (["0 <= q <= p <= 1"], {q: reals(0, 1), p: reals(q, 1)}),
        (["p in (0, 1), q in [0, 1] and q < p"], {p: reals(0, 1, "()"), q: reals(0, p, "[)")}),
        (["x, y >= 0; x + y <= 1"], {x: reals(0, 1), y: reals(0, 1 - x)}),
        (["n integer", "0.5 < n < 7"], {n: integers(1, 6)}),
        (["n in integers", "n=2..1e6"], {n: integers(2, 10**6)}),
        (["δ=5%"], {delta: reals(Rational(1, 20), Rational(1, 20))}),
        (["x=..0.5", "y ∈ [1, inf)"], {x: reals(high=Rational(1, 2)), y: reals(1)}),
        (["0 < x < oo", "y real"], {x: reals(0, ends="()"), y: reals()}),
    ],
)
def test_conditions_give_a_domain(conditions, domain):
    assert list(parse_domain(conditions).items()) == list(domain.items())


@pytest.mark.parametrize(
    "text", ["x", "x != 0", "x^2 < 1", "1 < x < 0", "x/x < y", "1 < 2", "e > 0"]
)
def test_conditions_that_are_no_ranges_are_refused(text):
    with pytest.raises(InputError):
        parse_domain([text])


SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
SIDES = {
    "x": lambda a, b: a,
    "y": lambda a, b: b,
    "1 - y": lambda a, b: 1 - b,
    "2*x": lambda a, b: 2 * a,
    "0": lambda a, b: 0,
    "1": lambda a, b: 1,
    "0.5": lambda a, b: Fraction(1, 2),
}
links = st.tuples(*(st.sampled_from(list(options)) for options in (SIDES, SIGNS, SIDES)))


@settings(max_examples=60)
@given(st.lists(links, min_size=1, max_size=4), st.sets(st.sampled_from("xy")))
def test_a_domain_holds_just_the_points_that_meet_its_conditions(chosen, whole):
    texts = [" ".join(link) for link in chosen] + [f"{name} integer" for name in sorted(whole)]
    try:
        domain = parse_domain(texts, [x, y])
    except InputError:
        return
    for a, b in itertools.product([Fraction(k, 2) for k in range(-2, 5)], repeat=2):
        point = {x: Rational(a), y: Rational(b)}
        meets = all(SIGNS[sign](SIDES[u](a, b), SIDES[v](a, b)) for u, sign, v in chosen)
        meets &= all(point[symbols(name)].is_Integer for name in whole)
        assert meets == all(
            SIGNS["<=" if span.has_low else "<"](span.low.xreplace(point), point[name])
            and SIGNS["<=" if span.has_high else "<"](point[name], span.high.xreplace(point))
            and (point[name].is_Integer or not span.whole)
            for name, span in domain.items()
        )


UNARY = {
    "log": mpmath.log,
    "sqrt": mpmath.sqrt,
    "exp": mpmath.exp,
    "abs": abs,
    "cosh": mpmath.cosh,
    "atanh": mpmath.atanh,
    "-": operator.neg,
}
BINARY = {
    "({})+({})": operator.add,
    "({})-({})": operator.sub,
    "({})*({})": operator.mul,
    "({})/({})": operator.truediv,
    "({})^({})": operator.pow,
    "max({}, {})": max,
}
trees = st.recursive(
    st.sampled_from(["x", "x", "y", "0", "1", "2", "0.5", "-1"]),
    lambda parts: (
        st.tuples(st.sampled_from(list(UNARY)), parts)
        | st.tuples(st.sampled_from(list(BINARY)), parts, parts)
    ),
    max_leaves=5,
)


def written(tree):
    if isinstance(tree, str):
        return tree
    return (tree[0] + "({})" * (tree[0] in UNARY)).format(*map(written, tree[1:]))


def literally(tree, point):
    """With no simplification. Raises ZeroDivisionError wherever a part is not a real number."""
    if isinstance(tree, str):
        return mpmath.mpf(point.get(tree, tree))
    value = (UNARY | BINARY)[tree[0]](*(literally(part, point) for part in tree[1:]))
    if not (isinstance(value, mpmath.mpf) and mpmath.isfinite(value)):
        raise ZeroDivisionError
    if abs(value) > 1e9:
        raise OverflowError
    return value


@settings(max_examples=100)
@given(trees)
def test_a_formula_has_a_value_only_where_its_text_has_that_value(tree):
    try:
        formula = parse_expression(written(tree))
    except InputError:
        return
    for a, b in itertools.product([-2, -0.5, 0, 1, 3], [-1, 0, 0.25]):
        ours = value_at(formula, {x: a, y: b})
        if ours is None:
            continue
        with mpmath.workprec(300):
            try:
                truth = float(literally(tree, {"x": a, "y": b}))
            except OverflowError:
                continue
        assert float(ours) == pytest.approx(truth, abs=1e-12)


WORDS = [*"()()+-*/^,<=>[].%²|δxxye019 \n\0'", "**", "..", "1e308", "inf", " in ", " and "]
WORDS += ["lambda", " integer", "log(", "exp(", "kl(", "xi(", "max(", "gamma(", "harmonic("]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(WORDS), max_size=9).map("".join) | st.text(max_size=8))
def test_any_text_is_read_or_refused(text):
    for read in (parse_expression, parse_claim, lambda text: parse_domain([text])):
        try:
            assert read(text) is not None
        except InputError as refusal:
            assert str(refusal)


@pytest.mark.parametrize(
    "text",
    ["0 <= p, q <= 1", "n integer, 0<a,b,c<1", "1 >= p, q >= 0", "n=0...10", "0 < xⁿ", "0 < x²^3"],
)
def test_text_that_readers_would_take_in_another_way_is_refused(text):
    with pytest.raises(InputError, match=r"two ways|two dots|with \^|needs brackets"):
        parse_domain([text])


@pytest.mark.parametrize(
    "text", ["0 < p, p < 1, q real", "0 < p and q < 1", "0 < p < 1, q < 1", "p > 0, q > 0"]
)
def test_separate_conditions_are_not_taken_for_shared_ends(text):
    assert len(parse_domain([text])) == 2


def test_only_a_keyword_loses_its_underscore():
    assert parse_expression("x - x_ + lambda_ - λ").value == symbols("x") - symbols("x_")
