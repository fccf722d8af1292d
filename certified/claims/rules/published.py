"""The bounds on a vote that `compare` shows, and that no certificate carries.

A margin is known only to within its bin. Each sample mean is taken at the end of the bins that
raises the bound, so the result is never below the bound of the exact margins.
"""

from fractions import Fraction
from functools import partial

from flint import arb

from certified import search
from certified.claims.rules import spans
from certified.claims.rules.conditions import NOT_UNIFORM, VOTE, without_slack
from certified.claims.rules.rule import Case, Refusal, Rule, Situation
from certified.claims.study import Witness
from certified.core.exact.balls import ends
from certified.core.exact.precision import working_precision
from certified.core.exact.rounding import exact_text
from certified.core.inequalities.dirichlet import dirichlet_divergence, weighted_beta_tails
from certified.core.posterior import Posterior
from certified.core.theorems import c_bound, c_bound_joint, cc_tandem, occam, randomised_vote
from certified.core.theorems import dirichlet_margin as dirichlet
from certified.core.theorems.sharp import posterior_kl
from certified.core.theorems.theorem import Theorem, Values


def _two_classes(situation: Situation) -> Refusal | None:
    return Refusal("is published for two classes only") if situation.classes > 2 else None


def _moments(case: Case) -> Values:
    return {
        "risk": spans.largest_risk(case),
        "disagreement": spans.least_disagreement(case),
        "kl": posterior_kl(case.posterior),
        "samples": case.summary.rows,
        "delta": case.delta,
    }


def _search_mu(theorem: Theorem, values: Values) -> Values:
    return search.trade_offs.search_mu(theorem, values)


def _find_mu(case: Case) -> Witness:
    with working_precision(64):
        values = _moments(case)
        values |= {"kl": ends(values["kl"])[1], "slack": case.slack}
    return {"mu": exact_text(cc_tandem.MU.read(_search_mu(cc_tandem.CC_TANDEM, values)["mu"]))}


def _randomised_vote(case: Case, witness: Witness) -> arb:
    rows, kl = case.summary.rows, posterior_kl(case.posterior)
    risk = randomised_vote.randomised_losses(spans.lowest_weights(case)) / rows
    return randomised_vote.randomised_vote(risk, kl, rows, case.delta, case.slack)


def _uniform_hard_vote(situation: Situation) -> Refusal | None:
    vote = situation.posterior
    if not situation.hard:
        return Refusal("needs voters that each name one class")
    if isinstance(vote, Posterior) and set(vote.prior.masses) == {Fraction(1, vote.weights.voters)}:
        return None
    return NOT_UNIFORM


def _find_dirichlet(case: Case) -> Witness:
    assert isinstance(case.posterior, Posterior)
    shares, rows = case.posterior.weights.shares, spans.lowest_weights(case)
    if len(shares) < case.posterior.weights.voters:
        return {"divergence": "∞, as a weight is 0"}
    found = search.dirichlet.search_dirichlet(rows, shares, case.delta, float(case.slack))
    k, point = dirichlet.CONCENTRATION.read(found[0]), dirichlet.GRID_POINT.read(found[1])
    return {"concentration": exact_text(k), "grid-point": int(point)}


def _dirichlet_margin(case: Case, witness: Witness) -> arb | Fraction:
    if "divergence" in witness or not isinstance(case.posterior, Posterior):
        return Fraction(1)
    k, point, rows = Fraction(witness["concentration"]), witness["grid-point"], case.summary.rows
    risk = weighted_beta_tails(dirichlet.gamma(point) + 0.5, k, spans.lowest_weights(case)) / rows
    divergence = dirichlet_divergence([k * share for share in case.posterior.weights.shares])
    return dirichlet.dirichlet_margin(risk, divergence, rows, case.delta, k, point, case.slack)


def _one_voter(situation: Situation) -> Refusal | None:
    if isinstance(situation.posterior, Posterior) and len(situation.posterior.masses) == 1:
        return None
    return Refusal("bounds the error of a single voter, and this vote has several")


def _occam(theorem: Theorem, case: Case, witness: Witness) -> arb | Fraction:
    assert isinstance(case.posterior, Posterior)
    errors, rows = case.summary.errors, case.summary.rows
    known = {"errors": errors, "risk": Fraction(errors, rows), "samples": rows}
    known |= {"prior_mass": case.posterior.masses[0], "delta": case.delta}
    return theorem.evaluate(**{item.keyword: known[item.keyword] for item in theorem.inputs})


CC_TANDEM = Rule(
    cc_tandem.CC_TANDEM,
    VOTE,
    lambda case, witness: cc_tandem.cc_tandem(
        **_moments(case), slack=case.slack, mu=Fraction(witness["mu"])
    ),
    _find_mu,
    search_inputs=_search_mu,
)
C_BOUND = Rule(
    c_bound.C_BOUND,
    (*VOTE, _two_classes),
    lambda case, witness: c_bound.c_bound(**_moments(case), slack=case.slack),
)
C_BOUND_JOINT = Rule(
    c_bound_joint.C_BOUND_JOINT,
    (*VOTE, _two_classes, without_slack),
    lambda case, witness: c_bound_joint.c_bound_joint(**_moments(case)),
)
RANDOMISED_VOTE = Rule(randomised_vote.RANDOMISED_VOTE, VOTE, _randomised_vote)
DIRICHLET_MARGIN = Rule(
    dirichlet.DIRICHLET_MARGIN, (*VOTE, _uniform_hard_vote), _dirichlet_margin, _find_dirichlet
)
OCCAM = Rule(occam.OCCAM, (*VOTE, _one_voter), partial(_occam, occam.OCCAM))
OCCAM_BINOMIAL = Rule(
    occam.OCCAM_BINOMIAL,
    (*VOTE, _one_voter),
    partial(_occam, occam.OCCAM_BINOMIAL),
    of_statistic=occam.of_coded_count,
)
