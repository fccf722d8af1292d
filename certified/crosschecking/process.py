"""Starting and ending a child process that talks through a pipe.

multiprocessing's own processes cannot start from a pool's worker, and where they do not fork
they run the caller's script again.
"""

import ctypes
import os
import signal
import subprocess
import sys
import threading
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import Pipe
from typing import Any

_PR_SET_PDEATHSIG = 1

# The caller's path comes first, as this package may be found only on it.
_FRESH = """
import sys
from multiprocessing import connection
pipe = getattr(connection, "PipeConnection", connection.Connection)(int(sys.argv[1]))
sys.path[:], sys.argv[:] = pipe.recv()
pipe.recv()(pipe)
"""

# A fork in another thread would inherit the child's end of a new pipe, and hide the child's death.
_starting = threading.Lock()


def _unlock_in_child() -> None:
    global _starting
    _starting = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_unlock_in_child)


def can_fork() -> bool:
    """The system libraries of macOS can crash in a forked process."""
    return hasattr(os, "fork") and sys.platform != "darwin"


class Child:
    """Runs `main(pipe)` in a copy of this process, or in a fresh interpreter."""

    def __init__(self, main: Callable[[Any], None], *, fork: bool) -> None:
        with _starting:
            self.pipe, theirs = Pipe()
            with theirs:
                self._process = _Fork(main, theirs, self.pipe) if fork else _interpreter(theirs)
        if not fork:
            # If it has died already, the first read tells.
            with suppress(OSError):
                self.pipe.send((sys.path, sys.argv))
                self.pipe.send(main)

    def ending(self, seconds: float) -> str:
        """How it ended, given this long to do so."""
        deadline = time.monotonic() + seconds
        while (code := self._process.poll()) is None and time.monotonic() < deadline:
            time.sleep(0.001)
        code = code or 0
        return f"exit status {code}" if code >= 0 else f"signal {-code}, {signal.strsignal(-code)}"

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self.pipe.close()


def end_with_parent() -> None:
    """A parent that is killed cannot stop its child, so Linux is asked to."""
    if sys.platform == "linux":
        with suppress(OSError, AttributeError):
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))


def _interpreter(pipe: Any) -> "subprocess.Popen[bytes]":
    handle = pipe.fileno()
    if sys.platform == "win32":
        os.set_handle_inheritable(handle, True)
        inherit = {"startupinfo": subprocess.STARTUPINFO(lpAttributeList={"handle_list": [handle]})}
    else:
        inherit: Any = {"pass_fds": [handle]}
    # -P keeps files in the current folder from standing in for the standard library.
    command = [sys.executable, "-P", "-c", _FRESH, str(handle)]
    return subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, **inherit)


class _Fork:
    """A forked process, with the methods of `subprocess.Popen` that `Child` needs."""

    def __init__(self, main: Callable[[Any], None], theirs: Any, ours: Any) -> None:
        for stream in (sys.stdout, sys.stderr):
            with suppress(AttributeError, OSError, ValueError):
                stream.flush()
        with warnings.catch_warnings():
            # Python warns of any fork beside a thread. A child that deadlocks is timed out.
            warnings.simplefilter("ignore", DeprecationWarning)
            self._pid = os.fork()
        self._code: int | None = None
        if not self._pid:
            try:
                ours.close()
                main(theirs)
                os._exit(0)
            finally:
                os._exit(1)

    def poll(self) -> int | None:
        return self._reap(os.WNOHANG)

    def wait(self) -> int | None:
        return self._reap(0)

    def kill(self) -> None:
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self._pid, signal.SIGKILL)

    def _reap(self, options: int) -> int | None:
        if self._code is None:
            try:
                pid, status = os.waitpid(self._pid, options)
            except ChildProcessError:
                # A caller that ignores SIGCHLD leaves no status to collect.
                pid, status = self._pid, 0
            self._code = os.waitstatus_to_exitcode(status) if pid else None
        return self._code
