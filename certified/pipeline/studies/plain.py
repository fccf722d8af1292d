"""A study's rows as plain CSV, for the verifier, whose own reader knows nothing else."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from certified.claims.study import Study
from certified.data.columns.rows import LABEL, Batch
from certified.data.evidence.table import Array
from certified.data.sheets import ROWS, Sheet, name_cells, with_label
from certified.pipeline.studies.needs import Reader, needs_of


def study_sheets(study: Study, reader: Reader) -> Iterator[Sheet]:
    """One for each part, with the columns that the study reads."""
    read = dict.fromkeys(need.key for need in needs_of(study))
    keys = header = [key for key in read if key != LABEL]
    if LABEL in read:
        keys, header = [LABEL, *keys], with_label(keys, study.columns.label or "label")

    for rows in reader.parts:
        yield batch_sheet(header, keys, (batch for batch, _ in reader.batches(rows)), rows.name)
    reader.finish()


def batch_sheet(
    header: Sequence[str], keys: Sequence[str], batches: Iterable[Batch], origin: str = ""
) -> Sheet:
    def cells(batch: Batch) -> Array:
        names = {key: name_cells(c.names, c.codes) for key, c in batch.names.items()}
        columns = {**batch.numbers, **names}
        return np.column_stack([columns[key] for key in keys])

    return Sheet(ROWS, header, map(cells, batches), origin)
