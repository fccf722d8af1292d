import os
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

from certified.cli import main
from certified.cli.app import UNFORESEEN

# The workers of pytest-xdist already use every core.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@dataclass(frozen=True)
class Outcome:
    code: int
    out: str
    err: str


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Run the command in this process, in an empty folder: `run("bound", "binomial", ...)`."""
    monkeypatch.chdir(tmp_path)

    def run_command(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        outcome = Outcome(stopped.value.code or 0, *capsys.readouterr())
        assert UNFORESEEN not in outcome.err
        return outcome

    return run_command
