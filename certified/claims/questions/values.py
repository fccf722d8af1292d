"""The values in a study, as TOML or Python gives them. `place` names each for an error."""

import datetime
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping
from decimal import Decimal
from difflib import get_close_matches
from fractions import Fraction
from typing import Any, TypeVar

from certified.core.exact.numbers import as_printed, shown, to_integer
from certified.core.exact.percentages import without_percent
from certified.data.columns.cells import cell_name
from certified.errors import InputError

Value = TypeVar("Value")
Reader = Callable[[Any, str], Value]

_MOST_DIGITS = 100


def text(value: object, place: str) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | Decimal):
        raise InputError(f"{place} must be text, not {shown(value)}")
    if not (found := unicodedata.normalize("NFC", free_text(value, place).strip())):
        raise InputError(f"{place} is empty")
    return found


def free_text(value: object, place: str) -> str:
    if not isinstance(value, str | int | float | Decimal | datetime.date | datetime.time):
        raise InputError(f"{place} must be text, not {shown(value)}")
    # A byte that was not decoded, in an argument of the command.
    return str(value).encode(errors="backslashreplace").decode()


def name(value: object, place: str) -> str:
    """Of a class or a group, as a cell with this value would be named."""
    if (found := cell_name(value)) is None:
        raise InputError(f"{place} must name a class or a group, and {shown(value)} does not")
    return found


def number(value: object, place: str) -> Fraction:
    """A float is the decimal that it prints as."""
    exact = as_printed(without_percent(value, place) if isinstance(value, str) else value, place)
    if max(abs(exact.numerator), exact.denominator) > 10**_MOST_DIGITS:
        raise InputError(f"{place} has more than the limit of {_MOST_DIGITS} digits")
    return exact


def positive(value: object, place: str) -> Fraction:
    if (exact := number(value, place)) <= 0:
        raise InputError(f"{place} must be above 0, not {shown(value)}")
    return exact


def probability(value: object, place: str) -> Fraction:
    if not 0 < (exact := number(value, place)) < 1:
        raise InputError(f"{place} must be above 0 and below 1, not {shown(value)}")
    return exact


def count(value: object, place: str) -> int:
    if not 1 <= (whole := to_integer(value, place)) <= 10**9:
        raise InputError(f"{place} must be from 1 to 10^9, not {shown(value)}")
    return whole


def switch(value: object, place: str) -> bool | None:
    if not isinstance(value, bool):
        raise InputError(f"{place} must be true or false, not {shown(value)}")
    return value or None


def one_of(*choices: str) -> Reader[str]:
    def read(value: object, place: str) -> str:
        spelled = "-".join(text(value, place).lower().replace("_", " ").split())
        if spelled not in choices:
            raise InputError(f"{place} cannot be {shown(value)}{nearest(spelled, choices)}")
        return spelled

    return read


def nearest(word: str, known: Collection[str]) -> str:
    near = get_close_matches(word.lower(), list(known), n=1)
    return (f"; did you mean {near[0]}?" if near else ".") + f" The choices are {', '.join(known)}"


def list_of(read: Reader[Value], most: int, distinct: bool = True) -> Reader[tuple[Value, ...]]:
    def read_all(values: object, place: str) -> tuple[Value, ...]:
        if isinstance(values, str | bytes | Mapping | set) or not isinstance(values, Iterable):
            raise InputError(f"{place} must be a list, not {shown(values)}")
        given = list(values)
        if not 1 <= len(given) <= most:
            raise InputError(f"{place} must list from 1 to {most:,} values, not {len(given):,}")
        found = tuple(read(value, f"{place}, item {at}") for at, value in enumerate(given, 1))
        if distinct and len(set(found)) < len(found):
            twice = next(given[at] for at, value in enumerate(found) if value in found[:at])
            raise InputError(f"{place} lists {shown(twice)} twice")
        return found

    return read_all


def pairs_of(key: Reader[str], read: Reader[Value]) -> Reader[tuple[tuple[str, Value], ...]]:
    """A table with the user's own keys, in their sorted order."""

    def read_all(values: object, place: str) -> tuple[tuple[str, Value], ...]:
        found: dict[str, Value] = {}
        for spelled, value in _mapping(values, place).items():
            if (named := key(spelled, f"a key of {place}")) in found:
                raise InputError(f"{place} has the key {shown(named)} twice")
            found[named] = read(value, f"{place}.{named}")
        return tuple(sorted(found.items()))

    return read_all


def fields(
    values: object, readers: Mapping[str, Reader[Any]], place: str, above: Collection[str] = ()
) -> dict[str, Any]:
    """A table with our keys. None counts as left out. `above` are the keys of the top level."""
    given = _mapping(values, place)
    for key in (key for key in given if key not in readers):
        if key in above:
            raise InputError(f"{place} has the key {key}, which belongs above the first [table]")
        raise InputError(f"{place} has the unknown key {shown(key)}{nearest(str(key), readers)}")
    return {
        k: readers[k](value, f"{place}: {k}") for k, value in given.items() if value is not None
    }


def _mapping(values: object, place: str) -> Mapping[Any, Any]:
    if not isinstance(values, Mapping):
        raise InputError(f"{place} must be a table of keys and values, not {shown(values)}")
    return values
