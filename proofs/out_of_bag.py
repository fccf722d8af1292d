"""A voter that is judged on more than n rows still has a moment of at most ξ(n)."""

from sympy import Expr, Rational, S, binomial, exp, symbols

from certified.lemmas import (
    Lemma,
    Steps,
    Twin,
    binomial_pmf,
    identity,
    inequality,
    integers,
    kl,
    reals,
    spot_check,
    xi,
)

rows, n, k, p, q = symbols("rows n k p q")


def proof(exponent: Expr = n) -> Steps:
    def weight(mean: Expr, bias: Expr = p) -> Expr:
        return exp(exponent * kl(mean, bias))

    sizes = {n: integers(1), rows: integers(n)}
    setting = sizes | {p: reals(0, 1, "()")}
    yield (
        "Averaging the means of all subsets of n rows gives each of the M rows the weight 1/M",
        identity(binomial(rows - 1, n - 1) / (n * binomial(rows, n)), 1 / rows, sizes),
    )
    slope = exponent * kl(q, p).diff(q)
    curvature, inside = weight(q) * (slope**2 + slope.diff(q)), setting | {q: reals(0, 1, "()")}
    yield (
        "exp(n·kl(q‖p)) is convex in q, so at p̂ it is at most its average over the subsets",
        inequality(0, curvature, inside),
    )
    yield "That was its second derivative", identity(weight(q).diff(q, q), curvature, inside)
    yield (
        "A subset has n rows, so each term of its moment is that of ξ(n), whatever M and p are",
        identity(
            binomial_pmf(k, n, p) * weight(k / n),
            binomial_pmf(k, n, k / n),
            setting | {k: integers(0, n)},
        ),
    )

    def moment(size: int, fewest: int, bias: Expr) -> Expr:
        terms = (binomial_pmf(i, size, bias) * weight(S(i) / size, bias) for i in range(size + 1))
        return sum(terms, S.Zero).xreplace({rows: size, n: fewest})

    yield (
        "The exact moment is below ξ(n), for n < M ≤ 5 and two values of p",
        spot_check(
            inequality(moment(size, fewest, bias), xi(fewest))
            for size in range(2, 6)
            for fewest in range(1, size)
            for bias in (S.Half, Rational(1, 10))
        ),
    )


LEMMA = Lemma(
    statement="""If p̂ is a mean over M ≥ n independent rows, E exp(n·kl(p̂‖p)) ≤ ξ(n). So the
        PAC-Bayes bound holds with the fewest out-of-bag rows in place of m.""",
    source="this project",
    proof=proof,
    twin=Twin("exponent M with the same ξ(n)", {"exponent": rows}),
    assumes=(
        "Given the draws, a voter is independent of the rows that it did not draw.",
        "Jensen's inequality, over the subsets.",
    ),
    uses=("exact-moment",),
)

if __name__ == "__main__":
    LEMMA.main()
