"""Checking a proposed proof from its root. Nothing that the search worked out is reused."""

from collections.abc import Collection

from certified.errors import InputError
from certified.lemmas.cells import cells
from certified.lemmas.classical import STIRLING
from certified.lemmas.domain import check_claim
from certified.lemmas.goal import Goal, Line, Proof
from certified.lemmas.steps import WORDS
from certified.lemmas.verdict import UndecidedError


def check(goal: Goal, proof: Proof | None, facts: Collection[Goal] = ()) -> tuple[Line, ...]:
    """The lines of the proof. Raises unless every step holds. A fact needs no proof."""
    lines: list[Line] = []
    shown: set[Goal] = set()

    def visit(goal: Goal, proof: Proof | None, depth: int) -> None:
        check_claim([goal.smaller, goal.larger], goal.domain)
        if goal in facts:
            lines.append(Line(depth, goal, "proved before"))
        elif goal in STIRLING:
            lines.append(Line(depth, goal, "Stirling's series, taken on trust"))
        elif goal in shown:
            lines.append(Line(depth, goal, "as above"))
        elif proof is None or proof.step.rule not in WORDS:
            raise UndecidedError(f"no step was given for {goal}")
        else:
            step = proof.step
            lines.append(Line(depth, goal, WORDS[step.rule], step.arguments))
            parts = step.rule(goal, *step.arguments)
            if len(parts) != len(proof.parts):
                raise UndecidedError(f"a part of the proof of {goal} is missing")
            for part, part_proof in zip(parts, proof.parts, strict=True):
                visit(part, part_proof, depth + 1)
            shown.add(goal)

    cells(goal.domain, coarse=True)  # Raises unless the ends of the ranges are defined.
    try:
        visit(goal, proof, 0)
    except InputError as error:
        raise UndecidedError(f"a step made a claim that is not well formed: {error}") from None
    return tuple(lines)
