"""Cross-check the binomial bounds of scipy and statsmodels, and functions with planted faults.

Run `python -m tests.benchmarks.crosscheck`.
It prints the figures of docs/background/results.md.
"""

import os
from importlib.metadata import version

import certified
from certified import crosscheck
from tests.crosschecking import faulty

USUAL = {"delta": 0.05}
LIBRARIES = [
    ("scipy.stats:beta.isf", "f(delta, errors + 1, samples - errors)"),
    (
        "scipy.stats:binomtest",
        "f(errors, samples, alternative='less').proportion_ci(1 - delta).high",
    ),
    (
        "statsmodels.stats.proportion:proportion_confint",
        "f(errors, samples, alpha=2 * delta, method='beta')[1]",
    ),
]
PLANTED = [
    ("kl-upper", faulty.midpoint),
    ("kl-upper", faulty.fixed_tolerance),
    ("kl-upper", faulty.clamped_logarithms),
    ("kl-upper", faulty.capped_bracket),
    ("binomial", faulty.nan_at_all_errors),
    ("binomial", faulty.switch_at_a_thousand),
    ("kl-divergence", faulty.single_precision_kl),
    ("binomial-tail", faulty.one_less_the_other_tail),
]
SEEDS = range(3)


def timed(function, against, **options):
    """The result with the default budget, and the processor time of both processes."""
    before = sum(os.times()[:4])
    result = crosscheck(function, against, seconds=3600, timeout=60, **options)
    return result, sum(os.times()[:4]) - before


def libraries():
    print(", ".join(f"{name} {version(name)}" for name in ("scipy", "statsmodels", "numpy")))
    for name, call in LIBRARIES:
        result, seconds = timed(name, "binomial", call=call, where=USUAL)
        print(f"\n{result}\n{seconds:.1f} s")


def planted():
    print("\n| function | found | processor seconds |\n|---|---|---|")
    for against, function in [*PLANTED, ("kl-upper", certified.kl_upper)]:
        result, seconds = timed(function, against)
        found = result.counts["unsafe"] + result.counts["failed"]
        print(f"| {function.__name__} | {found} of {result.tried} | {seconds:.1f} |", flush=True)


def narrow():
    print("\n| fault only at | seeds that find it |\n|---|---|")
    for name, applies in faulty.NARROW.items():
        runs = [timed(faulty.halved_where(applies), "kl-upper", seed=seed)[0] for seed in SEEDS]
        print(f"| {name} | {sum(not run.passed for run in runs)} of {len(runs)} |", flush=True)


if __name__ == "__main__":
    libraries()
    planted()
    narrow()
