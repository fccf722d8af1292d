"""Each bound names lemmas that exist, and evaluates the expression that those lemmas are about."""

import importlib
import inspect
import pkgutil
import random
from fractions import Fraction
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
import sympy
from sympy import Rational, S

import certified.core.theorems
from certified.claims.evaluation import evaluate
from certified.claims.rules import CATALOGUE, RULES
from certified.core.exact.balls import ends
from certified.core.exact.precision import working_precision
from certified.core.inequalities.dirichlet import dirichlet_divergence
from certified.core.inequalities.gaussian import gaussian_divergence
from certified.core.inequalities.moment import xi as xi_in_arb
from certified.core.posterior import Posterior, Prior, Weights
from certified.core.statistics import GRID, Summary
from certified.core.theorems import menu
from certified.core.theorems.sharp import sharp, sharp_lower
from certified.lemmas import xi
from certified.models.gaussian import margins_below
from tests.proofs.formulas import DIGITS, FORMULAS, SCRIPTS, at, exact_moment, script

TOLERANCE = Rational(1, 10**25)


def random_inputs(theorem, rng):
    """Mostly where the bound is below 1, since a capped value would agree with anything."""

    def between(low, high):
        return Fraction(low) + (Fraction(high) - Fraction(low)) * rng.randint(1, 999) / 1000

    draws = rng.randint(15, 30)
    # ξ is written out term by term, so it needs few rows.
    samples = rng.randint(1500, 3000) if "margin" in _keywords(theorem) else rng.randint(60, 90)
    risk = between(0, "0.06")
    typical = {
        "risk": risk,
        "disagreement": risk * between("0.2", "1.2"),
        "tandem_risk": between(0, "0.02"),
        "mu": between("-0.2", "0.2"),
        "concentration": between(100, 200),
        "grid_point": rng.randint(800, 900),
        "scale": between("0.5", 3),
        "lambda_": between("0.5", "1.5"),
        "predictors": rng.randint(100, 1000),
        "ratio": between("1.8", "2.2"),
        "power": rng.randint(5, 7),
        "samples": samples,
        "errors": rng.randint(1, 12),
        "draws": draws,
        "threshold": 2 * draws // 3,
        "margin": between("0.8", 1),
        "hypotheses": rng.randint(2, 50),
        "kl": between(0, "0.3"),
        "cross_entropy": between(1, 9),
    }
    if theorem.name == "hoeffding-bentkus":
        # Bentkus's part is the smaller only with several errors, and mq just below a whole number.
        typical["risk"] = (rng.choice([1, 20, 30]) - between(0, "0.1")) / samples
    if "values" in _keywords(theorem):
        typical |= {"values": [between(0, 1) for _ in range(3)], "counts": [4, 2, 1]}
    return {word: typical.get(word, between(0, "0.1")) for word in _keywords(theorem)}


def _keywords(theorem):
    return [item.keyword for item in theorem.inputs]


def formula(name, inputs, slack):
    return FORMULAS[name](SimpleNamespace(slack=S(slack), **{x: S(inputs[x]) for x in inputs}))


def assert_encloses(lower, upper, expression):
    value = sympy.N(expression, DIGITS)
    assert S(lower) - TOLERANCE <= value <= S(upper) + TOLERANCE
    assert upper - lower <= TOLERANCE


def assert_ball_is(compute, expression):
    with working_precision(256):
        assert_encloses(*ends(compute()), expression)


def test_every_theorem_names_lemmas_that_exist():
    named = {name: rule.theorem.lemmas for name, rule in RULES.items()}
    for found in pkgutil.iter_modules(certified.core.theorems.__path__, "certified.core.theorems."):
        for name, item in vars(importlib.import_module(found.name)).items():
            if name == "LEMMAS" or (name.isupper() and hasattr(item, "lemmas")):
                named[f"{found.name}.{name}"] = getattr(item, "lemmas", item)
    for name, lemmas in named.items():
        assert lemmas, f"{name} names no lemma"
        assert set(lemmas) <= set(SCRIPTS), f"{name} names a lemma that is not in proofs/"


@pytest.mark.parametrize("name", CATALOGUE)
def test_the_code_evaluates_the_proofs_expression(name):
    assert name in FORMULAS, f"add {name} to FORMULAS, built from the expressions in proofs/"
    rng, theorem = random.Random(name), CATALOGUE[name]
    uncapped = 0
    for _ in range(3):
        inputs = random_inputs(theorem, rng)
        bound = evaluate(theorem, inputs, 30)
        value = formula(name, inputs, slack=0)
        assert_encloses(Fraction(bound.lower), Fraction(bound.upper), min(value, S.One))
        uncapped += 0 < bound.upper < 1
    assert uncapped >= 2


@pytest.mark.parametrize(
    "name",
    [
        name
        for name in CATALOGUE
        if "slack" in inspect.signature(CATALOGUE[name].evaluate).parameters
    ],
)
def test_slack_enters_as_in_the_proof(name):
    rng, theorem = random.Random(name), CATALOGUE[name]
    inputs, slack = random_inputs(theorem, rng), Fraction(rng.randint(90, 130), 1000)
    assert_ball_is(lambda: theorem.evaluate(**inputs, slack=slack), formula(name, inputs, slack))


@pytest.mark.parametrize("m", [1, 2, *random.Random(0).sample(range(3, 120), 4)])
def test_xi(m):
    assert_ball_is(lambda: xi_in_arb(m), xi(m))
    assert_ball_is(lambda: xi_in_arb(m), at(script("xi-closed-form").SERIES, m=m).doit())


def random_fractions(rng, count):
    return tuple(Fraction(rng.randint(1, 999), 100) for _ in range(count))


@pytest.mark.parametrize("size", [1, 2, 5])
def test_gaussian_divergence(size):
    rng = random.Random(size)
    coordinates = [random_fractions(rng, 4) for _ in range(size)]
    one = script("gaussian-divergence").divergence
    expected = sum(one(*map(S, coordinate)) for coordinate in coordinates)
    assert_ball_is(lambda: gaussian_divergence(coordinates), expected)


@pytest.mark.parametrize("size", [2, 4])
def test_dirichlet_divergence(size):
    parameters, names = random_fractions(random.Random(size), size), sympy.symbols(f"a:{size}")
    general = script("dirichlet-margin").divergence(names)
    values = {x: sympy.N(S(value), DIGITS) for x, value in zip(names, parameters, strict=True)}
    assert_ball_is(lambda: dirichlet_divergence(parameters), general.xreplace(values))


def test_the_menu_is_the_one_that_delta_is_shared_over():
    shares = script("delta-shares")
    assert len(shares.MENU) == menu.SIZE
    assert list(menu.DRAWS) == shares.MENU_DRAWS
    assert set(menu.PRIORS) == {
        *(("product", None) if size == sympy.oo else ("urn", size) for size in shares.MENU_URNS),
        *(("support", size) for size in shares.MENU_SUPPORTS),
    }
    assert all(len(menu.thresholds(n)) <= len(shares.MENU_SHIFTS) for n in menu.DRAWS)


def divergence_of_draws(weights, prior, witness):
    if witness.prior == "product":
        return witness.draws * sum(map(script("product-divergence").term, weights, prior))
    urn, size = script("urn-divergence").divergence, len(weights)
    if witness.prior == "urn":
        return urn(weights, prior, S(witness.strength), witness.draws)
    even = urn(weights, [Rational(1, size)] * size, S(witness.strength * size), witness.draws)
    return script("support-prior").support_cost(prior) + even


@pytest.mark.parametrize("prior", [("product", None), ("urn", 1), ("urn", 64), ("support", 2)])
@pytest.mark.parametrize("side", [1, -1])
def test_sharp(prior, side):
    rng = random.Random(f"{prior} {side}")
    draws = rng.choice([4, 8, 16])
    witness = menu.Witness(draws, rng.choice(menu.thresholds(draws)[:3]), *prior)
    masses = tuple(Fraction(rng.randint(10, 25), 100) for _ in range(4))
    weights = Weights(4, (0, 1, 3), (1, rng.randint(1, 3), rng.randint(1, 3)))
    posterior = Posterior(weights, Prior("given", masses))
    bins = sorted(side * index for index in rng.sample(range(GRID // 2, GRID), 3))
    summary = Summary(None, 90, 0 if side > 0 else 90, tuple((index, 30) for index in bins))
    delta, slack = Fraction(rng.randint(1, 99), 1000), Fraction(rng.randint(1, 99), 10_000)

    # A margin is rounded toward the bottom of its bin, or toward the top before it is negated.
    margins = [Rational(index if side > 0 else -index - 1, GRID) for index in bins]
    loss = partial(script("averaging-step").row_loss, witness.threshold, draws)
    cost = divergence_of_draws([*map(S, weights.shares)], [*map(S, posterior.masses)], witness)
    upper = exact_moment(sum(map(loss, margins)) / 3, cost, 90, S(delta)) / loss(S(slack))
    assert upper < 1
    code = partial(sharp if side > 0 else sharp_lower, summary, posterior, witness, delta, slack)
    assert_ball_is(code, upper if side > 0 else 1 - upper)


def test_a_linear_models_margins_are_just_below_the_gaussian_average():
    # Multiples of 2⁻¹¹, moved up a little, lose almost nothing to the code's own rounding.
    scores = [Rational(step, 2**11) for step in random.Random(0).sample(range(-8000, 8000), 5)]
    below = margins_below(np.array([float(score) / 2 + 1e-9 for score in scores]), Fraction(2))
    for score, margin in zip(scores, below, strict=True):
        exact = sympy.N(script("gaussian-average").margin(score), DIGITS)
        assert 0 <= exact - Rational(margin) < 1e-11
