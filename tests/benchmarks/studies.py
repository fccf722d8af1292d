"""Time and memory of a study on a large CSV file, as a whole process, beside `pandas.read_csv`.

    python tests/benchmarks/studies.py [--rows 10000000] [--repeats 2]

It needs about 1 GB in a temporary folder, and exits 1 if a target is missed.
"""

import argparse
import sys
import tempfile
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from scale import cost

CLAIMS = [
    "recall >= 0.7",
    "precision",
    "specificity",
    "f1",
    "balanced-accuracy",
    "brier <= 0.1",
    "error versus old <= 0.005",
    "error by site <= 0.3",
    "gap in recall by site",
    "precision at prevalence 2%",
]
BLOCK = 10**6


def write(path, rows, with_ids):
    """Scores have six places. A unit has about five rows."""
    import pyarrow as pa
    import pyarrow.csv

    random, words = np.random.default_rng(0), np.array(["no", "yes"])
    with path.open("wb") as file:
        for start in range(0, rows, BLOCK):
            size = min(BLOCK, rows - start)
            label = random.random(size) < 0.4
            score = (1 / (1 + np.exp(random.normal(3 - 6 * label, 2)))).round(6)
            ids = {
                "row": np.arange(start, start + size),
                "person": random.integers(0, rows // 5, size),
            }
            columns = {
                **(ids if with_ids else {}),
                "site": np.array(["north", "south", "west"])[random.integers(0, 3, size)],
                "score": score,
                "new": words[1 * (score >= 0.5)],
                "old": words[1 * (label ^ (random.random(size) < 0.1))],
                "label": words[1 * label],
            }
            file.write(b"" if start else ",".join(columns).encode() + b"\n")
            options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
            pyarrow.csv.write_csv(pa.table(columns), file, options)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--rows", type=int, default=10**7)
    parser.add_argument("--repeats", type=int, default=2)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        plain, small, ids = (Path(folder, f"{name}.csv") for name in ("plain", "small", "ids"))
        for job in (
            (plain, given.rows, False),
            (small, given.rows // 10, False),
            (ids, given.rows, True),
        ):
            # In a process of its own, as a child's peak memory starts from its parent's.
            writer = get_context("spawn").Process(target=write, args=job)
            writer.start()
            writer.join()

        def peer(path):
            return ["-c", "import sys, pandas; pandas.read_csv(sys.argv[1])", path]

        def ours(path, claims=CLAIMS, *flags):
            command = ["-m", "certified", "certify", path, "--seen-by", "nobody"]
            command += ["--prediction", "new", "--positive", "yes", "-o", Path(folder, "c.json")]
            return [*command, *flags, *(x for claim in claims for x in ("--claim", claim))]

        jobs = {
            "pandas.read_csv": peer(plain),
            "ten claims": ours(plain),
            "ten claims, a tenth of the rows": ours(small),
            "ten claims and auc": ours(plain, [*CLAIMS, "auc"]),
            "pandas.read_csv, with two more columns": peer(ids),
            "ten claims, watching those for repeats": ours(ids),
            "ten claims, --id": ours(ids, CLAIMS, "--id", "row"),
            "two claims, --unit": ours(ids, ["recall", "specificity"], "--unit", "person"),
        }
        # The first run compiles the byte code, which takes memory of its own.
        cost(ours(small), 1, Path(folder))
        costs = {}
        for name, command in jobs.items():
            costs[name] = found = cost(
                command, given.repeats if len(costs) < 2 else 1, Path(folder)
            )
            print(f"{name:42}{found.seconds:7.2f} s{found.megabytes:7.0f} MB", flush=True)
    read, full, tenth, *_ = costs.values()
    time, memory = full.seconds / read.seconds, full.megabytes / tenth.megabytes
    print(
        f"time: {time:.2f} of the peer's, against 3; memory: {memory:.2f} of a tenth's, against 1.2"
    )
    return time > 3 or memory > 1.2


if __name__ == "__main__":
    sys.exit(main())
