"""`gaussian_kl`: the KL of a stochastic neural network's posterior."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from flint import arb

from certified.core.exact.bound import DEFAULT_DIGITS, Bound, bound_of
from certified.core.exact.effort import of_logarithms
from certified.core.exact.numbers import to_fraction
from certified.core.inequalities.gaussian import Coordinate, gaussian_divergence
from certified.data.evidence.table import Array, as_array
from certified.errors import InputError

_BLOCK = 2**16


def gaussian_kl(
    mean: Any, std: Any, prior_mean: Any, prior_std: Any, *, digits: int = DEFAULT_DIGITS
) -> Bound:
    """KL(N(mean, std²)‖N(prior_mean, prior_std²)) in nats, for independent coordinates.

    Each argument is one number or an array, and the arrays have one shape. `std` is a standard
    deviation, not a variance. A float stands for its binary value. Give the result's `.upper` to
    a bound as its `kl`; those of several layers add up.
    """
    given = {"mean": mean, "std": std, "prior_mean": prior_mean, "prior_std": prior_std}
    arrays = {name: _read(values, name) for name, values in given.items()}
    shapes = {name: array.shape for name, array in arrays.items() if array.ndim}
    if len(set(shapes.values())) > 1:
        listed = ", ".join(f"{name} {shape}" for name, shape in shapes.items())
        raise InputError(f"the arrays must have one shape, not {listed}")
    columns = [array.ravel() for array in np.broadcast_arrays(*arrays.values())]
    effort = of_logarithms(len(_differing(*columns)))
    return bound_of(divergence_of(*columns), digits, ceiling=None, effort=effort)


def divergence_of(*columns: Array) -> Callable[[], arb]:
    """Of flat arrays: the mean, the standard deviation, and those of the prior."""
    differ = _differing(*columns)

    def coordinates() -> Iterator[Coordinate]:
        for start in range(0, len(differ), _BLOCK):
            block = differ[start : start + _BLOCK]
            yield from zip(*(column[block].tolist() for column in columns), strict=True)

    return lambda: gaussian_divergence(coordinates())


def _differing(mean: Array, std: Array, prior_mean: Array, prior_std: Array) -> Array:
    """Equal coordinates add exactly 0, which no ball could show."""
    return np.flatnonzero((mean != prior_mean) | (std != prior_std))


def _read(values: object, name: str) -> Array:
    """Finite binary64 values where those are exact, and otherwise fractions."""
    try:
        array = np.array(values, object) if isinstance(values, str) else as_array(values, name)
    except (TypeError, RuntimeError) as error:
        raise InputError(f"{name} cannot be read as an array: {error}") from None
    if not array.size:
        raise InputError(f"{name} is empty")

    def place(flat: int) -> str:
        index = [int(at) for at in np.unravel_index(flat, array.shape)]
        return f"{name}{index}" if index else name

    if array.dtype.kind == "f" and array.itemsize <= 8 and np.isfinite(array).all():
        exact = array.astype(np.float64)
    else:
        cells = [to_fraction(value, place(at)) for at, value in enumerate(array.flat)]
        exact = np.array(cells, object).reshape(array.shape)
    if name.endswith("std") and len(wrong := np.flatnonzero(exact <= 0)):
        raise InputError(f"{place(wrong[0])} must be above 0, not {array.flat[wrong[0]]}")
    return exact
