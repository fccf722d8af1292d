"""The bounds that no certificate carries, from a table's summary.

A margin is known only to within its bin. Each sample mean is taken at the end of the bins that
raises the bound, so the result is never below the bound of the exact margins.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import partial

from flint import arb

from certified.comparison.margins import Span, largest_risk, least_disagreement, lowest_weights
from certified.errors import AssumptionError
from certified.evidence.posterior import Posterior
from certified.evidence.statistics import Summary
from certified.exact.balls import ends
from certified.exact.precision import working_precision
from certified.exact.rounding import exact_text
from certified.inequalities.dirichlet import dirichlet_divergence, weighted_beta_tails
from certified.methods import Case, Proof
from certified.search.dirichlet import search_dirichlet
from certified.search.trade_offs import search_mu
from certified.theorems.c_bound import c_bound
from certified.theorems.c_bound_joint import c_bound_joint
from certified.theorems.catalogue import CATALOGUE
from certified.theorems.cc_tandem import CC_TANDEM, MU, cc_tandem
from certified.theorems.dirichlet_margin import CONCENTRATION, GRID_POINT, dirichlet_margin, gamma
from certified.theorems.randomised_vote import randomised_losses, randomised_vote
from certified.theorems.sharp import posterior_kl
from certified.theorems.theorem import Values


def _cc_tandem(event: Case, spans: list[Span]) -> Proof:
    values: Values = _moments(event, spans) | {"slack": event.slack}
    with working_precision(64):
        rough_kl = ends(posterior_kl(event.posterior))[1]
    mu = Fraction(MU.read(search_mu(CC_TANDEM, values | {"kl": rough_kl})["mu"]))
    return Proof(
        lambda: cc_tandem(**values, kl=posterior_kl(event.posterior), mu=mu), {"mu": exact_text(mu)}
    )


def _c_bound(event: Case, spans: list[Span]) -> Proof:
    _require_two_classes(event.summary)
    values = _moments(event, spans)
    return Proof(lambda: c_bound(**values, kl=posterior_kl(event.posterior), slack=event.slack))


def _c_bound_joint(event: Case, spans: list[Span]) -> Proof:
    _require_two_classes(event.summary)
    if event.slack:
        raise AssumptionError("does not allow for slack")
    values = _moments(event, spans)
    return Proof(lambda: c_bound_joint(**values, kl=posterior_kl(event.posterior)))


def _randomised_vote(event: Case, spans: list[Span]) -> Proof:
    rows, samples = lowest_weights(spans), event.summary.rows

    def evaluate() -> arb:
        risk, kl = randomised_losses(rows) / samples, posterior_kl(event.posterior)
        return randomised_vote(risk, kl, samples, event.delta, event.slack)

    return Proof(evaluate)


def _dirichlet_margin(event: Case, spans: list[Span]) -> Proof:
    """For hard votes only, which the caller checks."""
    posterior = event.posterior
    if not isinstance(posterior, Posterior) or set(posterior.prior.masses) != {
        Fraction(1, posterior.weights.voters)
    }:
        raise AssumptionError("needs a finite list of voters with the uniform prior")
    shares = posterior.weights.shares
    if len(shares) < posterior.weights.voters:
        return Proof(lambda: Fraction(1), {"divergence": "∞, as a weight is 0"})
    rows, samples = lowest_weights(spans), event.summary.rows
    found = search_dirichlet(rows, shares, event.delta, float(event.slack))
    k, point = Fraction(CONCENTRATION.read(found[0])), int(GRID_POINT.read(found[1]))

    def evaluate() -> arb:
        risk = weighted_beta_tails(gamma(point) + 0.5, k, rows) / samples
        divergence = dirichlet_divergence([k * share for share in shares])
        return dirichlet_margin(risk, divergence, samples, event.delta, k, point, event.slack)

    return Proof(evaluate, {"concentration": exact_text(k), "grid-point": point})


def _occam(name: str, event: Case, spans: list[Span]) -> Proof:
    if not isinstance(event.posterior, Posterior) or len(event.posterior.masses) > 1:
        raise AssumptionError("bounds the error of a single voter, and this vote has several")
    errors, samples = event.summary.errors, event.summary.rows
    known = {
        "errors": errors,
        "risk": Fraction(errors, samples),
        "samples": samples,
        "prior_mass": event.posterior.masses[0],
        "delta": event.delta,
    }
    theorem = CATALOGUE[name]
    values = {item.keyword: known[item.keyword] for item in theorem.inputs}
    return Proof(lambda: theorem.evaluate(**values))


def _require_two_classes(summary: Summary) -> None:
    if summary.leads is not None:
        raise AssumptionError("is published for two classes only")


def _moments(event: Case, spans: list[Span]) -> Values:
    return {
        "risk": largest_risk(spans),
        "disagreement": least_disagreement(spans),
        "samples": event.summary.rows,
        "delta": event.delta,
    }


PROVERS: dict[str, Callable[[Case, list[Span]], Proof]] = {
    "cc-tandem": _cc_tandem,
    "c-bound": _c_bound,
    "c-bound-joint": _c_bound_joint,
    "randomised-vote": _randomised_vote,
    "dirichlet-margin": _dirichlet_margin,
    "occam": partial(_occam, "occam"),
    "occam-binomial": partial(_occam, "occam-binomial"),
}
