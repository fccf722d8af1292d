"""Bounds on a mean: `gaffke` against the bootstrap in time, and against three methods in width.

python tests/benchmarks/means.py
uv run --with mapie python tests/benchmarks/means.py --widths
"""

import math
import sys
import time
from fractions import Fraction

import numpy as np
from scipy.optimize import brentq
from scipy.stats import bootstrap

from certified import bounds

DELTA, TRIALS, SIZES = 0.05, 1000, (100, 1000)

# Each has its true mean, and draws m losses.
DISTRIBUTIONS = {
    "uniform": (1 / 2, lambda rng, m: rng.random(m)),
    "Beta(2, 18)": (1 / 10, lambda rng, m: rng.beta(2, 18, m)),
    "rare large losses": (
        0.99 * 0.01 + 0.01 * 0.9,
        lambda rng, m: np.where(
            rng.random(m) < 0.01, rng.uniform(0.8, 1, m), rng.uniform(0, 0.02, m)
        ),
    ),
    "paired difference": (0.51, lambda rng, m: rng.choice([0, 0.5, 1], m, p=[0.01, 0.96, 0.03])),
}


def gaffke(losses, rng):
    return float(bounds.gaffke(losses, delta=DELTA, digits=7))


def hoeffding_bentkus(losses, rng):
    from mapie.risk_control.methods import compute_hoeffding_bentkus_p_value as p_value

    mean = np.array([losses.mean()])
    return crossing(lambda bound: DELTA - p_value(mean, len(losses), bound).item())


def betting(losses, rng):
    """Waudby-Smith and Ramdas's bound, with the bets that MAPIE uses and no grid."""
    steps = np.arange(2, len(losses) + 2)
    means = (0.5 + np.cumsum(losses)) / steps
    variances = (0.25 + np.cumsum((losses - means) ** 2)) / steps
    earlier = np.concatenate([[0.25], variances[:-1]])
    bets = np.minimum(1, np.sqrt(-2 * math.log(DELTA) / (len(losses) * earlier)))
    return crossing(lambda b: np.cumsum(np.log1p(bets * (b - losses))).max() + math.log(DELTA))


def bca(losses, rng):
    options = {"confidence_level": 1 - DELTA, "alternative": "less", "rng": rng}
    high = bootstrap((losses,), np.mean, **options).confidence_interval.high
    # BCa is undefined if all the losses are equal, and every resample then has that mean.
    return losses.mean() if math.isnan(high) else high


def crossing(rising):
    return brentq(rising, 1e-9, 1 - 1e-9, xtol=1e-9) if rising(1 - 1e-9) > 0 else 1.0


def widths():
    """The mean of the bound minus the sample mean, and how often the bound is below the truth."""
    methods = (gaffke, betting, hoeffding_bentkus, bca)
    print(
        "| losses | m | `gaffke` | betting | Hoeffding–Bentkus | bootstrap |\n" + "|---" * 6 + "|"
    )
    for name, (truth, draw) in DISTRIBUTIONS.items():
        for size in SIZES:
            rng = np.random.default_rng(0)
            samples = [draw(rng, size) for _ in range(TRIALS)]
            cells = []
            for method in methods:
                found = np.array([method(losses, rng) for losses in samples])
                width, missed = np.mean(found - np.mean(samples, axis=1)), np.mean(found < truth)
                cells.append(f"{width:.4f} ({missed:.1%})")
            print(f"| {name} | {size:,} | {' | '.join(cells)} |", flush=True)


def cpu_seconds(function, *arguments, **options):
    start = time.process_time()
    function(*arguments, **options)
    return time.process_time() - start


def speed():
    rng, missed = np.random.default_rng(0), False
    samples = {
        "uniform": rng.random(10_000),
        "log-normal": np.exp(rng.normal(-12, 2.5, 10_000)).clip(max=1),
    }
    for name, losses in samples.items():
        ours = min(cpu_seconds(bounds.gaffke, losses) for _ in range(3))
        peer = min(cpu_seconds(bootstrap, (losses,), np.mean) for _ in range(3))
        missed |= ours > peer
        print(
            f"gaffke, 10,000 {name} values / bootstrap: {ours:.2f} s, {peer:.2f} s, "
            f"ratio {ours / peer:.2f}, target 1, {'MISSED' if ours > peer else 'met'}"
        )
    histograms = {
        "3 values, m = 1,000": ([0, 0.5, 1], [10, 960, 30]),
        "one outlier among 10^9 zeros": ([0, 0.35], [10**9, 1]),
        "10,000 values, m = 10^12": (
            [Fraction(k, 20_000) for k in range(10_000)],
            [10**8] * 10_000,
        ),
    }
    for name, histogram in histograms.items():
        seconds = min(cpu_seconds(bounds.gaffke, *histogram, digits=7) for _ in range(3))
        print(f"gaffke, 7 digits, {name}: {seconds * 1000:.0f} ms")
    return missed


if __name__ == "__main__":
    sys.exit(widths() if "--widths" in sys.argv else speed())
