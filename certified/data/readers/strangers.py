"""Refusing, all at once, the columns that would vote although they do not look like voters."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

from certified.data.evidence.census import advice_on_scores
from certified.data.evidence.classes import is_fractional
from certified.data.evidence.dependence import consequence
from certified.data.evidence.ids import Repeats, is_id_name
from certified.data.readers.columns import (
    Columns,
    Sample,
    class_key,
    counts_up,
    id_columns,
    is_whole,
    plain_number,
)
from certified.data.readers.messages import flag, listed, quoted
from certified.data.readers.numbers import is_missing, is_number
from certified.errors import InputError

_ENOUGH_ROWS = 8
_MOST_NAMED = 30
_ID = "looks like an id"


def refuse_columns(
    source: str,
    columns: Columns,
    sample: Sample,
    problems: Mapping[int, str],
    repeats_in: Callable[[list[int]], Mapping[int, Repeats]],
    votes: bool,
) -> None:
    """`problems` completes "column 'a' …". Leaving out an id must not hide that it repeats."""
    if not problems:
        return
    named = sorted(problems)[:_MOST_NAMED]
    ids = {*id_columns(columns, sample, named), *(at for at in named if _ID in problems[at])}
    repeats = repeats_in(sorted(ids)) if ids else {}
    found = [
        f"column {quoted(columns.names[at])} {problems[at]}"
        + (f", and it repeats: {repeats[at]}" if at in repeats else "")
        for at in named
    ] + [f"{len(problems) - len(named):,} more columns are in doubt"] * (len(problems) > len(named))
    ignore, keep = (
        " ".join(flag(o, columns.names[at]) for at in named) for o in ("ignore", "keep")
    )
    it = "it" if len(problems) == 1 else "them"
    first = f"Rows that share an id {consequence()}. Then leave" if repeats else "Leave"
    raise InputError(
        f"{source}: {'; '.join(found)}. {first} {it} out with {ignore} or, if the model really "
        f"uses {it}, say so with {keep}" + _other_reading(columns, problems) * votes
    )


def _other_reading(columns: Columns, problems: Mapping[int, str]) -> str:
    """Leaving columns out would make a vote of a file that holds none."""
    if "prediction" in (name.casefold() for name in columns.input_names):
        return (
            ". But if this file has one model's predictions, and is no table of votes, "
            "certify it with --claim error"
        )
    if 2 * len(problems) > len(columns.inputs) > 2:
        return ". But if these are features, and not votes, give their model with --model"
    return ""


def find_strangers(
    source: str,
    columns: Columns,
    sample: Sample,
    real: bool,
    all_labels: Callable[[], Iterable[str]],
) -> dict[int, str]:
    """What is wrong with each input whose first cells do not look like votes."""
    doubted = [column for column in columns.inputs if column not in columns.kept]
    if real:
        found = {at: _no_outputs(columns.names[at], sample[at]) for at in doubted}
        return {column: problem for column, problem in found.items() if problem}
    keys = {cell: class_key(cell) for cell in set().union(*sample) if not is_missing(cell)}
    # In a wide table, most columns hold the same few cells.
    cells_of = {at: frozenset(sample[at]) for at in [*columns.inputs, columns.label]}
    values = {cells: {keys[c] for c in cells if c in keys} for cells in set(cells_of.values())}
    naming: Counter[str] = Counter()
    for kind, count in Counter(cells_of[at] for at in columns.inputs).items():
        naming.update(dict.fromkeys(values[kind], count))
    labelled = values[cells_of[columns.label]]
    classes = labelled | {
        v for v, count in naming.items() if count > max(1, len(columns.inputs) / 2)
    }
    strange = {cells: held - classes for cells, held in values.items()}

    problems, foreign, lesser = {}, [], {}
    for column in doubted:
        name, cells, kind = columns.names[column], sample[column], cells_of[column]
        if not values[kind]:
            lesser[column] = "is empty"
        elif not strange[kind] and len(kind) < max(3, len(cells)):
            continue
        elif _looks_like_id(name, cells, strange[kind], sample[columns.label]):
            problems[column] = f"{_ID} ({listed(cells[:3])})"
        elif len(cells) >= _ENOUGH_ROWS and not values[kind] & classes:
            foreign.append(column)
        elif len(strange[kind]) > max(2, len(labelled)):
            lesser[column] = f"holds values that are no class, such as {_some(cells, labelled)}"
    # When every voter is foreign, it is the labels that are in another coding.
    if 0 < len(foreign) < len(columns.inputs):
        labels = {class_key(label) for label in all_labels()}
        for column in (at for at in foreign if not values[cells_of[at]] & labels):
            problems[column] = f"holds no class, but {_some(sample[column], labels)}"

    scores = [at for at in problems if any(map(is_fractional, strange[cells_of[at]]))]
    for column in scores:
        problems[column] = f"holds scores such as {_some(sample[column], labelled)}, not classes"
    if scores and len(problems) == len(columns.inputs):
        advice = advice_on_scores({v for at in scores for v in values[cells_of[at]]}, len(labelled))
        first = f"column {quoted(columns.names[scores[0]])} {problems[scores[0]]}"
        others = [columns.names[at] for at in problems if at not in scores]
        also = (
            f". The columns {listed(others, _MOST_NAMED)} hold no classes either" if others else ""
        )
        raise InputError(f"{source}: {first}. {advice}{also}")
    # These would be refused later, so they are named now if there is a refusal anyway.
    return problems | lesser if problems or columns.unsettled else {}


def _no_outputs(name: str, cells: Sequence[str]) -> str | None:
    if len(set(cells)) > 2 and all(map(is_whole, cells)):
        named = is_id_name(name) and (len(set(cells)) == len(cells) or "-" not in "".join(cells))
        if named or (len(cells) >= _ENOUGH_ROWS and counts_up(cells)):
            return f"{_ID} ({listed(cells[:3])})"
    if any(is_number(plain_number(cell)) for cell in cells) or all(map(is_missing, cells)):
        return None
    return f"holds text such as {quoted(cells[0])}, not numbers"


def _looks_like_id(
    name: str, cells: Sequence[str], strange: set[str], labels: Sequence[str]
) -> bool:
    if not counts_up(cells) and len(set(labels)) >= _ENOUGH_ROWS:
        # With many classes, predictions are as varied as ids; but they are often the label.
        right = sum(class_key(a) == class_key(b) for a, b in zip(cells, labels, strict=True))
        if right > max(1, len(cells) / 50, 3 * len(cells) / len(set(labels))):
            return False
    if is_id_name(name):
        # A voter may be named "image" or "user", and may name a class that no label has.
        most = 0 if name.casefold().endswith(("id", "index", "idx")) else 2
        return len(strange) > most or len(set(cells)) == len(cells) > 2
    if len(cells) < _ENOUGH_ROWS:
        return len(strange) > 2 and counts_up(cells)
    return len(set(cells)) > 0.9 * len(cells) and 2 * len(strange) > len(cells)


def _some(cells: Sequence[str], classes: set[str]) -> str:
    return listed([cell for cell in dict.fromkeys(cells) if class_key(cell) not in classes][:3])
