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
from certified.core.theorems import binomial, chernoff, hoeffding
from certified.core.theorems.theorem import Theorem

FAMILY = "hold-out"


def _exact_count(situation: Situation) -> Refusal | None:
    if situation.side == "lower" and situation.slack:
        return Refusal("gives no interval with slack, as its count of errors may then be too high")
    return None


def _of_count(case: Case, delta: Fraction) -> arb | Fraction:
    theorem = binomial.BINOMIAL if case.side == "upper" else binomial.BINOMIAL_LOWER
    return theorem.evaluate(case.summary.errors, case.summary.rows, delta)


def _of_rate(theorem: Theorem, case: Case, delta: Fraction) -> arb | Fraction:
    rows = case.summary.rows
    return theorem.evaluate(Fraction(case.summary.errors, rows), rows, delta)


def _rule(
    theorem: Theorem, words: str, sides: Condition, at: Callable[[Case, Fraction], arb | Fraction]
) -> Rule:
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
    )


BINOMIAL = _rule(binomial.BINOMIAL, "the exact binomial tail of", _exact_count, _of_count)
CHERNOFF, HOEFFDING = (
    _rule(theorem, f"{theorem.name.title()}'s bound on", upper_only, partial(_of_rate, theorem))
    for theorem in (chernoff.CHERNOFF, hoeffding.HOEFFDING)
)
