"""The conditions that several rules share. Each gives its refusal, or None if it holds."""

from certified.claims.rules.rule import Condition, Refusal, Situation
from certified.core.posterior import Posterior
from certified.system.caller import option, worded


def never(reason: str) -> Condition:
    return lambda situation: Refusal(reason)


def held_out(situation: Situation) -> Refusal | None:
    if situation.seen_by == "nobody":
        return None
    reason = f"needs rows that nobody has seen, and the {situation.seen_by} saw these"
    return Refusal(reason, "use sharp, or hold some rows out")


def upper_only(situation: Situation) -> Refusal | None:
    if situation.side == "upper":
        return None
    return Refusal("has no lower bound", "an interval needs binomial or sharp")


def without_slack(situation: Situation) -> Refusal | None:
    return Refusal("does not allow for slack", "use sharp") if situation.slack else None


def whole_rows(situation: Situation) -> Refusal | None:
    if not situation.bagged:
        return None
    reason = "is not available for a bagged forest on its training rows"
    return Refusal(reason, f"leave out {option('method')}")


def prior_fixed_beforehand(situation: Situation) -> Refusal | None:
    if situation.seen_by != "model" or not has_uniform_prior(situation):
        return None
    return Refusal(
        "does not apply, nor does any other bound on a vote: these voters were grown on these "
        "rows, so a uniform prior over the columns was not fixed beforehand. Give "
        f"{option('prior')} with each voter's mass among all voters that could have been grown, "
        "certify the fitted model with "
        f"{worded(command='--model', python='certify()')}, or hold some rows out"
    )


def has_uniform_prior(situation: Situation) -> bool:
    posterior = situation.posterior
    return isinstance(posterior, Posterior) and posterior.prior.kind == "uniform"


# What every bound on a vote needs.
VOTE = (whole_rows, prior_fixed_beforehand)
NOT_UNIFORM = Refusal("needs a finite list of voters with the uniform prior")
