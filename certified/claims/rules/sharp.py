"""The sharp bound on a vote's margins, at the best witness of its menu."""

from dataclasses import asdict

from flint import arb

from certified import search
from certified.claims.rules.conditions import VOTE
from certified.claims.rules.rule import Case, Refusal, Rule, Situation
from certified.claims.rules.terms import TINY, Terms, Total, pac_bayes
from certified.claims.study import Witness
from certified.core.theorems import menu, sharp
from certified.system.caller import option


def _lower_side(situation: Situation) -> Refusal | None:
    remedy = f"leave out {option('interval')}"
    if situation.side == "upper":
        return None
    if situation.rounded_down:
        return Refusal("has a lower side, but it is not available for a linear model", remedy)
    if situation.classes == 1:
        remedy = f"these rows show one, so list both with {option('classes')}, or {remedy}"
    else:
        remedy += f", or use held-out rows with {option('seen_by', 'nobody')}"
    reason = "has a lower side that is proved only for two classes"
    return None if situation.classes == 2 else Refusal(reason, remedy)


def _search(case: Case) -> Witness:
    summary = case.summary if case.side == "upper" else case.summary.negated()
    share = case.delta / menu.SIZE
    found, _ = search.sharp.best_witness(summary, case.posterior, share, case.slack, case.max_draws)
    return asdict(found)


def _value(case: Case, witness: Witness) -> arb:
    theorem = sharp.sharp if case.side == "upper" else sharp.sharp_lower
    share = case.delta / menu.SIZE
    return theorem(case.summary, case.posterior, menu.Witness(**witness), share, case.slack)


def _terms(case: Case, witness: Witness) -> Terms:
    n, j, summary = witness["draws"], witness["threshold"], case.summary
    caught = max(float(search.floats.lower_tail(j, n, float((1 + case.slack) / 2))), TINY)
    wrong, risk = (
        search.sharp.total_loss(histogram, n, j) / summary.rows
        for histogram in (summary.wrong_margins(), summary.loss_terms())
    )
    lasting = [
        Total(
            "Errors count extra",
            "The theorem judges a random draw of the voters, which can hide an error of the whole "
            "vote. It makes up for that by weighting the errors more.",
            min(wrong, 1) / caught,
        ),
        Total(
            "Narrow wins",
            "A row that is right by a small margin counts as part of an error.",
            min(risk, 1) / caught,
        ),
    ]
    nats = search.sharp.divergence(case.posterior, n, witness["prior"], witness["strength"])
    return Terms(summary.rows, pac_bayes(summary.rows, risk, caught), lasting, nats)


SHARP = Rule(
    sharp.SHARP,
    (*VOTE, _lower_side),
    _value,
    _search,
    lambda witness: menu.SIZE,
    _terms,
    words="a PAC-Bayes bound on the margins of the vote",
    family="sharp",
    parameters=4,
)
