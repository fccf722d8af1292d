"""The exact test-set bound."""

from sympy import Add, Expr, Rational, Sum, symbols

from certified.lemmas import (
    Lemma,
    Steps,
    Twin,
    binomial_cdf,
    binomial_pmf,
    identity,
    induction,
    inequality,
    integers,
    reals,
    spot_check,
)

m, k, j, p = symbols("m k j p")


def proof(left_out: int = 0) -> Steps:
    def tail(errors: Expr, size: Expr, bias: Expr) -> Expr:
        """What the bound compares with δ. It is below δ just when the bound is below the bias."""
        return binomial_cdf(errors - left_out, size, bias)

    coins = {p: reals(0, 1, "()"), m: integers(1)}
    yield (
        "The bound is below p just when F(k; m, p) < δ. F grows with k, so those k are 0, …, k*",
        inequality(tail(k, m, p), tail(k + 1, m, p), coins | {k: integers(0, m - 1)}),
    )
    yield (
        "The chance of a count from 0 to k* is at most the tail that was below δ at k*",
        induction(
            Sum(binomial_pmf(j, m, p), (j, 0, k)),
            "<=",
            tail(k, m, p),
            coins | {k: integers(0, m)},
            on=k,
        ),
    )
    yield (
        "Counting the rows that are right turns it into a lower bound",
        identity(
            binomial_pmf(k, m, p),
            binomial_pmf(m - k, m, 1 - p),
            coins | {p: reals(0, 1), k: integers(0, m)},
        ),
    )

    def failure(size: int, bias: Expr, delta: Expr) -> Expr:
        return Add(
            *(binomial_pmf(n, size, bias) for n in range(size + 1) if tail(n, size, bias) < delta)
        )

    delta = Rational(1, 20)
    yield (
        "The exact chance of failure is below δ = 1/20, for m = 1, 5 and 12 and seven values of p",
        spot_check(
            inequality(failure(size, Rational(eighths, 8), delta), delta)
            for size in (1, 5, 12)
            for eighths in range(1, 8)
        ),
    )


LEMMA = Lemma(
    statement="""With probability 1 − δ, a fixed classifier with k errors on m rows has a true error
        of at most the largest p with F(k; m, p) ≥ δ.""",
    source="Langford and Seeger, section 4.1, corrected",
    proof=proof,
    twin=Twin("the sum stops short of k, as in the paper", {"left_out": 1}),
    assumes=("The count of errors is binomial.",),
    uses=("binomial-tail-monotone",),
)

if __name__ == "__main__":
    LEMMA.main()
