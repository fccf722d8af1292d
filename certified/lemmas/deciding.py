"""Deciding an inequality unaided. The search proposes; only a checked proof or point counts."""

import time
from collections.abc import Iterable, Sequence

from certified.lemmas.cells import cells
from certified.lemmas.checking import check
from certified.lemmas.goal import Goal, Line
from certified.lemmas.points import Point, is_witness
from certified.lemmas.search.prover import Prover
from certified.lemmas.search.witnesses import hidden_suspects, plain_suspects
from certified.lemmas.verdict import UndecidedError


def witness_for(goal: Goal, seconds: float) -> Point | None:
    deadline = time.process_time() + seconds

    def first(points: Iterable[Point]) -> Point | None:
        for point in points:
            if is_witness(goal.smaller, goal.larger, goal.allowed, goal.domain, point):
                return point
            if time.process_time() > deadline:
                break
        return None

    found = first(plain_suspects(goal))
    return first(hidden_suspects(goal)) if found is None else found


def proof_of(goal: Goal, facts: Sequence[Goal], seconds: float) -> tuple[Line, ...]:
    """Raises with what is left, unless a proof is found and passes the check."""
    cells(goal.domain, coarse=True)  # Raises unless the ends of the ranges are defined.
    prover = Prover(facts, time.process_time() + seconds)
    if (proof := prover.prove(goal)) is not None:
        return check(goal, proof, facts)
    stop = "the time ran out" if prover.timed_out else "the methods ran out"
    raise UndecidedError(f"{stop}, and it remains to show that {prover.left_of(goal)}")
