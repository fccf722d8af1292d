"""Every bound of the catalogue as a function: `bounds.langford_seeger(risk=…, kl=…, …)`.

Each takes its inputs in the order of `certified list` or by name, and `digits`, and returns a
`Bound`. The margin bounds also take `margins` in place of `margin_risk`, and then search θ.
"""

import inspect as _inspect
from collections.abc import Callable as _Callable

from certified.claims import evaluation as _evaluation
from certified.claims.rules import CATALOGUE as _CATALOGUE
from certified.core.exact.bound import DEFAULT_DIGITS as _DEFAULT_DIGITS
from certified.core.exact.bound import Bound as _Bound
from certified.core.theorems import inputs as _inputs
from certified.core.theorems.theorem import Theorem as _Theorem
from certified.errors import InputError as _InputError


def _as_function(theorem: _Theorem) -> _Callable[..., _Bound]:
    keywords = [item.keyword for item in theorem.inputs]

    def function(*ordered: object, digits: int = _DEFAULT_DIGITS, **named: object) -> _Bound:
        if len(ordered) > len(keywords):
            raise _InputError(f"{theorem.name} takes only {', '.join(keywords)}")
        for keyword, value in zip(keywords, ordered, strict=False):
            if keyword in named:
                raise _InputError(f"{theorem.name} was given {keyword} twice")
            named[keyword] = value
        return _evaluation.evaluate(theorem, named, digits)

    function.__name__ = function.__qualname__ = _inputs.python_name(theorem.name)
    function.__doc__ = _documentation(theorem)
    function.__signature__ = _signature(theorem)  # type: ignore[attr-defined]
    return function


def _documentation(theorem: _Theorem) -> str:
    lines = [theorem.formula, "", f"Bounds {theorem.bounds}. Source: {theorem.source}.", ""]
    for item in theorem.inputs:
        searched = "; searched if left out" if item in theorem.free else ""
        domain = f"each {item.domain}" if item.many else item.domain
        lines.append(f"{item.keyword} ({item.symbol}): {item.meaning}, {domain}{searched}")
    return "\n".join(lines)


def _signature(theorem: _Theorem) -> _inspect.Signature:
    make = _inspect.Parameter
    parameters = [
        make(item.keyword, make.POSITIONAL_OR_KEYWORD, default=item.default)
        for item in theorem.inputs
    ]
    if _inputs.MARGIN in theorem.inputs:
        parameters.append(make("margins", make.KEYWORD_ONLY, default=None))
    parameters.append(make("digits", make.KEYWORD_ONLY, default=_DEFAULT_DIGITS))
    return _inspect.Signature(parameters, return_annotation=_Bound)


_FUNCTIONS = {_inputs.python_name(name): _as_function(item) for name, item in _CATALOGUE.items()}
globals().update(_FUNCTIONS)
__all__ = list(_FUNCTIONS)


def __getattr__(name: str) -> _Callable[..., _Bound]:
    # Its annotation tells type checkers what the generated functions are.
    raise AttributeError(f"there is no bound called {name!r}; `certified list` shows them all")
