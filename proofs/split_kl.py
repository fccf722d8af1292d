"""The PAC-Bayes-split-kl bound: one event for a loss's part above μ, and one for that below."""

from sympy import Expr, exp, log, sqrt, symbols

from certified.lemmas import Lemma, Steps, Twin, identity, inequality, integers, reals

x, mu, up, down, most, least, m, delta, divergence = symbols("x mu up down most least m delta D")

BUDGET = (divergence + log(4 * sqrt(m) / delta)) / m


def joined(excess: Expr, shortfall: Expr, mu: Expr) -> Expr:
    return mu + (1 - mu) * excess - mu * shortfall


def proof(budget: Expr = BUDGET) -> Steps:
    split = {mu: reals(0, 1, "()")}
    above, below = split | {x: reals(mu, 1)}, split | {x: reals(0, mu)}
    excess, shortfall = (x - mu) / (1 - mu), (mu - x) / mu
    yield "A loss above μ is μ + (1 − μ)·x₊", identity(joined(excess, 0, mu), x, above)
    yield "A loss below μ is μ − μ·x₋", identity(joined(0, shortfall, mu), x, below)
    yield "x₊ is in [0, 1]", inequality(0, excess * (1 - excess), above)
    yield "So is x₋", inequality(0, shortfall * (1 - shortfall), below)
    yield (
        "At the budget c, Maurer's events for x₊ and for x₋ spend δ together",
        identity(
            2 * 2 * sqrt(m) * exp(divergence - m * budget),
            delta,
            {m: integers(1), delta: reals(0, 1, "()"), divergence: reals(0)},
        ),
    )
    ends = {up: reals(0, 1), most: reals(up, 1), down: reals(0, 1), least: reals(0, down)}
    yield (
        "The mean of x₊ from above and that of x₋ from below bound the Gibbs risk",
        inequality(joined(up, down, mu), joined(most, least, mu), split | ends),
    )
    yield (
        "x₊ + x₋ ≤ 1 gives kl⁺(q₊) ≤ kl⁺(1 − q₋) = 1 − kl⁻(q₋), so μ may be rounded up",
        inequality(
            0, joined(most, least, mu).diff(mu), {least: reals(0, 1), most: reals(0, 1 - least)}
        ),
    )


LEMMA = Lemma(
    statement="""Fix μ in (0, 1) beforehand. For a loss x in [0, 1], let q₊ and q₋ be the sample's
        Gibbs means of x₊ = max(x − μ, 0)/(1 − μ) and x₋ = max(μ − x, 0)/μ. With probability 1 − δ,
        for every Q, the Gibbs risk is at most μ + (1 − μ)·kl⁺(q₊, c) − μ·kl⁻(q₋, c), where
        c = (D(Q‖P) + ln(4√m/δ))/m.""",
    source="derived here; known as the PAC-Bayes-split-kl inequality",
    proof=proof,
    twin=Twin("2√m pays for both events", {"budget": (divergence + log(2 * sqrt(m) / delta)) / m}),
    assumes=("The mean of a sum is the sum of the means.", "The union bound."),
    uses=("exact-moment", "xi-bound", "kl-monotone"),
)

if __name__ == "__main__":
    LEMMA.main()
