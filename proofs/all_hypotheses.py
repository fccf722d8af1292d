"""Occam's razor: one share of δ for each voter."""

from sympy import Function, Sum, symbols

from certified.lemmas import Lemma, Steps, Twin, induction, inequality, integers, reals

delta, mass, h, n = symbols("delta mass h n")
P = Function("P", nonnegative=True)


def proof(most_mass: int = 1) -> Steps:
    confidence = {delta: reals(0, 1, "()")}
    yield (
        "The shares P(h)·δ of n voters add up to δ·ΣP",
        induction(
            Sum(P(h) * delta, (h, 1, n)),
            "=",
            delta * Sum(P(h), (h, 1, n)),
            confidence | {n: integers(0)},
            on=n,
        ),
    )
    yield (
        "That is at most δ if ΣP ≤ 1",
        inequality(delta * mass, delta, confidence | {mass: reals(0, most_mass)}),
    )


LEMMA = Lemma(
    statement="""If a bound on each voter h fails with probability at most P(h)·δ, and ΣP ≤ 1, then
        all of them hold at once with probability at least 1 − δ.""",
    source="Formal Learning Theory Kernel, pac_bayes_all_hypotheses; "
    "Langford and Seeger, Theorem 4",
    proof=proof,
    twin=Twin("a prior may add up to 2", {"most_mass": 2}),
    assumes=("The union bound.",),
    uses=("per-hypothesis",),
)

if __name__ == "__main__":
    LEMMA.main()
