"""Catoni's bound on a geometric grid of C, each place at its own share of δ."""

from sympy import Expr, Sum, exp, oo, symbols

from certified.lemmas import Lemma, Steps, Twin, identity, induction, inequality, integers, reals

i, last, alpha, m, C, x, z, place = symbols("i last alpha m C x z place")

SCALE = alpha**i / m
SHARE = 1 / ((i + 1) * (i + 2))


def proof(share: Expr = SHARE) -> Steps:
    yield (
        "The shares of the places 0, …, M add up to at most 1 − 1/(M + 2)",
        induction(Sum(share, (i, 0, last)), "<=", 1 - 1 / (last + 2), {last: integers(0)}, on=last),
    )
    yield (
        "Each C of the grid is positive, and is fixed once α and m are",
        inequality(
            0, SCALE, {alpha: reals(1, oo, "()"), m: integers(1), i: integers(0)}, strict=True
        ),
    )
    # The form over all real λ ≥ 1 follows at the place i just below ln λ/ln α.
    yield (
        "Its price 2·ln(2 + ln λ/ln α) is at least that of the place i",
        inequality(1 / share, (2 + place) ** 2, {i: integers(0), place: reals(i)}),
    )
    value = (1 - exp(-C * x)) / (1 - exp(-C))
    slope = (x * (exp(C) - 1) - (exp(C * x) - 1)) * exp(-C * x) * exp(-C) / (1 - exp(-C)) ** 2
    setting = {C: reals(0, oo, "()"), x: reals(0, 1)}
    yield (
        "The slope of (1 − exp(−Cx))/(1 − exp(−C)) in C has the sign of x(eᶜ − 1) − (exp(Cx) − 1)",
        identity(value.diff(C), slope, setting),
    )
    yield (
        "That is not negative for x in [0, 1], so λ/m in place of αⁱ/m only raises the bound",
        inequality(z**x - 1, x * (z - 1), {x: reals(0, 1), z: reals(1)}, along=z, start=1),
    )


LEMMA = Lemma(
    statement="""For α > 1 fixed beforehand, with probability 1 − δ, Catoni's bound holds at
        C = αⁱ/m and δ/((i + 1)(i + 2)) for every whole i ≥ 0 at once. For each real λ ≥ 1, one of
        these is at most (1 − exp(−λx/m))/(1 − exp(−λ/m)), if that is below 1, where
        x = q + α·(D(Q‖P) + ln(1/δ) + 2·ln(2 + ln λ/ln α))/λ.""",
    source="derived here; known from Catoni 2007",
    proof=proof,
    twin=Twin("the share 1/(i + 2)", {"share": 1 / (i + 2)}),
    assumes=("The union bound.",),
    uses=("catoni",),
)

if __name__ == "__main__":
    LEMMA.main()
