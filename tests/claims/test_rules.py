"""What holds for every rule that takes a table. A new one is tested by being in the registry."""

from dataclasses import replace
from fractions import Fraction

import flint
import pytest

from certified.claims.rules import METHODS, RULES
from certified.claims.rules.rule import Case
from certified.core.exact.bound import bound_of
from certified.core.posterior import Posterior
from certified.core.statistics import GRID, MeanLoss, Summary
from certified.data.evidence.weights import read_prior, read_weights

DELTA, ROWS = Fraction(1, 20), 20_000
VOTE = Case(
    seen_by="nobody",
    posterior=Posterior(read_weights([3, 3, 2]), read_prior(None, 3)),
    summary=Summary(None, ROWS, 200, ((-GRID // 4, 200), (GRID // 2, 1000), (GRID, ROWS - 1200))),
    delta=DELTA,
    draws=64,
    bagged=False,
)
ONE_VOTER = replace(
    VOTE,
    posterior=Posterior(read_weights([1, 0]), read_prior(None, 2)),
    summary=Summary(None, ROWS, 200, ((-GRID, 200), (GRID, ROWS - 200))),
)
LOSSES = {"first-order": MeanLoss(7000, Fraction(1, 20)), "tandem": MeanLoss(2000, Fraction(1, 50))}
FOREST = replace(VOTE, seen_by="model", bagged=True, out_of_bag=LOSSES)

# Each rule on the first case that it accepts, and each of its parts if it has any.
APPLIED = {
    f"{name} {part.name}" if rule.parts else name: (part, case)
    for name, rule in RULES.items()
    for case in [c for c in (VOTE, ONE_VOTER, FOREST) if not rule.refusal(c)][:1]
    for part in rule.parts or [rule]
}
every_rule = pytest.mark.parametrize(("rule", "case"), APPLIED.values(), ids=list(APPLIED))


def value(rule, case, witness, digits=12):
    return bound_of(lambda: rule.value(case, witness), digits)


def test_every_rule_of_certificates_is_applied_here():
    assert {name.split()[0] for name in APPLIED} >= set(METHODS)


@every_rule
def test_the_bound_is_above_the_samples_error_and_says_something(rule, case):
    assert Fraction(200, ROWS) < bound_of(rule.prove(case).evaluate) < 1


@every_rule
def test_more_digits_give_a_nested_enclosure_at_any_precision_of_the_callers(rule, case):
    witness = rule.search(case)
    with flint.ctx.workprec(10):
        coarse, fine = value(rule, case, witness, 8), value(rule, case, witness, 30)
        assert flint.ctx.prec == 10
    assert coarse.lower <= fine.lower <= fine.upper <= coarse.upper


@every_rule
def test_a_smaller_delta_and_a_slack_cost_something(rule, case):
    witness = rule.search(case)
    plain = value(rule, case, witness)
    assert value(rule, replace(case, delta=DELTA / 1000), witness).lower > plain.upper
    loose = replace(case, slack=Fraction(1, 10))
    if case.bagged or not rule.refusal(loose):
        assert value(rule, loose, witness).upper >= plain.upper


@pytest.mark.parametrize("name", [name for name in APPLIED if name.split()[0] in METHODS])
def test_the_terms_at_the_witnesss_price_add_up_to_the_value(name):
    rule, case = APPLIED[name]
    proof = rule.prove(case)
    terms = rule.terms(case, proof.witness)
    explained = terms.value(case.delta / proof.options, terms.divergence)
    assert explained == pytest.approx(float(bound_of(proof.evaluate)), rel=1e-6)
    assert len(proof.witness) >= rule.parameters


@pytest.mark.parametrize("name", RULES)
def test_a_uniform_prior_never_covers_voters_that_were_grown_on_the_rows(name):
    assert RULES[name].refusal(replace(VOTE, seen_by="model"))
