"""Long work shows progress on a terminal only, and stops cleanly on Ctrl-C."""

import sys
from pathlib import Path

import numpy as np
import pytest

from certified.data.evidence import summarise
from certified.system import progress

CERTIFY = ("certify", "votes.npz", "--seen-by", "nobody", "-o", "certificate.json")


@pytest.fixture(autouse=True)
def slow_table(run, monkeypatch):
    np.savez("votes.npz", votes=np.ones((1234, 3), int), labels=np.ones(1234, int))
    monkeypatch.setattr(progress, "_DELAY_SECONDS", -1)
    monkeypatch.setenv("TERM", "xterm")
    for name in ("FORCE_COLOR", "TTY_COMPATIBLE", "TTY_INTERACTIVE"):
        monkeypatch.delenv(name, raising=False)


def test_progress_goes_to_a_terminal_and_nowhere_else(run, monkeypatch):
    assert run(*CERTIFY).err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    outcome = run(*CERTIFY)
    assert "Reading rows" in outcome.err and "1,234" in outcome.err
    assert "Reading rows" not in outcome.out


def test_ctrl_c_leaves_the_old_certificate_and_no_traceback(run, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    Path("certificate.json").write_text("old")
    monkeypatch.setattr(summarise, "row_bytes", interrupt)
    outcome = run(*CERTIFY)
    assert (outcome.code, outcome.out, outcome.err.strip()) == (130, "", "")
    assert Path("certificate.json").read_text() == "old" and len(list(Path().iterdir())) == 2
