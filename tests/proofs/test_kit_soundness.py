"""No verdict is wrong: on random claims, with a search that is misled, or with a false proof."""

import numpy as np
import pytest
from sympy import Abs, Function, Max, Min, Rational, S, Sum, exp, log, oo, sqrt, symbols

from certified.lemmas import covering, deciding, integers, points, reals, rules, steps
from certified.lemmas.checking import check
from certified.lemmas.classical import STIRLING
from certified.lemmas.goal import Goal, Proof, Step, ordered, positive
from certified.lemmas.search.floats import Sample
from certified.lemmas.verdict import UndecidedError
from tests.proofs import random_claims
from tests.proofs.random_claims import altered, check_claims, near_miss, random_claim, touching

x, y, n, k = symbols("x y n k")
OPEN, UNIT, POSITIVE = {x: reals(0, 1, "()")}, {x: reals(0, 1)}, {x: reals(0, oo, "()")}
BOTH_SIDES = {x: reals(-1, 1, "()")}


@pytest.fixture
def hurried(monkeypatch):
    """Searches that are going to fail would take most of the time."""
    monkeypatch.setattr(points, "_TRIES", 40)
    monkeypatch.setattr(covering, "_MOST_BOXES", 40)
    monkeypatch.setattr(random_claims, "SECONDS", 0.15)


@pytest.mark.parametrize(
    ("make_claim", "count"), [(random_claim, 60), (near_miss, 50), (touching, 25), (altered, 15)]
)
def test_no_verdict_is_wrong(make_claim, count, hurried):
    statuses = check_claims(make_claim, range(count), points=15)
    assert statuses["proved"] >= 1
    assert statuses["refuted"] >= 3


def test_the_judge_catches_a_planted_fault(hurried, monkeypatch):
    monkeypatch.setattr(rules, "_by_algebra", lambda *claim: None)
    with pytest.raises(AssertionError):
        check_claims(touching, range(10))


def test_a_search_that_sees_no_negative_value_proves_nothing_false(hurried, monkeypatch):
    honest = Sample.each_sign
    monkeypatch.setattr(Sample, "each_sign", lambda *given: np.abs(honest(*given)))
    monkeypatch.setattr(rules, "find_witness", lambda *claim: None)
    monkeypatch.setattr(deciding, "is_witness", lambda *claim: False)
    assert check_claims(touching, range(15))["undecided"] >= 5


# Each goal is false or undefined somewhere. A step that forgot one condition would accept it.
TRAPS = {
    "slope across a pole": (ordered(-1 / x, S(2), BOTH_SIDES), steps.by_slope, x, S.One, False),
    "slope at a kink": (positive(1 - 2 * Abs(x), BOTH_SIDES), steps.by_slope, x, S.Zero, False),
    "slope from inside": (positive(x, BOTH_SIDES), steps.by_slope, x, S.Zero, False),
    "strict at a closed end": (positive(x, UNIT, True), steps.by_slope, x, S.Zero, True),
    "strict and flat": (
        ordered(x * (x + 1), x**2 + x, OPEN, True),
        *(steps.by_slope, x, S.Zero, False),
    ),
    "jump at the end": (positive(2 - x ** (2 / log(x**2)), OPEN), steps.by_slope, x, S.Zero, False),
    "∞ − ∞": (positive(x - sqrt(x**2 + 2 * x), POSITIVE), steps.by_slope, x, oo, False),
    "0·∞": (positive(x * log(1 + 1 / x) - 1, POSITIVE), steps.by_slope, x, S.Zero, False),
    "1 to the ∞": (positive(1 - (1 + 1 / x) ** x, POSITIVE), steps.by_slope, x, oo, False),
    "valley": (positive(x**2 - S.Half, BOTH_SIDES), steps.by_arch, x, S.One),
    "negative weight": (positive(x**2 - S.Half, BOTH_SIDES), steps.by_arch, x, -S.One),
    "pole at the cut": (positive(x**-2, BOTH_SIDES), steps.by_cut, x, S.Zero),
    "tie at the cut": (positive(x**2, BOTH_SIDES, True), steps.by_cut, x, S.Zero),
    "cut between integers": (positive(n - 1, {n: integers(0, 1)}), steps.by_cut, n, S.Half),
    "pole that cancels at an end": (ordered(1 / x, 1 / x + 1, UNIT), steps.by_ends, x),
    "strict by continuity": (positive(x, UNIT, True), steps.by_continuity),
    "range with no inside": (positive(x - 1, {x: reals(0, 0)}), steps.by_continuity),
    "unknown function at an end": (positive(Function("f")(x), UNIT), steps.by_continuity),
    "wrong product": (positive(-x, OPEN), steps.by_products, [(x, 1)]),
    "strict square": (positive(x**2, BOTH_SIDES, True), steps.by_products, [(x, 2)]),
    "square divisor": (positive(x**-2, BOTH_SIDES), steps.by_products, [(x, -2)]),
    "squares of negatives": (ordered(-x, -2 * x, OPEN), steps.by_powers, -x, -2 * x, 2),
    "reciprocals": (ordered(2 * x, x, OPEN), steps.by_powers, 2 * x, x, -1),
    "logarithms of others": (ordered(2 * x, x, OPEN), steps.by_logarithms, x, 2 * x),
    "wrong branch": (positive(1 - Max(x, 2 * x), OPEN), steps.by_branch, Max(x, 2 * x), x),
    "wrong least": (positive(Min(x, 2 * x - 1), OPEN), steps.by_branch, Min(x, 2 * x - 1), x),
    "negative factor": (positive(1 - n, {n: integers(0, 2)}), steps.by_induction, n, -1 / (n + 1)),
    "strict with factor 0": (
        positive(1 - n, {n: integers(0, 1)}, True),
        steps.by_induction,
        n,
        S(0),
    ),
    "outside the wider claim": (
        positive(x, BOTH_SIDES),
        *(steps.by_instance, positive(y, {y: reals(0)}), {y: x}),
    ),
    "not a whole number": (
        positive(x**2 - x, OPEN),
        *(steps.by_instance, positive(n**2 - n, {n: integers(0, 1)}), {n: x}),
    ),
    "strict from loose": (
        positive(x, UNIT, True),
        *(steps.by_instance, positive(y, {y: reals(0)}), {y: x}),
    ),
    "captured index": (
        positive(-Sum(k - 1, (k, 1, 2)), {k: integers(1, 2)}),
        *(steps.by_instance, positive(Sum(y - k, (k, 1, 2)), {y: reals(2)}), {y: S.One}),
    ),
    "covering of a line": (positive(2 - exp(x), POSITIVE), steps.by_covering),
    "sign under a root": (positive(sqrt(x - Rational(1, 10**9)), OPEN), steps.by_signs),
}


@pytest.mark.parametrize("name", TRAPS)
def test_a_step_refuses_a_false_goal_or_leaves_one(name, hurried):
    goal, rule, *arguments = TRAPS[name]
    try:
        left = rule(goal, *arguments)
    except (UndecidedError, rules.InputError):
        return
    assert not all(
        rules.inequality(part.smaller, part.larger, part.domain, strict=part.strict, seconds=0.2)
        for part in left
    )


def test_the_check_takes_only_whole_proofs_made_of_its_own_steps():
    goal, leaf = ordered(1 + x, exp(x), POSITIVE), Proof(Step(steps.by_signs))
    slope = Step(steps.by_slope, x, S.Zero, False)
    assert len(check(goal, Proof(slope, (leaf, leaf)))) == 3
    for proof in (leaf, Proof(slope, (leaf,)), Proof(Step(lambda goal: []))):
        with pytest.raises(UndecidedError):
            check(goal, proof)
    with pytest.raises(UndecidedError):
        check(Goal(S.Zero, y**2, ((x, reals(0, 1)), (y, reals(0, 1 / x)))), leaf)


@pytest.mark.parametrize("fact", STIRLING, ids=range(len(STIRLING)))
def test_the_series_that_are_taken_on_trust(fact):
    ((variable, _),) = fact.ranges
    for whole in [*range(1, 60), 10**3, 10**6]:
        assert points.signs_at(fact.smaller, fact.larger, {variable: S(whole)}) == {1}
