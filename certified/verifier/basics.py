"""The ways in which a check can end, and the small tests that every part uses."""

import json
import os
import re
from collections.abc import Sequence
from hashlib import sha256
from typing import Any

Json = dict[str, Any]
File = str | os.PathLike[str]

G = 2**14
MAX_NUMBER_LENGTH = 4000


class Unreadable(ValueError):
    """A file is not a certificate, or not a table. There is no verdict."""


class TooCostly(Unreadable):
    """A certificate would take minutes or more to check."""


class Invalid(Exception):
    """The certificate does not prove its claim."""


class NotVotes(Invalid):
    """A table does not even have the shape of the certificate's votes."""


class Undecided(Exception):
    """The verifier could not tell."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Invalid(reason)


def require_fields(holder: Json, place: str, **wanted: bool) -> None:
    for name, needed in wanted.items():
        require((name in holder) == needed, f"{place} must {'' if needed else 'not '}have {name}")


def kind_of(certificate: Json) -> str:
    """Version 1 is about votes. In version 2, a workflow is for a model that saw its rows."""
    if certificate["version"] == 1:
        return "votes"
    return "workflow" if "workflow" in certificate else "study"


def rises(values: Sequence[Any]) -> bool:
    return list(values) == sorted(set(values))


def matches(pattern: str, value: object, longest: int = MAX_NUMBER_LENGTH) -> bool:
    return isinstance(value, str) and len(value) <= longest and bool(re.fullmatch(pattern, value))


def canonical(value: object) -> bytes:
    """RFC 8785 for values without floats, except that keys are sorted by code point."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode()


def json_digest(value: object) -> str:
    return sha256(canonical(value)).hexdigest()
