"""Hoeffding's bound with a tail in proportion to the prior mass."""

from sympy import Expr, S, exp, log, sqrt, symbols

from certified.lemmas import Lemma, Steps, Twin, identity, inequality, integers, reals

mass, delta, m = symbols("mass delta m")

DEVIATION = sqrt(log(1 / (mass * delta)) / (2 * m))


def proof(scale: Expr = 1) -> Steps:
    setting = {mass: reals(0, 1, "(]"), delta: reals(0, 1, "(]"), m: integers(1)}
    yield (
        "At this deviation Hoeffding's tail exp(−2mε²) is P(h)·δ",
        identity(exp(-2 * m * (scale * DEVIATION) ** 2), mass * delta, setting),
    )
    yield "The deviation is real and not negative", inequality(0, DEVIATION, setting)


LEMMA = Lemma(
    statement="""A fixed voter's true error exceeds its sample error by more than
        √(ln(1/(P(h)·δ))/2m) with probability at most P(h)·δ.""",
    source="Formal Learning Theory Kernel, pac_bayes_per_hypothesis",
    proof=proof,
    twin=Twin("half the deviation", {"scale": S.Half}),
    uses=("hoeffding",),
)

if __name__ == "__main__":
    LEMMA.main()
