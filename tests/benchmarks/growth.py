"""Jobs at one size and at ten times it, and refusals, in CPU time with one thread.

    python tests/benchmarks/growth.py [WORD...]

Words pick the jobs whose names hold them. It exits 1 if a target is missed.
"""

import logging
import sys
import tempfile
import time
from contextlib import redirect_stdout, suppress
from fractions import Fraction
from functools import partial
from io import StringIO
from pathlib import Path

import numpy as np
from lightgbm import LGBMClassifier
from threadpoolctl import threadpool_limits

from certified import CertifiedVoteClassifier, InputError, certify, certify_votes, fit_weights
from certified.cli import main as command

VOTERS = 100
MOST_GROWTH = 12
MOST_REFUSAL_SECONDS = 5
# A job is repeated, up to three times, until it has taken this long.
ENOUGH_SECONDS = 2


def table(rows, classes, voters=VOTERS):
    """Each voter knows the label of 60% of the rows, and guesses the rest."""
    random, labels = np.random.default_rng(0), np.arange(rows) % classes
    guesses = random.integers(0, classes, (rows, voters))
    return np.where(random.random(guesses.shape) < 0.6, labels[:, None], guesses), labels


def blobs(rows, classes):
    random, labels = np.random.default_rng(0), np.arange(rows) % classes
    return 3 * random.normal(size=(classes, 20))[labels] + random.normal(size=(rows, 20)), labels


def float_weights(voters=VOTERS):
    return np.random.default_rng(1).random(voters)


def votes(rows, classes, seen_by="weights", **options):
    arrays = (*table(rows, classes), float_weights())
    return partial(certify_votes, *arrays, seen_by=seen_by, **options)


def stumps(classes):
    return partial(CertifiedVoteClassifier().fit, *blobs(10**4, classes))


def lightgbm(classes):
    data = blobs(2000, classes)
    model = LGBMClassifier(n_estimators=5, num_leaves=4, n_jobs=1, verbose=-1).fit(*data)
    return partial(certify, model, *data, seen_by="model")


def real_csv(folder, rows):
    signs, labels = table(rows, 2)
    outputs = (2 * signs - 1) * np.random.default_rng(1).random(signs.shape)
    path, header = folder / "outputs.csv", ",".join([*map("v{}".format, range(VOTERS)), "label"])
    formats = ["%.17g"] * VOTERS + ["%d"]
    np.savetxt(path, np.column_stack([outputs, labels]), formats, ",", header=header, comments="")

    def run():
        with redirect_stdout(StringIO()), suppress(SystemExit):
            command(["certify", str(path), "--seen-by", "weights", "--range", "1", "-o", output])
        # This fails if the command did.
        Path(output).unlink()

    output = str(folder / "outputs.json")
    return run


def tiny_masses(bits):
    prior = [Fraction(1, 2 ** (bits + voter)) for voter in range(10)]
    return partial(certify_votes, *table(1000, 2, 10), prior=prior, seen_by="model")


def jobs(folder):
    """Each job's name, its smaller size, and what makes the call to time at a size."""
    return [
        ("1,000 classes, rows", 10**4, lambda rows: votes(rows, 1000)),
        ("per_class hold-out, classes", 100, lambda c: votes(10 * c, c, "nobody", per_class=True)),
        ("per_class sharp, classes", 100, lambda c: votes(10 * c, c, per_class=True)),
        ("boost, classes", 10, lambda c: votes(10**4, c, fit_weights="boost")),
        ("boost with 100 classes, rows", 10**4, lambda rows: votes(rows, 100, fit_weights="boost")),
        (
            "fit_weights, classes",
            10,
            lambda c: partial(fit_weights, *table(10**4, c), seen_by="weights"),
        ),
        ("CertifiedVoteClassifier, classes", 10, stumps),
        ("LightGBM, classes", 10, lightgbm),
        ("real-valued CSV, rows", 10**3, partial(real_csv, folder)),
        ("prior masses, bits", 286_720, tiny_masses),
    ]


def refusals():
    """Each one's name, and what makes the arguments of `certify_votes`."""
    return [
        ("10,000,001 weights", lambda: (*table(10, 2), np.ones(10**7 + 1))),
        ("70,000 classes", lambda: table(70_000, 70_000, 3)),
        ("900,000 voters", lambda: (*table(2, 2, 900_000), float_weights(900_000))),
    ]


def refuse(arguments):
    try:
        certify_votes(*arguments, seen_by="weights")
    except InputError:
        return
    raise SystemExit("an input past a limit was not refused")


def seconds(call):
    """The least of a few runs, none of which profits from the one before."""
    times = []
    while len(times) < 3 and sum(times) < ENOUGH_SECONDS:
        for name, module in list(sys.modules.items()):
            if name.startswith("certified."):
                for member in vars(module).values():
                    getattr(member, "cache_clear", list)()
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return min(times)


def judged(line, value, most):
    print(f"{line}  target ≤ {most:<3} {'met' if value <= most else 'MISSED'}", flush=True)
    return value <= most


def main(words):
    def picked(items):
        return [item for item in items if not words or any(word in item[0] for word in words)]

    logging.getLogger("certified").setLevel(logging.ERROR)
    met = []
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        for name, size, make in picked(jobs(Path(folder))):
            small, large = seconds(make(size)), seconds(make(10 * size))
            line = f"{name:34} {size:7,} {small:6.2f} s  × 10 {large:6.2f} s  {large / small:5.1f}"
            met.append(judged(line, large / small, MOST_GROWTH))
        for name, make in picked(refusals()):
            taken = seconds(partial(refuse, make()))
            met.append(judged(f"refusing {name:33} {taken:6.2f} s", taken, MOST_REFUSAL_SECONDS))
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
