"""Flags that several commands share, each group declared once."""

import csv
import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any, get_type_hints, is_typeddict

from certified.cli.declaring import flag
from certified.core.exact.numbers import shown
from certified.core.exact.percentages import without_percent
from certified.data.readers.options import ReadOptions
from certified.errors import InputError

_reading, _vote = partial(flag, panel="Reading files"), partial(flag, panel="The vote")
Text = str | None

_SHEET = "The sheet to read, if several in the workbook hold a table."
_ENCODING = "The encoding of text that is not UTF-8, UTF-16 or Windows-1252."
_DECIMAL = "The decimal mark, if a number such as 1,234 leaves it open."
_PICKLE = "Load a pickle or joblib model, which runs its code."
AllowPickle = Annotated[bool, flag("", _PICKLE, "--allow-pickle", panel="A saved model")]

_LABEL = "The column of true classes. Default: label."
_LABELS = "The labels, if they are in a file of their own. It is joined on --id, or by position."
Labels = Annotated[Path | None, flag("FILE", _LABELS, "--labels", panel="A study")]
_ATTACH = "A file whose digest the certificate holds, such as the model's. May be repeated."
Attach = Annotated[list[Path] | None, flag("FILE", _ATTACH, "--attach", panel="A study")]

_IGNORE = "Leave out a column, such as an id, which is still checked for repeats. May be repeated."
_KEEP = "Use a column although it looks like an id or repeats a name. May be repeated."


@dataclass(frozen=True)
class Decoding:
    sheet: Annotated[Text, _reading("NAME", _SHEET)] = None
    encoding: Annotated[Text, _reading("NAME", _ENCODING)] = None
    decimal: Annotated[Text, _reading("point|comma", _DECIMAL)] = None


@dataclass(frozen=True)
class Reading(Decoding):
    label: Annotated[Text, _reading("COLUMN", _LABEL, "--label")] = None
    ignore: Annotated[list[str] | None, _reading("COLUMN", _IGNORE)] = None
    keep: Annotated[list[str] | None, _reading("COLUMN", _KEEP)] = None

    def options(self, real: bool = False) -> ReadOptions:
        label = "label" if self.label is None else self.label
        columns = label, tuple(self.ignore or ()), tuple(self.keep or ())
        return ReadOptions(*columns, real, self.sheet, self.encoding, self.decimal)


_WEIGHTS = "One weight per voter, on any scale. Default: those in the table, or equal ones."
_PRIOR = (
    "One mass per voter, fixed before the rows were seen. Default: the table's, or uniform, which "
    "--seen-by model does not allow."
)
_CLASSES = (
    "All the classes, where the table leaves doubt. With --range: the negative, then the positive. "
    "With --model: the labels that its outputs 0, 1, … stand for."
)
_RANGE = "The votes are real outputs that lie in [-A, A] on every input."
_SLACK = "How far the deployed model's margin can be from the exact one, on any input."


@dataclass(frozen=True)
class Voting:
    weights: Annotated[Path | None, _vote("FILE", _WEIGHTS)] = None
    prior: Annotated[Path | None, _vote("FILE", _PRIOR)] = None
    classes: Annotated[Text, _vote("A,B,…", _CLASSES)] = None
    range: Annotated[Text, _vote("A", _RANGE)] = None
    slack: Annotated[str, _vote("η", _SLACK)] = "0"

    def given(self) -> list[str]:
        return [f"--{f.name}" for f in fields(self) if getattr(self, f.name) != f.default]

    def class_names(self) -> list[str] | None:
        """A name that holds a comma is quoted as in CSV."""
        if self.classes is None:
            return None
        try:
            return next(csv.reader([self.classes], skipinitialspace=True), [])
        except csv.Error as error:
            raise InputError(f"--classes is not a list of names: {error}") from None


_route = partial(flag, panel="A model that saw its rows")
_UNLABELLED = (
    "New rows without labels. A twin of the --model is fitted on part of the labelled table, and "
    "compared with it on these."
)
_COMPRESSED = "The file from which a decoder, fixed beforehand, rebuilds the model."
_CARRY_OVER = (
    "An older model's certificate, to carry over. The table has both models' predictions for rows "
    "that neither saw, and needs no labels. δ includes the old one's, and by default is twice that."
)
_OLD = "With --carry-over: the column of the old model's predictions. Default: old."
_GIBBS = "Bound the error of a voter that is drawn for each row, and not that of the vote."
_LOSSES = "As --gibbs, but the table has each voter's loss in [0, 1], and no labels."


@dataclass(frozen=True)
class Routes:
    unlabelled: Annotated[Path | None, _route("FILE", _UNLABELLED)] = None
    compressed: Annotated[Path | None, _route("FILE", _COMPRESSED)] = None
    bits: Annotated[Text, _route("N", "In place of --compressed: its number of bits.")] = None
    carry_over: Annotated[Path | None, _route("CERT", _CARRY_OVER)] = None
    old: Annotated[Text, _route("COLUMN", _OLD)] = None
    gibbs: Annotated[bool, _route("", _GIBBS, "--gibbs")] = False
    losses: Annotated[bool, _route("", _LOSSES, "--losses")] = False


Where = Annotated[
    list[str] | None,
    flag(
        "CONDITION",
        "Fix or narrow an input: `delta=0.05`, `samples=2..1e6`, `risk < 0.5`. May be repeated.",
    ),
]


def read_where(settings: list[str] | None) -> dict[str, object]:
    """From texts such as `delta=5%`, `samples=2..1e6`, `risk=..0.5` and `0 < risk < 0.5`."""
    where: dict[str, object] = {}
    conditions = [text for text in settings or [] if re.search(r"[<>≤≥∈]|\sin\s", text)]
    if conditions:
        # It loads sympy, which the plain settings need not wait for.
        from certified.crosschecking.formula.variables import limits_of

        limits_by_name = limits_of([re.sub(r"(?<=[a-z])-(?=[a-z])", "_", x) for x in conditions])
        where = {name.replace("_", "-"): ends for name, ends in limits_by_name.items()}
    pairs = [text for text in settings or [] if text not in conditions]
    for name, limits in read_pairs(pairs, "--where", "delta=0.05 or samples=2..1e6").items():
        if name in where:
            raise InputError(f"--where names {name} twice")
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


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Give Typer a flag for each field of an argument that is a dataclass, or a set of options."""
    signature = inspect.signature(command)
    groups = {
        name: (parameter.annotation, _members(parameter.annotation))
        for name, parameter in signature.parameters.items()
        if is_dataclass(parameter.annotation) or is_typeddict(parameter.annotation)
    }

    @wraps(command)
    def regrouped(**given: Any) -> None:
        own = {name: given[name] for name in signature.parameters if name not in groups}
        for name, (group, members) in groups.items():
            values = ((member.name, given[member.name]) for member in members)
            own[name] = group(**{key: value for key, value in values if value not in (None, [])})
        command(**own)

    # A flag that two groups have is given to both.
    flat = {
        member.name: member.replace(kind=member.KEYWORD_ONLY)
        for name, parameter in signature.parameters.items()
        for member in (groups[name][1] if name in groups else [parameter])
    }
    regrouped.__signature__ = signature.replace(parameters=[*flat.values()])  # type: ignore[attr-defined]
    regrouped.__annotations__ = {name: member.annotation for name, member in flat.items()}
    return regrouped


def _members(group: Any) -> list[inspect.Parameter]:
    make = partial(inspect.Parameter, kind=inspect.Parameter.KEYWORD_ONLY)
    if is_typeddict(group):
        # It loads every rule, which a command without these options need not wait for.
        from certified.claims.options import declared

        # The defaults are left to the reader, which must know what was not given.
        options = declared(group).items()
        return [make(n, default=None, annotation=_annotation(n, o)) for n, o in options]
    hints = get_type_hints(group, include_extras=True)
    return [make(f.name, default=f.default, annotation=hints[f.name]) for f in fields(group)]


def _annotation(name: str, option: Any) -> Any:
    spelled, default = option.flag or f"--{name.replace('_', '-')}", option.default or False
    exact = (lambda text: without_percent(text, spelled)) if name == "delta" else None
    details = flag(
        option.metavar,
        option.help,
        spelled,
        panel=option.panel,
        callback=exact,
        show_default=default,
    )
    return Annotated[option.kind | None, details]
