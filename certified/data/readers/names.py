"""Matching the names that users type to those in their files."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

_JOINERS = re.compile(r"[\s_-]+")


def folded(name: str) -> str:
    """`Tree 1`, `tree_1` and `TREE-1` fold to the same text."""
    if name.isascii() and name.isalnum():
        return name.lower()
    name = unicodedata.normalize("NFKC", name).strip().casefold()
    return name[:1] + _JOINERS.sub(" ", name[1:])


def find_name(wanted: str, names: Sequence[str]) -> list[int]:
    """The positions of `wanted` as it is spelled or, if there are none, as it folds."""
    key = folded(wanted)
    return [at for at, name in enumerate(names) if name == wanted] or [
        at for at, name in enumerate(names) if folded(name) == key
    ]


def look_of(name: str) -> str:
    """The same for names that differ in case, width, joiners, a last period or what is unseen."""
    seen = name if name.isascii() else "".join(c for c in name if unicodedata.category(c) != "Cf")
    return folded(seen.removesuffix("."))


def look_alikes(names: Iterable[str]) -> Iterator[tuple[str, str]]:
    first: dict[str, str] = {}
    for name in names:
        if (other := first.setdefault(look_of(name), name)) != name:
            yield other, name
