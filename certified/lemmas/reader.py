"""Text as a tree of Python's grammar, and the few kinds of node that have a value."""

import ast
import keyword
import re
import unicodedata
from collections.abc import Callable

import sympy
from sympy import Expr, S, Symbol

from certified.core.exact.numbers import shown, to_fraction
from certified.errors import InputError
from certified.lemmas import vocabulary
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
INFINITY = r"\s*(?:inf|infinity|oo|∞)\s*"


def plain_name(name: str) -> str:
    """`δ` as `delta`, and `lambda_` as `lambda`."""

    def spelled(letter: str) -> str:
        greek = re.match(r"GREEK (SMALL|CAPITAL) LETTER (\w+)$", unicodedata.name(letter, ""))
        if not greek:
            return letter
        word = greek[2].lower().replace("lamda", "lambda")
        return word if greek[1] == "SMALL" else word.title()

    plain = "".join(map(spelled, unicodedata.normalize("NFKC", name)))
    return plain[:-1] if plain.endswith("_") and keyword.iskeyword(plain[:-1]) else plain


def check_length(text: str) -> None:
    if not isinstance(text, str):
        raise InputError(f"expected mathematics as text, not {shown(text)}")
    if len(text) > _MOST_CHARACTERS:
        raise InputError(f"{shown(text)} is longer than {_MOST_CHARACTERS:,} characters")


class Reader:
    """Python's grammar sees only signs, and a stand-in for each number and name."""

    def __init__(self, text: str) -> None:
        check_length(text)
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
        is_raised = any(unicodedata.decomposition(x).startswith("<super>") for x in token[0])
        if is_raised and token.lastgroup != "raised":
            raise self._error("write this power with ^, as in e^x", token)
        if last and last.lastgroup == "raised" and token[0] in ("^", "**"):
            raise self._error("a power of a power needs brackets", token)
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
        if re.fullmatch(INFINITY, name) or name == "nan" or not name.isidentifier():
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
