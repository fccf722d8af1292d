"""The cross-check works from whatever calls it: pools, threads, bare scripts and macOS."""

import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from certified import CertifiedError, InputError, crosscheck
from certified.crosschecking import worker

QUICK = {"against": "kl-upper", "budget": 40, "seconds": 3600, "timeout": 600}
ANSWER = 0.0
LOCK = threading.Lock()


def answer(q, c):
    return ANSWER


def locked(q, c):
    with LOCK:
        return 1.0


def python(folder, script):
    (folder / "script.py").write_text(script, encoding="utf-8")
    path = {"PYTHONPATH": str(Path(__file__).parents[2])}
    command = [sys.executable, "script.py"]
    return subprocess.run(
        command, cwd=folder, env=os.environ | path, capture_output=True, text=True, timeout=300
    )


@pytest.fixture
def no_fork(monkeypatch):
    monkeypatch.setattr(worker, "can_fork", lambda: False)


@contextmanager
def another_thread_holds(lock):
    held, done = threading.Event(), threading.Event()

    def hold():
        with lock:
            held.set()
            done.wait()

    thread = threading.Thread(target=hold)
    thread.start()
    held.wait()
    try:
        yield
    finally:
        done.set()
        thread.join()


POOL = """
import multiprocessing
from certified import crosscheck
from certified.crosschecking import worker

def too_low(q, c):
    return q

def job(fork):
    worker.can_fork = lambda: fork
    return [crosscheck(f, **{quick}).passed for f in (too_low, lambda q, c: 1.0)]

if __name__ == "__main__":
    with multiprocessing.get_context({method!r}).Pool(1) as pool:
        print(pool.map(job, {forks}))
"""


@pytest.mark.parametrize(
    ("method", "forks"), [("fork", [True]), ("forkserver", [True]), ("spawn", [True, False])]
)
def test_in_the_worker_of_a_pool(tmp_path, method, forks):
    outcome = python(tmp_path, POOL.format(quick=QUICK, method=method, forks=forks))
    assert outcome.stdout == f"{[[False, True]] * len(forks)}\n", outcome.stderr


def test_macos_neither_forks_nor_runs_a_script_without_a_guard_again(tmp_path):
    script = f"""
import os, sys
from certified import crosscheck
print("once", flush=True)
sys.platform, os.fork = "darwin", lambda: 1 / 0
def one(q, c):
    return 1.0
print([crosscheck(f, **{QUICK}).passed for f in (one, "__main__:one", lambda q, c: q)])
"""
    outcome = python(tmp_path, script)
    assert (outcome.stdout, outcome.stderr) == ("once\n[True, True, False]\n", "")


@pytest.mark.parametrize(
    "last_line", ["crosscheck('script.py:one', 'kl-upper')", "raise SystemExit(2)"]
)
def test_a_missing_guard_is_named_where_it_matters(tmp_path, monkeypatch, last_line):
    monkeypatch.chdir(tmp_path)
    Path("script.py").write_text(f"from certified import crosscheck\none = min\n{last_line}\n")
    with pytest.raises(InputError, match=r'^cannot import script\.py: [^.]*__name__ == "__main__"'):
        crosscheck("script.py:one", **QUICK)


def test_a_module_may_check_another_function_as_it_is_imported(tmp_path):
    module = tmp_path / "careful.py"
    module.write_text(
        f"import certified\none = lambda q, c: 1.0\ncertified.crosscheck(one, **{QUICK})\n"
    )
    assert crosscheck(f"{module}:one", **QUICK).passed


def test_a_fresh_interpreter_gets_the_globals_that_the_caller_set(no_fork, monkeypatch):
    monkeypatch.setitem(globals(), "ANSWER", 1.0)
    assert crosscheck(answer, **QUICK).passed


def test_a_fresh_interpreter_is_replaced_after_a_crash(no_fork):
    options = QUICK | {"budget": 12, "where": {"budget": 1}}
    result = crosscheck(lambda q, c: os._exit(7) if q == 1 else 1.0, **options)
    assert "exit status 7" in str(result) and result.counts["failed"] < result.tried


def test_what_cannot_be_pickled_needs_a_fork(monkeypatch):
    lock = threading.Lock()
    assert crosscheck(lambda q, c: lock and 1.0, **QUICK).passed
    monkeypatch.setattr(worker, "can_fork", lambda: False)
    with pytest.raises(InputError, match=r"cannot be sent.*lock.*MODULE:FUNCTION"):
        crosscheck(lambda q, c: lock and 1.0, **QUICK)


@pytest.mark.parametrize("interpreter", ["/no/such/python", "false"])
def test_a_process_that_cannot_start_is_not_the_functions_fault(no_fork, monkeypatch, interpreter):
    monkeypatch.setattr(sys, "executable", interpreter)
    with pytest.raises(CertifiedError, match=r"^no process could be started"):
        crosscheck(answer, **QUICK)


def test_threads_get_the_results_of_one_thread():
    def job(seed):
        result = crosscheck(lambda q, c: os._exit(7) if q == 1 else q + c, seed=seed, **QUICK)
        return result.to_dict()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(job, range(4))) == [job(seed) for seed in range(4)]


def test_the_process_is_gone_afterwards(tmp_path):
    note = tmp_path / "pid"
    crosscheck(lambda q, c: note.write_text(str(os.getpid())), **QUICK)
    with pytest.raises(ProcessLookupError):
        os.kill(int(note.read_text()), 0)


def test_a_caller_may_ignore_the_ends_of_its_children():
    before = signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    try:
        assert crosscheck(lambda q, c: 1.0, **QUICK).passed
    finally:
        signal.signal(signal.SIGCHLD, before)


def test_a_lock_that_another_thread_holds(tmp_path):
    module = tmp_path / "uses_lock.py"
    module.write_text(f"from {__name__} import locked\n")
    with another_thread_holds(LOCK):
        assert crosscheck(f"{module}:locked", **QUICK).passed
        forked = crosscheck(locked, "kl-upper", budget=4, timeout=0.01)
    assert "a lock that one of them held" in str(forked)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux ends a child with its parent")
def test_a_stuck_function_does_not_outlive_a_caller_that_is_killed(tmp_path):
    # The function keeps a copy of the output pipe, so the run is over only once it has ended.
    script = f"""
import os, signal, time
from certified import crosscheck
kept = os.dup(1)
def stuck(q, c):
    os.kill(os.getppid(), signal.SIGKILL)
    time.sleep(20)
    os.write(kept, b"still here")
crosscheck(stuck, **{QUICK})
"""
    outcome = python(tmp_path, script)
    assert (outcome.returncode, outcome.stdout) == (-signal.SIGKILL, "")


@pytest.mark.parametrize("fork", [True, False])
def test_advice_is_in_the_callers_terms(run, monkeypatch, fork):
    monkeypatch.setattr(worker, "can_fork", lambda: fork)
    with pytest.raises(InputError, match=r'as in call="f\(risk, budget\)"'):
        crosscheck("math:sqrt", "kl-upper")
    assert '--call "f(risk, budget)"' in run("crosscheck", "math:sqrt", "--against", "kl-upper").err
    with pytest.raises(InputError, match=r'with where=\{"budget": VALUE\}'):
        crosscheck("math:sqrt", "kl-upper", call="f(risk)")
