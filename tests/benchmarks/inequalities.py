"""How far `inequality` reaches unaided, and whether any verdict on a random claim is wrong.

Run `python -m tests.benchmarks.inequalities [CLAIMS]`.
It prints the figures of docs/background/results.md.
"""

import sys
import time
from collections import Counter

from certified.lemmas import inequality
from tests.proofs import literature, random_claims

# Each kind's share of the random claims. The last two are near-misses of true claims.
SHARES = {"random_claim": 0.35, "near_miss": 0.25, "touching": 0.25, "altered": 0.15}


def reach():
    for table in ("SAMPLES", "FALSE", "COMMON", "HARDER", "UNSEEN"):
        wanted, times, missed = "refuted" if table == "FALSE" else "proved", [], []
        for name, (smaller, larger, domain, *strict) in getattr(literature, table).items():
            start = time.process_time()
            verdict = inequality(smaller, larger, domain, strict=any(strict))
            assert verdict.status in (wanted, "undecided"), (name, verdict)
            if verdict.status == wanted:
                times.append(time.process_time() - start)
            else:
                missed.append(name)
        count = f"{len(times)} of {len(times) + len(missed)} {wanted}"
        print(f"{table}: {count}, the slowest in {max(times):.1f} s; missed: {missed}", flush=True)


def soundness(count):
    total = Counter()
    for kind, share in SHARES.items():
        seeds = range(round(count * share))
        statuses = random_claims.check_claims(getattr(random_claims, kind), seeds)
        print(kind, dict(statuses), flush=True)
        total += statuses
    print(f"no wrong verdict in {total.total()} claims: {dict(total)}")


if __name__ == "__main__":
    reach()
    soundness(int(sys.argv[1]) if len(sys.argv) > 1 else 4000)
