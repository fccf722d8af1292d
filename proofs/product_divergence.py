"""The divergence between N-fold products."""

from itertools import product

from sympy import Expr, Function, Mul, S, Sum, integrate, log, oo, sqrt, symbols

from certified.lemmas import Lemma, Steps, Twin, identity, induction, integers, reals, spot_check

a, b, u, divergence, h, g, voters, tuples, n = symbols("a b u D h g voters tuples n")
Q, P, A, B = (Function(name, positive=True) for name in "QPAB")


def term(posterior: Expr, prior: Expr) -> Expr:
    return posterior * log(posterior / prior)


def joined(first: Expr, first_mass: Expr, second: Expr, second_mass: Expr) -> Expr:
    """D(A × Q‖B × P), from D(A‖B), ΣA, D(Q‖P) and ΣQ."""
    return first * second_mass + first_mass * second


def proof(factor: Expr = n) -> Steps:
    def claimed(draws: Expr, one_draw: Expr = divergence) -> Expr:
        return factor.subs(n, draws) * one_draw

    def over_voters(summand: Expr) -> Expr:
        return Sum(summand, (h, 1, voters))

    def over_tuples(summand: Expr) -> Expr:
        return Sum(summand, (g, 1, tuples))

    weights = {a: reals(0, 1, "()"), b: reals(0, 1, "()")}
    yield (
        "The uniform variable has density ½ under both, so it adds nothing",
        identity(integrate(term(a / 2, b / 2), (u, -1, 1)), term(a, b), weights),
    )
    mass, one_draw = over_voters(Q(h)), over_voters(term(Q(h), P(h)))
    one_tuple = {a: reals(0, oo, "()"), b: reals(0, oo, "()"), voters: integers(0)}
    yield (
        "Extend a tuple of masses a and b by each voter: the terms add up to "
        "a ln(a/b)·ΣQ + a·D(Q‖P)",
        induction(
            over_voters(term(a * Q(h), b * P(h))),
            "=",
            joined(term(a, b), a, one_draw, mass),
            one_tuple,
            on=voters,
        ),
    )
    sizes = {voters: integers(1), tuples: integers(0)}
    yield (
        "Sum that over the tuples: D(A × Q‖B × P) = D(A‖B)·ΣQ + ΣA·D(Q‖P)",
        induction(
            over_tuples(joined(term(A(g), B(g)), A(g), one_draw, mass)),
            "=",
            joined(over_tuples(term(A(g), B(g))), over_tuples(A(g)), one_draw, mass),
            sizes,
            on=tuples,
        ),
    )
    yield (
        "A tuple of mass a has extensions of mass a·ΣQ, so with ΣQ = 1 every Q_N has mass 1",
        induction(over_voters(a * Q(h)), "=", a * mass, one_tuple, on=voters),
    )
    yield (
        "Base case: the empty tuple has mass 1 under both, so the claim holds at N = 0",
        identity(term(S.One, S.One), claimed(0), {divergence: reals(0)}),
    )
    yield (
        "Inductive step: with A = Q_N and B = P_N, the claim at N gives the claim at N + 1",
        identity(
            joined(claimed(n), 1, divergence, 1),
            claimed(n + 1),
            {divergence: reals(0), n: integers(0)},
        ),
    )
    pairs = [(a, b), (1 - a, 1 - b)]
    yield (
        "Written out in full for two voters and N ≤ 3",
        spot_check(
            identity(
                sum(
                    term(Mul(*(q for q, _ in drawn)), Mul(*(p for _, p in drawn)))
                    for drawn in product(pairs, repeat=draws)
                ),
                claimed(draws, sum(term(q, p) for q, p in pairs)),
                weights,
            )
            for draws in (1, 2, 3)
        ),
    )


LEMMA = Lemma(
    statement="""D(Q_N‖P_N) = N·D(Q‖P), where Q_N draws N voters from Q, each with a uniform
        variable on [−1, 1]. Sums run over the voters of positive weight.""",
    source="Langford and Seeger, before (20)",
    proof=proof,
    twin=Twin("√N in place of N, which is right at N = 0 and 1", {"factor": sqrt(n)}),
    assumes=("For infinitely many voters, the same steps with integrals in place of sums.",),
)

if __name__ == "__main__":
    LEMMA.main()
