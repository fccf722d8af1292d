"""What an old certificate gives to a new model, and when it gives nothing."""

from fractions import Fraction
from typing import Any, cast

from certified.claims.contents import Finding
from certified.claims.options import read_delta
from certified.claims.questions.parts import MAX_DELTA, Question
from certified.claims.study import GIBBS_RISK, Study
from certified.claims.workflows import CarryOver
from certified.core.exact.rounding import exact_text
from certified.errors import AssumptionError, InputError
from certified.pipeline.certificate import Certificate
from certified.system.caller import option, worded
from certified.verifier import verify


def read_base(given: Any, delta: Any, redrawn: bool) -> tuple[Certificate, Study, CarryOver]:
    """By default the disagreement gets as much δ again as the old certificate has."""
    base = given if isinstance(given, Certificate) else Certificate.load(given)
    if not (verdict := verify(base)):
        raise InputError(f"the old certificate is {verdict.status}: {verdict.reason}")
    is_gibbs = base.quantity is GIBBS_RISK
    if is_gibbs and not redrawn:
        saying = worded(command="carry_over(redrawn=True) in Python", python="redrawn=True")
        raise AssumptionError(
            "the old certificate is about a predictor that is drawn afresh for each row, so no one "
            "draw stands for it, and nor do its mean weights. If its loss is the error, give each "
            f"row's old prediction from a draw of its own, and say so with {saying}"
        )
    if redrawn and not is_gibbs:
        raise InputError(f"{option('redrawn')} is only for a certificate of the Gibbs risk")
    upper = exact_text(_error_bound(base))
    deltas = read_delta(min(2 * base.delta, Fraction(MAX_DELTA)) if delta is None else delta)
    if min(deltas) <= base.delta:
        raise InputError(
            f"delta is that of the whole new claim, so it must be above the old certificate's "
            f"{exact_text(base.delta)}. Leave it out to get twice that"
        )
    return base, Study("nobody", *deltas), CarryOver(exact_text(base.delta), upper, base.to_dict())


def _error_bound(base: Certificate) -> Fraction:
    study = base.study
    if not study.questions:
        return base.upper.exact
    if study.control != "all-bounds" or study.columns.unit:
        cause = "averages over units" if study.columns.unit else "has the control all-goals"
        raise AssumptionError(f"the old study {cause}, so it claims no bound on a row's error")
    if not (found := [bound for f in base.claims if (bound := _as_error(f)) is not None]):
        raise AssumptionError(
            "only a bound on the error can be carried over, and the old study claims neither an "
            "upper one on the error of all rows nor a lower one on their accuracy"
        )
    return min(found)


def _as_error(finding: Finding) -> Fraction | None:
    question, ends = cast(Question, finding.quantity), finding.ends
    if question.is_of_all_rows and question.metric == "accuracy" and "lower" in ends:
        return 1 - ends["lower"]
    return ends.get("upper") if question.is_of_all_rows and question.metric == "error" else None
