"""Which rule a study uses, and the case that one of its claims puts to that rule."""

from fractions import Fraction
from typing import Any

from certified.claims.contents import Sample
from certified.claims.rules import RULES
from certified.claims.rules.rule import Case, Rule, Situation
from certified.claims.study import Claim, Study
from certified.core.posterior import DeclaredPosterior, Posterior


def rule_for(study: Study, **known: Any) -> Rule:
    """The rule, or its refusal. `known` is as much of the `Situation` as is known so far."""
    unseen, bagged = study.seen_by == "nobody", known.get("bagged")
    rule = RULES[study.method or ("binomial" if unseen else "out-of-bag" if bagged else "sharp")]
    for side in study.sides:
        asked = Situation(
            seen_by=study.seen_by, side=side, per_class=study.per_class, draws=study.draws, **known
        )
        rule.require(asked)
    return rule


def facts_of(sample: Sample) -> dict[str, Any]:
    return {
        "classes": len(sample.classes),
        "hard": sample.kind == "hard",
        "bagged": bool(sample.out_of_bag),
    }


def case_of(
    study: Study,
    sample: Sample,
    posterior: Posterior | DeclaredPosterior,
    slack: Fraction,
    claim: Claim,
    share: Fraction,
) -> Case:
    return Case(
        seen_by=study.seen_by,
        side=claim.side,
        draws=study.draws,
        max_draws=study.max_draws,
        posterior=posterior,
        slack=slack,
        delta=study.safe_delta * share,
        summary=sample.summary(claim.label),
        out_of_bag=sample.out_of_bag,
        **facts_of(sample),
    )
