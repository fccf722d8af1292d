"""A claim in one line, such as `recall where site = north >= 90%`, as the table that it stands for.

claim:     [gap in] METRIC [(COLUMN [, LOW..HIGH])] clause...
clause:    >= NUMBER | <= NUMBER | by COLUMN | versus COLUMN | at prevalence NUMBER
           | where COLUMN = VALUE [or VALUE]... [and COLUMN = VALUE [or VALUE]...]...
"""

import re
from typing import Any, NoReturn

from certified.core.exact.numbers import shown
from certified.errors import InputError

_TOKEN = re.compile(r"""\s*("[^"]*"|'[^']*'|[<>=!]=?|[≥≤(),%]|[^\s"'<>=!≥≤(),%]+|\S)""")
_WORD = re.compile(r"""("|')(.*)\1|([^"'<>=!≥≤(),%]+)""", re.DOTALL)
_GOALS = {">=": "at_least", "≥": "at_least", "<=": "at_most", "≤": "at_most"}
_EXAMPLES = "such as 'recall >= 0.9', 'error by site <= 5%' or 'mean(latency, 0..10) <= 2'"


class _Tokens:
    def __init__(self, text: str, place: str) -> None:
        self.left, self._place = _TOKEN.findall(text.rstrip())[::-1], place

    def take(self, *choices: str) -> str | None:
        return self.left.pop().lower() if self.left and self.left[-1].lower() in choices else None

    def need(self, *choices: str) -> str:
        return self.take(*choices) or self.fail(" or ".join(choices))

    def word(self, what: str) -> str:
        if not (match := self.left and _WORD.fullmatch(self.left[-1])):
            self.fail(what)
        self.left.pop()
        return match[3] or match[2]

    def number(self) -> str:
        return self.word("a number") + (self.take("%") or "")

    def fail(self, expected: str) -> NoReturn:
        found = f"has {shown(self.left[-1])}" if self.left else "ends"
        raise InputError(
            f"{self._place} {found} where {expected} should be. Write a claim {_EXAMPLES}, with "
            "quotes around a name that holds a space"
        )


def claim_table(text: str, place: str) -> dict[str, Any]:
    tokens, claim = _Tokens(text, place), dict[str, Any]()
    if tokens.take("gap"):
        claim["gap"] = bool(tokens.need("in"))
    claim["metric"] = tokens.word("a metric")
    if tokens.take("("):
        claim["column"] = tokens.word("a column")
        if tokens.take(","):
            claim["range"] = tokens.word("a range such as 0..10").split("..")
        tokens.need(")")
    while tokens.left:
        key, value = _clause(tokens, place)
        if key in claim:
            raise InputError(f"{place} gives {key} twice")
        claim[key] = value
    return claim


def where_table(text: str, place: str) -> dict[str, list[str]]:
    tokens = _Tokens(text, place)
    conditions = _conditions(tokens, place)
    return tokens.fail("and, or the end,") if tokens.left else conditions


def _clause(tokens: _Tokens, place: str) -> tuple[str, object]:
    match tokens.need(*_GOALS, "where", "by", "versus", "at"):
        case "where":
            return "where", _conditions(tokens, place)
        case "by" | "versus" as key:
            return key, tokens.word("a column")
        case "at":
            return tokens.need("prevalence"), tokens.number()
        case relation:
            return _GOALS[relation], tokens.number()


def _conditions(tokens: _Tokens, place: str) -> dict[str, list[str]]:
    conditions: dict[str, list[str]] = {}
    while not conditions or tokens.take("and"):
        if (column := tokens.word("a column")) in conditions:
            raise InputError(f"{place} names {shown(column)} twice; join its values with or")
        tokens.need("=", "==")
        conditions[column] = [tokens.word("a value")]
        while tokens.take("or"):
            conditions[column].append(tokens.word("a value"))
    return conditions
