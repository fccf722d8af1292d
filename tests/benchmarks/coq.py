"""Print Coq's CPU time on each two-class table, and what `--max-draws` costs in tightness.

Run from a checkout, after `make -C proofs/coq`: python tests/benchmarks/coq.py
"""

import json
import resource
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from certified.claims import formats
from certified.claims.contents import Spelled, Voter
from certified.core.statistics import Summary
from certified.exports.coq import votes
from certified.exports.coq.source import certificate_source
from certified.system.files import proofs_folder

VOTES = Path(__file__).parents[1] / "data" / "votes"
LIMITS = (2**14, 2**12, 2**10)


def certify(table, *flags):
    command = [sys.executable, "-m", "certified", "certify", table, "--seen-by", "weights"]
    with tempfile.TemporaryDirectory() as folder:
        command += ["--json", *flags]
        done = subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return formats.decode(json.loads(done.stdout))


def coq_seconds(certificate):
    source = certificate_source(votes.export(certificate))
    command = ["coqc", "-q", "-Q", proofs_folder() / "coq", "Certified", "Certificate.v"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "Certificate.v").write_text(source, encoding="utf-8")
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def row(name):
    table = (VOTES / f"{name}.npz").resolve()
    best = certify(table)
    witness, bins = best.events[0].witness, len(best.sample.overall.margins)
    cells = [name, len(best.model.support), bins, witness["draws"], witness["prior"]]
    cells += [f"{coq_seconds(best):.0f} s"]
    for limit in LIMITS:
        limited = certify(table, "--max-draws", str(limit))
        looser = float(limited.upper) / float(best.upper) - 1
        cells += [f"+{looser:.1%}, {coq_seconds(limited):.0f} s"]
    return cells


def largest_draws():
    """A synthetic vote at the top of the menu, with a row in every bin."""
    voters = tuple(Voter(n, Spelled.of(1000 + n), Spelled("1/100")) for n in range(100))
    histogram = tuple((low, 1 if low < 1000 else 100) for low in range(-16384, 16385))
    rows = sum(count for _, count in histogram)
    witness = {"draws": 2**18, "threshold": 131583, "prior": "urn", "strength": 64}
    real = certify((VOTES / "chess-forest.npz").resolve())
    return replace(
        real,
        model=replace(real.model, support=voters),
        sample=replace(real.sample, rows=rows, groups=(Summary(None, rows, 16384, histogram),)),
        events=(replace(real.events[0], witness=witness),),
        bounds={real.overall: Spelled("0.1")},
    )


if __name__ == "__main__":
    print("table", "voters", "bins", "N", "prior", "time", *LIMITS, sep=" | ")
    for model in ("boosted", "forest"):
        for data in ("chess", "mushroom", "spambase"):
            print(*row(f"{data}-{model}"), sep=" | ", flush=True)
    print(f"N = 2^18, 100 voters, urn, every bin: {coq_seconds(largest_draws()):.0f} s")
