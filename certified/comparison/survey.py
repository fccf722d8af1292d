"""Trying each bound of the catalogue on one event."""

from certified.caller import option
from certified.claims.version_1 import DIGITS
from certified.comparison.margins import Span, spans_of
from certified.comparison.published import PROVERS
from certified.comparison.result import Comparison
from certified.errors import AssumptionError
from certified.evidence.posterior import Posterior
from certified.exact.bound import bound_of
from certified.methods import Case, Proof, prove
from certified.progress import track
from certified.settings import HOLD_OUT_METHODS, METHODS
from certified.theorems.catalogue import CATALOGUE
from certified.theorems.theorem import FIXED_CLASSIFIER


def survey(event: Case, seen_by: str, vote_kind: str) -> Comparison:
    """`vote_kind` is the evidence's: "hard" if each voter names one class."""
    hard, posterior = vote_kind == "hard", event.posterior
    total = posterior.weights.total if hard and isinstance(posterior, Posterior) else None
    spans = spans_of(event.summary, total)
    bounds, witnesses, skipped = {}, {}, {}
    names = ["sharp", *CATALOGUE]
    with track("Evaluating bounds", len(names)) as advance:
        for name in names:
            try:
                proof = _proof(name, event, spans, seen_by, hard)
            except AssumptionError as refusal:
                skipped[name] = str(refusal).removeprefix(f"{name} ").removesuffix("; use sharp")
            else:
                bounds[name] = bound_of(proof.evaluate, DIGITS)
                witnesses[name] = proof.witness
            advance(1)
    ranked = dict(sorted(bounds.items(), key=lambda item: item[1].upper))
    summary = event.summary
    return Comparison(ranked, witnesses, skipped, event.delta, summary.rows, summary.errors)


def _proof(name: str, event: Case, spans: list[Span], seen_by: str, hard: bool) -> Proof:
    if name in HOLD_OUT_METHODS and seen_by != "nobody":
        raise AssumptionError(f"needs rows that nobody has seen, and the {seen_by} saw these")
    if name == "averaging-fixed" and event.draws is None:
        raise AssumptionError(f"needs {option('draws')}, an N chosen before the rows were seen")
    if name == "dirichlet-margin" and not hard:
        raise AssumptionError("needs voters that each name one class")
    if name in METHODS:
        return prove(name, event)
    if name in PROVERS:
        return PROVERS[name](event, spans)
    subject = CATALOGUE[name].bounds
    if subject.startswith("the Gibbs risk"):
        raise AssumptionError(
            "bounds the Gibbs risk, the error of one drawn voter; first-order is the vote's form"
        )
    if subject.startswith(FIXED_CLASSIFIER):
        raise AssumptionError("bounds the error from below")
    raise AssumptionError("is a part of other bounds, and says nothing about a vote by itself")
