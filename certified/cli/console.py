"""Standard output and error while a command runs: their encoding, warnings and failures."""

import io
import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any, TextIO

from certified.errors import InputError


@contextmanager
def console() -> Iterator[None]:
    logger, warnings = logging.getLogger("certified"), _Warnings(logging.WARNING)
    # A closed standard error was closed on purpose, but a closed output would lose the result.
    errors = _Checked(sys.stderr or io.StringIO(), "standard error")
    output = _Checked(sys.stdout or _Closed(), "standard output")
    logger.addHandler(warnings)
    try:
        with redirect_stdout(output), redirect_stderr(errors):
            yield
    finally:
        logger.removeHandler(warnings)
        output.flush()


def print_for_programs(wanted: bool = True) -> bool:
    """From now on, standard output is UTF-8 with bare line feeds, whatever the locale."""
    if wanted and hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    return wanted


class _Warnings(logging.Handler):
    """Each warning once, however often its file is read."""

    def __init__(self, level: int) -> None:
        super().__init__(level)
        self._shown: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self._shown:
            self._shown.add(message)
            kind = "" if message.startswith("note: ") else "warning: "
            print(kind + message, file=sys.stderr, flush=True)


class _Closed(io.StringIO):
    def write(self, text: str) -> int:
        raise OSError("it is closed")


class _Checked:
    """A stream whose failures are ours to report. Typer and Rich would exit with 1, "invalid"."""

    def __init__(self, stream: TextIO, name: str) -> None:
        self._stream, self._name = stream, name
        if isinstance(stream, io.TextIOWrapper):
            # The output has Greek letters, which a legacy code page cannot encode.
            stream.reconfigure(errors="backslashreplace")

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> Any:
        return self._attempt(self._stream.write, text)

    def flush(self) -> None:
        self._attempt(self._stream.flush)

    def _attempt(self, action: Callable[..., Any], *arguments: str) -> Any:
        try:
            return action(*arguments)
        except OSError as error:
            abandon(self._stream)
            raise InputError(f"cannot write to {self._name}: {error.strerror or error}") from None


def abandon(stream: TextIO) -> None:
    """Python flushes once more as it exits, and a second failure would change the exit status."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
