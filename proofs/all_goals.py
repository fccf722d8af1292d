"""The test of all goals: to pass them all, a study must pass one that it truly misses."""

from sympy import Expr, oo, symbols

from certified.lemmas import Lemma, Steps, Twin, identity, inequality, integers, reals

delta, goal, truth, bound, passes, others, searches, groups, parts = symbols(
    "delta goal truth bound passes others searches groups parts"
)
high, low, top, bottom = symbols("high low top bottom")

SEARCH_SHARE = 1 / searches
GAP_ABOVE, GAP_BELOW = 1 / (2 * parts), 1 / (2 * groups * parts)


def proof(search_share: Expr = SEARCH_SHARE) -> Steps:
    yield (
        "Fix a goal that is truly missed. A bound that meets it is on the wrong side of the truth",
        inequality(
            bound,
            truth,
            {goal: reals(), truth: reals(goal, oo, "()"), bound: reals(-oo, goal)},
            strict=True,
        ),
    )
    confidence = {delta: reals(0, 1, "()")}
    yield (
        "All goals pass no more often than that one, so fixed goals and groups need not share δ",
        inequality(
            passes * others, delta, confidence | {passes: reals(0, delta), others: reals(0, 1)}
        ),
    )
    yield (
        "If a gap passes and two groups are further apart than its goal, one has a wrong end",
        inequality(
            0,
            (high - top) + (bottom - low),
            {
                goal: reals(),
                low: reals(),
                high: reals(low + goal, oo, "()"),
                bottom: reals(),
                top: reals(-oo, bottom + goal),
            },
            strict=True,
        ),
    )
    sizes = {groups: integers(2), parts: integers(1)}
    yield "The events of those two ends spend δ", identity(2 * parts * GAP_ABOVE, 1, sizes)
    yield (
        "A gap from below may pass by any pair, so there the events of all ends spend δ",
        identity(2 * groups * parts * GAP_BELOW, 1, sizes),
    )
    yield (
        "Each of D searches for groups may find a missed goal of its own. Together they spend δ",
        inequality(searches * search_share * delta, delta, confidence | {searches: integers(1)}),
    )


LEMMA = Lemma(
    statement="""Give each listed goal and group the whole of δ, and the goals of each of D searches
        for groups δ/D. Then with probability at most δ, all goals pass and yet one is truly missed.
        The bounds need not hold all at once.""",
    source="this project; known as an intersection–union test",
    proof=proof,
    twin=Twin("every search has the whole of δ", {"search_share": 1}),
    assumes=(
        "Which listed goals are truly missed does not depend on the rows.",
        "Within a search the argument is made given who is in which of its groups and classes.",
    ),
    uses=("union-of-shares",),
)

if __name__ == "__main__":
    LEMMA.main()
