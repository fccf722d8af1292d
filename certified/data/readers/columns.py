"""Which columns of a table are the label, the voters, and neither."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from certified.data.evidence.classes import class_name
from certified.data.evidence.ids import holds_ids, is_id_name, is_index_name
from certified.data.readers.messages import flag, listed, quoted
from certified.data.readers.names import find_name
from certified.data.readers.numbers import is_number, with_point
from certified.data.readers.options import ReadOptions
from certified.errors import InputError

Sample = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Columns:
    """Positions in `names`. `kept` are those of `inputs` that the user vouched for.

    `unsettled` says what is wrong with each column that the user must leave out or vouch for.
    """

    names: list[str]
    label: int
    inputs: list[int]
    kept: frozenset[int]
    unsettled: dict[int, str]

    @property
    def input_names(self) -> tuple[str, ...]:
        return tuple(self.names[column] for column in self.inputs)


def choose_columns(
    source: str, header: Sequence[str], sample: Sample, options: ReadOptions
) -> Columns:
    """Leave out what the user names, a pandas index, and columns with neither name nor values.

    `sample` holds the first cells of each column.
    """
    names = [name or f"Unnamed: {column}" for column, name in enumerate(header)]
    labels = _named(source, names, "label", [options.label])
    if len(labels) > 1:
        raise InputError(
            f"{source}: columns {' and '.join(str(at + 1) for at in sorted(labels))} are each "
            f"named {quoted(options.label)}; rename all but one"
        )
    (label,) = labels
    ignored = _named(source, names, "ignore", options.ignore)
    kept = _named(source, names, "keep", options.keep)
    if clash := ignored & (kept | labels):
        raise InputError(f"{flag('ignore', names[min(clash)])} names a column that is also in use")
    inputs: list[int] = []
    unsettled = {}
    for column, name in enumerate(header):
        if column == label or column in ignored:
            continue
        if column in kept or not is_index_name(name):
            inputs.append(column)
        elif any(sample[column]) and not _is_index(sample[column], sample[label], not inputs):
            unsettled[column] = f"has no name (it is column {column + 1})"
    if not inputs and not unsettled:
        raise InputError(f"{source} has no column to read besides {quoted(names[label])}")
    repeats = Counter(names[column] for column in inputs if column not in kept)
    if (most := repeats.most_common(1)) and most[0][1] > 1:
        raise InputError(
            f"{source}: {most[0][1]} columns are named {quoted(most[0][0])}. Rename them, or pass "
            f"{flag('keep', most[0][0])} if each is a column in its own right"
        )
    return Columns(names, label, inputs, frozenset(kept), unsettled)


def id_columns(columns: Columns, sample: Sample, among: Iterable[int] | None = None) -> list[int]:
    """The ids `among` some columns; by default, among those that are left out."""
    if among is None:
        among = sorted(set(range(len(columns.names))) - {*columns.inputs, columns.label})
    return [
        at
        for at in among
        if is_id_name(columns.names[at]) or holds_ids(columns.names[at], sample[at])
    ]


def _named(source: str, names: Sequence[str], option: str, wanted: Iterable[str]) -> set[int]:
    columns: set[int] = set()
    for name in wanted:
        found = find_name(name, names)
        if not found and option != "label" and "," in name:
            found = list(_named(source, names, option, name.split(",")))
        if not found:
            raise InputError(
                f"{source} has no column {quoted(name)}, only {listed(names)}; check --{option}"
            )
        columns.update(found)
    return columns


def _is_index(cells: Sequence[str], labels: Sequence[str], leading: bool) -> bool:
    """Whether a column without a name tells the rows apart, as votes would not."""
    if any(is_number(cell) and not is_whole(cell) for cell in map(plain_number, cells)):
        return False
    distinct = {class_key(cell) for cell in cells}
    strange = distinct - {class_key(cell) for cell in labels}
    if leading and (counts_up(cells) or (len(distinct) > 2 and len(strange) > 1)):
        return True
    return 2 * len(distinct) > len(cells) and bool(strange)


def plain_number(cell: str) -> str:
    return with_point(cell, "comma") if "," in cell or not cell.isascii() else cell


def is_whole(cell: str) -> bool:
    return re.fullmatch(r"[+-]?\d{1,30}([.,]0*)?", cell, re.ASCII) is not None


def counts_up(cells: Sequence[str]) -> bool:
    return any(
        all(class_key(cell) == str(number) for number, cell in enumerate(cells, first))
        for first in (0, 1)
    )


def class_key(cell: str) -> str:
    """Equal for cells that may be the same class."""
    return (class_name(plain_number(cell)) or "").casefold()
