"""`kl_upper`: the inverse of kl with floats in and out, for use inside other code."""

import sys
from fractions import Fraction
from math import inf
from typing import TYPE_CHECKING, Any, overload

from certified.core.exact.numbers import Number
from certified.core.exact.rounding import to_float
from certified.core.inequalities.kl_float import guess, kl_upper_float, kl_upper_floats
from certified.core.theorems.inputs import BUDGET, RISK, Input
from certified.errors import InputError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray


@overload
def kl_upper(risk: Number, budget: Number) -> float: ...
@overload
def kl_upper(risk: "ArrayLike", budget: "ArrayLike") -> "float | NDArray[np.float64]": ...
def kl_upper(risk: Any, budget: Any) -> "float | NDArray[np.float64]":
    """The largest p with kl(risk‖p) ≤ budget, as a float that is never below the truth.

    It is within a few units in the last place. Arrays are broadcast against each other.
    """
    if type(risk) is float and type(budget) is float and 0.0 <= risk <= 1.0 and 0.0 <= budget < inf:
        return kl_upper_float(risk, budget)
    if _is_array(risk) or _is_array(budget):
        return _on_arrays(risk, budget)
    return kl_upper_float(_float_above(risk, RISK), _float_above(budget, BUDGET))


def _is_array(value: object) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str)


def _float_above(value: object, item: Input) -> float:
    if isinstance(value, float) and 0 <= value <= (item.high or sys.float_info.max):
        return float(value)
    # With a budget past the range of floats, the result rounds up to 1 for every risk.
    return to_float(Fraction(min(item.read(value), 10**300)), "upper")


def _on_arrays(risk: object, budget: object) -> "NDArray[np.float64]":
    import numpy as np

    from certified.search import floats

    risks, budgets = _floats_above(risk, RISK), _floats_above(budget, BUDGET)
    try:
        risks, budgets = np.broadcast_arrays(risks, budgets)
    except ValueError:
        raise InputError(
            f"risk has the shape {risks.shape} and budget {budgets.shape}, which do not broadcast"
        ) from None
    guesses = floats.kl_upper(risks, budgets).ravel()
    # The vectorised search clips its inputs, which is too coarse at the bottom of the range.
    for index in np.flatnonzero(np.minimum(risks, budgets) < 1e-280):
        guesses[index] = guess(float(risks.flat[index]), float(budgets.flat[index]))
    columns = (risks, budgets, guesses)
    proved = kl_upper_floats(*(column.ravel().tolist() for column in columns))
    return np.array(proved, dtype=float).reshape(risks.shape)


def _floats_above(values: object, item: Input) -> "NDArray[np.float64]":
    import numpy as np

    from certified.data.evidence.table import as_array

    array = as_array(values, item.name)
    high = float(item.high or sys.float_info.max)
    if array.dtype == np.float64 and np.all((array >= 0) & (array <= high)):
        return array
    result = np.empty(array.shape)
    for index in np.ndindex(array.shape):
        try:
            result[index] = _float_above(array[index], item)
        except InputError as error:
            raise InputError(f"{error} (at index {list(index)})") from None
    return result
