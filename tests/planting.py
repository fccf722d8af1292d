"""Faults to plant in the product, to show that a test would catch them."""

import inspect
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from functools import partial
from types import FunctionType

import pytest
from flint import arb

from certified.claims.formats import encode
from certified.claims.rules.rule import Rule
from certified.core.exact.precision import enclose
from certified.core.posterior import DeclaredPosterior
from certified.core.theorems import menu, sharp
from certified.core.theorems.theorem import Theorem
from certified.pipeline.certificate import Certificate
from certified.pipeline.issuing import verified


@contextmanager
def planted(*faults):
    """Each fault is a function of the package, and `faulty(honest, *its arguments)`.

    The function's own code is swapped, so the fault reaches every module that has imported it.
    The verifier is left out, or it would catch the fault before the test could.
    """
    with pytest.MonkeyPatch.context() as patch:
        for function, faulty in (_UNVERIFIED, *faults):
            honest = FunctionType(
                function.__code__,
                function.__globals__,
                argdefs=function.__defaults__,
                closure=function.__closure__,
            )
            honest.__kwdefaults__ = function.__kwdefaults__
            patch.setattr(function, "__code__", _redirect.__code__)
            patch.setattr(function, "__kwdefaults__", {"_to": partial(faulty, honest)})
        yield


def _redirect(*arguments, _to, **named):
    return _to(*arguments, **named)


_UNVERIFIED = (verified, lambda honest, contents: Certificate.load(encode(contents)))


def changing(function, name, change):
    """`function` gets `change(value)` for its argument `name`."""
    signature = inspect.signature(function)

    def faulty(honest, *arguments, **named):
        call = signature.bind(*arguments, **named)
        call.apply_defaults()
        call.arguments[name] = change(call.arguments[name])
        return honest(*call.args, **call.kwargs)

    return function, faulty


def misreading(**values):
    """The bounds from a few numbers use these values, whatever they are given."""

    def faulty(honest, *arguments, **named):
        read = honest(*arguments, **named)
        return read | {name: value for name, value in values.items() if name in read}

    return Theorem.read, faulty


def scaled(factor):
    """Every bound is multiplied by `factor`. The nearer to 1, the sharper a test that sees it."""

    def faulty(honest, *arguments, **named):
        return tuple(end * Fraction(factor) for end in honest(*arguments, **named))

    return enclose, faulty


# In the theorems alone. The searches still believe that these are paid for.
NO_DIVERGENCE = (
    (sharp.divergence, lambda *_: arb(0)),
    (sharp.posterior_kl, lambda *_: arb(0)),
)
FREE_MENU = changing(sharp.sharp, "delta", lambda share: share * menu.SIZE)

# In the searches too, as if the weights had been the prior.
FREE_WEIGHTS = changing(
    Rule.prove, "case", lambda case: replace(case, posterior=DeclaredPosterior(Fraction(0)))
)
