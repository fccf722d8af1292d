"""The names of classes."""

import math
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from functools import lru_cache
from numbers import Integral, Real

import numpy as np

from certified.core.exact.numbers import shown
from certified.errors import InputError
from certified.system.caller import option, worded

MAX_CLASSES = 2**16

# From here on one double stands for several whole numbers, and a data frame whose columns differ
# in type turns its integers into doubles.
_FIRST_MERGED = 2**53
_NUMBER = re.compile(r"[+-]?(0|[1-9][0-9]*)(\.[0-9]*)?([eE][+-]?[0-9]{1,3})?")
_TRUTH = {"true": "1", "false": "0"}
_MISSING = {"nan", "-nan", "inf", "-inf", "na", "n/a", "#n/a", "<na>", "null", "?"}
_FRACTIONAL = re.compile(r"[+-]?([0-9]*\.[0-9]+([eE][+-]?[0-9]+)?|[0-9]+[eE]-[0-9]+)")


def class_name(value: object) -> str | None:
    """The one name of a class, so that 1, 1.0, "+1" and True agree. None if it is no class."""
    if isinstance(value, str):
        return _name_of_text(str(value))
    if type(value) is int:
        return str(value)
    if isinstance(value, bytes):
        return _name_of_text(value.decode(errors="surrogateescape"))
    if isinstance(value, bool | np.bool_ | Integral):
        return str(int(value))
    if isinstance(value, Real | Decimal):
        number = float(value)
        if not math.isfinite(number):
            return None
        if isinstance(value, float | np.floating) and abs(number) >= _FIRST_MERGED:
            return None
        return str(math.floor(value)) if value == math.floor(value) else repr(number)
    return None


# Every chunk of a table asks for the same names again.
@lru_cache(maxsize=2**12)
def _name_of_text(text: str) -> str | None:
    if not text.isascii() and re.search("[\ud800-\udfff]", text):
        return None
    text = text.strip()
    if _NUMBER.fullmatch(text) and (exact := Decimal(text)) == exact.to_integral_value():
        return format(exact.to_integral_value(), "f") if exact else "0"
    return _TRUTH.get(text.lower(), text) or None


def looks_missing(name: str) -> bool:
    return name.lower() in _MISSING


def is_fractional(name: str) -> bool:
    """Whether a class's name is a number, but not a whole one."""
    return _FRACTIONAL.fullmatch(name) is not None


def read_classes(values: object, *, real: bool) -> tuple[str, ...]:
    """The classes that the user declared, in the order given."""
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise InputError(f"classes must be a sequence of class names, not {shown(values)}")
    if real and isinstance(values, set | frozenset):
        raise InputError("a set has no order; list the negative class, then the positive")
    names: dict[str, object] = {}
    for value in values:
        name = class_name(value)
        if name is None:
            raise InputError(f"classes: {shown(value)} is not a class")
        if name in names:
            same = names[name] == value
            problem = "listed twice" if same else f"read as the same class as {shown(names[name])}"
            raise InputError(f"classes: {shown(value)} is {problem}")
        names[name] = value
    if real and len(names) != 2:
        raise InputError("real outputs need exactly two classes: the negative, then the positive")
    if not 1 <= len(names) <= MAX_CLASSES:
        raise InputError(f"classes must list from 1 to {MAX_CLASSES} names")
    return tuple(names)


def check_case(places: Mapping[str, str]) -> None:
    """`places` gives each name's first place."""
    seen: dict[str, str] = {}
    for name, place in places.items():
        other = seen.setdefault(name.casefold(), name)
        if other != name:
            raise InputError(
                f"the classes {other!r} ({places[other]}) and {name!r} ({place}) differ only in "
                f"letter case. Spell them alike, or list them with {option('classes')} if they do "
                "differ"
            )


def not_a_class(value: object, place: str, axes: int) -> str:
    """The message for a label (one axis) or a vote (two)."""
    need = "every row needs a label" if axes == 1 else "every voter must vote on every row"
    # The rows that a model cannot answer are seldom a fair sample of them.
    keep = (
        "Dropping such rows can make the bound too low; where a voter abstains, write a wrong "
        f"class. Leave out a column that is no voter{worded(command=' with --ignore', python='')}"
    )
    hint = "" if axes == 1 else f". {keep}"
    if value is None or (isinstance(value, str | bytes) and not value.strip()):
        return f"{place} is empty, but {need}{hint}"
    if isinstance(value, float | np.floating) and _FIRST_MERGED <= abs(float(value)) < math.inf:
        return f"{place} is {shown(value)}, which is not a class: floats this large merge. Use text"
    if class_name(value) is None:
        return f"{place} is {shown(value)}, which is not a class, but {need}{hint}"
    return (
        f"{place} is {shown(value)}, which looks like a missing value, but {need}. If it is the "
        f"name of a real class, list the classes with {option('classes')}"
    )
