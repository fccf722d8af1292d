"""The count of errors of one classifier, on rows that nobody saw."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial

from flint import arb

from certified.claims.rules.conditions import held_out, upper_only
from certified.claims.rules.rule import Case, Condition, Refusal, Rule, Situation
from certified.claims.rules.terms import Terms
from certified.claims.study import Witness
from certified.core.exact.precision import enclose
from certified.core.statistics import Count, Statistic
from certified.core.theorems import binomial, chernoff, hoeffding
from certified.core.theorems.theorem import Theorem

FAMILY = "hold-out"


def _exact_count(situation: Situation) -> Refusal | None:
    if situation.side == "lower" and situation.slack:
        return Refusal("gives no interval with slack, as its count of errors may then be too high")
    return None


def _of_count(sample: Count, delta: Fraction) -> arb | Fraction:
    return binomial.BINOMIAL.evaluate(sample.hits, sample.rows, delta)


def _of_mean(theorem: Theorem, sample: Statistic, delta: Fraction) -> arb | Fraction:
    return theorem.evaluate(sample.mean, sample.rows, delta)


def _rule(
    theorem: Theorem,
    words: str,
    sides: Condition,
    upper: Callable[[Count, Fraction], arb | Fraction],
) -> Rule:
    def at(case: Case, delta: Fraction) -> arb | Fraction:
        errors, rows = case.summary.errors, case.summary.rows
        if case.side == "lower":
            return binomial.BINOMIAL_LOWER.evaluate(errors, rows, delta)
        return upper(Count(rows, errors), delta)

    def terms(case: Case, witness: Witness) -> Terms:
        return Terms(
            case.summary.rows, lambda delta, _: float(enclose(partial(at, case, delta), 9)[1])
        )

    return Rule(
        theorem,
        (held_out, sides),
        lambda case, witness: at(case, case.delta),
        terms=terms,
        words=f"{words} the count of errors",
        family=FAMILY,
        of_statistic=upper,
    )


BINOMIAL = _rule(binomial.BINOMIAL, "the exact binomial tail of", _exact_count, _of_count)
CHERNOFF, HOEFFDING = (
    _rule(theorem, f"{theorem.name.title()}'s bound on", upper_only, partial(_of_mean, theorem))
    for theorem in (chernoff.CHERNOFF, hoeffding.HOEFFDING)
)
