"""The independent verifier. Only this file of the package imports anything else of ours."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from certified.errors import InputError
from certified.system.caller import worded
from certified.verifier import form, verdict
from certified.verifier.basics import File, TooCostly, Unreadable
from certified.verifier.folder import verify_folder
from certified.verifier.verdict import Given, Verdict

__all__ = ["Verdict", "read_certificate", "verify"]


def read_certificate(source: object) -> dict[str, Any]:
    """The fields of a path, a file's bytes, a dict or an object with `to_dict()`.

    Only their form is checked, not the claim. Raises InputError for what is not a certificate.
    """
    try:
        if isinstance(source, bytes):
            source = form.parse_json(source)
        return form.read_certificate(source)
    except Unreadable as error:
        raise InputError(str(error)) from None


def verify(
    certificate: object,
    evidence: File | Sequence[File] | None = None,
    *,
    model: File | None = None,
    attachments: File | Sequence[File] = (),
    study: File | None = None,
    label: str = "label",
    no_limit: bool = False,
) -> Verdict:
    """Check a certificate: a path, a dict or a `Certificate`. The verdict is true only if valid.

    certificate: a folder is a bundle, and is checked with all of its files.
    evidence: the table of votes, or a list of its shards, as CSV, NPZ or canonical evidence. For a
        study it is one CSV file for each part of the rows. The digests and counts are recomputed.
    model: a saved model, whose bytes are compared with those that were certified.
    attachments: files that the certificate lists.
    study: the file of the study that was committed to, or its digest.
    label: the label column of a CSV file.
    no_limit: check the certificate however long that takes.

    Raises InputError for what is not a certificate, and for a file that cannot be read.
    """
    files = [evidence] if isinstance(evidence, str | PathLike) else evidence
    if files is not None and not _are_paths(files):
        raise InputError("evidence must be a path, or a non-empty list of paths")
    if model is not None and not _are_paths([model]):
        raise InputError("model must be the path of a saved model")
    attached = [attachments] if isinstance(attachments, str | PathLike) else attachments or ()
    if attached and not _are_paths(attached):
        raise InputError("attachments must be a path, or a list of paths")
    if study is not None and not _are_paths([study]):
        raise InputError("study must be the path of a study's file, or the study's digest")
    models, studies = ([] if file is None else [file] for file in (model, study))
    given = Given(files, label, models, attached, studies, not no_limit)
    try:
        if isinstance(certificate, str | PathLike) and certificate and Path(certificate).is_dir():
            return verify_folder(Path(certificate), given)
        return verdict.verify(certificate, given)
    except TooCostly as error:
        lifting = worded(command="certified verify --no-limit", python="verify(no_limit=True)")
        raise InputError(f"{error}; {lifting} checks it all the same") from None
    except Unreadable as error:
        raise InputError(str(error)) from None


def _are_paths(files: object) -> bool:
    if not isinstance(files, list | tuple) or not files:
        return False
    return all(isinstance(file, str | PathLike) for file in files)
