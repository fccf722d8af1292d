"""Deciding an inequality unaided. The search proposes; only a checked proof or point counts."""

import time
from collections.abc import Iterable, Sequence
from itertools import takewhile

from certified.lemmas.checking import check
from certified.lemmas.goal import Goal, Line
from certified.lemmas.points import Point, is_witness
from certified.lemmas.search.prover import Prover
from certified.lemmas.search.witnesses import hidden_suspects, plain_suspects
from certified.lemmas.verdict import UndecidedError


# The closer look for a counterexample waits this long, since most true claims need no longer.
_FIRST_SECONDS = 0.3


def proof_or_witness(
    goal: Goal, facts: Sequence[Goal], deadline: float
) -> tuple[Line, ...] | Point:
    """Raises, and says what is left, if there is neither by `deadline` in processor time."""

    def witness(suspects: Iterable[Point]) -> Point | None:
        timely = takewhile(lambda _: time.process_time() < deadline, suspects)
        claim = goal.smaller, goal.larger, goal.allowed, goal.domain
        return next((point for point in timely if is_witness(*claim, point)), None)

    if (point := witness(plain_suspects(goal))) is not None:
        return point
    prover, now = Prover(facts), time.process_time()
    proof = prover.prove(goal, now + min(_FIRST_SECONDS, (deadline - now) / 4))
    if proof is None and (point := witness(hidden_suspects(goal))) is not None:
        return point
    if proof is None and prover.timed_out:
        proof = prover.prove(goal, deadline)
    if proof is None:
        stop = "the time ran out" if prover.timed_out else "no method is left"
        raise UndecidedError(f"{stop}, and it remains to show that {prover.left_of(goal)}")
    return check(goal, proof, facts)
