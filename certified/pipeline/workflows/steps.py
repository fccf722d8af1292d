"""The tables behind a workflow's events: each one's statistic, digest and plain copy."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any

from certified.claims.contents import Sample
from certified.claims.study import Study
from certified.core.statistics import Count, Statistic
from certified.data.columns.rows import LABEL, Batch, Digest
from certified.data.evidence.classes import is_fractional
from certified.data.evidence.table import Array
from certified.data.readers.messages import listed, quoted
from certified.data.readers.options import DEFAULTS, ReadOptions
from certified.data.sheets import Sheet, Sheets
from certified.errors import InputError
from certified.pipeline.studies.classes import check_classes
from certified.pipeline.studies.plain import batch_sheet
from certified.pipeline.studies.sources import measure_data, shards_among
from certified.pipeline.studies.tallies import Key, count_of

Batches = Callable[[], Iterable[Batch]]
_BLOCK = 2**16


@dataclass(frozen=True)
class Step:
    """Any column of labels, or of the predictions that stand in for them, comes first."""

    sample: Statistic
    columns: tuple[str, ...]
    digest: str
    sheets: Sheets


def comparing(label: str, prediction: str) -> Study:
    """The study that counts where two columns differ."""
    columns = {"label": label, "prediction": prediction}
    return Study.load({"seen_by": "nobody", "columns": columns, "claims": ["error"]})


def differences(
    data: Any, columns: tuple[str, str], options: ReadOptions = DEFAULTS, *, labelled: bool
) -> tuple[Step, Sample]:
    """The rows on which two columns differ. Unless `labelled`, both are predictions."""
    if shards_among(data):
        raise InputError("this needs the rows, and a summary holds none")
    if columns[0] == columns[1]:
        raise InputError(f"the column {quoted(columns[0])} cannot be compared with itself")
    study = comparing(*columns)
    tallies, sheets = measure_data(study, data, None, options, twice=True)
    if len(tallies.parts) != 1:
        raise InputError("give the rows as one table" if tallies.rows else "there are no rows")
    warned = tallies.warn_of_suspects()
    first, second = (sorted(tallies.classes[key]) for key in (LABEL, columns[1]))
    for name in () if labelled else filter(is_fractional, first):
        raise InputError(
            f"{tallies.classes[LABEL][name]} is {name}, which is a score and not a class"
        )
    if not labelled and not {*first} & {*second}:
        raise InputError(
            f"one model predicts {listed(first)}, and the other {listed(second)}. Code them alike"
        )
    readings = (*tallies.readings, *(check_classes(study, tallies) if labelled else ()), *warned)
    labels = dict(sorted(tallies.labels.items())) if labelled else {}
    count: Count = count_of(tallies.sums[Key(0, 0, None, None)])
    step = Step(count, columns, tallies.parts[0].digest, sheets)
    return step, replace(rows_sample(count.rows), labels=labels, readings=readings)


def rows_sample(rows: int) -> Sample:
    return Sample("rows", (), rows, ())


def step_of(sample: Statistic, columns: Sequence[str], digest: Digest, batches: Batches) -> Step:
    return Step(sample, tuple(columns), digest.finish(), partial(sheets_of, columns, batches))


def sheets_of(columns: Sequence[str], batches: Batches, origin: str = "") -> Iterator[Sheet]:
    left = iter(batches())
    first = next(left)
    keys = [LABEL, *columns[1:]] if first.names else columns
    yield batch_sheet(columns, keys, chain([first], left), origin)


def numbers_step(sample: Statistic, columns: dict[str, Array]) -> Step:
    def batches() -> Iterator[Batch]:
        for start in range(0, len(next(iter(columns.values()))), _BLOCK):
            # Adding 0 turns −0 into +0, as the digest asks.
            block = {name: cells[start : start + _BLOCK] + 0.0 for name, cells in columns.items()}
            yield Batch(len(next(iter(block.values()))), {}, block, lambda row, key: key)

    digest = Digest()
    for batch in batches():
        digest.add(batch)
    return step_of(sample, list(columns), digest, batches)
