"""Studies from Python."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from certified.claims.contents import Attachment, Contents
from certified.claims.options import Naming, StudyLike, read_questions, spelt_out
from certified.claims.questions.values import free_text
from certified.core.exact.defaults import own_arithmetic
from certified.data.readers.source import read_errors
from certified.errors import InputError
from certified.pipeline.certificate import Certificate
from certified.pipeline.issuing import bundled, verified
from certified.pipeline.studies.proving import prove_study
from certified.pipeline.studies.shards import StudyShard
from certified.pipeline.studies.sources import measure_data
from certified.system.files import PathLike

Files = Iterable[PathLike] | PathLike | None


@spelt_out
@own_arithmetic
def certify_study(
    study: StudyLike,
    data: Any,
    *,
    labels: Any = None,
    model: PathLike | None = None,
    attach: Files = None,
    bundle: PathLike | None = None,
    **columns: Unpack[Naming],
) -> Certificate:
    """Certify a study's claims on rows of labels and predictions. `.met` says if its goals are met.

    study: a TOML file, a dict with the same keys, or a `Study`.
    data: a file, a folder of parts, a pandas, polars, Arrow or Dask frame, a dict of columns or
        a list of records; an array or tensor of predictions, scores or logits; or a list of files
        or of summaries from `summarize_study`.
    labels: the labels, if they are apart, in any such form. They are joined on `id` or by position.
    model: the file of the model that gave the predictions, in any format. It is not run, and the
        certificate holds its digest.
    attach: other files whose digests the certificate should hold.
    bundle: a folder to write for an auditor, with the rows and those files.
    The other arguments replace those under the study's `[columns]`.
    """
    asked, attach = read_questions({"study": study, **columns}), paths_of(attach)
    attached = attachments(attach, model)
    tallies, sheets = measure_data(asked, data, labels, twice=bundle is not None)
    certificate = issue_study(prove_study(asked, tallies), attached)
    if bundle is not None:
        bundled(certificate, bundle, sheets, Path(model) if model else None, attach)
    return certificate


@spelt_out
@own_arithmetic
def summarize_study(
    study: StudyLike, data: Any, *, labels: Any = None, **columns: Unpack[Naming]
) -> StudyShard:
    """Summarise some rows, for `certify_study` to merge. The arguments are as there."""
    asked = read_questions({"study": study, **columns})
    return StudyShard(asked, measure_data(asked, data, labels)[0])


def issue_study(contents: Contents, attached: tuple[Attachment, ...]) -> Certificate:
    return verified(replace(contents, attachments=attached))


def attachments(files: Files, model: PathLike | None = None) -> tuple[Attachment, ...]:
    if not isinstance(model, str | os.PathLike | None):
        raise InputError("model must be the path of a file here. To run a model, call certify")
    found = [_attachment(model)._replace(is_model=True)] if model else []
    return (*found, *map(_attachment, paths_of(files)))


def paths_of(files: Files) -> list[Path]:
    return [*map(Path, [files] if isinstance(files, str | os.PathLike) else files or ())]


def _attachment(file: PathLike) -> Attachment:
    with read_errors(os.fspath(file)), Path(file).open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
    return Attachment(free_text(Path(file).name, "a file's name"), digest)
