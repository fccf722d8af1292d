"""The options of a study, declared once for Python and the command, and read into a `Study`."""

import inspect
import logging
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import partial, wraps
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

from certified.claims.questions.parts import MAX_DELTA
from certified.claims.rules import METHODS, RULES
from certified.claims.rules.choice import rule_for
from certified.claims.rules.margin import declared_draws
from certified.claims.rules.sharp import SHARP
from certified.claims.study import DEFAULT_ROUNDS, MAX_DRAWS, Study
from certified.core.exact.numbers import Number, as_printed, shown, to_integer
from certified.core.theorems.inputs import DEFAULT_DELTA, DELTA
from certified.core.theorems.theorem import VOTE_ERROR
from certified.errors import AssumptionError, InputError
from certified.system.caller import is_command, option
from certified.system.files import PathLike

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
StudyLike = Study | PathLike | Mapping[str, Any]

SEEN_BY = {
    "nobody": "neither the voters nor their weights used these rows, even for tuning or selection",
    "selection": "they only chose a booster's number of rounds, or one of several fitted models",
    "weights": "the candidate voters were fixed beforehand; only their weights used these rows",
    "model": "the voters themselves were grown on these rows",
}


class Option(NamedTuple):
    """`kind`, `metavar`, `panel` and `flag` are for the command."""

    help: str
    metavar: str = ""
    kind: Any = str
    default: object = None
    panel: str = "The claim"
    flag: str = ""


_WHO = (
    "Required: who saw these rows. nobody: they were held out. selection: they only stopped a "
    "booster, or chose among models. weights: the voters were fixed beforehand, and every "
    "candidate has a column. model: the voters were grown on them. A study says this itself."
)
_METHOD = (
    f"The theorem, if it applies: {', '.join(METHODS)}. Default: binomial for nobody, out-of-bag "
    "for a bagged forest on its training rows, and otherwise sharp. In a study, chernoff replaces "
    "gaffke."
)
_FIT = "Fit new weights: boost runs AdaBoost over the voters, and bound minimises the bound."
_ROUNDS = f"Rounds of AdaBoost. Default: {DEFAULT_ROUNDS}."
_CLAIMS = (
    "In place of a study: a claim such as 'recall >= 0.9', 'error by site' or 'mean(correct)'. "
    "There may be several."
)
_Count = int | None


class Declaration(TypedDict, total=False):
    seen_by: Annotated[str | None, Option(_WHO, "nobody|selection|weights|model")]


class Failing(TypedDict, total=False):
    delta: Annotated[
        Number, Option("The probability that the claim fails.", "δ", str, DEFAULT_DELTA)
    ]


class Bounding(Failing, total=False):
    method: Annotated[str | None, Option(_METHOD, "NAME")]
    max_draws: Annotated[_Count, Option("Search only up to this N, at the same price.", "N", int)]
    draws: Annotated[_Count, Option("For averaging-fixed: the N chosen in advance.", "N", int)]


class Claiming(Declaration, Bounding, total=False):
    per_class: Annotated[bool, Option("Also bound each class, sharing δ.", "", bool, False)]
    interval: Annotated[bool, Option("Also bound from below, sharing δ.", "", bool, False)]


class Options(Claiming, total=False):
    fit_weights: Annotated[str | None, Option(_FIT, "boost|bound", panel="New weights")]
    rounds: Annotated[_Count, Option(_ROUNDS, "T", int, panel="New weights")]


_naming = partial(Option, metavar="COLUMN", panel="A study")
_Column = str | None


class Naming(TypedDict, total=False):
    """A study's `[columns]`."""

    label: Annotated[_Column, _naming("The column of true classes. Default: label.")]
    positive: Annotated[
        object, _naming("The positive class. Default: 1, if the other is 0.", metavar="CLASS")
    ]
    prediction: Annotated[_Column, _naming("The column of predicted classes. Default: prediction.")]
    score: Annotated[_Column, _naming("The column of scores or probabilities. Default: score.")]
    threshold: Annotated[
        Number | None, _naming("A score of at least this predicts the positive class.", metavar="T")
    ]
    id: Annotated[_Column, _naming("Names each row once, and joins a second file to it.")]
    unit: Annotated[_Column, _naming("Rows that share it, as a patient's do, may be dependent.")]


class Asking(Naming, total=False):
    study: Annotated[
        StudyLike | None, _naming("The study: what is to be claimed.", metavar="FILE.toml")
    ]
    claims: Annotated[
        Sequence[str | Mapping[str, Any]] | None,
        _naming(_CLAIMS, metavar="CLAIM", kind=list[str], flag="--claim"),
    ]


class Summarising(Declaration, Failing, Asking, total=False):
    """All that a study of metrics needs."""


class Everything(Options, Asking, total=False):
    """For either kind of study."""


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


def asks_questions(options: Mapping[str, Any]) -> bool:
    """Whether the options make a study of metrics. A label's column alone does not."""
    return any(options.get(name) is not None for name in Asking.__annotations__ if name != "label")


def read_study(**options: Unpack[Everything]) -> Study:
    given: dict[str, Any] = {**_DEFAULTS, **options}
    seen_by, fitting = _read_seen_by(given["seen_by"]), given["fit_weights"]
    method = None if given["method"] is None else _read_method(given["method"])
    _check_fitting(fitting, given["rounds"], seen_by)
    deltas = read_delta(given["delta"])
    counts: dict[str, Any] = {
        name: _count(given[name], name.replace("_", "-"))
        for name in ("max_draws", "draws", "rounds")
        if given[name] is not None
    }
    claims = bool(given["per_class"]), bool(given["interval"])
    study = Study(seen_by, *deltas, method, *claims, fit_weights=fitting, **counts)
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


def read_delta(delta: Number) -> tuple[Fraction, Fraction]:
    """As it is stated, and its smaller reading."""
    safe, stated = Fraction(DELTA.read(delta)), as_printed(delta, "delta")
    if stated > Fraction(MAX_DELTA):
        raise InputError(
            f"delta must be at most {MAX_DELTA} in a certificate, not {shown(delta)}; it is "
            f"{DELTA.meaning}"
        )
    return stated, safe


def read_workflow(options: Mapping[str, Any], asked: str, *seen_by: str) -> Study:
    """For the workflow that the option `asked` names, which allows these declarations."""
    given = {name: x for name, x in options.items() if x is not None and x is not False}
    for name in sorted(given.keys() - {"seen_by", "delta"}):
        raise InputError(
            f"{asked} gives one upper bound, on all rows, and does not go with "
            f"{option('claim' if name == 'claims' and is_command.get() else name)}"
        )
    if (declared := given.get("seen_by")) not in seen_by:
        choices = " or ".join(option("seen_by", choice) for choice in seen_by)
        raise InputError(f"{asked} needs {choices}" + f", not {shown(declared)}" * bool(declared))
    return Study(str(declared), *read_delta(given.get("delta", DEFAULT_DELTA)))


def read_questions(options: Mapping[str, Any]) -> Study:
    """A study of metrics: by default, of the error. Only columns may replace a given one's."""
    given = {name: x for name, x in options.items() if x is not None and x is not False}
    columns = {name: given.pop(name) for name in Naming.__annotations__ if name in given}
    source, claims = given.pop("study", None), given.pop("claims", None)
    for name in given.keys() - {"seen_by", "delta", "method"}:
        raise InputError(
            f"{option(name)} is for the true error of a vote, and does not go with a study's "
            "claims or columns. There a claim has two sides unless it has a goal, and "
            "'error by label' bounds each class"
        )
    if source is None:
        listed = [claims] if isinstance(claims, str | Mapping) else claims
        asked = [{"metric": "error", "side": "upper"}] if listed is None else listed
        return Study.load(given | {"columns": columns, "claims": asked})
    if claims is not None:
        raise InputError("give either a study or claims: a study lists all of its own")
    study = source if isinstance(source, Study) else Study.load(source)
    table = study.to_dict()
    for name, value in given.items():
        if Study.load(table | {name: value}) != study:
            raise InputError(
                f"{option(name)} differs from the study's {table.get(name, 'own')}; leave it out"
            )
    renamed = Study.load(table | {"columns": table["columns"] | columns})
    if renamed != study and not isinstance(source, Mapping):
        logging.getLogger("certified").warning(
            "note: the columns given change the study, so its digest is no longer %s", study.digest
        )
    return renamed


def _read_seen_by(value: object) -> str:
    if isinstance(value, str) and value == "selection":
        raise InputError(
            f"selection needs a fitted model, or {option('study')} with a list of [candidates]"
        )
    if isinstance(value, str) and value in SEEN_BY:
        return value
    choices = "".join(f"\n  {name:9} {meaning}" for name, meaning in SEEN_BY.items())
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
