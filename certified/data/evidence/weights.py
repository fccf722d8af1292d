"""Reading the weights and the prior that a user gives."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from fractions import Fraction
from itertools import islice

import numpy as np

from certified.core.exact.numbers import (
    MAX_EXPONENT,
    MAX_MASS_EXPONENT,
    out_of_range,
    shown,
    to_fraction,
)
from certified.core.exact.rounding import to_decimal, to_text
from certified.core.posterior import Prior, Weights
from certified.errors import InputError

# How far above 1 a prior may sum through rounding, as a hundred floats 0.01 do.
_PRIOR_TOLERANCE = Fraction(1, 10**9)
_MAX_WEIGHT_BITS = 12_000
_MAX_MASS_BITS = 400
_MAX_VALUES = 10**7
_MAX_POSITIVE_WEIGHTS = 10**6
# Each mass is held exactly, so the zeros after its point take memory and time.
_MAX_PRIOR_ZEROS = 2 * 10**8
# Far below every float. In the prior's sum, a smaller mass counts as this much.
_TINY_BITS = 1200
_MAX_UNLIKE = 2000


def read_weights(
    values: object, voters: int | None = None, names: Sequence[str] | None = None
) -> Weights:
    """Exact weights on any scale; None means equal ones. Named ones are matched to `names`."""
    if values is None and voters is not None:
        return Weights(voters, tuple(range(voters)), (1,) * voters)
    listed = _listed(values, "weights", voters, names)
    if len(listed) > _MAX_POSITIVE_WEIGHTS and _count_positive(listed) > _MAX_POSITIVE_WEIGHTS:
        raise InputError(f"more than the limit of {_MAX_POSITIVE_WEIGHTS:,} weights are not 0")
    exact = list(_exact(listed, "weights", names))
    support = tuple(column for column, weight in enumerate(exact) if weight)
    if not support:
        raise InputError("the weights are all 0; at least one voter needs a positive weight")
    scale = 1
    for denominator in {weight.denominator for weight in exact}:
        scale = math.lcm(scale, denominator)
        if scale.bit_length() > 3 * _MAX_WEIGHT_BITS:
            raise _too_long()
    integers = [
        exact[column].numerator * (scale // exact[column].denominator) for column in support
    ]
    common = math.gcd(*integers)
    if (max(integers) // common).bit_length() > _MAX_WEIGHT_BITS:
        raise _too_long()
    return Weights(len(exact), support, tuple(weight // common for weight in integers))


def read_prior(values: object, voters: int, names: Sequence[str] | None = None) -> Prior:
    """An exact prior; None means the uniform one. It is never scaled up."""
    if isinstance(values, Prior):
        return values
    if values is None:
        return Prior("uniform", (Fraction(1, voters),) * voters)
    listed, masses, zeros = _listed(values, "prior", voters, names), [], 0
    for column, mass in enumerate(_exact(listed, "prior", names, MAX_MASS_EXPONENT)):
        zeros += _zeros(mass)
        if zeros > _MAX_PRIOR_ZEROS:
            raise InputError(
                f"the exponents of the prior's masses add up to more than the limit of "
                f"{_MAX_PRIOR_ZEROS:,}; give 0 to the voters that have no weight"
            )
        masses.append(_shortened(mass, column))
    total = _sum_above(masses)
    if total > 1 + _PRIOR_TOLERANCE:
        raise InputError(
            f"the prior sums to {to_text(total, 12, 'upper')}, but it may sum to at most 1; "
            "divide it by its sum if its values are relative"
        )
    if total > 1:
        masses = [_shortened(mass / total, column) for column, mass in enumerate(masses)]
    return Prior("given", tuple(masses))


def read_masses(values: object, what: str, voters: int | None = None) -> list[Fraction]:
    """One exact number, at least 0, for each voter."""
    return list(_exact(_listed(values, what, voters, None), what, None))


def _listed(
    values: object, what: str, voters: int | None, names: Sequence[str] | None
) -> list[object]:
    if isinstance(values, Sized) and getattr(values, "ndim", 1) == 1:
        _check_length(len(values), what)
    listed = _in_column_order(values, what, names)
    _check_length(len(listed), what)
    if voters is not None and len(listed) != voters:
        raise InputError(f"{what} has {len(listed)} values, but there are {voters} voters")
    return listed


def _count_positive(listed: list[object]) -> int:
    """Of the plain numbers, which need no reading."""
    return sum(type(value) in (int, float) and value != 0 for value in listed)


def _check_length(length: int, what: str) -> None:
    if length > _MAX_VALUES:
        raise InputError(f"{what} has more than the limit of {_MAX_VALUES:,} values")


def _exact(
    listed: list[object], what: str, names: Sequence[str] | None, max_exponent: int = MAX_EXPONENT
) -> Iterator[Fraction]:
    last: object = 0
    exact = Fraction(0)
    for column, value in enumerate(listed):
        # A long vector is mostly zeros, or one value throughout.
        if type(value) is not type(last) or type(value) not in (int, float, str) or value != last:
            place = f"{what}[{column}]" + (f" (voter {names[column]!r})" if names else "")
            last, exact = value, to_fraction(value, place, max_exponent)
            if exact.numerator < 0:
                raise InputError(f"{place} is negative: {shown(value)}")
        yield exact


def _in_column_order(values: object, what: str, names: Sequence[str] | None) -> list[object]:
    if isinstance(values, Mapping):
        if names is None:
            raise InputError(f"{what} has names, but the table's columns have none")
        return _by_name(list(values.items()), what, names)
    if (
        isinstance(values, str | bytes | set | frozenset)
        or not isinstance(values, Iterable)
        or getattr(values, "ndim", 1) != 1
    ):
        raise InputError(f"{what} must be a sequence of one number per voter, not {shown(values)}")
    index = getattr(values, "index", None)
    if isinstance(index, Iterable):
        # A pandas Series is named unless its index only counts.
        keys = list(index)
        positions = list(range(len(keys)))
        if names and (keys != positions or set(map(str, keys)) == set(names)):
            return _by_name(list(zip(keys, values, strict=True)), what, names)
        if keys != positions and set(keys) == set(positions):
            raise InputError(
                f"the index of {what} counts the voters out of order. Use .sort_index(), or pass "
                ".to_numpy() to take the values as they stand"
            )
    if type(values) is np.ndarray and (values.dtype.kind in "iu" or values.dtype == np.float64):
        return list(values.tolist())
    # An iterator may never end.
    return list(islice(values, _MAX_VALUES + 1))


def _by_name(pairs: list[tuple[object, object]], what: str, names: Sequence[str]) -> list[object]:
    by_name = {str(name): value for name, value in pairs}
    if len(by_name) < len(pairs) or len(set(names)) < len(names):
        raise InputError(f"{what} cannot be matched to the columns, as a name is repeated")
    for name in sorted(by_name.keys() ^ set(names)):
        problem = "names no column" if name in by_name else "has no value"
        raise InputError(f"{what}: the voter {name!r} {problem}")
    return [by_name[name] for name in names]


def _zeros(mass: Fraction) -> int:
    """At most the number of zeros after the point, and nearly that."""
    return max(mass.denominator.bit_length() - mass.numerator.bit_length() - 1, 0) * 30102 // 10**5


def _shortened(mass: Fraction, column: int) -> Fraction:
    """Round a long fraction down, which is safe for a prior, so that it can be written out."""
    if mass.denominator.bit_length() <= _MAX_MASS_BITS:
        return mass
    place = f"prior[{column}]"
    if _zeros(mass) > MAX_MASS_EXPONENT:
        raise out_of_range(place, MAX_MASS_EXPONENT)
    return to_fraction(to_decimal(mass, 30, "lower"), place, MAX_MASS_EXPONENT)


def _sum_above(masses: list[Fraction]) -> Fraction:
    """At least the sum. Adding unlike fractions exactly takes quadratic time, so each is rounded
    up if that shows them to be within 1, or if they are many and plainly exceed it."""
    units = [-((-mass.numerator << _TINY_BITS) // mass.denominator) for mass in masses]
    total, one = sum(units), 1 << _TINY_BITS
    if total <= one:
        return Fraction(total, one)
    numerators: Counter[int] = Counter({one: units.count(1)})
    for mass, size in zip(masses, units, strict=True):
        if size > 1:
            numerators[mass.denominator] += mass.numerator
    if total > one + len(units) and len(numerators) > _MAX_UNLIKE:
        return Fraction(total, one)
    return sum((Fraction(top, bottom) for bottom, top in numerators.items()), Fraction(0))


def _too_long() -> InputError:
    return InputError(
        f"as whole numbers in the same ratio, the weights need more than {_MAX_WEIGHT_BITS} bits "
        "each; round them, in the deployed model too"
    )
