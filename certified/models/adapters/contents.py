"""The objects inside a model, however it nests them."""

from collections.abc import Iterator
from functools import partial
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

_HOLD_NOTHING = (str, int, float, np.generic, type, ModuleType, FunctionType)


def objects_in(root: object) -> Iterator[Any]:
    """Every object that `root` holds, once, and `root` itself."""
    seen, waiting = set(), [root]
    while waiting:
        value = waiting.pop()
        if id(value) in seen or isinstance(value, _HOLD_NOTHING):
            continue
        seen.add(id(value))
        if isinstance(value, np.ndarray):
            waiting += list(value.flat) if value.dtype == object else []
        elif isinstance(value, dict | list | tuple):
            waiting += value.values() if isinstance(value, dict) else value
        elif isinstance(value, partial):
            # Asking for its __dict__ would create one, and so change the model's digest.
            waiting += [value.args, value.keywords]
        else:
            yield value
            waiting += getattr(value, "__dict__", {}).values()
