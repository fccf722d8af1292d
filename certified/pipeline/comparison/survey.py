"""Trying every rule on one case."""

from certified.claims.rules import RULES
from certified.claims.rules.rule import Case
from certified.claims.version_1 import DIGITS
from certified.core.exact.bound import bound_of
from certified.pipeline.comparison.result import Comparison
from certified.system.progress import track


def survey(case: Case) -> Comparison:
    bounds, witnesses, skipped = {}, {}, {}
    with track("Evaluating bounds", len(RULES)) as advance:
        for name, rule in RULES.items():
            if refusal := rule.refusal(case):
                skipped[name] = refusal.reason
            else:
                proof = rule.prove(case)
                bounds[name], witnesses[name] = bound_of(proof.evaluate, DIGITS), proof.witness
            advance(1)
    ranked = dict(sorted(bounds.items(), key=lambda item: item[1].upper))
    return Comparison(
        ranked, witnesses, skipped, case.delta, case.summary.rows, case.summary.errors
    )
