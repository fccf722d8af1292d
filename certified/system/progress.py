"""A progress bar for long work, shown only by the command and only on a terminal."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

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
