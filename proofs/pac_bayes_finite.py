"""The Q-average of Occam's razor. Jensen's inequality for √ is checked, through its tangent."""

from sympy import Expr, Function, Sum, log, oo, sqrt, symbols

from certified.lemmas import Lemma, Steps, Twin, identity, induction, inequality, integers, reals

x, a, delta, m, h, n = symbols("x a delta m h n")
Q, P = Function("Q", positive=True), Function("P", positive=True)


def squared_deviation(cost: Expr, mass: Expr = 1) -> Expr:
    return (cost + mass * log(1 / delta)) / (2 * m)


def proof(sign: int = 1) -> Steps:
    def total(summand: Expr) -> Expr:
        return Sum(summand, (h, 1, n))

    def tangent(x: Expr, mass: Expr = 1) -> Expr:
        return (x + mass * a) / (2 * sqrt(a))

    touching = {a: reals(0, oo, "()")}
    yield (
        "√x lies under its tangent at any a > 0",
        inequality(0, sign * (tangent(x) - sqrt(x)), touching | {x: reals(0)}),
    )
    cross_entropy, mass = total(Q(h) * log(1 / P(h))), total(Q(h))
    yield (
        "At x = ln(1/(P(h)·δ))/2m, the tangent's Q-average is the tangent at (H + ln(1/δ))/2m",
        induction(
            total(Q(h) * tangent(squared_deviation(log(1 / P(h))))),
            "=",
            tangent(squared_deviation(cross_entropy, mass), mass),
            touching | {delta: reals(0, 1, "()"), m: integers(1), n: integers(0)},
            on=n,
        ),
    )
    yield "Take that point as a: the tangent is then √a", identity(tangent(a), sqrt(a), touching)
    yield (
        "The cross-entropy H is D(Q‖P) plus the entropy of Q",
        induction(
            cross_entropy,
            "=",
            total(Q(h) * log(Q(h) / P(h))) + total(Q(h) * log(1 / Q(h))),
            {n: integers(0)},
            on=n,
        ),
    )


LEMMA = Lemma(
    statement="""With probability 1 − δ, for every Q on finitely many voters, the Gibbs risk is at
        most its sample value plus √((H + ln(1/δ))/2m), where H = ΣQ ln(1/P).""",
    source="Formal Learning Theory Kernel, pac_bayes_finite",
    proof=proof,
    twin=Twin("Jensen's inequality the other way round", {"sign": -1}),
    uses=("all-hypotheses",),
)

if __name__ == "__main__":
    LEMMA.main()
