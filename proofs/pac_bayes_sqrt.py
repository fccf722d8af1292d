"""The square-root PAC-Bayes bound, from the kl form."""

from sympy import log, sqrt, symbols

from certified.lemmas import Lemma, Steps, Twin, inequality, integers, reals

gap, budget, divergence, delta, m, moment = symbols("gap budget D delta m moment")

DEVIATION = sqrt((divergence + log(2 * sqrt(m) / delta)) / (2 * m))


def proof(divisor: int = 2) -> Steps:
    yield (
        "By Pinsker, kl ≤ c gives 2·gap² ≤ c, and so gap ≤ √(c/2)",
        inequality(gap, sqrt(budget / divisor), {gap: reals(0, 1), budget: reals(2 * gap**2)}),
    )
    setting = {divergence: reals(0), delta: reals(0, 1, "()"), m: integers(1)}
    yield (
        "With any moment from 1 to 2√m, c/2 is at most the square of the deviation",
        inequality(
            (divergence + log(moment / delta)) / (2 * m),
            DEVIATION**2,
            setting | {moment: reals(1, 2 * sqrt(m))},
            along=moment,
            start=2 * sqrt(m),
        ),
    )
    yield "The deviation is real and not negative", inequality(0, DEVIATION, setting)


LEMMA = Lemma(
    statement="""With probability 1 − δ, for every Q, the Gibbs risk is at most its sample value
        plus √((D(Q‖P) + ln(2√m/δ))/2m).""",
    source="Formal Learning Theory Kernel, the TODO of PACBayes.lean",
    proof=proof,
    twin=Twin("kl ≤ c gives gap ≤ √(c/4)", {"divisor": 4}),
    uses=("exact-moment", "xi-bound", "pinsker"),
)

if __name__ == "__main__":
    LEMMA.main()
