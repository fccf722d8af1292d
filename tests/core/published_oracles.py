"""The published bounds in plain floats, from each row's exact weight on wrong voters."""

import numpy as np
from scipy import optimize, special, stats


def kl(q, p):
    return special.rel_entr(q, p) + special.rel_entr(1 - q, 1 - p)


def kl_inverse(q, c, toward):
    """The end of the kl ball around q on the side of `toward`, which is 0 or 1."""
    inside, outside = np.clip(q, 0, 1), toward
    for _ in range(55):
        middle = (inside + outside) / 2
        within = kl(np.clip(q, 0, 1), middle) <= c
        inside, outside = np.where(within, middle, inside), np.where(within, outside, middle)
    return inside


def xi(m):
    k = np.arange(m + 1)
    return stats.binom.pmf(k, m, k / m).sum()


def ball_edge(e, d, budget, angles):
    """The points (E, D) at which rays from (e, d) leave the three-outcome kl ball."""
    inside, outside = np.zeros_like(angles), np.full_like(angles, 2)
    for _ in range(55):
        middle = (inside + outside) / 2
        big_e, big_d = e + middle * np.cos(angles), d + middle * np.sin(angles)
        pairs = ((e, big_e), (d, big_d), (1 - e - d, 1 - big_e - big_d))
        within = sum(special.rel_entr(*pair) for pair in pairs) <= budget
        inside, outside = np.where(within, middle, inside), np.where(within, outside, middle)
    return e + inside * np.cos(angles), d + inside * np.sin(angles)


def joint_supremum(e, d, budget):
    """The best point on the edge of the ball. Each is feasible, so this is never too high."""
    centre, reach = 0.0, np.pi
    for _ in range(4):
        angles = np.linspace(centre - reach, centre + reach, 201)
        big_e, big_d = ball_edge(e, d, budget, angles)
        allowed = big_d <= 2 * (np.sqrt(big_e) - big_e)
        if np.any(allowed & (2 * big_e + big_d >= 1)):
            return 1.0
        values = np.where(allowed, 1 - (1 - 2 * big_e - big_d) ** 2 / (1 - 2 * big_d), 0)
        centre, reach = angles[np.argmax(values)], reach / 50
    return values.max()


def dirichlet_divergence(parameters):
    return -stats.dirichlet.entropy(parameters) - special.gammaln(len(parameters))


def dirichlet_margin(w, shares, concentration, gamma, log_price, exponent=2):
    values, counts = np.unique(np.clip(w, 1e-300, 1 - 1e-16), return_counts=True)
    tails = special.betainc(
        concentration * (1 - values), concentration * values, 0.5 + np.asarray(gamma)[..., None]
    )
    budget = (dirichlet_divergence(concentration * shares) + log_price) / len(w)
    missed = np.exp(-exponent * (concentration + 1) * gamma**2)
    return kl_inverse(tails @ counts / len(w), budget, 1) + missed


def best_dirichlet_margin(w, shares, log_price):
    if not shares.all():
        return 1.0
    gammas = 1e-4 * 5000 ** (np.arange(700, 1000) / 1000)
    return optimize.minimize_scalar(
        lambda t: dirichlet_margin(w, shares, np.exp(t), gammas, log_price).min(),
        bounds=(1, 9),
        options={"xatol": 0.01},
    ).fun


def published(w, shares, moment, delta=0.05):
    """Each bound under the uniform prior, with `moment` for ξ(m)."""
    m, g, e = len(w), w.mean(), (w**2).mean()
    d, divergence = 2 * (g - e), special.rel_entr(shares, 1 / len(shares)).sum()

    def end(q, copies, share=1.0, toward=1):
        return kl_inverse(q, (copies * divergence + np.log(moment / (delta * share))) / m, toward)

    mu = np.arange(-5000, 5000) / 10_000
    gibbs = np.where(mu >= 0, end(g, 1, 0.5, 0), end(g, 1, 0.5))
    values = {
        "first-order": 2 * end(g, 1),
        "tandem": 4 * end(e, 2),
        "cc-tandem": np.min((end(e, 2, 0.5) - 2 * mu * gibbs + mu**2) / (0.5 - mu) ** 2),
        "c-bound": 1 - (1 - 2 * min(0.5, end(g, 1, 0.5))) ** 2 / (1 - 2 * end(d, 2, 0.5, 0)),
        "c-bound-joint": joint_supremum(e, d, (2 * divergence + np.log((moment + m) / delta)) / m),
        "randomised-vote": 2 * end(stats.binom.sf(49, 100, w).mean(), 100),
        "dirichlet-margin": best_dirichlet_margin(w, shares, np.log(1000 * moment / delta)),
    }
    return {name: min(1.0, float(value)) for name, value in values.items()}


def wrong_weights(votes, labels, weights):
    """Each row's weight on wrong voters, and the normalised weights."""
    shares = np.asarray(weights, float) / np.sum(weights)
    return np.round((votes != labels[:, None]) @ shares, 13), shares
