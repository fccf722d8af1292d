"""Outputs are whole, and a failure of the system is exit 2 with its cause."""

import errno
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from certified import InputError, verify
from certified.system.files import write_atomically

CERTIFY = ("certify", "votes.csv", "--seen-by", "weights", "--method", "first-order")
posix = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and signals")


@pytest.fixture(autouse=True)
def votes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = ["label,a,b,c", *["café,café,café,thé"] * 30, *["thé,thé,café,thé"] * 30]
    Path("votes.csv").write_text("\n".join(rows), "utf-8")


def shell(arguments, redirection="", **variables):
    line = f'"$0" -m certified {" ".join(arguments)} {redirection}'
    command = ["sh", "-c", line, sys.executable]
    return subprocess.run(command, capture_output=True, env=os.environ | variables, check=False)


def contents():
    return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def fail_at(monkeypatch, name, call, error):
    real, calls = getattr(os, name), []

    def failing(*arguments):
        calls.append(arguments)
        if len(calls) == call:
            raise error
        return real(*arguments)

    monkeypatch.setattr(os, name, failing)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_json_is_utf_8_in_any_locale(encoding):
    printed = shell([*CERTIFY, "--json"], PYTHONIOENCODING=encoding).stdout
    assert printed == Path("votes-certificate.json").read_bytes()
    assert json.loads(printed.decode())["evidence"]["classes"] == ["café", "thé"]


@pytest.mark.parametrize("existing", [False, True])
@pytest.mark.parametrize("call", [1, 2, 3])
@pytest.mark.parametrize("step", ["fsync", "replace"])
def test_related_files_are_written_together_or_not_at_all(run, monkeypatch, step, call, existing):
    for name in ("c.json", "c-weights.csv", "c.html") if existing else ():
        Path(name).write_text("old")
    before = contents()
    fail_at(monkeypatch, step, call, OSError(errno.ENOSPC, "No space left on device"))
    outcome = run(*CERTIFY, "--fit-weights", "boost", "-o", "c.json", "--report", "c.html")
    assert (outcome.code, outcome.out) == (2, "") and "No space" in outcome.err
    assert contents() == before


@posix
def test_a_stream_that_fails_takes_the_files_with_it(run):
    before = contents()
    outcome = run(*CERTIFY, "--fit-weights", "boost", "-o", "/dev/full")
    assert outcome.code == 2 and "No space" in outcome.err and contents() == before


@posix
@pytest.mark.parametrize("target", ["/dev/stdout >> log", "/dev/fd/3 3>> log", "- >> log"])
def test_a_descriptor_is_appended_to_and_holds_only_the_file(target):
    Path("log").write_text("earlier\n")
    assert shell([*CERTIFY, "-o"], target).returncode == 0
    earlier, _, certificate = Path("log").read_text("utf-8").partition("\n")
    assert earlier == "earlier" and verify(json.loads(certificate))


@posix
@pytest.mark.parametrize(
    ("arguments", "redirection", "cause"),
    [
        (["list"], "> /dev/full", b"No space"),
        (["--help"], "> /dev/full", b"No space"),
        (["--version"], "> /dev/full", b"No space"),
        (["--version"], ">&-", b"it is closed"),
        (["verify", "missing.json"], "2> /dev/full", b""),
        (["verify", "missing.json"], "2>&-", b""),
    ],
)
def test_a_failing_stream_is_exit_2(arguments, redirection, cause):
    done = shell(arguments, redirection)
    assert (done.returncode, done.stdout) == (2, b"")
    assert cause in done.stderr and done.stderr.count(b"\n") <= 1


@posix
def test_a_pipe_with_no_reader_is_exit_2():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "certified", "--help"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert done.returncode == 2 and b"Broken pipe" in done.stderr


def test_a_read_only_file_is_not_replaced(run):
    Path("c.json").write_text("old")
    Path("c.json").chmod(0o444)
    outcome = run(*CERTIFY, "-o", "c.json")
    assert outcome.code == 2 and "read-only" in outcome.err
    with pytest.raises(InputError, match="read-only"):
        write_atomically("c.json", "new")
    assert Path("c.json").read_text() == "old"


@pytest.mark.parametrize(
    "arguments",
    [
        (*CERTIFY, "-o", "{}"),
        (*CERTIFY, "--weights", "{}"),
        ("certify", "{}", "votes.csv", "--seen-by", "nobody"),
        ("compare", "{}.json", "--seen-by", "nobody"),
        ("summarize", "{}"),
        ("verify", "{}"),
        ("verify", "--standalone", "{}"),
    ],
)
def test_a_name_that_is_too_long_is_exit_2(run, arguments):
    outcome = run(*(argument.format("n" * 300) for argument in arguments))
    assert outcome.code == 2 and "too long" in outcome.err


def test_running_out_of_memory_is_exit_2(run, monkeypatch):
    before = contents()
    fail_at(monkeypatch, "fsync", 1, MemoryError())
    outcome = run(*CERTIFY)
    assert (outcome.code, outcome.err) == (2, "error: out of memory\n") and contents() == before


@posix
@pytest.mark.parametrize("stop", ["SIGTERM", "SIGHUP"])
def test_being_stopped_while_writing_leaves_nothing(stop):
    before = contents()
    program = (
        "import os, signal; from certified.system.files import write_atomically\n"
        f"signal.signal(signal.{stop}, signal.SIG_DFL)\n"
        f"os.fsync = lambda descriptor: signal.raise_signal(signal.{stop})\n"
        "write_atomically('votes.csv', 'new')"
    )
    done = subprocess.run([sys.executable, "-c", program], check=False)
    assert done.returncode == 128 + getattr(signal, stop) and contents() == before


def test_writing_leaves_the_signal_handlers_as_they_were():
    before = signal.getsignal(signal.SIGTERM)
    write_atomically("new.txt", "new")
    assert signal.getsignal(signal.SIGTERM) is before


@posix
def test_being_stopped_while_reading_a_pipe_leaves_no_copy(tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    command = [sys.executable, "-m", "certified", "certify", "-", "--seen-by", "nobody"]
    variables = os.environ | {"TMPDIR": str(scratch)}
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=variables) as process:
        # This is more than a pipe holds, so it returns only once the copy has begun.
        process.stdin.write(b"label,a\n" * 100_000)
        assert any(scratch.iterdir())
        process.terminate()
    assert process.returncode == 128 + signal.SIGTERM and not any(scratch.iterdir())


def test_ctrl_c_kills_a_bound_at_once(run, monkeypatch):
    """A handler in Python would wait for Arb to return."""
    handlers, before = [], signal.signal(signal.SIGINT, signal.default_int_handler)
    monkeypatch.setattr("builtins.print", lambda *_, **__: handlers.append(signal.getsignal(2)))
    run("bound", "binomial", "--errors", "1", "--samples", "9")
    assert handlers == [signal.SIG_DFL]
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler
