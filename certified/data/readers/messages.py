"""Quoting users' text in errors and notes."""

import logging
import shlex
from collections.abc import Sequence


def note(message: str) -> None:
    """Tell the user of a choice made in reading. Unless logging is set up, it goes to stderr."""
    logging.getLogger("certified").warning("note: %s", message)


def quoted(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:39] + "…")


def listed(texts: Sequence[str], most: int = 6) -> str:
    if len(texts) <= most:
        return ", ".join(map(quoted, texts))
    return f"{listed(texts[: most - 1])}, … {quoted(texts[-1])} ({len(texts):,} in all)"


def flag(name: str, value: str) -> str:
    """A flag that can be pasted into a shell."""
    return f"--{name} {shlex.quote(value) if value.isprintable() else quoted(value)}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
