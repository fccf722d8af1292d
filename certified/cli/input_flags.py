"""The flags that name a bound's inputs, shared by crosscheck and vectors."""

from typing import Annotated

from certified.cli.declaring import flag
from certified.cli.percentages import without_percent
from certified.core.exact.numbers import shown
from certified.errors import InputError

Where = Annotated[
    list[str] | None,
    flag("INPUT=RANGE", "Fix or narrow an input: `delta=0.05`, `samples=2..1e6`. May be repeated."),
]


def read_where(settings: list[str] | None) -> dict[str, object]:
    """From texts such as `delta=5%`, `samples=2..1e6` and `risk=..0.5`."""
    where: dict[str, object] = {}
    for name, limits in read_pairs(settings, "--where", "delta=0.05 or samples=2..1e6").items():
        ends = tuple(without_percent(end or None, name) for end in limits.split("..", 1))
        where[name] = ends if len(ends) == 2 else ends[0]
    return where


def read_pairs(settings: list[str] | None, flag: str, example: str) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for setting in settings or []:
        name, _, value = (part.strip() for part in setting.partition("="))
        name = name.replace("_", "-").rstrip("-")
        if not (name and value):
            raise InputError(f"{flag} takes a setting such as {example}, not {shown(setting)}")
        if name in pairs:
            raise InputError(f"{flag} names {name} twice")
        pairs[name] = value
    return pairs
