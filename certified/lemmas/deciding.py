"""Deciding an inequality unaided. The search proposes; only a checked proof or point counts."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import takewhile

from certified.lemmas.checking import check
from certified.lemmas.clock import limited_to, seconds_left
from certified.lemmas.covering import cover, is_box
from certified.lemmas.goal import Goal, Line
from certified.lemmas.points import Point, is_witness
from certified.lemmas.search.prover import Prover
from certified.lemmas.search.shapes import DEAD_ENDS
from certified.lemmas.search.witnesses import hidden_suspects, plain_suspects
from certified.lemmas.steps import WORDS, by_covering, needs
from certified.lemmas.verdict import UndecidedError

# The closer look for a counterexample waits this long, since most true claims need no longer.
_FIRST_SECONDS = 0.3


def proof_or_witness(goal: Goal, facts: Sequence[Goal]) -> tuple[Line, ...] | Point:
    """Raises, and says what is left, if neither is found in time."""

    def witness(suspects: Callable[[Goal], list[Point]]) -> Point | None:
        claim = goal.smaller, goal.larger, goal.allowed, goal.domain
        with suppress(*DEAD_ENDS):
            timely = takewhile(lambda _: seconds_left() > 0, suspects(goal))
            return next((point for point in timely if is_witness(*claim, point)), None)
        return None

    if (point := witness(plain_suspects)) is not None:
        return point
    prover = Prover(facts)
    proof = prover.prove(goal, min(_FIRST_SECONDS, seconds_left() / 4))
    if proof is None and (point := witness(hidden_suspects)) is not None:
        return point
    if proof is None and is_box(goal.domain):
        # The search passes over a covering where the gap is tiny, yet one may exist.
        with limited_to(seconds_left() / 10), suppress(UndecidedError):
            point = cover(goal.smaller, goal.larger, goal.allowed, goal.domain)
            return (Line(0, goal, WORDS[by_covering]),) if point is None else point
    if proof is None and prover.timed_out:
        proof = prover.prove(goal, seconds_left())
    if proof is None:
        raise UndecidedError(_what_is_left(goal, prover))
    with limited_to(math.inf):  # The search has taken each of these steps once already.
        return check(goal, proof, facts)


def _what_is_left(goal: Goal, prover: Prover) -> str:
    stop = "the time ran out" if prover.timed_out else "no method is left"
    with limited_to(1):
        for need in needs(goal):  # Raises if the algebra cannot read a side.
            if prover.prove(need, seconds_left()) is None:
                return f"a side may be undefined, since it remains to show that {need}"
    return f"{stop}, and it remains to show that {prover.left_of(goal)}"
