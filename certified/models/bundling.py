"""A bundle for a certificate that already exists, whose evidence must be found again."""

import os
from dataclasses import replace
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from certified.core.exact.defaults import own_arithmetic
from certified.data.evidence.summarise import summarise
from certified.data.evidence.summary import Coding
from certified.data.evidence.table import Table, as_array
from certified.data.evidence.weights import read_weights
from certified.data.partitions import table_of
from certified.data.readers.options import DEFAULTS, ReadOptions
from certified.data.readers.tables import is_json_object, read_table
from certified.data.sheets import Sheets, vote_sheets
from certified.errors import InputError
from certified.exports.bundle.place import check_place
from certified.models.adapters.fitted import fitted
from certified.models.adapters.saved import load_model, read_bytes
from certified.models.feature_sheets import described_sheets
from certified.models.features import read_rows
from certified.models.routes import measure_again
from certified.models.source import compare_source
from certified.models.studies import study_of_model, study_of_saved_model
from certified.models.workflows.routes import work_again
from certified.pipeline.certificate import Certificate
from certified.pipeline.issuing import bundled
from certified.pipeline.studies.api import Files, paths_of
from certified.pipeline.studies.sources import shards_among, sheets_of
from certified.pipeline.workflows.rereading import workflow_sheets
from certified.system.caller import option
from certified.system.files import PathLike
from certified.verifier import verify
from certified.verifier.files import pinned_models

_SUMMARY = "a summary holds no rows; give each shard's own"


@own_arithmetic
def bundle(
    certificate: Certificate | PathLike,
    folder: PathLike,
    evidence: Any = None,
    labels: Any = None,
    *,
    model: Any = None,
    data: Any = None,
    attach: Files = None,
) -> str:
    """Write one folder for an auditor, which checks itself on a bare Python. Returns its digest.

    evidence, labels: what was certified, as it was given then: a study's rows, votes, margins, or
        a model's X and y. Files may be given as a path or a list of paths. Without them the rows
        are left out, and the verdict says what that costs.
    model: the fitted model or function that was run, or the path of the model's file.
    data: as in `certify`.
    attach: those of the certificate's attachments that the folder should hold.
    """
    loaded = certificate if isinstance(certificate, Certificate) else Certificate.load(certificate)
    return bundle_again(loaded, folder, evidence, labels, model, data, paths_of(attach))


def bundle_again(
    certificate: Certificate,
    folder: PathLike,
    evidence: Any,
    labels: Any,
    model: Any,
    data: Any,
    attached: list[Path],
    options: ReadOptions = DEFAULTS,
    allow_pickle: bool = False,
) -> str:
    file = Path(model) if isinstance(model, str | os.PathLike) else None
    check_place(folder, file, *attached, *_paths(evidence), *_paths(labels))
    if not (verdict := verify(certificate)):
        raise InputError(f"the certificate is {verdict.status}: {verdict.reason}")
    sheets: Sheets = tuple
    if model is not None and not pinned_models(certificate.to_dict()):
        if not certificate.model.source:
            raise InputError(f"the certificate names no model; leave out {option('model')}")
        if file and evidence is None:
            raise InputError(
                f"the certificate holds no digest of a model's file, so only {option('evidence')} "
                f"can show that {file} is its model"
            )
    if evidence is None and labels is not None:
        raise InputError(f"{option('labels')} goes with {option('evidence')}")
    if evidence is not None and certificate.model.source and model is not None:
        loaded = load_model(read_bytes(file), file, allow_pickle) if file else model
        sheets = _of_model(certificate, loaded, evidence, labels, data, options)
    elif evidence is not None and certificate.workflow:
        tables = _paths(evidence) or (evidence if _are_frames(evidence) else [evidence])
        sheets = partial(workflow_sheets, certificate, tables, labels, options)
    elif evidence is not None and certificate.study.questions:
        sheets = _of_study(certificate, evidence, labels, options)
    elif evidence is not None:
        sheets = _of_votes(certificate, evidence, labels, options)
    return bundled(certificate, folder, sheets, file, attached)


def _paths(given: Any) -> list[Path]:
    """Empty for rows in memory. Labels may be text too, but then the first is no file."""
    first = given[0] if isinstance(given, list | tuple) and given else None
    is_list = isinstance(first, os.PathLike) or (isinstance(first, str) and os.path.isfile(first))  # noqa: PTH113
    return paths_of(given) if is_list or isinstance(given, str | os.PathLike) else []


def _are_frames(given: Any) -> bool:
    return isinstance(given, list | tuple) and all(hasattr(part, "columns") for part in given)


def _of_model(
    certificate: Certificate, model: Any, X: Any, y: Any, data: Any, options: ReadOptions
) -> Sheets:
    study, source, files = certificate.study, certificate.model.source, _paths(X)
    if files and (files[1:] or y is not None):
        raise InputError("with a model, give one file of features and labels")
    if source and (source.digest or files):
        found = compare_source(fitted(model), source)
        if found.difference:
            raise InputError(f"this model {found.difference}")
        model = found.model.model
    classes = source and source.classes
    if not study.questions:
        X, y = read_rows(fitted(model), files[0], options) if files else (X, y)
        if certificate.workflow:
            return work_again(certificate, model, X, y).sheets
        return measure_again(model, X, y, certificate).sheets
    if files:
        return study_of_saved_model(fitted(model), files[0], options, study, classes, None).sheets
    return study_of_model(model, X, y, study, classes, data).sheets


def _of_study(certificate: Certificate, rows: Any, labels: Any, options: ReadOptions) -> Sheets:
    if shards_among(rows):
        raise InputError(_SUMMARY)
    try:
        return sheets_of(certificate.study, rows, labels, options)
    except InputError as error:
        raise InputError(f"{error}{_hint(certificate)}") from None


def _hint(certificate: Certificate) -> str:
    return f". If these are features, give {option('model')} too" * bool(certificate.model.source)


def _of_votes(certificate: Certificate, votes: Any, labels: Any, options: ReadOptions) -> Sheets:
    model, sample, files = certificate.model, certificate.sample, _paths(votes)
    if files and labels is not None:
        raise InputError(f"a table holds its own labels; leave out {option('labels')}")
    if any(map(is_json_object, files)):
        raise InputError(_SUMMARY)
    if sheets := described_sheets(model, files[0] if files else votes, labels, options):
        return sheets
    tables = [read_table(file, replace(options, real=sample.is_real_valued)) for file in files]
    tables = tables or [_table(votes, labels, is_posterior=model.kl is not None)]
    if (found := tables[0].voters) != (model.voters or 1) or sample.kind == "soft":
        raise InputError(f"these {found:,} columns are not the certified ones{_hint(certificate)}")
    limit = Fraction(model.range or 1) if sample.is_real_valued else None
    coding, shards = Coding(sample.kind, sample.classes, limit), len(sample.digests)
    if tables[0].summariser and shards > 1:
        # Only this shows which partitions are equal, and so make one shard.
        summarise(tables[0], read_weights(None, found), sample.classes, limit)
    return lambda: (sheet for table in tables for sheet in vote_sheets(table, coding, shards))


def _table(votes: Any, labels: Any, is_posterior: bool) -> Table:
    if labels is None and not is_posterior:
        raise InputError(f"votes need their {option('labels')}")
    if labels is None:
        margins = as_array(votes, "margins").reshape(-1, 1)
        return table_of(margins, np.ones(len(margins), np.int8))
    return table_of(votes, labels)
