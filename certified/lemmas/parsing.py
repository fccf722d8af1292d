"""Mathematical text as sympy expressions, claims and domains. The text is never run as code.

Variables are plain `Symbol`s, and a Greek letter is the same variable as its name.
"""

import ast
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import sympy
from sympy import Expr, S, Symbol

from certified.core.exact.numbers import shown, to_fraction
from certified.errors import InputError
from certified.lemmas import vocabulary
from certified.lemmas.domain import Domain
from certified.lemmas.ranges import Relation, domain_from
from certified.lemmas.vocabulary import CONSTANTS, FUNCTIONS

_MOST_CHARACTERS, _MOST_DEPTH = 2000, 60
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?%?)"
    rf"|(?P<raised>[{_RAISED}]+)|(?P<name>[^\W\d{_RAISED}][^\W{_RAISED}]*)|\*\*|[<>=!]=|\S"
)
_SIGNS = {sign: sign for sign in ("+", "-", "*", "/", "**", "(", ")", ",", "<", "<=", ">", ">=")}
_SIGNS |= {"^": "**", "−": "-", "·": "*", "×": "*", "≤": "<=", "≥": ">=", "=": "==", "==": "=="}
_HINTS = {"|": "abs(x)", "!": "factorial(n)", "√": "sqrt(x)", "[": "( )", "{": "( )"}
_ALSO_VARIABLES = ("gamma", "xi", "kl")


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
    reader = _Reader(text)
    value = reader.value(reader.tree)
    return Formula(value, reader.hidden_by([value]))


def parse_claim(text: str) -> Claim:
    """A chain such as `x/(1+x) <= log(1+x) <= x`. `>` and `>=` are turned round."""
    reader = _Reader(text)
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


def plain_name(name: str) -> str:
    """`δ` as `delta`, and `lambda_` as `lambda`."""

    def spelled(letter: str) -> str:
        greek = re.match(r"GREEK (SMALL|CAPITAL) LETTER (\w+)$", unicodedata.name(letter, ""))
        if not greek:
            return letter
        word = greek[2].lower().replace("lamda", "lambda")
        return word if greek[1] == "SMALL" else word.title()

    return "".join(map(spelled, unicodedata.normalize("NFKC", name))).rstrip("_") or name


_KIND = re.compile(
    r"(?P<name>\w+)\s+(?:(?:in|∈|is|is an?)\s+)?(?:(?P<whole>integers?|whole|Z|ℤ)|reals?|R|ℝ)"
)
_INTERVAL = re.compile(r"(\w+)(?:\s+in|\s*∈)\s*([\[(])(.*)([\])])", re.DOTALL)
_DOTS = re.compile(r"(\w+)\s*=(.*?)\.\.(.*)", re.DOTALL)
_INFINITY = r"\s*(?:inf|infinity|oo|∞)\s*"


def _conditions(text: str) -> Iterator[str]:
    """`a, b >= 0, n integer` as `a >= 0`, `b >= 0` and `n integer`."""
    _check_length(text)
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
        return re.sub(rf"^[-−]{_INFINITY}<(?!=)|<\+?{_INFINITY}$", "", condition)
    below = (
        "" if re.fullmatch(rf"\s*([-−]{_INFINITY})?", low) else f"{low} <{'=' * ('[' in brackets)} "
    )
    above = (
        ""
        if re.fullmatch(rf"\s*(\+?{_INFINITY})?", high)
        else f" <{'=' * (']' in brackets)} {high}"
    )
    return below + name + above if below or above else f"{name} = {name}"


def _variable(text: str) -> Symbol:
    value = parse_expression(text).value
    if not isinstance(value, Symbol):
        raise InputError(f"{shown(text)} is not a variable")
    return value


def _check_length(text: str) -> None:
    if not isinstance(text, str):
        raise InputError(f"expected mathematics as text, not {shown(text)}")
    if len(text) > _MOST_CHARACTERS:
        raise InputError(f"{shown(text)} is longer than {_MOST_CHARACTERS:,} characters")


class _Reader:
    """Python's grammar sees only signs, and a stand-in for each number and name."""

    def __init__(self, text: str) -> None:
        _check_length(text)
        self.text, self.source = text, ""
        self.tokens: list[re.Match[str]] = []  # the one behind each character of the source
        self.variables: dict[Symbol, None] = {}
        self.demands: dict[Expr, None] = {}
        opened = []
        for token in _TOKEN.finditer(text):
            word = self._translated(token) + " "
            self.source += word
            self.tokens += [token] * len(word)
            if token[0] == "(":
                opened.append(token)
            elif token[0] == ")" and not (opened and opened.pop()):
                raise self._error("this bracket was never opened", token)
            if len(opened) > _MOST_DEPTH:
                raise self._error("the brackets are nested too deeply", token)
        if not self.tokens:
            raise InputError("expected a formula, but the text is empty")
        if opened:
            raise self._error("this bracket is never closed", opened[-1])
        try:
            self.tree = ast.parse(self.source, mode="eval").body
        except SyntaxError as error:
            token = self.tokens[min((error.offset or 0) - 1, len(self.tokens) - 1)]
            raise self._error(f"a term is missing next to {token[0]}", token) from None
        except (RecursionError, MemoryError):
            raise InputError(f"{shown(text)} is nested too deeply") from None

    def _translated(self, token: re.Match[str]) -> str:
        last = self.tokens[-1] if self.tokens else None
        if token.lastgroup == "raised":
            return "** _"
        if not token.lastgroup and token[0] not in _SIGNS:
            hint = f"; write {_HINTS[token[0]]}" if token[0] in _HINTS else ""
            raise self._error(f"{token[0]!r} has no meaning here{hint}", token)
        if last and (last.lastgroup or last[0] == ")") and (token.lastgroup or token[0] == "("):
            if last.lastgroup == "name" and last[0].lower() in FUNCTIONS and token[0] != "(":
                raise self._error(f"write {last[0]}(…), with brackets", last)
            if last.lastgroup != "name" or token[0] != "(":
                raise self._error(f"an operator such as * is missing before {token[0]}", token)
        return "_" if token.lastgroup else _SIGNS[token[0]]

    def _error(self, problem: str, token: re.Match[str]) -> InputError:
        return InputError(f"{problem}, at character {token.start() + 1} of {shown(self.text)}")

    def hidden_by(self, values: list[Expr]) -> tuple[Expr, ...]:
        kept = set().union(*map(vocabulary.demands_within, values))
        return tuple(demand for demand in self.demands if demand not in kept)

    def value(self, node: ast.expr, depth: int = 0) -> Expr:
        first = self.tokens[node.col_offset]
        if depth > 2 * _MOST_DEPTH:
            raise self._error("there are too many terms, or they are nested too deeply", first)
        match node:
            case ast.Name():
                return self._leaf(first)
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
                name, operands = type(sign).__name__, [operand]
            case ast.BinOp(left=left, op=sign_between, right=right):
                name, operands = type(sign_between).__name__, [left, right]
            case ast.Call(func=ast.Name(), args=operands, keywords=[]):
                name = self._function(first, len(operands))
            case ast.Compare():
                raise self._error("expected a value, not a relation", first)
            case _:
                raise self._error("expected one value; is a comma or a * out of place?", first)
        values = [self.value(operand, depth + 1) for operand in operands]
        try:
            return self._applied(name, values)
        except InputError as error:
            part = self.text[first.start() : self.tokens[(node.end_col_offset or 1) - 1].end()]
            raise self._error(f"{shown(part)} {error}", first) from None

    def _applied(self, name: str, values: list[Expr]) -> Expr:
        x, y = values[0], values[-1]
        if name in ("Pow", "Div"):
            demands = list(vocabulary.demands_of_power(*(values if name == "Pow" else (y, -S.One))))
        else:
            demands = vocabulary.demands_of_call(name, values)
        for demand in demands:
            if demand.free_symbols:
                self.demands[demand] = None
            else:
                vocabulary.check_constant(demand)
        value = _OPERATORS[name](x, y) if name in _OPERATORS else FUNCTIONS[name][0](*values)
        vocabulary.check_size(value)
        if value.has(S.ComplexInfinity, S.NaN, S.Infinity, S.NegativeInfinity, sympy.I):
            raise InputError("is not defined")
        for part in (value, *value.args):
            if isinstance(part, Expr) and not part.is_Atom and not part.free_symbols:
                vocabulary.check_constant(part)
        return value

    def _function(self, token: re.Match[str], count: int) -> str:
        name = plain_name(token[0]).lower()
        if name not in FUNCTIONS:
            known = ", ".join(sorted(FUNCTIONS))
            problem = self._error(f"{shown(token[0])} is not a known function", token)
            raise InputError(f"{problem}. For a product write *. The functions are {known}")
        wanted = FUNCTIONS[name][1]
        if count < 2 if wanted is None else count != wanted:
            takes = f"{wanted or 'at least 2'} argument{'s' * (wanted != 1)}"
            raise self._error(f"{name} takes {takes}, not {count}", token)
        return name

    def _leaf(self, token: re.Match[str]) -> Expr:
        if token.lastgroup != "name":
            digits = unicodedata.normalize("NFKC", token[0])
            place = f"the number at character {token.start() + 1} of {shown(self.text)}"
            number = sympy.Rational(to_fraction(digits.removesuffix("%"), place))
            return number / 100 if digits.endswith("%") else number
        name = plain_name(token[0])
        if name in CONSTANTS:
            return CONSTANTS[name]
        if name in FUNCTIONS and name not in _ALSO_VARIABLES:
            raise self._error(f"write {name}(…), with brackets", token)
        if re.fullmatch(_INFINITY, name) or name == "nan" or not name.isidentifier():
            raise self._error(f"{shown(token[0])} is not a real number or a variable", token)
        self.variables[Symbol(name)] = None
        return Symbol(name)


_OPERATORS: dict[str, Callable[[Expr, Expr], Expr]] = {
    "Add": lambda x, y: x + y,
    "Sub": lambda x, y: x - y,
    "Mult": lambda x, y: x * y,
    "Div": lambda x, y: x / y,
    "Pow": vocabulary.power,
    "USub": lambda x, _: -x,
    "UAdd": lambda x, _: x,
}
