"""The options of a study, declared once for Python and the command, and read into a `Study`."""

import inspect
from collections.abc import Callable
from fractions import Fraction
from functools import wraps
from typing import (
    Annotated,
    Any,
    NamedTuple,
    ParamSpec,
    TypedDict,
    TypeVar,
    Unpack,
    get_args,
    get_type_hints,
)

from certified.claims.rules import METHODS, RULES
from certified.claims.rules.choice import rule_for
from certified.claims.rules.margin import declared_draws
from certified.claims.rules.sharp import SHARP
from certified.claims.study import DEFAULT_ROUNDS, MAX_DRAWS, Study
from certified.core.exact.numbers import Number, as_printed, shown, to_integer
from certified.core.theorems.inputs import DEFAULT_DELTA, DELTA
from certified.core.theorems.theorem import VOTE_ERROR
from certified.errors import AssumptionError, InputError
from certified.system.caller import option

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

SEEN_BY = {
    "nobody": "neither the voters nor their weights used these rows, even for tuning or selection",
    "weights": "the candidate voters were fixed beforehand; only their weights used these rows",
    "model": "the voters themselves were grown on these rows",
}
# Much nearer to 1, the verifier's 40 digits cannot tell a bound from the theorem's value.
_MAX_DELTA = "0.999999"


class Option(NamedTuple):
    """`kind`, `metavar` and `panel` are for the command."""

    help: str
    metavar: str = ""
    kind: Any = str
    default: object = None
    panel: str = "The claim"


_WHO = (
    "Required: who saw these rows. nobody: they were held out. weights: the voters were fixed "
    "beforehand, and every candidate has a column. model: the voters were grown on them."
)
_METHOD = (
    f"The theorem, if it applies: {', '.join(METHODS)}. Default: binomial for nobody, out-of-bag "
    "for a bagged forest on its training rows, and otherwise sharp."
)
_FIT = "Fit new weights: boost runs AdaBoost over the voters, and bound minimises the bound."
_ROUNDS = f"Rounds of AdaBoost. Default: {DEFAULT_ROUNDS}."
_Count = int | None


class Declaration(TypedDict, total=False):
    seen_by: Annotated[str | None, Option(_WHO, "nobody|weights|model")]


class Bounding(TypedDict, total=False):
    delta: Annotated[
        Number, Option("The probability that the claim fails.", "δ", str, DEFAULT_DELTA)
    ]
    method: Annotated[str | None, Option(_METHOD, "NAME")]
    max_draws: Annotated[_Count, Option("Search only up to this N, at the same price.", "N", int)]
    draws: Annotated[_Count, Option("For averaging-fixed: the N chosen in advance.", "N", int)]


class Claiming(Declaration, Bounding, total=False):
    per_class: Annotated[bool, Option("Also bound each class, sharing δ.", "", bool, False)]
    interval: Annotated[bool, Option("Also bound from below, sharing δ.", "", bool, False)]


class Options(Claiming, total=False):
    fit_weights: Annotated[str | None, Option(_FIT, "boost|bound", panel="New weights")]
    rounds: Annotated[_Count, Option(_ROUNDS, "T", int, panel="New weights")]


def declared(options: Any) -> dict[str, Option]:
    hints = get_type_hints(options, include_extras=True)
    return {name: get_args(hint)[1] for name, hint in hints.items()}


_DEFAULTS = {name: option.default for name, option in declared(Options).items()}


def spelt_out(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Show a function's `**options` in its signature and its help, and refuse any others."""
    *own, rest = inspect.signature(function).parameters.values()
    options = declared(group := get_args(rest.annotation)[0])
    added = [
        inspect.Parameter(name, rest.KEYWORD_ONLY, default=options[name].default, annotation=hint)
        for name, hint in get_type_hints(group).items()
    ]
    signature = inspect.signature(function).replace(parameters=[*own, *added])

    @wraps(function)
    def call(*arguments: Arguments.args, **named: Arguments.kwargs) -> Result:
        for name in named.keys() - signature.parameters.keys():
            raise TypeError(f"{function.__name__}() got an unexpected keyword argument {name!r}")
        return function(*arguments, **named)

    lines = (f"{name}: {option.help}" for name, option in options.items())
    call.__doc__ = "\n".join([inspect.getdoc(function) or "", *lines])
    call.__signature__ = signature  # type: ignore[attr-defined]
    return call


def read_study(**options: Unpack[Options]) -> Study:
    given: dict[str, Any] = {**_DEFAULTS, **options}
    seen_by, fitting, delta = _read_seen_by(given["seen_by"]), given["fit_weights"], given["delta"]
    method = None if given["method"] is None else _read_method(given["method"])
    _check_fitting(fitting, given["rounds"], seen_by)
    safe_delta, stated_delta = Fraction(DELTA.read(delta)), as_printed(delta, "delta")
    if stated_delta > Fraction(_MAX_DELTA):
        raise InputError(
            f"delta must be at most {_MAX_DELTA} in a certificate, not {shown(delta)}; it is "
            f"{DELTA.meaning}"
        )
    counts: dict[str, Any] = {
        name: _count(given[name], name.replace("_", "-"))
        for name in ("max_draws", "draws", "rounds")
        if given[name] is not None
    }
    claims = bool(given["per_class"]), bool(given["interval"])
    study = Study(seen_by, stated_delta, safe_delta, method, *claims, fit_weights=fitting, **counts)
    rule = rule_for(study)
    if fitting == "bound" and rule is not SHARP:
        raise InputError(
            f"{option('fit_weights', 'bound')} minimises sharp, so it does not go with {rule.name}"
        )
    if study.draws is not None and declared_draws not in rule.conditions:
        raise InputError(
            f"{option('draws')} is only for averaging-fixed; limit {rule.name} with "
            f"{option('max_draws')}"
        )
    return study


def _read_seen_by(value: object) -> str:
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
