"""A limit on processor time, which the long loops of the kit look at."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from certified.lemmas.verdict import UndecidedError

_deadline = ContextVar("deadline", default=math.inf)


@contextmanager
def limited_to(seconds: float) -> Iterator[None]:
    before = _deadline.set(time.process_time() + seconds)
    try:
        yield
    finally:
        _deadline.reset(before)


def seconds_left() -> float:
    deadline = _deadline.get()
    return deadline if deadline == math.inf else deadline - time.process_time()


def check_time() -> None:
    if seconds_left() < 0:
        raise UndecidedError("the time ran out")
