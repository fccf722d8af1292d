"""Running our arithmetic under our own settings, whatever the caller has chosen for theirs."""

import decimal
import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import wraps
from typing import ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# Every field is given, since one that is left out comes from a default that callers can change.
DECIMALS = decimal.Context(
    prec=28,
    rounding=decimal.ROUND_HALF_EVEN,
    Emin=decimal.MIN_EMIN,
    Emax=decimal.MAX_EMAX,
    capitals=1,
    clamp=0,
    flags=[],
    traps=[decimal.InvalidOperation, decimal.DivisionByZero, decimal.Overflow],
)


def own_arithmetic(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Set aside the caller's settings for numpy, scipy.special and decimal during each call.

    Underflow is routine in a search, and whatever a search finds is proved afterwards. Arb's
    precision belongs to `working_precision`. This is of no use on a generator.
    """

    @wraps(function)
    def call(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        with ExitStack() as stack:
            stack.enter_context(decimal.localcontext(DECIMALS))
            # A library that is not loaded yet has no settings of the caller's.
            for name in ("numpy", "scipy.special"):
                if errstate := getattr(sys.modules.get(name), "errstate", None):
                    stack.enter_context(errstate(all="ignore"))
            return function(*arguments, **options)

    return call
