"""The relative-entropy Chernoff bounds, for any loss in [0, 1]."""

from sympy import Expr, Rational, S, exp, log, oo, symbols

from certified.lemmas import (
    Lemma,
    Steps,
    Twin,
    binomial_cdf,
    identity,
    inequality,
    integers,
    kl,
    reals,
    spot_check,
)

p, a, x, z, m, delta = symbols("p a x z m delta")

BUDGET = log(1 / delta) / m


def proof(rate: int = 1) -> Steps:
    def tail(mean: Expr, bias: Expr, rows: Expr = m) -> Expr:
        return exp(-rate * rows * kl(mean, bias))

    yield (
        "With z = eᵗ, zˣ lies under its chord on [0, 1], so a loss of mean p has E zˣ ≤ 1 − p + pz",
        inequality(z**x, 1 - x + x * z, {x: reals(0, 1), z: reals(0, oo, "()")}, along=z, start=1),
    )
    markov = (1 - p + p * z) ** m / z ** (m * a)
    best = a * (1 - p) / (p * (1 - a))
    rows = {m: integers(1), p: reals(0, 1, "()")}
    above = rows | {a: reals(p, 1, "[)")}
    yield "For a ≥ p, the choice z = a(1 − p)/(p(1 − a)) is at least 1", inequality(1, best, above)
    yield (
        "Markov's inequality on z^(mp̂) bounds the tail by (1 − p + pz)ᵐ/z^(ma). At that z it is "
        "exp(−m·kl(a‖p))",
        identity(log(markov.subs(z, best)), log(tail(a, p)), above),
    )
    yield (
        "No z does better",
        inequality(
            log(tail(a, p)), log(markov), above | {z: reals(0, oo, "()")}, along=z, start=best
        ),
    )
    yield "At a = 1 the tail is at most pᵐ, which is the bound", identity(p**m, tail(1, p), rows)
    yield (
        "The lower tail is the upper tail of 1 − x",
        identity(kl(1 - a, 1 - p), kl(a, p), {p: reals(0, 1, "()"), a: reals(0, 1)}),
    )
    yield (
        "The tail is δ where kl is ln(1/δ)/m",
        identity(exp(-rate * m * BUDGET), delta, {m: integers(1), delta: reals(0, 1, "()")}),
    )
    yield (
        "The exact lower tail is below the bound, for m ≤ 6 and p = ½",
        spot_check(
            inequality(binomial_cdf(k, n, S.Half), tail(Rational(k, n), S.Half, n))
            for n in range(1, 7)
            for k in range(n // 2 + 1)
        ),
    )


LEMMA = Lemma(
    statement="""For the mean p̂ of m independent losses in [0, 1] with mean p in (0, 1),
        Pr[p̂ ≥ a] ≤ exp(−m·kl(a‖p)) if a ≥ p, and Pr[p̂ ≤ a] has the same bound if a ≤ p.""",
    source="Langford and Seeger, (28) and (29), with the second corrected",
    proof=proof,
    twin=Twin("2m in place of m", {"rate": 2}),
    assumes=(
        "Markov's inequality.",
        "The mean of a product of independent variables is the product of their means.",
    ),
)

if __name__ == "__main__":
    LEMMA.main()
