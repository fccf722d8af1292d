"""From a table or a certificate to a comparison."""

import os
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from typing import Any

from certified.claims.options import read_study
from certified.claims.rules import RULES
from certified.claims.rules.choice import case_of
from certified.claims.rules.rule import Case
from certified.claims.study import OVERALL, Study
from certified.claims.version_1 import DIGITS
from certified.core.exact.bound import bound_of
from certified.core.exact.numbers import Number
from certified.core.theorems.inputs import DEFAULT_DELTA
from certified.data.partitions import table_of
from certified.errors import AssumptionError, InputError
from certified.pipeline.certificate import Certificate
from certified.pipeline.comparison.result import Comparison
from certified.pipeline.tables import TableVote, measure_table
from certified.system.files import PathLike
from certified.system.progress import track
from certified.verifier import verify


def compare(
    votes: Any,
    labels: Any = None,
    weights: Any = None,
    *,
    seen_by: str | None = None,
    prior: Any = None,
    delta: Number | None = None,
    classes: Iterable[object] | None = None,
    range: Number | None = None,
    slack: Number | None = None,
    draws: int | None = None,
) -> Comparison:
    """Every bound on the vote's true error that applies, and why each of the others does not.

    The arguments are those of `certify_votes`. `votes` may instead be a certificate or its path,
    which fixes everything but `delta`; that is how to compare the bounds of a fitted model.
    Each bound spends the whole of `delta`, so taking the smallest afterwards is not valid.
    """
    if isinstance(votes, Certificate | str | os.PathLike):
        fixed = {"labels": labels, "weights": weights, "prior": prior, "classes": classes}
        fixed |= {"range": range, "slack": slack, "draws": draws}
        refuse_fixed([name for name, value in fixed.items() if value is not None])
        return compare_certificate(votes, seen_by, delta)
    if labels is None:
        raise InputError("compare needs votes and labels, or a certificate")
    study = comparison_study(seen_by, delta, draws)
    vote = TableVote(
        table_of(votes, labels), weights, prior, classes, range, 0 if slack is None else slack
    )
    return survey(measure_table(vote, study).case(study))


def comparison_study(seen_by: str | None, delta: Number | None, draws: int | None) -> Study:
    """`draws` is read as for the one rule that takes it, and then every rule is tried."""
    method = None if draws is None else "averaging-fixed"
    delta = DEFAULT_DELTA if delta is None else delta
    study = read_study(seen_by=seen_by, delta=delta, method=method, draws=draws)
    return replace(study, method=None)


def refuse_fixed(names: list[str]) -> None:
    if names:
        raise InputError(f"a certificate already fixes {' and '.join(names)}; give only delta")


def compare_certificate(
    source: Certificate | PathLike, seen_by: str | None = None, delta: Number | None = None
) -> Comparison:
    certificate = source if isinstance(source, Certificate) else Certificate.load(source)
    study, model, sample = certificate.study, certificate.model, certificate.sample
    if study.questions:
        raise AssumptionError("compare is about a vote's true error, and this is a study")
    if seen_by not in (None, study.seen_by):
        raise InputError(
            f"the certificate says that its rows were seen by {study.seen_by}, not {seen_by}"
        )
    if not (verdict := verify(certificate)):
        raise InputError(f"the certificate is {verdict.status}: {verdict.reason}")
    if sample.out_of_bag:
        raise AssumptionError(
            "an out-of-bag certificate holds no margins, so no other bound applies to it"
        )
    study = comparison_study(study.seen_by, study.delta if delta is None else delta, study.draws)
    return survey(case_of(study, sample, model.posterior, model.slack.exact, OVERALL, Fraction(1)))


def survey(case: Case) -> Comparison:
    """Try every rule on one case."""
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
