"""Helpers for testing your own float implementation of a bound."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from certified.crosschecking import crosscheck as _crosscheck
from certified.crosschecking.space import space_of as _space_of
from certified.crosschecking.targets import find_target as _find_target
from certified.system.extras import require as _require

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

    from certified.crosschecking import Crosscheck

__all__ = ["assert_sound", "inputs"]


def assert_sound(
    function: Callable[..., object] | str, against: str | None = None, **options: Any
) -> "Crosscheck":
    """Fail a test, with the summary as its message, unless `function` passes the cross-check.

    The options are those of `certified.crosscheck`.
    """
    __tracebackhide__ = True
    result = _crosscheck(function, against, **options)
    if not result.passed:
        raise AssertionError(str(result))
    return result


def inputs(
    name: str, *, where: Mapping[str, object] | None = None
) -> "SearchStrategy[dict[str, Any]]":
    """A Hypothesis strategy for valid inputs of `name`, as a dict in the order of its inputs.

    Counts are ints, other numbers are floats, and a distribution is a tuple of floats.
    `where` fixes an input or narrows it: `{"delta": 0.05, "samples": (2, 10**6)}`.
    """
    _require("hypothesis", "testing", "A Hypothesis strategy")
    from certified.crosschecking.strategies import strategy

    return strategy(_space_of(_find_target(name), where))
