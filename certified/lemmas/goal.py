"""An inequality to be shown, and the shape of a proof."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from sympy import Expr, S, Symbol, oo

from certified.lemmas.domain import Domain, Range, finite_ends
from certified.lemmas.signs import NOT_NEGATIVE, POSITIVE, Signs


@dataclass(frozen=True)
class Goal:
    """At each point of the domain both sides are defined, and smaller ≤ larger (< if `strict`)."""

    smaller: Expr
    larger: Expr
    ranges: tuple[tuple[Symbol, Range], ...]
    strict: bool = False

    @cached_property
    def domain(self) -> Domain:
        return dict(self.ranges)

    @cached_property
    def gap(self) -> Expr:
        return self.larger - self.smaller

    @property
    def allowed(self) -> Signs:
        return POSITIVE if self.strict else NOT_NEGATIVE

    def on(self, domain: Domain) -> "Goal":
        return ordered(self.smaller, self.larger, domain, self.strict)

    def relation(self) -> str:
        return f"{self.smaller} {'<' if self.strict else '<='} {self.larger}"

    def __str__(self) -> str:
        where = domain_in_words(self.domain)
        return f"{self.relation()} for {where}" if where else self.relation()


def ordered(smaller: Expr, larger: Expr, domain: Domain, strict: bool = False) -> Goal:
    """The goal without the variables that nothing uses. Leaving them out only adds points."""
    used, kept = smaller.free_symbols | larger.free_symbols, []
    for x, span in reversed(list(domain.items())):
        if x in used:
            kept.append((x, span))
            used = used.union(*(end.free_symbols for end in finite_ends(span)))
    return Goal(smaller, larger, tuple(reversed(kept)), strict)


def positive(gap: Expr, domain: Domain, strict: bool = False) -> Goal:
    return ordered(S.Zero, gap, domain, strict)


class Step:
    """A rule of `steps.py` with its arguments. It gives the goals that together imply a goal."""

    def __init__(self, rule: Callable[..., list[Goal]], *arguments: object) -> None:
        self.rule, self.arguments = rule, arguments


@dataclass(frozen=True)
class Proof:
    step: Step
    parts: tuple["Proof", ...] = ()


@dataclass(frozen=True)
class Line:
    """A checked step. The words are put together only if they are read."""

    depth: int
    goal: Goal
    words: str
    arguments: tuple[object, ...] = ()
    is_identity: bool = False


def written(lines: Iterable[Line]) -> Iterator[str]:
    """A line names its ranges only if they are not among those of the claim that it serves."""
    above: list[Goal] = []
    for line in lines:
        goal, above = line.goal, above[: line.depth]
        is_same = above and set(goal.ranges) <= set(above[-1].ranges)
        reason = line.words.format(*line.arguments)
        claim = goal.relation() if is_same else str(goal)
        claim = claim.replace(" <= ", " = ", int(line.is_identity))
        yield f"{'  ' * line.depth}{claim}  [{reason}]"
        above.append(goal)


def domain_in_words(domain: Domain) -> str:
    return ", ".join(_range_in_words(x, span) for x, span in domain.items())


def _range_in_words(x: Symbol, span: Range) -> str:
    kind = "whole " if span.whole else ""
    if not finite_ends(span):
        return f"all {kind}{x}"
    if span.high == oo:
        return f"{kind}{x} {'>=' if span.has_low else '>'} {span.low}"
    low = "" if span.low == -oo else f"{span.low} {'<=' if span.has_low else '<'} "
    return f"{kind}{low}{x} {'<=' if span.has_high else '<'} {span.high}"
