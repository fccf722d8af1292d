"""What is expected of the rows, matched to a study's claims, and the denominators that follow."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeVar

from certified.claims.questions import metrics, values
from certified.claims.questions.metrics import metric_of
from certified.claims.questions.parts import Question
from certified.claims.questions.reading import MAX_GROUPS
from certified.claims.shares import rule_of
from certified.claims.study import Study
from certified.claims.wording import printable
from certified.core.exact.numbers import Number, shown, to_integer
from certified.errors import InputError
from certified.system.caller import option, worded

Value = TypeVar("Value")
# By a claim's name, metric or number. A bare value has the key "".
ByClaim = Mapping[str, Number] | Mapping[int, Number] | Mapping[str | int, Number] | Number | None

# The metrics that give a class's recall, and whether they are 1 less it.
_OF_CLASS = {
    "recall": (metrics.POSITIVE, False),
    "sensitivity": (metrics.POSITIVE, False),
    "false-negative-rate": (metrics.POSITIVE, True),
    "specificity": (metrics.NEGATIVE, False),
    "false-positive-rate": (metrics.NEGATIVE, True),
}


@dataclass(frozen=True)
class Given:
    """The tables are by a claim's number, from 1. `recalls` is by class, on all rows."""

    expected: dict[int, Fraction]
    fraction: dict[int, Fraction]
    groups: dict[int, int]
    sd: dict[int, Fraction]
    disagreement: dict[int, Fraction]
    recalls: dict[str, Fraction]
    prevalence: Fraction | None
    classes: int | None


def flag(name: str, key: object, value: str) -> str:
    """What to add, as the caller would type it."""
    return worded(command=f"--{name} {key}={value}", python=f"{name}={{{key!r}: {value}}}")


def recall_flag(study: Study, part: str) -> str:
    """By a name that will not be taken for a claim on a subset, a gap or a difference."""
    overall = {q.metric for q in study.questions if q.is_of_all_rows}
    taken = {name for q in study.questions for name in (q.name, q.metric)} - overall
    keys = [key for key, (of, _) in _OF_CLASS.items() if of == part]
    return flag("expected", min(keys, key=taken.__contains__), "RATE")


def called(number: int, question: Question) -> str:
    return f"claim {number} ({printable(question.name)})"


def is_proved(study: Study, question: Question) -> bool:
    """Whether it is one binomial rate in each group."""
    single = metric_of(question, study.columns.unit).among.names == (None,)
    return single and rule_of(study, question) == "binomial" and not question.gap


def read_given(study: Study, prevalence: object, classes: object, **tables: ByClaim) -> Given:
    def read(
        name: str, reader: values.Reader[Value], fits: Callable[[Question], object], what: str
    ) -> dict[int, Value]:
        return _assigned(study, name, _table(tables[name]), reader, fits, what)

    def has_spread(question: Question) -> bool:
        means = rule_of(study, question) in ("gaffke", "chernoff")
        return means or bool(question.gap and question.metric != "auc")

    # The recall of a class may be needed although it is not claimed.
    named = {name for question in study.questions for name in (question.name, question.metric)}
    expected = _table(tables["expected"])
    extra = {key: expected.pop(key) for key in _OF_CLASS if key in expected and key not in named}
    rates = [(key, _rate(x, f"{option('expected')} for {key}")) for key, x in extra.items()]
    found = _assigned(study, "expected", expected, values.number, lambda _: True, "a goal")
    for number, question in enumerate(study.questions, 1):
        if number in found and question.metric in _OF_CLASS and question.is_of_all_rows:
            place = f"{option('expected')} for {called(number, question)}"
            rates.append((question.metric, _rate(found[number], place)))
    recalls: dict[str, Fraction] = {}
    for key, rate in rates:
        part, mirrored = _OF_CLASS[key]
        recall = 1 - rate if mirrored else rate
        if recalls.setdefault(part, recall) != recall:
            raise InputError(f"{option('expected')} for {key} contradicts another on {part} rows")
    return Given(
        found,
        read("fraction", _fraction, lambda q: not is_of_all(study, q), "a goal on only some rows"),
        read("groups", _several, lambda q: q.by and not q.groups, "a goal with unlisted groups"),
        read("sd", _spread, has_spread, "a goal on a mean, a gap, versus or units"),
        read(
            "disagreement",
            _rate,
            lambda q: q.versus and metric_of(q, None).is_rate,
            "a goal on a rate with versus",
        ),
        recalls,
        None if prevalence is None else values.probability(prevalence, option("prevalence")),
        None if classes is None else _several(classes, option("classes"), 2),
    )


def _table(given: ByClaim) -> dict[str, object]:
    if isinstance(given, Mapping):
        return {str(key).strip(): value for key, value in given.items()}
    return {} if given is None else {"": given}


def _assigned(
    study: Study,
    name: str,
    table: Mapping[str, object],
    read: values.Reader[Value],
    fits: Callable[[Question], object],
    what: str,
) -> dict[int, Value]:
    """The key that names fewer claims prevails."""
    claims = dict(enumerate(study.questions, 1))
    found, reach = dict[int, Value](), dict[int, int]()
    for key, value in table.items():
        place = option(name) + f" for {shown(key)}" * bool(key)
        named = {n: q for n, q in _named(claims, key, name).items() if fits(q)}
        if not named:
            raise InputError(f"{place} does not apply: it is for {what}")
        if len(named) > 1 and not (name == "groups" and len({q.by for q in named.values()}) == 1):
            named = _alike(named, key, name)
        for number in named:
            if reach.get(number) == len(named):
                raise InputError(f"{option(name)} names {called(number, claims[number])} twice")
            if len(named) < reach.get(number, len(claims) + 1):
                found[number], reach[number] = read(value, place), len(named)
    return found


def _named(claims: Mapping[int, Question], key: str, name: str) -> dict[int, Question]:
    def keys(number: int, question: Question) -> list[str]:
        column = [question.by] if question.by and name == "groups" else []
        return [question.name, question.metric, *column, str(number)]

    if not key:
        return {n: q for n, q in claims.items() if q.goals}
    if named := {n: q for n, q in claims.items() if key in keys(n, q)}:
        return named
    known = dict.fromkeys(printable(each) for n, q in claims.items() for each in keys(n, q))
    raise InputError(f"{option(name)}: no claim is called {shown(key)}{values.nearest(key, known)}")


def _alike(named: dict[int, Question], key: str, name: str) -> dict[int, Question]:
    """A rate is no value for a difference or a gap, and no two claims need count the same rows."""
    goals = {n: q for n, q in named.items() if q.goals}
    if key and name == "expected":
        kinds = {n: (q.gap, q.versus, q.prevalence, q.column, q.costs) for n, q in named.items()}
        if plain := {n: q for n, q in named.items() if not any(kinds[n])}:
            return plain
        if len(set(kinds.values())) == 1:
            return named
    if len(goals) <= 1:
        return goals
    listed = ", ".join(called(n, q) for n, q in goals.items())
    raise InputError(
        f"{option(name)} could be for any of {listed}; say which, as in "
        f"{flag(name, min(goals), 'VALUE')}"
    )


def _rate(value: object, place: str) -> Fraction:
    if not 0 <= (rate := values.number(value, place)) <= 1:
        raise InputError(f"{place} must be from 0 to 1, or a percentage such as 90%")
    return rate


def _fraction(value: object, place: str) -> Fraction:
    return _rate(values.positive(value, place), place)


def _spread(value: object, place: str) -> Fraction:
    if (sd := values.number(value, place)) < 0:
        raise InputError(f"{place} must be at least 0, not {shown(value)}")
    return sd


def _several(value: object, place: str, least: int = 1) -> int:
    if not least <= (count := to_integer(value, place)) <= MAX_GROUPS:
        raise InputError(f"{place} must be from {least} to {MAX_GROUPS:,}, not {shown(value)}")
    return count


def is_of_all(study: Study, question: Question) -> bool:
    """Whether every row counts, so that the denominator is not random."""
    among = metric_of(question, study.columns.unit).among
    return among is metrics.ALL and not (question.where or question.by)
