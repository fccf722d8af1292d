"""A mean over all pairs of rows concentrates at least as well as one over disjoint pairs."""

from sympy import Expr, Function, Sum, exp, factorial, symbols

from certified.lemmas import Lemma, Steps, Twin, identity, induction, inequality, integers, reals

few, many, rows, n, t, x, mean, j, count = symbols("few many rows n t x mean j count")
Value = Function("value")


def proof(pairs: Expr = few) -> Steps:
    groups = {few: integers(1), many: integers(few)}
    # A pairing gives each row of the smaller group its own row of the larger.
    pairings, with_one_pair = (factorial(size) / factorial(many - few) for size in (many, many - 1))
    yield (
        "Averaging the means of all pairings of two groups gives each pair the weight 1/(n₊n₋)",
        identity(with_one_pair / (pairings * pairs), 1 / (few * many), groups),
    )
    yield (
        "In one group, cut each order of m rows into n pairs: each pair has the weight 1/C(m, 2)",
        identity(
            2 * n * factorial(rows - 2) / (factorial(rows) * n),
            2 / (rows * (rows - 1)),
            {n: integers(1), rows: integers(2 * n)},
        ),
    )

    def tangent(value: Expr) -> Expr:
        return exp(t * mean) * (1 + t * (value - mean))

    setting = {t: reals(), mean: reals()}
    yield (
        "exp(tx) lies above its tangent at the statistic",
        inequality(tangent(x), exp(t * x), setting | {x: reals()}, along=x, start=mean),
    )
    yield (
        "The tangent's average over the pairings is its value at their average, the statistic",
        induction(
            Sum(tangent(Value(j)), (j, 1, count)),
            "=",
            count * tangent(Sum(Value(j), (j, 1, count)) / count),
            setting | {count: integers(1)},
            on=count,
        ),
    )


LEMMA = Lemma(
    statement="""Let U be the mean of a function over all pairs from independent groups of n₊ and
        n₋ i.i.d. rows. Then E exp(tU) is at most that of a mean over min(n₊, n₋) independent pairs,
        so the Chernoff bounds hold for the AUC with that many rows. For the pairs within one group
        of m rows, the same holds with ⌊m/2⌋.""",
    source="derived here; known from Hoeffding 1963, section 5",
    proof=proof,
    twin=Twin("max(n₊, n₋) independent pairs", {"pairs": many}),
    assumes=(
        "The counts of pairings and of orders are as written here.",
        "Pairs that share no row are independent, and every pairing has the same distribution.",
    ),
    uses=("chernoff",),
)

if __name__ == "__main__":
    LEMMA.main()
