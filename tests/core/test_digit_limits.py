"""Digits that would take too long are refused before any work, and the rest are not."""

import inspect
import re
from fractions import Fraction

import pytest
from flint import arb, ctx

from certified import InputError, PrecisionError, bounds, quantities
from certified.claims.evaluation import effort_of
from certified.claims.rules import CATALOGUE
from certified.core.exact import effort
from certified.core.exact.bound import bound_of
from certified.core.inequalities import binomial, binomial_inverse, gaffke, moment
from tests.claims.test_catalogue import ORDINARY
from tests.core.oracles import encloses, mp
from tests.planting import planted

HUGE = 10**15


class Reached(Exception):
    pass


def reached(*_, **__):
    raise Reached


@pytest.fixture
def slow_steps_raise():
    steps = (moment.log_xi, binomial.lower_tail, binomial_inverse.binomial_upper)
    steps += (gaffke.gaffke_upper,)
    with planted(*((inspect.unwrap(step), reached) for step in steps)):
        yield


@pytest.mark.parametrize("theorem", CATALOGUE.values(), ids=list(CATALOGUE))
def test_exactly_the_bounds_with_a_slow_step_have_a_lower_limit(theorem, slow_steps_raise):
    counts = {"samples": HUGE, "errors": HUGE // 9, "draws": HUGE, "threshold": HUGE // 2}
    usual = {item.keyword: (ORDINARY | counts).get(item.name, "0.05") for item in theorem.inputs}
    function = getattr(bounds, theorem.name.replace("-", "_").replace("lambda", "lambda_"))
    try:
        function(**usual)
    except Reached:
        with pytest.raises(InputError, match=r"^digits must be at most \d+ for these inputs"):
            function(**usual, digits=20_000)
    else:
        assert effort_of(theorem, theorem.read(usual)) is effort.negligible


@pytest.mark.parametrize(
    "call",
    [
        lambda digits: bounds.exact_moment("0.1", 1, 10**9, digits=digits),
        lambda digits: bounds.binomial(HUGE // 2, HUGE, "0.5", digits=digits),
        lambda digits: bounds.binomial_lower(3, 10**9, digits=digits),
        lambda digits: bounds.gaffke([0, "0.5"], [10**9, 3], digits=digits),
        lambda digits: quantities.xi(1_400_000, digits=digits),
        lambda digits: quantities.binomial_tail(HUGE // 2, HUGE, "0.5", digits=digits),
    ],
)
def test_the_limit_that_is_stated_is_the_one_that_holds(call, slow_steps_raise):
    with pytest.raises(InputError) as refusal:
        call(50_000)
    most = int(re.search(r"at most (\d+)", str(refusal.value))[1])
    assert most > 50
    with pytest.raises(Reached):
        call(most)
    with pytest.raises(InputError, match=f"at most {most} "):
        call(most + 1)


@pytest.mark.parametrize(
    "call",
    [
        lambda: bounds.exact_moment("0.1", 1, 10**6, digits=50_000),
        lambda: bounds.exact_moment("0.1", 1, HUGE, digits=2000),
        lambda: bounds.binomial_lower(HUGE, HUGE, digits=50_000),
        lambda: bounds.binomial(3, HUGE, digits=20_000),
        lambda: bounds.binomial(145, 1000, digits=10_000),
        lambda: bounds.binomial(HUGE // 10, HUGE, digits=500),
        lambda: quantities.binomial_tail(HUGE // 4, HUGE, "0.5", digits=3000),
    ],
)
def test_what_takes_only_seconds_is_not_refused(call, slow_steps_raise):
    with pytest.raises(Reached):
        call()


def test_a_higher_precision_is_used_where_it_is_the_cheaper():
    rows = 10**6
    with mp.workdps(60):
        term, total = mp.one, mp.zero
        for i in range(17_000):
            term, total = term * (rows - i) / rows, total + term
    assert encloses(quantities.xi(rows, digits=2500), total, noise=1e-38)


def test_cancellation_cannot_raise_the_precision_past_the_limit():
    tried = []

    def never_narrow():
        tried.append(ctx.prec)
        return arb(0.5, 0.25)

    with pytest.raises(PrecisionError, match="the limit for these inputs"):
        bound_of(never_narrow, effort=effort.of_xi(10**9))
    assert 4000 < max(tried) < 10_000


def test_a_long_sum_of_logarithms_is_limited_unless_its_terms_repeat():
    for measure in (quantities.entropy, quantities.kl_divergence, quantities.cross_entropy):
        with pytest.raises(InputError, match="digits must be at most"):
            measure(range(1, 3000), digits=50_000)
    assert quantities.kl_divergence([1] * 3000, digits=50_000).upper == 0


def test_rounding_to_endless_places_is_refused():
    bound = bounds.hoeffding(0, 100)
    for rounded in (lambda: round(bound, 10**9), lambda: format(bound, ".1000000000f")):
        with pytest.raises(InputError, match="places"):
            rounded()
    assert Fraction(f"{bound:.4000f}") == bound.upper


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("bound exact-moment --risk 0.1 --kl 1 --samples 1e9 --digits 20000", "--digits must be"),
        ("bound binomial --errors 3 --samples 9 --digits 1001 --second-opinion", "up to 1000"),
        ("bound binomial --errors 1e8 --samples 1e9 --digits 1000 --second-opinion", "at most"),
        ("vectors exact-moment --digits 1000 --where samples=1e9", "10 minutes"),
        ("vectors binomial-tail --digits 1001", "--digits must be from 1 to 1000"),
    ],
)
def test_the_command_refuses_before_it_starts(run, command, message, slow_steps_raise):
    outcome = run(*command.split())
    assert outcome.code == 2 and message in outcome.err
