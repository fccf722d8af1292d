"""Inequalities as papers and competitions write them. Each is the arguments of `inequality`."""

from sympy import E, Max, Rational, S, cosh, exp, log, oo, sqrt, symbols

from certified.lemmas import integers, kl, reals, xi, xlogx

a, b, c, d, k, m, n, p, q, r, t, x, y, z, lam = symbols("a b c d k m n p q r t x y z lam")
LINE, UNIT, OPEN, HALF_LINE = reals(), reals(0, 1), reals(0, 1, "()"), reals(0)
POSITIVE = reals(0, oo, "()")
COINS = {p: OPEN, q: UNIT}


def hoeffding(divisor):
    return log(1 - p + p * exp(t)) - p * t, t**2 / divisor, {p: UNIT, t: LINE}


def change_of_measure(closed):
    (p1, p2), (q1, q2), fs = symbols("p1 p2"), symbols("q1 q2"), symbols("f1:4")
    rows = list(zip((p1, p2, 1 - p1 - p2), (q1, q2, 1 - q1 - q2), fs, strict=True))
    ends = "[]" if closed else "()"
    domain = {p1: OPEN, p2: reals(0, 1 - p1, "()"), q1: reals(0, 1, ends)}
    domain |= {q2: reals(0, 1 - q1, ends)} | dict.fromkeys(fs, LINE)
    divergence = sum(xlogx(v) - v * log(u) if closed else v * log(v / u) for u, v, _ in rows)
    moment = sum(u * exp(f) for u, _, f in rows)
    return sum(v * f for _, v, f in rows), divergence + log(moment), domain


SAMPLES = {
    "tangent": (1 + x, exp(x), {x: LINE}),
    "quadratic": (0, x**2 - x + 1, {x: LINE}),
    "chord": (exp(-2 * x), 1 - x, {x: reals(0, S.Half)}),
    "Hoeffding": hoeffding(8),
    "Bernstein": (exp(x) - 1 - x, x**2 / (2 * (1 - x / 3)), {x: reals(0, 3, "[)")}),
    "Freedman": (exp(x), 1 + x + (E - 2) * x**2, {x: reals(-oo, 1)}),
    "Fan": (
        exp(lam * x + (lam + log(1 - lam)) * x**2),
        1 + lam * x,
        {x: reals(-1), lam: reals(0, 1, "[)")},
    ),
    "cosh": (cosh(x), exp(x**2 / 2), {x: LINE}),
    "Catoni": (-log(1 - x + x**2 / 2), log(1 + x + x**2 / 2), {x: LINE}),
    "refined Pinsker": ((p - q) ** 2 / (2 * Max(p, q)), kl(q, p), COINS),
    "chi-squared": (kl(q, p), (p - q) ** 2 / (p * (1 - p)), COINS),
    "power": ((1 - x) ** n, exp(-n * x), {x: UNIT, n: integers(0)}),
    "Schur": (
        0,
        a * (a - b) * (a - c) + b * (b - a) * (b - c) + c * (c - a) * (c - b),
        dict.fromkeys((a, b, c), HALF_LINE),
    ),
    "change of measure": change_of_measure(closed=False),
    "change of measure, with zeros": change_of_measure(closed=True),
}

FALSE = {
    "Hoeffding with 8.001": (*hoeffding(Rational(8001, 1000)), False),
    "strict Pinsker": (2 * (p - q) ** 2, kl(q, p), COINS, True),
    "xi": (xi(m), Rational(5, 4) * sqrt(m) + 1, {m: integers(1)}, False),
    "slow power": (log(x), x ** Rational(1, 100) + 20, {x: reals(1)}, False),
}
