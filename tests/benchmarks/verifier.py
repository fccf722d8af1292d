"""The CPU time to verify a certificate, over the time to make it.

    python tests/benchmarks/verifier.py [FOLDER] [--rows 1000000]

FOLDER holds tables as NPZ files, and is tests/data/votes if left out. On those, the target for the
arithmetic is at most 5. On a large table, as whole processes, that for the evidence is at most 10.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scale import VOTERS, cost

import certified

TARGET = 5
EVIDENCE_TARGET = 10
REPEATS = 3
TABLES = Path(__file__).parents[1] / "data" / "votes"
# Each voter is right on 70% of the rows. Another process writes them, to keep this one small.
WRITE_TABLES = """
import sys, numpy as np, pyarrow as pa, pyarrow.csv
folder, (rows, voters, classes) = sys.argv[1], map(int, sys.argv[2:])
random = np.random.default_rng(0)
labels = random.integers(0, classes, rows, np.int8)
votes = random.integers(1, classes, (rows, voters), np.int8)
votes *= random.integers(0, 10, (rows, voters), np.int8) < 3
votes = (votes + labels[:, None]) % classes
np.savez(f"{folder}/votes.npz", votes=votes, labels=labels)
np.save(f"{folder}/weights.npy", random.random(voters))
names = [*map("v{}".format, range(voters)), "label"]
pyarrow.csv.write_csv(pa.table([*votes.T.copy(), labels], names), f"{folder}/votes.csv")
"""


def forget():
    """Empty both sides' caches, so that no run profits from the one before."""
    for name, module in list(sys.modules.items()):
        if name.startswith("certified."):
            for member in vars(module).values():
                getattr(member, "cache_clear", list)()


def best_time(function, *arguments, **options):
    times = []
    for _ in range(REPEATS):
        forget()
        start = time.process_time()
        result = function(*arguments, **options)
        times.append(time.process_time() - start)
    return result, min(times)


def measure(path, seen_by):
    """Seconds to make the certificate, and the two ratios: without and with the evidence."""

    def make():
        with np.load(path) as table:
            votes, labels, weights = table["votes"], table["labels"], table.get("weights")
        return certified.certify_votes(votes, labels, weights, seen_by=seen_by).to_dict()

    certificate, making = best_time(make)
    ratios = []
    for evidence in (None, path):
        verdict, checking = best_time(certified.verify, certificate, evidence)
        if not verdict:
            raise SystemExit(f"{path.name}: {verdict.status}: {verdict.reason}")
        ratios.append(checking / making)
    return making, *ratios


def small_tables(folder):
    """Print the ratios, and return 1 if the arithmetic misses the target on any table."""
    paths = [path for path in sorted(Path(folder).glob("*.npz")) if ".test." not in path.name]
    if not paths:
        raise SystemExit(f"{folder} holds no NPZ table")
    print(f"\n{'table':<20}{'seen by':<9}{'making':>9}{'arithmetic':>12}{'with evidence':>15}")
    worst = 0
    for seen_by in ("weights", "nobody"):
        for path in paths:
            making, shallow, deep = measure(path, seen_by)
            print(f"{path.stem:<20}{seen_by:<9}{making:>8.3f}s{shallow:>11.2f}x{deep:>14.2f}x")
            worst = max(worst, shallow)
    print(f"The largest ratio for the arithmetic is {worst:.2f}; the target is {TARGET}.")
    return int(worst > TARGET)


def large_tables(rows):
    """Print the ratios of whole processes, and return 1 if any misses the target."""
    print(f"{rows:,} rows × {VOTERS} voters, int8, dense float weights")
    print(f"{'file':<6}{'classes':>8}{'certify':>10}{'verify':>10}{'ratio':>8}{'peak MB':>9}")
    worst = 0
    with tempfile.TemporaryDirectory() as name:
        folder, command = Path(name), ["-m", "certified"]
        certificate, weights = folder / "cert.json", folder / "weights.npy"
        for classes in (2, 3):
            arguments = map(str, (folder, rows, VOTERS, classes))
            subprocess.run([sys.executable, "-c", WRITE_TABLES, *arguments], check=True)
            for form in ("npz", "csv"):
                table = folder / f"votes.{form}"
                flags = ["--seen-by", "weights", "--weights", weights, "-o", certificate]
                making = cost([*command, "certify", table, *flags], REPEATS, folder)
                checking = cost([*command, "verify", certificate, "--evidence", table], 1, folder)
                worst = max(worst, ratio := checking.seconds / making.seconds)
                times = f"{making.seconds:>9.2f}s{checking.seconds:>9.2f}s{ratio:>7.1f}x"
                print(f"{form:<6}{classes:>8}{times}{checking.megabytes:>9.0f}", flush=True)
    print(f"The largest ratio with the evidence is {worst:.1f}; the target is {EVIDENCE_TARGET}.")
    return int(worst > EVIDENCE_TARGET)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?", default=TABLES)
    parser.add_argument("--rows", type=int, default=10**6)
    options = parser.parse_args()
    # The large tables go first, since a child's peak memory starts from its parent's.
    return large_tables(options.rows) | small_tables(options.folder)


if __name__ == "__main__":
    sys.exit(main())
