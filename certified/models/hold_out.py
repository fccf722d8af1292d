"""Any model on rows that nobody saw: its predictions are one voter."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from certified.claims.contents import Source
from certified.claims.study import Study
from certified.data.evidence.spellings import Spellings
from certified.data.evidence.table import Array, Chunk, Table
from certified.errors import InputError
from certified.models.adapters.fitted import Fitted, some
from certified.models.adapters.rows import Rows, blocks
from certified.models.labels import check_spellings, match_labels, named
from certified.pipeline.measurement import Measurement
from certified.pipeline.tables import TableVote, measure_table

_ROW_CELLS = 64


def measure_hold_out(
    model: Fitted,
    rows: Rows,
    labels: Array,
    outputs: Sequence[str] | None,
    confirmed: bool,
    source: Source,
    study: Study,
) -> Measurement:
    """`outputs` name the model's classes, if it lists them; `confirmed` if the user gave them."""
    parts = (block for _, block in blocks(rows, _ROW_CELLS))
    if outputs is not None:
        predicted = np.concatenate([model.predict_index(block) for block in parts])
    else:
        outputs, predicted = _classes_predicted(model, parts, labels)
    matched = match_labels(labels, outputs, confirmed)
    chunk = Chunk(matched.of_outputs[predicted][:, None], matched.of_rows, matched.classes)
    table = Table(1, lambda: iter([chunk]))
    return replace(measure_table(TableVote(table, classes=matched.classes), study), source=source)


def _classes_predicted(
    model: Fitted, parts: Iterator[Rows], labels: Array
) -> tuple[list[str], Array]:
    """For a model that lists no classes: those that it predicts, and then the other labels."""
    predictions = np.concatenate([model.predict(block) for block in parts])
    names, predicted = named(predictions, "the prediction")
    spellings = Spellings()
    check_spellings(spellings, labels, "labels")
    check_spellings(spellings, predictions, "predictions")
    labelled = set(named(labels, "the label")[0])
    if predictions.dtype.kind == "f" and any("." in name for name in set(names) - labelled):
        raise InputError(
            "the model predicts real numbers that are not among the labels, as a regressor does, "
            "and only the error of a classifier can be certified"
        )
    if not labelled & set(names):
        raise InputError(
            f"the model predicts {some(sorted(names))}, but the labels are {some(sorted(labelled))}"
        )
    return names + sorted(labelled - set(names)), predicted
