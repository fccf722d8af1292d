"""A study's ledger: its events share δ, and their bounds combine into its claims."""

from sympy import Expr, Function, Sum, oo, symbols

from certified.lemmas import Lemma, Steps, Twin, identity, induction, inequality, integers, reals

delta, weight, total, groups, sides, parts, attempts, mass, c, n = symbols(
    "delta weight total groups sides parts attempts mass c n"
)
fail, rest, either, high, low, top, bottom = symbols("fail rest either high low top bottom")
Weight = Function("weight", positive=True)

SHARE = weight / (total * groups * sides * parts)
GAP_SHARE = SHARE / 2
OPTIONS = attempts / mass


def proof(gap_share: Expr = GAP_SHARE) -> Steps:
    yield (
        "The union bound, by induction on the events: one more adds at most its own chance",
        inequality(
            rest + fail - either,
            rest + fail,
            {rest: reals(0, 1), fail: reals(0, 1), either: reals(0)},
        ),
    )
    positive = reals(0, oo, "()")
    claim = {weight: positive, total: positive} | {x: integers(1) for x in (groups, sides, parts)}
    events = groups * sides * parts
    yield "A claim's events spend its share of δ", identity(events * SHARE, weight / total, claim)
    yield (
        "So do those of a gap, which bound each group from both ends",
        identity(2 * events * gap_share, weight / total, claim),
    )
    yield (
        "The claims' shares add up to Σweight/total, which is 1",
        induction(
            Sum(Weight(c) / total, (c, 1, n)),
            "=",
            Sum(Weight(c), (c, 1, n)) / total,
            {total: positive, n: integers(0)},
            on=n,
        ),
    )
    yield (
        "All attempts of all candidates spend δ times the candidates' mass, which is at most 1",
        induction(
            Sum(attempts * delta / OPTIONS.subs(mass, Weight(c)), (c, 1, n)),
            "=",
            delta * Sum(Weight(c), (c, 1, n)),
            {delta: reals(0, 1, "()"), attempts: integers(1), n: integers(0)},
            on=n,
        ),
    )
    ends = {high: reals(), low: reals(), top: reals(high), bottom: reals(-oo, low)}
    yield (
        "One group's upper bound less another's lower bound is at least their true difference",
        inequality(high - low, top - bottom, ends),
    )


LEMMA = Lemma(
    statement="""Divide δ by the attempts, multiply it by the candidate's mass, and divide it among
        the claims by their weights and equally among each claim's events. Then all events of all
        candidates and attempts hold at once with probability at least 1 − δ.""",
    source="this project",
    proof=proof,
    twin=Twin("a gap pays for one end of each group", {"gap_share": SHARE}),
    assumes=(
        "Pr[A or B] = Pr[A] + Pr[B] − Pr[A and B].",
        "Each event holds given who is in which group and class, so the rows may name those.",
        "An attempt learns only that the earlier ones failed, so all can be listed beforehand.",
    ),
)

if __name__ == "__main__":
    LEMMA.main()
