"""The empirical Bernstein bound.

The sample's variance V is the mean of Y = (x − x′)²/2 over all pairs of rows. Y is not negative, so
V seldom falls far below σ², and then it may stand in for σ² in Bernstein's inequality.
"""

from sympy import Expr, Function, Rational, S, Sum, exp, log, oo, sqrt, symbols

from certified.lemmas import Lemma, Steps, Twin, identity, induction, inequality, integers, reals

m, n, i, u, y, t, sigma, s, root, cost, delta = symbols("m n i u y t sigma s root L delta")
X = Function("x")

CONSTANT = Rational(7, 3)


def bound(q: Expr, variance: Expr, m: Expr, cost: Expr, constant: Expr = CONSTANT) -> Expr:
    """cost = ln(2/δ)."""
    return q + sqrt(2 * variance * cost / m) + constant * cost / (m - 1)


def proof(constant: Expr = CONSTANT) -> Steps:
    total, squares = Sum(X(i), (i, 1, m)), Sum(X(i) ** 2, (i, 1, m))
    yield (
        "One more row y adds Σ (xᵢ − y)² to the sum over the pairs",
        induction(
            Sum((X(i) - y) ** 2, (i, 1, m)),
            "=",
            ((m + 1) * (squares + y**2) - (total + y) ** 2) - (m * squares - total**2),
            {y: reals(), m: integers(0)},
            on=m,
        ),
    )
    yield (
        "So that sum is mΣx² − (Σx)², and V is the mean of Y over the m(m − 1)/2 pairs",
        identity(
            (m * squares - total**2) / 2 / (m * (m - 1) / 2),
            (squares - total**2 / m) / (m - 1),
            {m: integers(2)},
        ),
    )
    yield "Y is in [0, ½], so E Y² ≤ σ²/2", inequality(y**2, y / 2, {y: reals(0, S.Half)})
    yield (
        "e⁻ᵘ ≤ 1 − u + u²/2 for u ≥ 0, so E exp(t(σ² − Y)) ≤ exp(t²σ²/4)",
        inequality(exp(-u), 1 - u + u**2 / 2, {u: reals(0)}, along=u, start=0),
    )
    positive = reals(0, oo, "()")
    exponent = n * (t**2 * sigma**2 / 4 - t * sigma * s)
    yield (
        "Over n = ⌊m/2⌋ pairs, at t = 2s/σ, Markov's inequality gives "
        "Pr[V ≤ σ² − σs] ≤ exp(−(m − 1)s²/2)",
        inequality(
            exponent.subs(t, 2 * s / sigma),
            -(m - 1) * s**2 / 2,
            {sigma: positive, s: positive, n: integers(1), m: integers(2 * n, 2 * n + 1)},
        ),
    )
    rows = {m: integers(2), cost: positive}
    slack = sqrt(2 * cost / (m - 1))
    yield "That is exp(−L) at s = √(2L/(m − 1))", identity((m - 1) * slack**2 / 2, cost, rows)
    yield (
        "Otherwise σ ≤ √V + s, as any larger σ has σ² − σs ≥ V",
        inequality(
            root**2, sigma**2 - sigma * s, {root: reals(0), s: positive, sigma: reals(root + s)}
        ),
    )
    yield (
        "Bernstein's deviation at that σ is at most √(2VL/m) + 7L/(3(m − 1))",
        inequality(
            (root + slack) * sqrt(2 * cost / m) + cost / (3 * m),
            bound(0, root**2, m, cost, constant),
            rows | {root: reals(0)},
        ),
    )
    yield (
        "At L = ln(2/δ) the two events spend δ",
        identity(2 * exp(-log(2 / delta)), delta, {delta: reals(0, 1, "()")}),
    )


LEMMA = Lemma(
    statement="""For m ≥ 2 i.i.d. losses in [0, 1] with the sample mean q and the unbiased sample
        variance V, with probability 1 − δ the true mean is at most
        q + √(2V·ln(2/δ)/m) + 7·ln(2/δ)/(3(m − 1)).""",
    source="derived here; known from Maurer and Pontil 2009, Theorem 4",
    proof=proof,
    twin=Twin("1/3 in place of 7/3, as if V were the true variance", {"constant": Rational(1, 3)}),
    assumes=(
        "For two independent losses, (x − x′)²/2 has the mean σ².",
        "Markov's inequality, and the union bound.",
        "The mean of a product of independent variables is the product of their means.",
    ),
    uses=("bernstein", "u-statistic"),
)

if __name__ == "__main__":
    LEMMA.main()
