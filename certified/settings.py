"""What the user asks a certificate to claim, checked against what the theorems allow."""

from fractions import Fraction

from certified.caller import option
from certified.claims.rules import METHODS, RULES
from certified.claims.rules.choice import rule_for
from certified.claims.rules.margin import declared_draws
from certified.claims.rules.sharp import SHARP
from certified.claims.study import DEFAULT_ROUNDS, MAX_DRAWS, Study
from certified.errors import AssumptionError, InputError
from certified.exact.numbers import as_printed, shown, to_integer
from certified.theorems.inputs import DEFAULT_DELTA, DELTA
from certified.theorems.theorem import VOTE_ERROR

SEEN_BY = {
    "nobody": "neither the voters nor their weights used these rows, even for tuning or selection",
    "weights": "the candidate voters were fixed beforehand; only their weights used these rows",
    "model": "the voters themselves were grown on these rows",
}

# Much nearer to 1, the verifier's 40 digits cannot tell a bound from the theorem's value.
_MAX_DELTA = "0.999999"


def read_settings(
    seen_by: object,
    *,
    delta: object = DEFAULT_DELTA,
    method: str | None = None,
    per_class: bool = False,
    interval: bool = False,
    max_draws: object = None,
    draws: object = None,
    fit_weights: str | None = None,
    rounds: object = None,
) -> Study:
    who = read_seen_by(seen_by)
    name = None if method is None else _read_method(method)
    _check_fitting(fit_weights, rounds, who)
    safe_delta, stated_delta = Fraction(DELTA.read(delta)), as_printed(delta, "delta")
    if stated_delta > Fraction(_MAX_DELTA):
        raise InputError(
            f"delta must be at most {_MAX_DELTA} in a certificate, not {shown(delta)}; it is "
            f"{DELTA.meaning}"
        )
    study = Study(
        who,
        method=name,
        safe_delta=safe_delta,
        delta=stated_delta,
        per_class=bool(per_class),
        interval=bool(interval),
        max_draws=MAX_DRAWS if max_draws is None else _count(max_draws, "max-draws"),
        draws=None if draws is None else _count(draws, "draws"),
        fit_weights=fit_weights,
        rounds=DEFAULT_ROUNDS if rounds is None else _count(rounds, "rounds"),
    )
    rule = rule_for(study)
    if fit_weights == "bound" and rule is not SHARP:
        raise InputError(
            f"{option('fit_weights', 'bound')} minimises sharp, so it does not go with {rule.name}"
        )
    if draws is not None and declared_draws not in rule.conditions:
        raise InputError(
            f"{option('draws')} is only for averaging-fixed; limit {rule.name} with "
            f"{option('max_draws')}"
        )
    return study


def read_seen_by(value: object) -> str:
    if isinstance(value, str) and value in SEEN_BY:
        return value
    choices = "".join(f"\n  {name:8} {meaning}" for name, meaning in SEEN_BY.items())
    problem = "is required" if value is None else f"cannot be {shown(value)}"
    raise InputError(
        f"{option('seen_by')} {problem}: the theorem depends on who saw these rows, which only "
        f"you know. Choose one:{choices}"
    )


def _read_method(method: str) -> str:
    name = str(method).replace("_", "-")
    if name in METHODS:
        return name
    choices = f"The methods are {', '.join(METHODS)}"
    if name not in RULES:
        raise InputError(f"there is no method called {shown(method)}. {choices}")
    if (bounded := RULES[name].theorem.bounds) == VOTE_ERROR:
        raise InputError(
            f"the certificate format does not cover {name}; `certified compare` shows its value. "
            f"{choices}"
        )
    raise AssumptionError(f"{name} bounds {bounded}, and not the true error of a vote. {choices}")


def _check_fitting(fit_weights: str | None, rounds: object, seen_by: str) -> None:
    if fit_weights not in (None, "boost", "bound"):
        raise InputError(f"fit-weights must be boost or bound, not {shown(fit_weights)}")
    if rounds is not None and fit_weights != "boost":
        raise InputError(f"{option('rounds')} is only for {option('fit_weights', 'boost')}")
    if fit_weights and seen_by == "nobody":
        raise AssumptionError(
            f"{option('fit_weights')} fits the weights on these rows, so they are no longer seen "
            f"by nobody; use {option('seen_by', 'weights')}"
        )


def _count(value: object, name: str) -> int:
    count = to_integer(value, name)
    if not 1 <= count <= MAX_DRAWS:
        raise InputError(f"{name} must be from 1 to {MAX_DRAWS}, not {shown(value)}")
    return count
