"""Bernstein's inequality, for a loss whose true variance is known."""

from collections.abc import Callable

from sympy import Expr, exp, oo, sqrt, symbols

from certified.lemmas import Lemma, Steps, Twin, identity, inequality, reals

u, y, t, sigma, w = symbols("u y t sigma w")


def deviation(sigma: Expr, cost: Expr) -> Expr:
    """cost = ln(1/δ)/m."""
    return sigma * sqrt(2 * cost) + cost / 3


def proof(gap: Callable[[Expr, Expr], Expr] = deviation) -> Steps:
    yield (
        "(1 − u/3)(eᵘ − 1 − u) ≤ u²/2",
        inequality((1 - u / 3) * (exp(u) - 1 - u), u**2 / 2, {u: reals()}, along=u, start=0),
    )
    curvature = t**2 / (2 * (1 - t / 3))
    yield (
        "Put u = ty, where y = p − x is at most 1. So E exp(ty) ≤ 1 + σ²t²/(2(1 − t/3))",
        inequality(
            (t * y) ** 2 / (2 * (1 - t * y / 3)),
            y**2 * curvature,
            {t: reals(0, 3, "[)"), y: reals(-oo, 1)},
        ),
    )
    yield "1 + u ≤ eᵘ", inequality(1 + u, exp(u), {u: reals()}, along=u, start=0)
    setting = {sigma: reals(0, oo, "()"), w: reals(0, oo, "()")}
    best, cost = w / (sigma + w / 3), w**2 / 2
    yield (
        "With w = √(2·ln(1/δ)/m), the choice t = w/(σ + w/3) is below 3",
        inequality(best, 3, setting, strict=True),
    )
    yield (
        "There Markov's inequality bounds the tail beyond the deviation by exp(−mw²/2) = δ",
        identity((sigma**2 * curvature - t * gap(sigma, cost)).subs(t, best), -cost, setting),
    )


LEMMA = Lemma(
    statement="""For m i.i.d. losses in [0, 1] with mean p and variance σ², with probability 1 − δ,
        p ≤ p̂ + σ·√(2·ln(1/δ)/m) + ln(1/δ)/3m.""",
    source="derived here; known as Bernstein's inequality",
    proof=proof,
    twin=Twin("the normal term alone", {"gap": lambda sigma, cost: sigma * sqrt(2 * cost)}),
    assumes=(
        "Markov's inequality.",
        "The mean of a product of independent variables is the product of their means.",
        "A loss of variance 0 equals its mean.",
    ),
)

if __name__ == "__main__":
    LEMMA.main()
