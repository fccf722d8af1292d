"""Mathematical text as sympy expressions, claims and domains. The text is never run as code.

Variables are plain `Symbol`s, and a Greek letter is the same variable as its name.
"""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import sympy
from sympy import Expr, Symbol

from certified.core.exact.numbers import shown
from certified.errors import InputError
from certified.lemmas.domain import Domain
from certified.lemmas.ranges import Relation, domain_from
from certified.lemmas.reader import INFINITY, Reader, check_length


@dataclass(frozen=True)
class Formula:
    """sympy writes x/x as 1. The text is defined only where `value` and all of `hidden` are."""

    value: Expr
    hidden: tuple[Expr, ...] = ()

    @property
    def variables(self) -> list[Symbol]:
        return sorted(sympy.Tuple(self.value, *self.hidden).free_symbols, key=str)


@dataclass(frozen=True)
class Claim:
    """The text is true where all its `relations` are true and all of `hidden` are defined."""

    relations: tuple[Relation, ...]
    hidden: tuple[Expr, ...]
    variables: tuple[Symbol, ...]


def parse_expression(text: str) -> Formula:
    """Such as `risk + sqrt(ln(1/δ) / (2*n))`. A decimal is exact."""
    reader = Reader(text)
    value = reader.value(reader.tree)
    return Formula(value, reader.hidden_by([value]))


def parse_claim(text: str) -> Claim:
    """A chain such as `x/(1+x) <= log(1+x) <= x`. `>` and `>=` are turned round."""
    reader = Reader(text)
    if not isinstance(reader.tree, ast.Compare):
        raise InputError(f"{shown(text)} needs one of <, <=, =, >= and >, outside any brackets")
    sides = [reader.value(side) for side in (reader.tree.left, *reader.tree.comparators)]
    relations = []
    for (left, right), sign in zip(pairwise(sides), reader.tree.ops, strict=True):
        ends = (right, left) if isinstance(sign, ast.Gt | ast.GtE) else (left, right)
        strict, equal = isinstance(sign, ast.Lt | ast.Gt), isinstance(sign, ast.Eq)
        relations.append(Relation(ends[0], "<" if strict else "=" if equal else "<=", ends[1]))
    return Claim(tuple(relations), reader.hidden_by(sides), tuple(reader.variables))


def parse_domain(
    conditions: Iterable[str], variables: Iterable[Symbol] = (), last: Symbol | None = None
) -> Domain:
    """The points that meet all `conditions`. Any other of `variables` is any real number.

    Such as `x > -1`, `0 <= q <= p < 1`, `a, b >= 0`, `p in (0, 1]`, `n integer`, `delta=5%` and
    `n=2..1e6`. One text may hold several, with commas or `and` between them. If it can be, `last`
    is the variable on which no other's range depends.
    """
    relations: list[Relation] = []
    named, whole = [], set()
    for condition in (part for text in conditions for part in _conditions(text)):
        if kind := _KIND.fullmatch(condition):
            named.append(_variable(kind["name"]))
            whole |= {named[-1]} if kind["whole"] else set()
            continue
        claim = parse_claim(_as_chain(condition))
        if claim.hidden or not claim.variables:
            raise InputError(f"write the condition {shown(condition)} as a bound on a variable")
        relations += claim.relations
        named += claim.variables
    ordered = sorted(dict.fromkeys([*named, *variables]), key=lambda x: x == last)
    return domain_from(relations, ordered, whole)


_KIND = re.compile(
    r"(?P<name>\w+)\s+(?:(?:in|∈|is|is an?)\s+)?(?:(?P<whole>integers?|whole|Z|ℤ)|reals?|R|ℝ)"
)
_INTERVAL = re.compile(r"(\w+)(?:\s+in|\s*∈)\s*([\[(])(.*)([\])])", re.DOTALL)
_DOTS = re.compile(r"(\w+)\s*=(.*?)\.\.(.*)", re.DOTALL)
# In papers, 0 <= p, q <= 1 puts both variables between both ends.
_SHARED_ENDS = re.compile(
    r"(?:^|[,;]|\band\b)[^,;<>=≤≥]+(?:(?P<up>[<≤])|[>≥])=?\s*(?P<first>[^\W\d]\w*)\s*"
    r"(?:,\s*(?P<last>[^\W\d]\w*)\s*)+(?(up)[<≤]|[>≥])"
)


def _conditions(text: str) -> Iterator[str]:
    """`a, b >= 0, n integer` as `a >= 0`, `b >= 0` and `n integer`."""
    check_length(text)
    if "..." in text:
        raise InputError(f"write a range with two dots, as in n=0..10, and not {shown(text)}")
    if (shared := _SHARED_ENDS.search(text)) and shared["first"] != shared["last"]:
        raise InputError(
            f"{shown(text)} can be read in two ways. Give each variable its own range, as in "
            "0 <= p <= 1, 0 <= q <= 1, or write `and` between separate conditions"
        )
    waiting: list[str] = []
    for part in _split(re.sub(r";|\band\b", ",", text)):
        if re.fullmatch(r"\w+", part):
            waiting.append(part)
            continue
        first = re.match(r"[^\W\d]\w*(?=\s*[<>=≤≥∈]|\s+\w)", part)
        if waiting and not first:
            break
        yield from (name + part[first.end() :] for name in waiting if first)
        yield part
        waiting = []
    if waiting:
        raise InputError(f"{shown(text)} gives no condition on {waiting[0]}, such as 0 < x <= 1")


def _split(text: str) -> list[str]:
    """At the commas outside brackets."""
    parts, depth = [""], 0
    for letter in text:
        depth += (letter in "([") - (letter in ")]")
        if letter == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += letter
    return [part.strip() for part in parts]


def _as_chain(condition: str) -> str:
    if dots := _DOTS.fullmatch(condition):
        (name, low, high), brackets = dots.groups(), "[]"
    elif (span := _INTERVAL.fullmatch(condition)) and len(ends := _split(span[3])) == 2:
        name, (low, high), brackets = span[1], ends, span[2] + span[4]
    else:
        return re.sub(rf"^[-−]{INFINITY}<(?!=)|<\+?{INFINITY}$", "", condition)
    below = (
        "" if re.fullmatch(rf"\s*([-−]{INFINITY})?", low) else f"{low} <{'=' * ('[' in brackets)} "
    )
    above = (
        "" if re.fullmatch(rf"\s*(\+?{INFINITY})?", high) else f" <{'=' * (']' in brackets)} {high}"
    )
    return below + name + above if below or above else f"{name} = {name}"


def _variable(text: str) -> Symbol:
    value = parse_expression(text).value
    if not isinstance(value, Symbol):
        raise InputError(f"{shown(text)} is not a variable")
    return value
