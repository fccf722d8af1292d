"""Calling the function in another process, so that nothing that it does can end the run."""

import faulthandler
import io
import os
import signal
import sys
import tempfile
import threading
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from multiprocessing.connection import Connection
from typing import BinaryIO, NamedTuple

from certified.crosschecking.process import Child, can_fork, end_with_parent
from certified.crosschecking.returned import Reply, interpret
from certified.crosschecking.subject import (
    Subject,
    as_called,
    caller,
    default_call,
    describe,
    unpickled,
)
from certified.crosschecking.targets import Case, Target
from certified.errors import CertifiedError, InputError
from certified.system.caller import is_command

IMPORT_SECONDS = 120

# A limit is on processor time, which a busy machine does not use up. Waiting gets this much more.
_WAITING = 2
_GRACE_SECONDS = 0.5
_BATCH_SECONDS = 0.25

# What this worker is importing: a script that cross-checks itself would never stop.
_importing: set[str] = set()


class Limits(NamedTuple):
    """The most calls and seconds for a run, and the seconds for one call."""

    budget: int
    seconds: float
    timeout: float


class Worker:
    """A process that holds the function. It is replaced when it dies or stops answering."""

    def __init__(self, subject: Subject, target: Target, call: str | None) -> None:
        threaded = threading.active_count() > 1
        # Only a fork has the function exactly as the caller has it. But it also has the locks that
        # other threads hold, so beside threads it is kept for what is in memory already.
        self._fork = can_fork() and (subject.in_memory or not threaded)
        if subject.source in _importing and not (self._fork and subject.in_memory):
            raise InputError(
                "importing it starts this cross-check again; put that call under "
                'if __name__ == "__main__":'
            )
        self._may_deadlock = self._fork and threaded
        self._subject = subject
        self._serve = partial(
            _serve,
            subject if self._fork else subject.pickled(),
            subject.source,
            target.outline(),
            call,
            is_command.get(),
            signal.getsignal(signal.SIGINT) == signal.SIG_DFL,
        )
        self._child: Child | None = None
        self.call = call or ""
        self.slowest = 0.0
        self.hung = False
        self._oddities: Counter[str] = Counter()

    def __enter__(self) -> "Worker":
        try:
            self._start()
        except BaseException:
            self._stop()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self._stop()

    def ask(self, cases: list[Case], seconds: float) -> Iterator[Reply]:
        """Replies to the first one or more of the cases. They end at a hang, or after a while."""
        child = self._child or self._start()
        more = True
        try:
            child.pipe.send((cases, seconds))
            while more:
                if not child.pipe.poll(_WAITING * seconds + _GRACE_SECONDS):
                    self._stop()
                    self.hung = True
                    yield _hang(seconds)
                    return
                reply, duration, more = child.pipe.recv()
                self.hung |= reply.hung
                self._oddities.update(reply.notes)
                if not reply.hung:
                    self.slowest = max(self.slowest, duration)
                yield reply
        except (EOFError, OSError):
            ending = child.ending(_GRACE_SECONDS)
            self._stop()
            yield Reply(failure=f"ended its process: {ending}")

    def notes(self) -> list[str]:
        notes = [f"in {count:,} calls the function {odd}." for odd, count in self._oddities.items()]
        if self._may_deadlock and self.hung:
            notes.append(
                "other threads were running when the function's process was forked, so a hang may "
                "come from a lock that one of them held. The command runs it without them."
            )
        return notes

    def _start(self) -> Child:
        problem = "no process could be started for the function"
        try:
            child = self._child = Child(self._serve, fork=self._fork)
        except OSError as error:
            raise CertifiedError(f"{problem}: {error}") from None
        # The first message tells our own start-up from the user's import.
        _await(child, problem, CertifiedError)
        source = self._subject.source or self._subject.name
        self.call = _await(child, f"cannot import {source}", InputError)
        return child

    def _stop(self) -> None:
        if self._child is not None:
            self._child.stop()
            self._child = None


def _await(child: Child, problem: str, blamed: type[CertifiedError]) -> str:
    try:
        if not child.pipe.poll(IMPORT_SECONDS):
            raise blamed(f"{problem}: it was still running after {IMPORT_SECONDS} seconds")
        message: str | InputError = child.pipe.recv()
    except (EOFError, OSError):
        raise blamed(f"{problem}: it ended its process ({child.ending(_GRACE_SECONDS)})") from None
    if isinstance(message, InputError):
        raise message
    return message


def _hang(seconds: float) -> Reply:
    return Reply(failure=f"hung: no answer within {seconds:.2g} s", hung=True)


class _TimeUp(BaseException):
    pass


def _serve(
    subject: Subject | bytes,
    source: str,
    target: Target,
    call: str | None,
    command: bool,
    interrupt_kills: bool,
    pipe: Connection,
) -> None:
    end_with_parent()
    # A parent that lives through Ctrl-C stops this process itself.
    signal.signal(signal.SIGINT, signal.SIG_DFL if interrupt_kills else signal.SIG_IGN)
    is_command.set(command)
    with tempfile.TemporaryFile(buffering=0) as output:
        _capture(output)
        pipe.send("started")
        try:
            _importing.add(source)
            function = (unpickled(subject) if isinstance(subject, bytes) else subject).load()
            _importing.clear()
            call = call or default_call(function, target)
        except InputError as error:
            pipe.send(error)
            return
        pipe.send(call)
        _printed(output)
        adapted = caller(function, call, as_called(target, call))
        while True:
            try:
                cases, seconds = pipe.recv()
            except EOFError:
                return
            begun = time.monotonic()
            for count, case in enumerate(cases, 1):
                started = time.monotonic()
                reply = _observed(adapted, case, seconds, output)
                ended = time.monotonic()
                more = count < len(cases) and ended - begun < _BATCH_SECONDS and not reply.hung
                pipe.send((reply, ended - started, more))
                if not more:
                    break


def _observed(
    adapted: Callable[[Case], object], case: Case, seconds: float, output: BinaryIO
) -> Reply:
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        reply = _attempt(adapted, case, seconds)
    notes = [f"warned ({item.category.__name__})" for item in warned]
    if _printed(output):
        notes.append("printed something, which is not shown")
    return replace(reply, notes=(*reply.notes, *dict.fromkeys(notes)))


def _capture(output: BinaryIO) -> None:
    """Send all output to a file, that of compiled code too, and give no input."""
    faulthandler.disable()
    for descriptor in (1, 2):
        os.dup2(output.fileno(), descriptor)
    stream = open(1, "w", encoding="utf-8", errors="replace", closefd=False)  # noqa: SIM115
    sys.stdout = sys.stderr = stream
    sys.stdin = io.StringIO()


def _printed(output: BinaryIO) -> bool:
    if not getattr(sys.stdout, "closed", True):
        sys.stdout.flush()
    if not output.tell():
        return False
    output.seek(0)
    output.truncate()
    return True


def _attempt(adapted: Callable[[Case], object], case: Case, seconds: float) -> Reply:
    """Interrupting the call saves a restart. Where that fails, the parent kills this process."""
    late = False

    def interrupt(*_: object) -> None:
        nonlocal late
        if not late:
            late = True
            raise _TimeUp

    try:
        try:
            _set_timers(interrupt, seconds)
            reply = interpret(adapted(case))
        finally:
            _set_timers(interrupt, 0)
    except BaseException as error:
        reply = Reply(failure=f"raised {describe(error)}")
    return _hang(seconds) if late else reply


def _set_timers(interrupt: Callable[..., None], seconds: float) -> None:
    if hasattr(signal, "setitimer"):
        if seconds:
            signal.signal(signal.SIGPROF, interrupt)
            signal.signal(signal.SIGALRM, interrupt)
        signal.setitimer(signal.ITIMER_PROF, seconds)
        signal.setitimer(signal.ITIMER_REAL, _WAITING * seconds)
