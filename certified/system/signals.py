"""Being stopped from outside: promptly, and without leaving scratch files behind."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from types import FrameType

_STOPS = [member for member in signal.Signals if member.name in ("SIGTERM", "SIGHUP")]
_holders: set[object] = set()


@contextmanager
def unwinding() -> Iterator[None]:
    """While any such block is open, a signal to stop ends the program through its `finally`s.

    Outside them it kills at once, as a Python handler would have to wait for a long C call.
    """
    _holders.add(holder := object())
    _swap(signal.SIG_DFL, _exit)
    try:
        yield
    finally:
        _holders.discard(holder)
        if not _holders:
            _swap(_exit, signal.SIG_DFL)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with unwinding(), TemporaryDirectory(prefix="certified-") as folder:
        yield Path(folder)


@contextmanager
def killed_by_ctrl_c() -> Iterator[None]:
    """For work with nothing to clean up, which may spend long in one call to Arb."""
    _swap(signal.default_int_handler, signal.SIG_DFL, [signal.SIGINT])
    try:
        yield
    finally:
        _swap(signal.SIG_DFL, signal.default_int_handler, [signal.SIGINT])


def _swap(old: object, new: "signal._HANDLER", stops: list[signal.Signals] = _STOPS) -> None:
    """A program's own handlers stay as they are, and only the main thread may set any."""
    if threading.current_thread() is threading.main_thread():
        for stop in stops:
            if signal.getsignal(stop) is old:
                signal.signal(stop, new)


def _exit(number: int, frame: FrameType | None) -> None:
    raise SystemExit(128 + number)
