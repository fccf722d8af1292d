"""Different values that are read as one class, as the codes "250.0" and "250.00" are.

If they are two classes, a vote for one counts as right on the other, and the bound is too low.
"""

import logging
from collections.abc import Iterable

from certified.core.exact.numbers import shown
from certified.data.evidence.classes import class_name
from certified.errors import InputError


class Spellings:
    """Remembers how each class was spelled, over any number of calls to `check`.

    Two spellings in one of a caller's own arrays are refused. Those in a `file`, where programs
    spell numbers as they please, and those in two different arrays get one warning.
    """

    def __init__(self, file: str | None = None, *, warned: bool = False) -> None:
        self._file, self._warned = file, warned
        self._first: dict[tuple[str, bool], dict[str, object]] = {}

    def check(self, values: Iterable[object], what: str) -> None:
        """`values` are the distinct cells of `what`, such as "labels" or "predictions"."""
        for value in values:
            if isinstance(value, bytes):
                value = value.decode(errors="surrogateescape")
            if self._file and self._warned:
                return
            if type(value) is int or (name := class_name(value)) is None:
                continue
            firsts = self._first.setdefault((name, isinstance(value, str)), {})
            firsts.setdefault(what, value)
            for other_what, other in firsts.items():
                if other != value:
                    self.merged(other, other_what, value, what)

    def merge(self, other: "Spellings") -> None:
        """Take in what was seen in another part of the same arrays."""
        for firsts in other._first.values():
            for what, value in firsts.items():
                self.check([value], what)

    def merged(self, one: object, one_what: str, other: object, what: str) -> None:
        """Refuse, or warn, that two values are read as one class."""
        second = "" if one_what == what else f"the {what} "
        pair = f"the {one_what} {shown(one)} and {second}{shown(other)}"
        if self._file is None and one_what == what:
            raise InputError(
                f"{pair} differ, but would be read as one class. Spell them alike if they are "
                "one; if they are two, rename them, or number the classes"
            )
        if not self._warned:
            self._warned = True
            logging.getLogger("certified").warning(
                "%s%s are read as one class; if they are two, rename one, or the bound is too low",
                f"{self._file}: " if self._file else "",
                pair,
            )
