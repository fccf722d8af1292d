"""A study of a model that is run here: it gives the columns `prediction` and `score`."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from certified.claims.contents import Contents, Sample, Source
from certified.claims.questions.parts import DEFAULT_POSITIVE
from certified.claims.study import Study
from certified.data.columns.cells import cell_name
from certified.data.columns.files import file_rows
from certified.data.columns.frames import column_rows, named_columns
from certified.data.columns.rows import Rows as NamedRows
from certified.data.evidence.dependence import warn_of_dependence
from certified.data.evidence.ids import is_id_name
from certified.data.evidence.table import as_array, check_same_order
from certified.data.readers.frames import read_frame
from certified.data.readers.names import find_name
from certified.data.readers.options import ReadOptions
from certified.data.readers.tables import table_source
from certified.data.sheets import Sheets
from certified.errors import InputError
from certified.models.adapters.fitted import Fitted, check_columns, check_row_by_row, fitted
from certified.models.adapters.rows import Rows, checked_labels, checked_rows, column_names
from certified.models.feature_cells import feature_digests
from certified.models.feature_sheets import feature_sheets
from certified.models.features import rows_of
from certified.models.held_out import warn_of_use
from certified.models.labels import labels_of_outputs
from certified.models.outputs import (
    Output,
    function_source,
    output_of_classifier,
    output_of_function,
)
from certified.models.routes import warn_of_model
from certified.models.source import source_of
from certified.pipeline.studies.measuring import measure
from certified.pipeline.studies.needs import Reader, label_needs, outputs_of
from certified.pipeline.studies.plain import study_sheets
from certified.pipeline.studies.proving import prove_study


class Studied(NamedTuple):
    contents: Contents
    sheets: Sheets


def is_function(model: object) -> bool:
    return callable(model) and not isinstance(model, type) and not hasattr(model, "predict")


def study_of_model(given: Any, X: Any, y: Any, study: Study, classes: Any, data: Any) -> Studied:
    """The study's other columns are looked for in `data`, and then in X."""
    rows = checked_rows(X)
    labels, others = checked_labels(y, rows), [] if data is None else named_columns(data, "data")
    if others is None:
        raise InputError("data must be a data frame or a dict of columns, with a row for each of X")
    check_same_order(rows, data, "X and data")
    check_same_order(y, data, "y and data")
    columns = dict(named_columns(rows, "X") or ())
    for name, cells in others:
        is_id = is_id_name(str(name)) or name in (study.columns.id, study.columns.unit)
        if is_id and name in columns and not _same_names(columns[name](), cells()):
            raise InputError(
                f"X and data differ in the column {name!r}, but their rows are paired by position. "
                "Put them in the same order"
            )
        columns[name] = cells
    columns[study.columns.label or "label"] = lambda: labels
    model = None if is_function(given) else fitted(given)
    features = _without_others(rows, model, study)
    warned = () if study.columns.unit else warn_of_dependence(rows, y)
    named = column_rows("X, y or data", list(columns.items()))
    return _proved(model or given, features, labels, named, study, classes, None, warned)


def _same_names(*columns: object) -> bool:
    one, other = (list(map(cell_name, as_array(cells, "data").tolist())) for cells in columns)
    return one == other


def study_of_saved_model(
    model: Fitted, path: Path, options: ReadOptions, study: Study, classes: Any, file: str | None
) -> Studied:
    """`file` is the digest of the model's file, and `path` has the features and all else."""
    source = table_source(path)
    frame = read_frame(source, replace(options, label=study.columns.label or "label"))
    features, warned = rows_of(model, frame, warns=not study.columns.unit)
    named = file_rows(source, label_needs(study) or outputs_of(study), options)
    return _proved(model, features, None, named, study, classes, file, warned)


def _without_others(rows: Rows, model: Fitted | None, study: Study) -> Rows:
    """Leave out the study's own columns, if the model says that it does not take them."""
    names, taken = column_names(rows), model and model.columns
    if not names or not taken:
        return rows
    asked = {names[at] for need in label_needs(study) for at in find_name(need.column, names)}
    if not (spare := [n for n in asked if n not in taken and n.replace(" ", "_") not in taken]):
        return rows
    return rows.drop(columns=spare) if hasattr(rows, "iloc") else rows.drop(spare)


def _proved(
    model: Any,
    rows: Rows,
    labels: Any,
    named: NamedRows,
    study: Study,
    classes: Any,
    file: str | None,
    warned: tuple[str, ...],
) -> Studied:
    outputs, source = run_model(model, rows, study, classes, file)
    getters = [(key, output.values.view) for key, output in outputs.items()]
    readings = {key: output.reading for key, output in outputs.items() if output.reading}
    own = replace(
        column_rows("the model", getters), readings=readings, is_array=True, is_model=True
    )
    contents = prove_study(study, measure(study, reader := Reader(study, [own], [named])))
    if isinstance(model, Fitted):
        warned += warn_of_use(model, rows, labels, study, classes)
    sample, features = with_features(contents.sample.with_readings(warned), rows)
    if not (sample.features or study.columns.id):
        logging.getLogger("certified").warning(
            "X holds objects that have no digest, so nothing in the certificate identifies the "
            "rows. Give a column of ids in data, and name it with id"
        )
    return Studied(
        replace(contents, model=replace(contents.model, source=source), sample=sample),
        lambda: chain(study_sheets(study, reader.again()), features()),
    )


def with_features(sample: Sample, rows: Rows) -> tuple[Sample, Sheets]:
    """With the digests of what a model was given, if that has any, and its plain copy."""
    if not (digests := feature_digests(rows)):
        return sample, tuple
    fingerprints = {**sample.fingerprints, "features": digests.unordered}
    pinned = replace(sample, features=digests.ordered, fingerprints=fingerprints)
    return pinned, partial(feature_sheets, rows)


def run_model(
    model: Any, rows: Rows, study: Study, classes: Any, file: str | None
) -> tuple[dict[str, Output], Source]:
    needs, positive = outputs_of(study), study.columns.positive or DEFAULT_POSITIVE
    if not needs or (study.candidates and study.candidates.predictions):
        raise InputError(
            "the study makes no claim on one model's prediction or score. Put the outputs that it "
            "names in columns, and certify those without a model"
        )
    if not isinstance(model, Fitted):
        found = {n.key: output_of_function(model, rows, n, positive, classes) for n in needs}
        return found, function_source(model)
    check_columns(model, rows)
    names: Sequence[str] | None = model.outputs and labels_of_outputs(model, classes)
    # A first predict may change a model's state, and a file has the state before.
    saved = source_of(model, names, file, False) if file else None
    if names:
        check_row_by_row(model, rows)
        found = {n.key: output_of_classifier(model, names, rows, n, positive) for n in needs}
    else:
        scorer = getattr(model.model, "predict_proba", model.raw_predict)
        found = {
            n.key: output_of_function(
                scorer if n.as_numbers else model.raw_predict, rows, n, positive, classes
            )
            for n in needs
        }
    warn_of_model(model, rows)
    return found, saved or source_of(model, names, file, False)
