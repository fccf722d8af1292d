"""Time and memory of `certified certify` as a whole process, beside a plain numpy script.

    python tests/benchmarks/scale.py [--rows 1000000] [--repeats 3]

It needs about 2 GB in a temporary folder, and runs on Linux and macOS. Times are the least
CPU time of the repeats, with BLAS on one thread for both sides. It exits 1 if a target is missed.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import zipfile
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

import numpy as np

VOTERS = 200
BLOCK_CELLS = 2**22
PEER = """
import sys, numpy as np
table = np.load(sys.argv[1])
votes, labels, weights = table["votes"], table["labels"], table["weights"]
right = votes == labels[:, None]
margins = 2 * ({}) / weights.sum() - 1
print((margins <= 0).mean())
"""
# The product makes a float copy of the whole table, which einsum avoids.
PEERS = {"numpy": "right @ weights", "numpy with einsum": "np.einsum('ij,j', right, weights)"}


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def blocks(rows, voters):
    """Votes and labels in which each voter is right on 70% of the rows."""
    random, height = np.random.default_rng(0), max(1, BLOCK_CELLS // voters)
    for start in range(0, rows, height):
        labels = random.integers(0, 2, min(height, rows - start), np.int8)
        wrong = random.integers(0, 10, (len(labels), voters), np.int8) < 3
        yield labels[:, None] ^ wrong, labels


def write_npz(path, rows, voters):
    all_labels = []
    with zipfile.ZipFile(path, "w") as archive:
        with archive.open("votes.npy", "w", force_zip64=True) as member:
            header = {"descr": "|i1", "fortran_order": False, "shape": (rows, voters)}
            np.lib.format.write_array_header_1_0(member, header)
            for votes, labels in blocks(rows, voters):
                member.write(votes.tobytes())
                all_labels.append(labels)
        weights = np.random.default_rng(1).random(voters)
        for name, values in (("labels", np.concatenate(all_labels)), ("weights", weights)):
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, values)


def write_named(path, rows, voters):
    import pyarrow as pa
    import pyarrow.csv
    import pyarrow.parquet

    schema = pa.schema([(name, pa.int8()) for name in [*map("v{}".format, range(voters)), "label"]])
    writer = pyarrow.csv.CSVWriter if path.suffix == ".csv" else pyarrow.parquet.ParquetWriter
    with writer(str(path), schema) as file:
        for votes, labels in blocks(rows, voters):
            file.write_table(pa.table([*votes.T.copy(), labels], schema=schema))
    np.save(path.with_name("weights.npy"), np.random.default_rng(1).random(voters))


def written(path, rows, voters):
    """In another process, since a child's peak memory starts from its parent's."""
    with get_context("spawn").Pool(1) as pool:
        pool.apply(write_npz if path.suffix == ".npz" else write_named, (path, rows, voters))
    return path


def cost(arguments, repeats, folder):
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    # An installed package has its byte code; a checkout may not.
    environment |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "cache")}
    costs = []
    for _ in range(repeats):
        process = subprocess.Popen(
            [sys.executable, *map(str, arguments)], env=environment, stdout=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise SystemExit(f"failed: {process.args}")
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        costs.append(Cost(usage.ru_utime + usage.ru_stime, peak / 1e6))
    return Cost(min(c.seconds for c in costs), max(c.megabytes for c in costs))


def measure(folder, rows, repeats):
    """The cost of each job, by name."""
    costs = {}

    def certify(name, table, *flags, repeats=repeats):
        command = ["-m", "certified", "certify", table, "--seen-by", "weights", *flags]
        record(name, cost([*command, "-o", folder / "cert.json"], repeats, folder))

    def record(name, found):
        costs[name] = found
        print(f"{name:34} {found.seconds:7.2f} s {found.megabytes:7.0f} MB", flush=True)

    certify("10 rows", written(folder / "votes.npz", 10, VOTERS), repeats=repeats + 1)
    table = written(folder / "votes.npz", rows, VOTERS)
    for name, product in PEERS.items():
        record(name, cost(["-c", PEER.format(product), table], repeats, folder))
    certify("NPZ", table)
    certify("10 × the rows", written(table, 10 * rows, VOTERS), repeats=1)
    certify("10 × the voters", written(table, rows, 10 * VOTERS), repeats=1)
    for voters in (1000, 10_000):
        certify(f"{voters:,} weights, 1% of the rows", written(table, rows // 100, voters))
    for name in ("CSV", "Parquet"):
        table = written(folder / f"votes.{name.lower()}", rows, VOTERS)
        certify(name, table, "--weights", folder / "weights.npy")
    return costs


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=10**6)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    print(f"{options.rows:,} rows × {VOTERS} voters, int8, dense float weights")
    with tempfile.TemporaryDirectory() as folder:
        costs = measure(Path(folder), options.rows, options.repeats)

    def ratio(name, base):
        return costs[name].seconds / costs[base].seconds

    dense = [f"{voters:,} weights, 1% of the rows" for voters in (10_000, 1000)]
    targets = [
        *((f"time over {peer}", ratio("NPZ", peer), 4) for peer in PEERS),
        ("memory in MB", costs["NPZ"].megabytes, 500),
        ("memory in MB at 10 × the rows", costs["10 × the rows"].megabytes, 500),
        ("growth at 10 × the rows", ratio("10 × the rows", "NPZ"), 10),
        ("growth at 10 × the voters", ratio("10 × the voters", "NPZ"), 10),
        ("growth from 1,000 to 10,000 weights", ratio(*dense), 10),
    ]
    print()
    for name, value, most in targets:
        print(f"{name:36} {value:7.2f}  target ≤ {most:<4} {'met' if value <= most else 'MISSED'}")
    return int(any(value > most for _, value, most in targets))


if __name__ == "__main__":
    sys.exit(main())
