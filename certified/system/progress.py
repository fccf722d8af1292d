"""Signs of life during long work, on a terminal. A bar is shown only by the command."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from certified.system.caller import is_command

_DELAY_SECONDS = 0.5


@contextmanager
def track(description: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Yield a function to call with each amount of work done."""
    if not (is_command.get() and sys.stderr.isatty()):
        yield lambda amount: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeElapsedColumn

    count = "{task.completed:,.0f}" + (" of {task.total:,.0f}" if total else "")
    columns = ("{task.description}", BarColumn(), count, TimeElapsedColumn())
    bar = Progress(*columns, console=Console(stderr=True), transient=True)
    task, started = bar.add_task(description, total=total), time.monotonic()
    with ExitStack() as shown:

        def advance(amount: int) -> None:
            bar.advance(task, amount)
            if not bar.live.is_started and time.monotonic() - started > _DELAY_SECONDS:
                shown.enter_context(bar)

        yield advance


@contextmanager
def waiting(description: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Like `track`, for work in the user's own code, so a program or a notebook shows it too."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeElapsedColumn

    logging.getLogger("certified").info(description)
    console, columns = Console(stderr=True), (description, BarColumn(), TimeElapsedColumn())
    if console.is_jupyter:
        # A live display there needs ipywidgets.
        print(f"{description}…", file=sys.stderr)
    if not sys.stderr.isatty():
        yield lambda amount: None
        return
    with Progress(*columns, console=console, transient=True) as bar:
        yield partial(bar.advance, bar.add_task(description, total=total))
