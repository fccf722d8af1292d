"""The search for a proof: depth first, with a budget that grows, and floats to drop false goals."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from certified.lemmas import steps
from certified.lemmas.classical import STIRLING
from certified.lemmas.goal import Goal, Proof, Step
from certified.lemmas.search.floats import Sample, place, spread
from certified.lemmas.search.moves import moves
from certified.lemmas.search.shapes import DEAD_ENDS, Move
from certified.lemmas.verdict import UndecidedError

_BUDGETS = (4, 6, 8, 11, 14, 18, 24)
_DEEPEST = 60


class _OutOfTimeError(Exception):
    pass


@dataclass
class _Plan:
    """A step that applies, with each goal that it leaves, or the plan for that goal."""

    step: Step
    parts: list["_Plan | Goal"]

    def goals(self) -> Iterator[Goal]:
        for part in self.parts:
            yield from part.goals() if isinstance(part, _Plan) else [part]


@dataclass
class _Node:
    untried: Iterator[Move]
    plans: list[tuple[int, _Plan]] = field(default_factory=list)
    failed_with: int = -1
    """The largest budget that was not enough."""


class Prover:
    def __init__(self, facts: Sequence[Goal]) -> None:
        self._facts, self._deadline = facts, 0.0
        self._nodes: dict[Goal, _Node] = {}
        self._samples: dict[object, Sample] = {}
        self._proofs = {fact: Proof(Step(steps.by_signs)) for fact in (*facts, *STIRLING)}
        self._open: set[Goal] = set()
        self._starved = False
        self.timed_out = False

    def prove(self, goal: Goal, seconds: float) -> Proof | None:
        """A later call goes on from what this one has found."""
        self._deadline, self.timed_out = time.process_time() + seconds, False
        try:
            with np.errstate(all="ignore"):
                for budget in _BUDGETS:
                    self._starved = False
                    if self._solve(goal, budget) or not self._starved:
                        break
        except _OutOfTimeError:
            self._open.clear()
            self.timed_out = True
        return self._proofs.get(goal)

    def left_of(self, goal: Goal) -> Goal:
        """The first part without a proof, after the steps that lose nothing."""
        for _ in range(_DEEPEST):
            plans = self._nodes[goal].plans if goal in self._nodes else []
            free = (plan for cost, plan in plans if cost == 0)
            left = [part for plan in free for part in plan.goals() if part not in self._proofs]
            if not left:
                break
            goal = left[0]
        return goal

    def _solve(self, goal: Goal, budget: int) -> bool:
        if goal in self._proofs:
            return True
        if goal in self._open or len(self._open) > _DEEPEST:
            return False
        if goal not in self._nodes:
            self._nodes[goal] = _Node(moves(goal, self._sample(goal), self._facts))
        node = self._nodes[goal]
        if budget <= node.failed_with:
            self._starved = True
            return False
        self._open.add(goal)
        rank = 0
        for cost, plan in self._plans(goal, node):
            # A move costs more for each likelier one that has been passed over.
            price = cost and cost + min(rank, 3)
            rank += cost > 0
            if price > budget:
                self._starved = True
                if min(rank, 3) >= budget:
                    break
            elif all(self._solve(part, budget - price) for part in plan.goals()):
                self._proofs[goal] = self._proof(plan)
                break
        self._open.remove(goal)
        node.failed_with = budget
        return goal in self._proofs

    def _plans(self, goal: Goal, node: _Node) -> Iterator[tuple[int, _Plan]]:
        yield from node.plans
        while True:
            if time.process_time() > self._deadline:
                raise _OutOfTimeError
            try:
                if (move := next(node.untried, None)) is None:
                    return
                plan = self._apply(goal, move.chain, move)
            except DEAD_ENDS:
                continue
            node.plans.append((move.cost, plan))
            if move.final:
                node.untried = iter(())
            yield node.plans[-1]

    def _apply(self, goal: Goal, chain: Sequence[Step], move: Move) -> _Plan:
        step, *rest = chain
        goals = step.rule(goal, *step.arguments)
        if not all(map(self._seems_true, goals)):
            raise UndecidedError("the step leaves a false goal")
        parts: list[_Plan | Goal] = [
            self._apply(part, [move.uses[part.gap]], Move(0)) if part.gap in move.uses else part
            for part in goals
        ]
        if rest:
            parts[-1] = self._apply(goals[-1], rest, move)
        return _Plan(step, parts)

    def _seems_true(self, goal: Goal) -> bool:
        is_tie = goal.strict and goal.gap == 0
        return not is_tie and -1 not in self._sample(goal).signs(goal.gap)

    def _sample(self, goal: Goal) -> Sample:
        if goal.ranges not in self._samples:
            points = spread(len(goal.ranges))
            self._samples[goal.ranges] = place(
                goal.domain, points if goal.ranges else points[:, :1]
            )
        return self._samples[goal.ranges]

    def _proof(self, plan: _Plan) -> Proof:
        parts = (self._proof(p) if isinstance(p, _Plan) else self._proofs[p] for p in plan.parts)
        return Proof(plan.step, tuple(parts))
