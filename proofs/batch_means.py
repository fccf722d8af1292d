"""The sample's Gibbs risk may be estimated from one batch of rows for each drawn predictor."""

from sympy import Expr, Function, S, Sum, symbols

from certified.lemmas import (
    Lemma,
    Steps,
    Twin,
    identity,
    induction,
    inequality,
    integers,
    kl,
    reals,
)

i, j, m, batch, mean, q, p, delta = symbols("i j m batch mean q p delta")
Loss = Function("loss", nonnegative=True)

SHARES = (S.Half, S.Half)


def proof(chance: Expr = 1 / m) -> Steps:
    yield (
        "With loss(i) the Q-average on row i, a uniform row's mean loss is the sample's Gibbs risk",
        induction(
            Sum(chance * Loss(i), (i, 1, j)),
            "=",
            Sum(Loss(i), (i, 1, j)) / m,
            {m: integers(1), j: integers(0, m)},
            on=j,
        ),
    )
    places = {batch: integers(1), j: integers(0, batch)}
    yield (
        "Each place of a batch has that mean, so the batch's mean has it too",
        induction(
            Sum(mean / batch, (i, 1, j)), "=", mean * j / batch, {mean: reals(0, 1)} | places, on=j
        ),
    )
    yield (
        "Along kl(q‖p) = c, p rises with q, so the PAC-Bayes bound may take a bound on q for q",
        inequality(
            0, -kl(q, p).diff(q) / kl(q, p).diff(p), {q: reals(0, 1, "()"), p: reals(q, 1, "()")}
        ),
    )
    sampling, rows = (share * delta for share in SHARES)
    yield (
        "The event of the draws and that of the rows spend δ",
        identity(sampling + rows, delta, {delta: reals(0, 1, "()")}),
    )


LEMMA = Lemma(
    statement="""Give each predictor drawn from Q its own batch of rows, picked uniformly with
        replacement. Given the sample, the batches' mean losses are i.i.d. in [0, 1], and their mean
        is the sample's Gibbs risk. The PAC-Bayes bound at an upper bound on that mean, each at δ/2,
        bounds the Gibbs risk with probability 1 − δ.""",
    source="this project",
    proof=proof,
    twin=Twin("a pick misses the sample once in m + 1 times", {"chance": 1 / (m + 1)}),
    assumes=(
        "The predictors and the batches are drawn independently, after Q is final.",
        "The mean of a sum is the sum of the means, with integrals for a continuous Q.",
        "The union bound over the rows and the draws.",
    ),
    uses=("exact-moment", "kl-monotone"),
)

if __name__ == "__main__":
    LEMMA.main()
