"""A prior over every tree that could have been grown, fixed by the certificate format.

A tree is spelt by a run of choices, the factors of each choice add up to at most 1, and no run is
the start of another. By Kraft's inequality the products of the factors are a prior. The factors
are those of docs/reference/formats/model.md.
"""

import math
from collections import Counter
from fractions import Fraction
from functools import lru_cache

import numpy as np

from certified.core.trees import Reading, Split, Tree, float_type, threshold_of
from certified.errors import InputError

MAX_CATEGORY = 65535
MAX_PRECISION = 15

_INDICATOR_THRESHOLDS = ((5, -1, 0), (1, 0, -1), (0, 0, 0))
_EXPONENTS = range(-12, 4)
_STEPS = range(-2, 3)
_DIGIT_LIMIT = 2**31
_READINGS = {"float32": Fraction(3, 4), "float64": Fraction(1, 8), "float64-flush": Fraction(1, 8)}


def tree_mass(tree: Tree, features: int, classes: int) -> Fraction:
    """The exact prior mass of `tree`. Whatever the code cannot spell is an InputError."""
    _check_shape(tree)
    if tree.scored_class is None:
        kind, leaf_values = Fraction(3, 4), range(classes)
    elif 0 <= tree.scored_class < classes and 0 <= tree.precision <= MAX_PRECISION:
        kind = Fraction(1, 64 * classes)
        leaf_values = range(-(2**tree.precision), 2**tree.precision + 1)
    else:
        raise InputError(f"no tree scores class {tree.scored_class} at precision {tree.precision}")

    factors = Counter([_READINGS[tree.reading], kind])
    for position, node in enumerate(tree.nodes):
        splitting = Fraction(1, 3) if position else Fraction(3, 4)
        if isinstance(node, Split) and 0 <= node.feature < features:
            factors[splitting * split_mass(node, tree.reading) / (2 * features)] += 1
        elif not isinstance(node, Split) and node in leaf_values:
            factors[(1 - splitting) / len(leaf_values)] += 1
        else:
            raise InputError(f"node {position} of a tree is out of range: {node}")
    return Fraction(
        math.prod(factor.numerator**count for factor, count in factors.items()),
        math.prod(factor.denominator**count for factor, count in factors.items()),
    )


def split_mass(split: Split, reading: Reading) -> Fraction:
    """The factor of the split's test."""
    operands = split.operands
    if split.test == "raw":
        width = 32 if reading == "float32" else 64
        if len(operands) == 1 and 0 <= operands[0] < 2**width:
            return Fraction(1, 2 ** (width + 2))
    elif split.test == "at":
        digits, exponent, steps = operands
        if abs(digits) < _DIGIT_LIMIT and exponent in _EXPONENTS and steps in _STEPS:
            mass = Fraction(1, 2 ** (digits.bit_length() + (14 if steps else 12)))
            return mass + Fraction(1, 8) if operands in _INDICATOR_THRESHOLDS else mass
    elif operands and operands == tuple(sorted(set(operands))):
        last = operands[-1]
        if operands[0] >= 0 and last <= MAX_CATEGORY:
            return Fraction(1, 2 ** (last + 3) * (last + 1) * (last + 2))
    raise InputError(f"the tree code has no test {split.test} {list(operands)}")


def _check_shape(tree: Tree) -> None:
    unfilled = 1
    for node in tree.nodes:
        if unfilled == 0:
            raise InputError("a tree has nodes after its last leaf")
        unfilled += 1 if isinstance(node, Split) else -1
    if unfilled:
        raise InputError("a tree ends before its last leaf")
    if tree.scored_class is None and tree.precision:
        raise InputError("a tree whose leaves are classes has no precision")


def split_at(
    feature: int, threshold: float, reading: Reading = "float32", *, missing_left: bool = False
) -> Split:
    """The split "value ≤ threshold", for values rounded by `reading`, in its cheapest spelling."""
    cheapest = _cheapest_spelling(float(threshold), reading)
    return Split(int(feature), cheapest.test, cheapest.operands, bool(missing_left))


@lru_cache(maxsize=2**16)
def _cheapest_spelling(threshold: float, reading: Reading) -> Split:
    if math.isnan(threshold):
        raise InputError("a tree has the threshold NaN")
    kind = float_type(reading)
    with np.errstate(over="ignore"):
        nearest = kind(threshold)
        largest = np.nextafter(nearest, kind(-np.inf)) if float(nearest) > threshold else nearest
    value = float(largest)
    bits = int(largest.view(np.uint32 if kind is np.float32 else np.uint64))
    spellings = [Split(0, "raw", (bits,))]
    if abs(value) < _DIGIT_LIMIT * 10.0 ** _EXPONENTS[-1]:
        reach = 8 * float(np.spacing(abs(largest)))
        for exponent in sorted(_EXPONENTS, key=abs):
            digits = round(value / 10.0**exponent)
            if abs(digits) < _DIGIT_LIMIT and abs(digits * 10.0**exponent - value) <= reach:
                near = (Split(0, "at", (digits, exponent, steps)) for steps in _STEPS)
                spellings += [split for split in near if threshold_of(split, reading) == value]
    return max(spellings, key=lambda split: split_mass(split, reading))
