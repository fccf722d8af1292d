"""Markov's inequality on the weight of the wrong voters, on all rows or out of bag."""

from fractions import Fraction

from flint import arb

from certified import search
from certified.claims.rules.conditions import VOTE, upper_only
from certified.claims.rules.rule import Case, Refusal, Rule, Situation
from certified.claims.rules.terms import TINY, Terms, Total, pac_bayes
from certified.claims.study import Witness
from certified.core.statistics import MeanLoss
from certified.core.theorems import first_order, out_of_bag, tandem
from certified.core.theorems.sharp import posterior_kl
from certified.core.theorems.theorem import Theorem
from certified.system.caller import option


def _rule(theorem: Theorem, order: int, words: str) -> Rule:
    def mean_loss(case: Case) -> MeanLoss:
        if case.bagged:
            return case.out_of_bag[theorem.name]
        return MeanLoss(case.summary.rows, case.summary.wrong_weight_moment(order))

    def value(case: Case, witness: Witness) -> arb | Fraction:
        mean, kl = mean_loss(case), posterior_kl(case.posterior)
        return theorem.evaluate(mean.loss, kl, mean.rows, case.delta, case.slack)

    def terms(case: Case, witness: Witness) -> Terms:
        mean, divisor = mean_loss(case), max(float((1 - case.slack) / 2) ** order, TINY)
        cause = "Split votes"
        detail = "The theorem counts the weight on wrong voters in every row, won or lost."
        if case.bagged:
            cause = "From voters to their vote"
            detail = f"The vote's error can be {'twice' if order == 1 else 'four times'} that loss."
        risk, nats = float(mean.loss), search.sharp.divergence(case.posterior, order)
        lasting = [Total(cause, detail, risk / divisor)]
        return Terms(mean.rows, pac_bayes(mean.rows, risk, divisor), lasting, nats)

    words = f"a PAC-Bayes bound on the {words}"
    return Rule(theorem, (*VOTE, upper_only), value, terms=terms, words=words)


def _bagged(situation: Situation) -> Refusal | None:
    if situation.seen_by != "model" or situation.bagged is False:
        return Refusal(
            f"needs a bagged forest and its training rows, with {option('seen_by', 'model')}"
        )
    if situation.per_class or situation.side == "lower":
        asked = option("per_class" if situation.per_class else "interval")
        return Refusal(
            f"bounds only the overall error, so {asked} is not available", "leave it out"
        )
    return None


FIRST_ORDER = _rule(first_order.FIRST_ORDER, 1, "error of one random voter, doubled")
TANDEM = _rule(tandem.TANDEM, 2, "joint error of two random voters, times four")
OUT_OF_BAG = Rule(
    out_of_bag.OUT_OF_BAG,
    (_bagged,),
    parts=(FIRST_ORDER, TANDEM),
    words="the better of first-order and tandem, on the rows that voters did not draw",
)
