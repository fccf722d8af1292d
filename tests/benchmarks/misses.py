"""Check the coverage of valid and invalid bounds on a mean, with the default settings.

Run `python -m tests.benchmarks.misses [SEEDS]`.
It prints the figures of docs/background/results.md, with MAPIE's bounds if MAPIE is installed.
"""

import os
import sys
from functools import partial
from importlib.util import find_spec

import numpy as np

from certified import bounds, crosscheck
from tests.crosschecking import means


def mapie(bound):
    from mapie.risk_control.methods import get_r_hat_plus

    grid = np.arange(0, 1, 0.01)

    def upper(losses, delta):
        risks = np.repeat(losses[:, None], len(grid), axis=1)
        return get_r_hat_plus(risks, grid, "rcps", bound, delta, 0.25)[1][0]

    return upper


def functions():
    yield "Hoeffding", means.hoeffding
    yield "gaffke", bounds.gaffke
    yield "Clopper–Pearson", means.exact
    yield "betting", means.betting
    yield "normal", means.normal
    yield "bootstrap", means.bootstrap
    yield "Clopper–Pearson at 1.2δ", means.inflated(means.exact, 1.2)
    yield "gaffke at 3δ", lambda losses, delta: bounds.gaffke(losses, delta=3 * delta)
    yield "betting on two halves", partial(means.betting, parts=2)
    if find_spec("mapie"):
        yield "MAPIE, bernstein", mapie("bernstein")
        yield "MAPIE, wsr", mapie("wsr")


if __name__ == "__main__":
    print("| function | seed | calls | processor seconds | result |\n|---|---|---|---|---|")
    for name, function in functions():
        for seed in range(int(sys.argv[1]) if sys.argv[1:] else 1):
            before = sum(os.times()[:4])
            result = crosscheck(function, "coverage", seed=seed)
            seconds = sum(os.times()[:4]) - before
            outcome = "passes" if result else "undecided, or gave no value"
            if found := result.to_dict()["undercoverage"]:
                outcome = (
                    "misses {misses} of {draws}, so at least {miss_rate_at_least}, "
                    "on {samples} losses of {losses}"
                ).format(**found)
            outcome += "; unsettled" * any("settle" in note for note in result.notes)
            print(f"| {name} | {seed} | {result.tried:,} | {seconds:.1f} | {outcome} |", flush=True)
