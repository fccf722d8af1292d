"""Inequalities as papers and competitions write them. Each is the arguments of `inequality`."""

from sympy import (
    Abs,
    E,
    Max,
    Min,
    Rational,
    S,
    Sum,
    atan,
    binomial,
    cos,
    cosh,
    erf,
    erfc,
    exp,
    factorial,
    harmonic,
    log,
    oo,
    pi,
    sin,
    sinh,
    sqrt,
    symbols,
    tanh,
)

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

COMMON = {
    "log": (log(1 + x), x, {x: reals(-1, oo, "()")}),
    "log below": (x / (1 + x), log(1 + x), {x: reals(-1, oo, "()")}),
    "Pade": (2 * x / (2 + x), log(1 + x), {x: HALF_LINE}),
    "log and root": (log(1 + x), x / sqrt(1 + x), {x: HALF_LINE}),
    "log from -1/2": (x - x**2, log(1 + x), {x: reals(-S.Half)}),
    "Pinsker": (2 * (p - q) ** 2, kl(q, p), COINS),
    "Bennett": (x**2 / (2 + 2 * x / 3), (1 + x) * log(1 + x) - x, {x: HALF_LINE}),
    "Bretagnolle and Huber": (Abs(p - q), sqrt(1 - exp(-kl(q, p))), COINS),
    "tanh": (Abs(tanh(x)), Abs(x), {x: LINE}),
    "harmonic above": (harmonic(n), 1 + log(n), {n: integers(1)}),
    "harmonic below": (log(n + 1), harmonic(n), {n: integers(0)}),
    "squares": (Sum(1 / k**2, (k, 1, n)), 2 - 1 / n, {n: integers(1)}),
    "roots": (Sum(1 / sqrt(k), (k, 1, n)), 2 * sqrt(n), {n: integers(1)}),
    "factorial": ((n / E) ** n, factorial(n), {n: integers(0)}),
    "central binomial": (binomial(2 * n, n), 4**n / sqrt(3 * n + 1), {n: integers(1)}),
    "binomial": (binomial(n, k), (E * n / k) ** k, {n: integers(1), k: integers(1, n)}),
    "doubling": (n**2, 2**n, {n: integers(4)}),
    "e": ((1 + 1 / n) ** n, E, {n: integers(1)}),
    "1/e": ((1 - 1 / n) ** n, 1 / E, {n: integers(1)}),
    "Bernoulli": (1 + n * x, (1 + x) ** n, {x: reals(-1), n: integers(0)}),
    "real Bernoulli": ((1 + x) ** r, 1 + r * x, {x: reals(-1, oo, "()"), r: UNIT}),
    "Young": (
        a * b,
        a**p / p + b ** (p / (p - 1)) * (p - 1) / p,
        {a: POSITIVE, b: POSITIVE, p: reals(1, oo, "()")},
    ),
    "means": ((a * b * c) ** Rational(1, 3), (a + b + c) / 3, dict.fromkeys((a, b, c), HALF_LINE)),
    "Nesbitt": (
        Rational(3, 2),
        a / (b + c) + b / (a + c) + c / (a + b),
        dict.fromkeys((a, b, c), POSITIVE),
    ),
    "Cauchy and Schwarz": (
        (a * x + b * y + c * z) ** 2,
        (a**2 + b**2 + c**2) * (x**2 + y**2 + z**2),
        dict.fromkeys((a, b, c, x, y, z), LINE),
    ),
    "triangle": (Abs(x + y), Abs(x) + Abs(y), {x: LINE, y: LINE}),
    "entropy above": (
        -p * log(p) - (1 - p) * log(1 - p),
        2 * log(2) * sqrt(p * (1 - p)),
        {p: OPEN},
    ),
    "entropy below": (4 * log(2) * p * (1 - p), -p * log(p) - (1 - p) * log(1 - p), {p: OPEN}),
    "exp of a square": (exp(x), x + exp(x**2), {x: LINE}),
    "Gaussian tail": (erfc(x / sqrt(2)) / 2, exp(-(x**2) / 2) / 2, {x: HALF_LINE}),
    "Mills": (1 - erf(x), exp(-(x**2)) / (x * sqrt(pi)), {x: POSITIVE}),
    "Mills below": (2 * x * exp(-(x**2)) / (sqrt(pi) * (1 + 2 * x**2)), erfc(x), {x: POSITIVE}),
    "convexity": (exp(t * x), 1 - x + x * exp(t), {x: UNIT, t: LINE}),
    "softplus": (log(1 + exp(x)), Max(x, 0) + log(2), {x: LINE}),
    "logistic": (log(1 + exp(x)), log(2) + x / 2 + x**2 / 8, {x: LINE}),
    "kl inverse": (p, q + sqrt(2 * q * kl(q, p)) + 2 * kl(q, p), COINS),
    "log sum": (
        (a + b) * log((a + b) / (c + d)),
        a * log(a / c) + b * log(b / d),
        dict.fromkeys((a, b, c, d), POSITIVE),
    ),
    "Fenchel": (x * y, exp(x) + y * log(y) - y, {x: LINE, y: POSITIVE}),
    "logarithmic mean": (
        sqrt(a * b),
        (b - a) / (log(b) - log(a)),
        {a: POSITIVE, b: reals(a, oo, "()")},
    ),
    "sub-gamma": (-log(1 - x) - x, x**2 / (2 * (1 - x)), {x: reals(0, 1, "[)")}),
    "Hellinger": ((sqrt(p) - sqrt(q)) ** 2 + (sqrt(1 - p) - sqrt(1 - q)) ** 2, kl(q, p), COINS),
    "x to the x": (exp(-1 / E), x**x, {x: POSITIVE}),
    "least": (Min(x, 1) / 2, 1 - exp(-x), {x: HALF_LINE}),
    "Motzkin": (3 * x**2 * y**2, x**4 * y**2 + x**2 * y**4 + 1, {x: LINE, y: LINE}),
    "strict log": (log(x), x, {x: POSITIVE}, True),
    "strict tangent": (1 + x, exp(x), {x: POSITIVE}, True),
    "simplex": (a * b + (a + b) * (1 - a - b), Rational(1, 3), {a: UNIT, b: reals(0, 1 - a)}),
    "Catoni's moment": (1 - p + p * exp(-t), exp(-p * (1 - exp(-t))), {p: UNIT, t: LINE}),
}
REST, INVERSE = 1 - a - b, 1 / (a * b)
TRIANGLE = {a: OPEN, b: reals(0, 1 - a, "()")}
ABC = dict.fromkeys((a, b, c), POSITIVE)
HARDER = {
    "fourth powers": (x * y * z * (x + y + z), x**4 + y**4 + z**4, dict.fromkeys((x, y, z), LINE)),
    "product on a simplex": (a * b * REST, Rational(1, 27), TRIANGLE),
    "reciprocals on a simplex": (64, (1 + 1 / a) * (1 + 1 / b) * (1 + 1 / REST), TRIANGLE),
    "entropy of three": (-a * log(a) - b * log(b) - REST * log(REST), log(3), TRIANGLE),
    "unit product": (a + b + INVERSE, a**2 + b**2 + INVERSE**2, {a: POSITIVE, b: POSITIVE}),
    "four means": (
        4 * a * b * c * d,
        a**4 + b**4 + c**4 + d**4,
        dict.fromkeys((a, b, c, d), HALF_LINE),
    ),
    "cyclic": (a + b + c, a**2 / b + b**2 / c + c**2 / a, ABC),
    "Minkowski": (
        sqrt((a + c) ** 2 + (b + d) ** 2),
        sqrt(a**2 + b**2) + sqrt(c**2 + d**2),
        dict.fromkeys((a, b, c, d), LINE),
    ),
    "subadditive power": ((a + b) ** r, a**r + b**r, {a: POSITIVE, b: POSITIVE, r: UNIT}),
    "power mean": (
        ((a + b) / 2) ** r,
        (a**r + b**r) / 2,
        {a: HALF_LINE, b: HALF_LINE, r: reals(1)},
    ),
    "weighted means": (
        a**p * b ** (1 - p),
        p * a + (1 - p) * b,
        {a: POSITIVE, b: POSITIVE, p: UNIT},
    ),
    "Chernoff above": (exp(x) / (1 + x) ** (1 + x), exp(-(x**2) / 3), {x: UNIT}),
    "Chernoff below": (exp(-x) / (1 - x) ** (1 - x), exp(-(x**2) / 2), {x: reals(0, 1, "[)")}),
    "Bennett's moment": (
        exp(t * x) - 1 - t * x,
        x**2 * (exp(t) - 1 - t),
        {x: reals(-oo, 1), t: HALF_LINE},
    ),
    "Stirling above": (factorial(n), E * sqrt(n) * (n / E) ** n, {n: integers(1)}),
    "Stirling below": (sqrt(2 * pi * n) * (n / E) ** n, factorial(n), {n: integers(1)}),
    "harmonic halves": (harmonic(2 * n) - harmonic(n), log(2), {n: integers(1)}),
    "harmonic and Euler": (log(n) + S.Half, harmonic(n), {n: integers(1)}),
    "Basel": (Sum(1 / k**2, (k, 1, n)), 2, {n: integers(1)}),
    "geometric": (Sum(x**k, (k, 0, n)), 1 / (1 - x), {x: OPEN, n: integers(0)}),
    "growing": ((1 + 1 / n) ** n, (1 + 1 / (n + 1)) ** (n + 1), {n: integers(1)}),
    "compound": ((1 + x / n) ** n, exp(x), {n: integers(1), x: reals(-n)}),
    "sinh": (sinh(x) / x, exp(x**2 / 6), {x: POSITIVE}),
    "log cosh": (Abs(x) - log(2), log(cosh(x)), {x: LINE}),
    "exp and Abs": (exp(x) - 1 - x, x**2 * exp(Abs(x)) / 2, {x: LINE}),
    "log tangent": (log(x), a * x - log(a) - 1, {x: POSITIVE, a: POSITIVE}),
    "h and root": (x**2 / (2 * (1 + x)), 1 + x - sqrt(1 + 2 * x), {x: HALF_LINE}),
    "kl below": (q * log(1 / p) - log(2), kl(q, p), COINS),
    "Catoni's dual": (-t * q - log(1 - p + p * exp(-t)), kl(q, p), COINS | {t: POSITIVE}),
    "logarithm of odds": (
        log((1 + x) / (1 - x)) - 2 * x / (1 + x),
        -log(1 - x**2) + 1,
        {x: reals(0, 1, "[)")},
    ),
    "sine": (sin(x), x, {x: HALF_LINE}),
    "Jordan": (2 * x / pi, sin(x), {x: reals(0, pi / 2)}),
    "cosine": (1 - x**2 / 2, cos(x), {x: LINE}),
    "arctangent": (x / (1 + x**2), atan(x), {x: HALF_LINE}),
    "Polya": (erf(x), sqrt(1 - exp(-4 * x**2 / pi)), {x: HALF_LINE}),
    "Lipschitz": (
        Abs(Max(a, b) - Max(c, d)),
        Max(Abs(a - c), Abs(b - d)),
        dict.fromkeys((a, b, c, d), LINE),
    ),
    "union": (1 - (1 - p) ** n, n * p, {p: UNIT, n: integers(1)}),
    "missing mass": (p * (1 - p) ** n, 1 / (E * n), {p: UNIT, n: integers(1)}),
}

# The search was not adjusted to these, so they measure how far it reaches.
UNSEEN = {
    "Topsoe below": (x * (6 + 3 * x) / (6 + 6 * x + x**2), log(1 + x), {x: HALF_LINE}),
    "Bennett and logarithm": (x * log(1 + x) / 2, (1 + x) * log(1 + x) - x, {x: HALF_LINE}),
    "Bennett and Bernstein": (
        9 * (1 + x / 3 - sqrt(1 + 2 * x / 3)),
        (1 + x) * log(1 + x) - x,
        {x: HALF_LINE},
    ),
    "exp on a window": (exp(x), 1 + x + 3 * x**2 / 4, {x: reals(-1, 1)}),
    "chi-squared moment": (
        exp(-t) / sqrt(1 - 2 * t),
        exp(2 * t**2),
        {t: reals(-S.One / 4, S.One / 4)},
    ),
    "Kearns and Saul": (
        log((1 - p) * exp(-t * p) + p * exp(t * (1 - p))),
        t**2 * (1 - 2 * p) / (4 * log((1 - p) / p)),
        {p: reals(0, S.Half, "()"), t: LINE},
    ),
    "kl and its Poisson form": (q * log(q / p) - q + p, kl(q, p), {p: OPEN, q: OPEN}),
    "kl and the sum": ((p - q) ** 2 / (2 * (p + q)), kl(q, p), COINS),
    "kl near a half": (kl(S.Half + x, S.Half), 4 * x**2, {x: reals(-S.Half, S.Half)}),
    "lambda bound": (t * (1 - t / 2) * p - t * q, kl(q, p), COINS | {t: reals(0, 2, "()")}),
    "Catoni's factor": (t / (1 - exp(-t)), 1 / (1 - t / 2), {t: reals(0, 2, "()")}),
    "Hedge": (r**x, 1 - (1 - r) * x, {r: reals(0, 1, "(]"), x: UNIT}),
    "boosting": (2 * sqrt(p * (1 - p)), exp(-2 * (S.Half - p) ** 2), {p: UNIT}),
    "log-sum-exp": (
        log(exp(x) + exp(y) + exp(z)),
        Max(x, y, z) + log(3),
        dict.fromkeys((x, y, z), LINE),
    ),
    "central binomial below": (4**n / (2 * sqrt(n)), binomial(2 * n, n), {n: integers(1)}),
    "harmonic and root": (harmonic(n), 2 * sqrt(n) - 1, {n: integers(1)}),
    "Prod": (log(1 + x), x - x**2 / 2 + x**3 / 3, {x: reals(-1, oo, "()")}),
    "three sums": (8 * a * b * c, (a + b) * (b + c) * (c + a), dict.fromkeys((a, b, c), HALF_LINE)),
    "Iran 1996": (
        Rational(9, 4),
        (a * b + b * c + c * a) * (1 / (a + b) ** 2 + 1 / (b + c) ** 2 + 1 / (c + a) ** 2),
        ABC,
    ),
    "powers swapped": (a**b * b**a, a**a * b**b, {a: POSITIVE, b: POSITIVE}),
}
TRUE = SAMPLES | COMMON | HARDER
