"""The rows that a study needs, so that all of its goals are likely to pass.

A union bound divides the chance to fail equally among the goals' groups. If some denominator is
random, a tenth of it is first set aside for one that falls short.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Unpack

from certified.claims.options import Naming, StudyLike, read_questions, spelt_out
from certified.claims.plans.denominators import fractions_of
from certified.claims.plans.exact import rows_for_goal, rows_to_draw
from certified.claims.plans.inputs import (
    ByClaim,
    Given,
    called,
    flag,
    is_of_all,
    is_proved,
    read_given,
    recall_flag,
)
from certified.claims.plans.model import estimate_of, expected_of, recalls_of
from certified.claims.plans.overall import MAX_ROWS, TOO_MANY
from certified.claims.plans.result import GoalPlan, StudyPlan
from certified.claims.questions.metrics import NEGATIVE, POSITIVE, metric_of
from certified.claims.questions.parts import Question
from certified.claims.questions.values import probability
from certified.claims.shares import events_of
from certified.claims.study import Study
from certified.core.exact.defaults import own_arithmetic
from certified.core.exact.numbers import Number
from certified.core.exact.rounding import Side
from certified.errors import InputError
from certified.system.caller import option

DEFAULT_POWER = "0.8"
_FOR_DENOMINATORS = Fraction(1, 10)


@spelt_out
@own_arithmetic
def plan_study(
    study: StudyLike,
    expected: ByClaim = None,
    *,
    power: Number = DEFAULT_POWER,
    prevalence: Number | None = None,
    fraction: ByClaim = None,
    groups: ByClaim = None,
    classes: int | str | None = None,
    sd: ByClaim = None,
    disagreement: ByClaim = None,
    **columns: Unpack[Naming],
) -> StudyPlan:
    """How many rows, or units, make it likely that all of a study's goals pass.

    study: a TOML file, a dict with the same keys, or a `Study`.
    expected: each goal's true value, by its claim's name, metric or number from 1. A bare value
        will do for a single goal. `fraction`, `groups`, `sd` and `disagreement` have this form too.
    power: the chance that every goal passes.
    prevalence: the share of rows that are positive, or of units that have a positive row.
    fraction: the share of all rows or units that count for a claim, in its smallest group or class.
    groups: how many groups a claim has, if it does not list them. The key may be its `by`.
    classes: how many classes there are.
    sd: the standard deviation of a row's or a unit's value. The default is the worst case.
    disagreement: with `versus`, the share of the rows that count on which the two models differ.
    The other arguments replace those under the study's `[columns]`.
    """
    asked, chance = read_questions({"study": study, **columns}), probability(power, option("power"))
    if not any(question.goals for question in asked.questions):
        raise InputError("there is no goal to plan for; give a claim one, as in 'recall >= 0.9'")
    tables = {"fraction": fraction, "groups": groups, "sd": sd, "disagreement": disagreement}
    given = read_given(asked, prevalence, classes, expected=expected, **tables)
    goals = _goals(asked, given)
    random = sum(g.groups * g.parts for g in goals if not is_of_all(asked, g.question))
    aside = (1 - chance) * _FOR_DENOMINATORS * bool(random)
    miss, short = (1 - chance - aside) / sum(g.tests for g in goals), aside / max(random, 1)
    return StudyPlan(asked, chance, tuple(_plan(asked, g, given, miss, short) for g in goals))


@dataclass(frozen=True)
class _Goal:
    """Each of its groups has `parts` denominators."""

    number: int
    question: Question
    expected: Fraction
    groups: int
    parts: int

    @property
    def tests(self) -> int:
        return 1 if self.question.gap else self.groups


def _goals(study: Study, given: Given) -> list[_Goal]:
    """Names everything that is missing at once."""
    sizes, missing = [], []
    for number, question in enumerate(study.questions, 1):
        if not question.goals:
            continue
        names = metric_of(question, study.columns.unit).among.names
        parts = len(names) if names else given.classes
        groups = len(question.groups or ()) or given.groups.get(number) if question.by else 1
        if groups is None and question.by == (study.columns.label or "label"):
            groups = given.classes
        recalls = recalls_of(study, number, given)
        needs = [flag("groups", number, "COUNT")] * (groups is None)
        needs += [f"{option('classes')} COUNT"] * (parts is None)
        if number not in given.expected and (question.gap or not (recalls or question.prevalence)):
            needs.append(flag("expected", number, "VALUE"))
        for part in (POSITIVE, NEGATIVE):
            if question.prevalence and part not in given.recalls:
                needs.append(recall_flag(study, part))
        if needs:
            missing.append(f"\n  {called(number, question)}: add {' and '.join(needs)}")
        elif question.gap and groups == 1:
            raise InputError(f"{called(number, question)}: a gap needs two groups or more")
        sizes.append((number, question, groups or 1, parts or 1))
    if missing:
        raise InputError("the plan needs more than the study says." + "".join(missing))
    return [_Goal(n, q, expected_of(study, n, given), *size) for n, q, *size in sizes]


def _deltas(study: Study, goal: _Goal) -> dict[Side, Fraction]:
    """Of the events that serve each goal, for the candidate that has least."""
    groups, classes = [*map(str, range(goal.groups))], [*map(str, range(goal.parts))]
    most = study.delta / max(study.options.values())
    events = events_of(study, goal.question, groups, classes)
    shares = {claim.side: share for claim, _, share in events}
    return {side: most * shares[side] for side in goal.question.goals}


def _plan(study: Study, goal: _Goal, given: Given, miss: Fraction, short: Fraction) -> GoalPlan:
    """Each of its tests may fail with the chance `miss`, and each denominator with `short`."""
    number, question, deltas = goal.number, goal.question, _deltas(study, goal)
    found = fractions_of(study, number, given, goal.groups, goal.parts)
    fractions, missing = ([], found) if isinstance(found, str) else (found, None)
    weights, assumes = [Fraction(1)] * goal.parts, list[str]()
    # The larger class's extra rows help only if it is known which class has which recall.
    if fractions and recalls_of(study, number, given):
        weights = [each / min(fractions) for each in fractions]
    each_side = miss / len(deltas)
    if proved := is_proved(study, question):
        needed = max(
            rows_for_goal(question, s, goal.expected, d, each_side) for s, d in deltas.items()
        )
    else:
        bounded = weights[:1] if question.metric == "auc" else weights
        estimate, assumes = estimate_of(study, number, given, goal.expected, bounded)
        needed = 0
        for side, delta in deltas.items():
            # A gap is too wide if any pair of groups makes it so.
            pairs = goal.groups * (goal.groups - 1) if question.gap and side == "upper" else 1
            ends: list[Side] = ["lower", "upper"] if question.gap else [side]
            room = abs(question.goals[side] - goal.expected)
            needed = max(needed, estimate.rows(ends, room, delta, each_side / pairs))
    sizes = [math.ceil(needed * weight) for weight in weights]
    totals = [rows_to_draw(n, share, short) for n, share in zip(sizes, fractions, strict=False)]
    if max(sizes + totals) > MAX_ROWS:
        raise InputError(f"{called(number, question)}: {TOO_MANY}")
    return GoalPlan(
        claim=number,
        name=question.name,
        expected=goal.expected,
        delta=min(deltas.values()),
        groups=goal.groups,
        needed=needed,
        parts=dict(zip((POSITIVE, NEGATIVE), sizes, strict=True)) if max(weights) > 1 else {},
        power=1 - miss * goal.tests,
        proved=proved,
        assumes=tuple(assumes),
        fraction=min(fractions, default=None),
        total=max(totals, default=None),
        missing=missing,
    )
