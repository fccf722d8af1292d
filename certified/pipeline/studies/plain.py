"""A study's rows as plain CSV, for the verifier, whose own reader knows nothing else."""

import csv
from collections.abc import Callable
from pathlib import Path

import numpy as np

from certified.claims.study import Study
from certified.data.columns.rows import LABEL
from certified.pipeline.studies.needs import Reader, needs_of


def plain_copies(
    study: Study, reader: Reader, target: Callable[[str], Path]
) -> tuple[list[Path], str]:
    """A file for each part, where `target` puts one of its name, and the column of the labels."""
    keys, label, files = list(dict.fromkeys(n.key for n in needs_of(study))), "true label", []
    while label in keys:
        label += "_"
    for rows in reader.parts:
        files.append(target(rows.name))
        with files[-1].open("w", encoding="utf-8", newline="") as text:
            writer = csv.writer(text)
            writer.writerow(label if key == LABEL else key for key in keys)
            for batch, _ in reader.batches(rows):
                names = {k: np.array(c.names, object)[c.codes] for k, c in batch.names.items()}
                columns = {**batch.numbers, **names}
                writer.writerows(zip(*(columns[key].tolist() for key in keys), strict=True))
    reader.finish()
    return files, label
