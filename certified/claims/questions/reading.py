"""A study's file or dict, checked key by key, and its normal form."""

import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import fields as dataclass_fields
from dataclasses import is_dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

from certified.claims.questions import short_form, values
from certified.claims.questions.conditions import check_question, check_study
from certified.claims.questions.metrics import METRICS
from certified.claims.questions.parts import Candidates, Columns, Question
from certified.claims.questions.values import list_of, name, number, one_of, pairs_of, text
from certified.core.exact.numbers import shown
from certified.core.exact.rounding import exact_text
from certified.core.theorems.inputs import DEFAULT_DELTA
from certified.data.readers.source import Source
from certified.data.readers.text import Text
from certified.errors import AssumptionError, InputError
from certified.system.caller import option

MAX_GROUPS = 1000
_MAX_CLAIMS, _MAX_CANDIDATES, _MAX_CHARACTERS = 1000, 10_000, 2**20
_TABLES = ("about", "where", "costs")
_SEEN_BY = (
    "Choose one:\n  nobody     these rows played no part in making or choosing the model\n"
    "  selection  they only choose among [candidates] that were fixed beforehand"
)


def _seen_by(value: object, place: str) -> str:
    if value in ("weights", "model"):
        raise AssumptionError(
            f"{place} cannot be {value}: on rows that trained a model only its overall error can "
            f"be certified, and without a study. {_SEEN_BY}"
        )
    return one_of("nobody", "selection")(value, place)


def _where(value: object, place: str) -> tuple[tuple[str, tuple[str, ...]], ...] | None:
    def names(given: object, place: str) -> tuple[str, ...]:
        listed = given if isinstance(given, list | tuple) else [given]
        return tuple(sorted(list_of(name, MAX_GROUPS)(listed, place)))

    table = short_form.where_table(value, place) if isinstance(value, str) else value
    return pairs_of(text, names)(table, place) or None


def _range(value: object, place: str) -> tuple[Fraction, ...]:
    ends = list_of(number, _MAX_CLAIMS, distinct=False)(value, place)
    if len(ends) != 2 or ends[0] >= ends[1]:
        raise InputError(f"{place} must be two numbers, the least value and then the greatest")
    return ends


_CLAIM: dict[str, values.Reader[Any]] = {
    "metric": one_of(*METRICS),
    "name": text,
    "at_least": number,
    "at_most": number,
    "side": one_of("lower", "upper", "both"),
    "where": _where,
    "by": text,
    "groups": list_of(name, MAX_GROUPS),
    "gap": values.switch,
    "versus": text,
    "share": values.positive,
    "column": text,
    "range": _range,
    "costs": pairs_of(name, pairs_of(name, number)),
    "prevalence": values.probability,
}
_COLUMNS: dict[str, values.Reader[Any]] = {
    **{field.name: text for field in dataclass_fields(Columns)},
    "positive": name,
    "threshold": number,
}
_CANDIDATES: dict[str, values.Reader[Any]] = {
    "thresholds": list_of(number, _MAX_CANDIDATES),
    "predictions": list_of(text, _MAX_CANDIDATES),
    "prior": list_of(values.positive, _MAX_CANDIDATES, distinct=False),
}
_SETTINGS: dict[str, values.Reader[Any]] = {
    "seen_by": _seen_by,
    "delta": values.probability,
    "control": one_of("all-bounds", "all-goals"),
    "attempts": values.count,
    "method": one_of("gaffke", "chernoff"),
}
_STUDY: dict[str, values.Reader[Any]] = {
    **_SETTINGS,
    "about": pairs_of(text, values.free_text),
    "columns": lambda given, place: Columns(**values.fields(given, _COLUMNS, place, _SETTINGS)),
    "candidates": lambda given, at: Candidates(**values.fields(given, _CANDIDATES, at, _SETTINGS)),
    "claims": list_of(lambda claim, place: claim, _MAX_CLAIMS, distinct=False),
}


def file_table(path: str | os.PathLike[str]) -> dict[str, Any]:
    source = Source(path)
    if source.format != "text":
        raise InputError(f"{source.name} is not a study, which is a TOML file")
    content = Text(source, None).whole(_MAX_CHARACTERS, "characters in a study")
    try:
        return tomllib.loads(content, parse_float=Decimal)
    except (ValueError, RecursionError) as error:
        hint = '. A percentage needs quotes: "90%"' * bool(re.search(r"=\s*[0-9.]+\s*%", content))
        hint += '. Use straight quotes: "' * bool(re.search(r"=\s*[“‘„]", content))
        hint += ". Start each claim with [[claims]]" * bool(re.search(r"(?m)^\[claims\]", content))
        raise InputError(f"{source.name} is not a study in TOML: {error}{hint}") from None


def study_fields(table: object, place: str) -> dict[str, Any]:
    """The fields of a `Study`."""
    found = values.fields(table, _STUDY, place)
    if "seen_by" not in found:
        raise InputError(
            f"{place} needs seen_by or, without a file, {option('seen_by', 'nobody')}: the theorem "
            f"depends on who saw these rows, which only you know. {_SEEN_BY}"
        )
    if "claims" not in found:
        raise InputError(f"{place} has no [[claims]]")
    columns, questions = found.get("columns", Columns()), list[Question]()
    for at, claim in enumerate(found.pop("claims"), 1):
        label = claim.get("name", claim.get("metric")) if isinstance(claim, Mapping) else claim
        within = f"{place}, claim {at}" + ("" if label is None else f" ({shown(label)})")
        question = question_of(claim, within)
        if question in questions:
            raise InputError(f"{within} repeats claim {questions.index(question) + 1}")
        check_question(question, columns, found, within)
        questions.append(question)
    delta = found.setdefault("delta", Fraction(DEFAULT_DELTA))
    check_study(found, columns, questions[0], place)
    method = found.pop("method", "gaffke")
    return found | {
        "safe_delta": delta,
        "method": None if method == "gaffke" else method,
        "questions": tuple(questions),
    }


def question_of(claim: object, place: str) -> Question:
    table = short_form.claim_table(claim, place) if isinstance(claim, str) else claim
    found = values.fields(table, _CLAIM, place, _SETTINGS)
    if "metric" not in found:
        raise InputError(f"{place} needs a metric: one of {', '.join(METRICS)}")
    goals = [side for side, key in (("lower", "at_least"), ("upper", "at_most")) if key in found]
    found.setdefault("name", found["metric"])
    found.setdefault("side", goals[0] if len(goals) == 1 else "both")
    if found["metric"] == "mean":
        found.setdefault("range", (Fraction(0), Fraction(1)))
    return Question(**found)


def normal_form(value: Any, key: str = "") -> Any:
    """Ready for JSON, and for `study_fields` again."""
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclass_fields(value)}
    if isinstance(value, dict):
        return {k: normal_form(item, k) for k, item in value.items() if item not in (None, ())}
    if isinstance(value, tuple) and key in _TABLES:
        return {k: normal_form(item, key if key == "costs" else "") for k, item in value}
    if isinstance(value, tuple):
        return list(map(normal_form, value))
    return exact_text(value) if isinstance(value, Fraction) else value
