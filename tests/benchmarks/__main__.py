"""Every speed and memory target, each against its peer: `python -m tests.benchmarks`."""

import subprocess
import sys
from pathlib import Path

codes = []
for name in ("scalar", "means", "scale", "studies", "growth", "verifier"):
    print(f"\n== {name}", flush=True)
    codes.append(subprocess.call([sys.executable, Path(__file__).with_name(f"{name}.py")]))
sys.exit(any(codes))
