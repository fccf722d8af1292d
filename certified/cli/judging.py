"""The command's verdict: the verifier's, with the help that it needs for some files."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from certified.cli.declaring import flag
from certified.cli.flags import AllowPickle, Attach, Labels
from certified.data.readers.options import ReadOptions
from certified.data.readers.source import copy_pipe, is_pipe, read_errors
from certified.errors import InputError
from certified.system.signals import scratch_folder
from certified.verifier import Verdict, verify
from certified.verifier.basics import Json, Unreadable
from certified.verifier.commitment import committed_study
from certified.verifier.files import named_source
from certified.verifier.folder import CERTIFICATE, LISTING
from certified.verifier.tables import HEAD

if TYPE_CHECKING:
    from certified.claims.contents import Contents

_EVIDENCE = (
    "Recompute the digest and the counts from these rows or votes. Repeat it for each shard. "
    "With a --model that was run, or with described trees, it holds the features and labels."
)
_MODEL = "Check that this is the certified saved model."
_BY_OUR_READERS = (
    "The reading of {}: certified's own readers, not the verifier, turned it into a plain CSV file."
)
_STUDY = (
    "Check that the certificate has this study, which was committed to. Its digest will do too."
)
_PLAIN_COPY = r"(rows(-[0-9]+)?|features)\.csv"
_NOT_FOR_A_MODEL = (
    "A bundle's tables are for verify.py. To run the model, give the table that was certified"
)
_NO_LIMIT = "Check the certificate, however long that takes."


@dataclass(frozen=True)
class Inspection:
    """What the user gave to check a certificate against."""

    evidence: Annotated[list[Path] | None, flag("FILE", _EVIDENCE)] = None
    model: Annotated[Path | None, flag("FILE", _MODEL)] = None
    labels: Labels = None
    attach: Attach = None
    study: Annotated[list[str] | None, flag("FILE", _STUDY, "--study")] = None
    allow_pickle: AllowPickle = False
    no_limit: Annotated[bool, flag("", _NO_LIMIT, "--no-limit")] = False

    def verify(self, document: Json | Path, *evidence: Any, **more: Any) -> Verdict:
        more |= {"attachments": self.attach or (), "no_limit": self.no_limit}
        more |= {"study": self.study[0] if self.study else None}
        return verify(document, *evidence, model=self.model, **more)


class _Copies:
    """Scratch files that stand in for the user's, whose names the user is shown."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._originals: dict[Path, Path] = {}

    def of(self, file: Path) -> Path:
        copy = self._folder / f"{len(self._originals)}.copy"
        self._originals[copy] = self._originals.get(file, file)
        return copy

    def rereadable(self, file: Path) -> Path:
        """A pipe can be read only once, and two readers may need it."""
        if not is_pipe(file):
            return file
        copy_pipe(file, copy := self.of(file))
        return copy

    def named(self, message: str) -> str:
        for copy, file in self._originals.items():
            message = message.replace(str(copy), str(file))
        return message


def judge_bundle(folder: Path, given: Inspection, reading: ReadOptions) -> Verdict:
    """The verdict of the folder's own verify.py, but from code that did not come with it."""
    hint = f"With a bundle only plain CSV is read. For other tables, name {folder / CERTIFICATE}"
    if given.labels or reading != ReadOptions(label=reading.label):
        raise InputError(f"this flag needs a certificate, and not a folder. {hint}")

    def check(given: Inspection) -> Verdict:
        try:
            return given.verify(folder, given.evidence, label=reading.label)
        except InputError as error:
            is_table = given.evidence and str(error).startswith("cannot read")
            raise InputError(f"{error}. {hint}" if is_table else str(error)) from None

    return _with_study(given, check)


def judge(document: Json, given: Inspection, reading: ReadOptions) -> Verdict:
    """The verdict at the greatest depth that the given files allow."""
    return _with_study(given, lambda given: _with_files(document, given, reading))


def _with_study(given: Inspection, check: Callable[[Inspection], Verdict]) -> Verdict:
    """Our reader turns a study into its digest only if the verifier's declines the file."""
    if not given.study:
        return check(given)
    study, *others = given.study
    if others:
        raise InputError("--study takes one study")
    if _is_plain_study(study):
        return check(given)

    from certified.claims.study import Study

    verdict = check(replace(given, study=[Study.load(study).digest]))
    note = f"The reading of {study}: certified's own reader, not the verifier, took its digest."
    return replace(verdict, unchecked=(note, *verdict.unchecked))


def _is_plain_study(study: str) -> bool:
    try:
        return not is_pipe(Path(study)) and bool(committed_study(study))
    except Unreadable:
        return False


def _with_files(document: Json, given: Inspection, reading: ReadOptions) -> Verdict:
    runs_model = given.model and named_source(document)
    if given.labels and (runs_model or not given.evidence or "study" not in document):
        raise InputError(
            "--labels goes with the --evidence of a study, and not with a model to run"
        )
    if not (runs_model or given.evidence):
        return given.verify(document)
    with scratch_folder() as folder:
        copies = _Copies(folder)
        files = [copies.rereadable(file) for file in given.evidence or ()]
        given = replace(given, evidence=files, model=given.model and copies.rereadable(given.model))
        try:
            if given.model and runs_model:
                verdict = _with_model(document, given, reading, given.model)
            else:
                verdict = _with_tables(document, given, reading, copies)
        except InputError as error:
            raise InputError(copies.named(str(error))) from None
    joined = any("labels were joined" in text for text in document["evidence"].get("readings", ()))
    hint = " The labels came from a second file: give that with --labels."
    forgot = joined and not given.labels and verdict.status == "invalid" and verdict.checked
    return replace(
        verdict,
        reason=copies.named(verdict.reason) + hint * bool(forgot and given.evidence),
        checked=tuple(map(copies.named, verdict.checked)),
        unchecked=tuple(map(copies.named, verdict.unchecked)),
    )


def _with_tables(
    document: Json, given: Inspection, reading: ReadOptions, copies: _Copies
) -> Verdict:
    """Our readers step in only where the verifier's gave no verdict. A verdict is final."""
    files = given.evidence or []
    if reading == ReadOptions(label=reading.label) and not given.labels:
        try:
            return given.verify(document, files, label=reading.label)
        except InputError:
            if document["version"] == 1 and all(map(_is_canonical, files)):
                raise
    if document["version"] > 1:
        return _with_rows(document, given, reading, copies)

    from certified.claims.version_1 import decode
    from certified.data.readers.tables import is_json_object

    certificate = decode(document)
    plain = [file if _is_canonical(file) else copies.of(file) for file in files]
    notes = []
    for file, copy in zip(files, plain, strict=True):
        if file != copy:
            if is_json_object(file):
                raise InputError(f"{file} is a summary; --evidence needs the shard's own table")
            _write_plain(certificate, file, reading, copy)
            notes.append(_BY_OUR_READERS.format(file))
    verdict = given.verify(document, plain)
    return replace(verdict, unchecked=(*notes, *verdict.unchecked))


def _write_plain(certificate: "Contents", file: Path, reading: ReadOptions, copy: Path) -> None:
    """As votes or, failing that, as the features of described trees."""
    from certified.data.readers.tidy import tidy_copy
    from certified.data.sheets import write_sheet

    try:
        tidy_copy(file, replace(reading, real=certificate.sample.is_real_valued), copy)
    except InputError:
        if not certificate.model.features:
            raise
        from certified.models.feature_sheets import described_sheets

        if not (sheets := described_sheets(certificate.model, file, None, reading)):
            raise
        for sheet in sheets():
            write_sheet(sheet, copy)


def _with_rows(document: Json, given: Inspection, reading: ReadOptions, copies: _Copies) -> Verdict:
    from certified.claims.formats import decode
    from certified.data.sheets import write_sheet
    from certified.pipeline.studies.sources import shards_among, sheets_of
    from certified.pipeline.workflows.rereading import workflow_sheets

    if not (verdict := given.verify(document)).valid:
        return verdict
    if shards_among(given.evidence):
        raise InputError("--evidence needs each shard's own rows, and not its summary")
    if (certificate := decode(document)).workflow:
        sheets = workflow_sheets(certificate, given.evidence or (), None, reading)
    else:
        sheets = iter(sheets_of(certificate.study, given.evidence, given.labels, reading)())
    plain, label = list[Path](), "label"
    for sheet in sheets:
        plain.append(copies.of(Path(sheet.origin)))
        write_sheet(sheet, plain[-1])
        label = sheet.header[0]
    verdict = given.verify(document, plain, label=label)
    files = " and ".join(map(str, filter(None, [*(given.evidence or ()), given.labels])))
    return replace(verdict, unchecked=(_BY_OUR_READERS.format(files), *verdict.unchecked))


def _is_canonical(file: Path) -> bool:
    with read_errors(str(file)), file.open("rb") as stream:
        return stream.read(len(HEAD)) == HEAD


def _with_model(document: Json, given: Inspection, reading: ReadOptions, model: Path) -> Verdict:
    """The verifier compares bytes. Anything more needs the model's library, and our adapters."""
    if len(given.evidence or ()) > 1:
        raise InputError("with --model, --evidence takes one file of features and labels")
    verdict = given.verify(document)
    if verdict.status == "invalid" or not verdict.checked:
        return verdict

    from certified.cli.verify_model import with_loaded_model

    data = given.evidence[0] if given.evidence else None
    is_copy = data and re.fullmatch(_PLAIN_COPY, data.name) and data.with_name(LISTING).exists()
    try:
        verdict = with_loaded_model(document, verdict, model, data, reading, given.allow_pickle)
    except InputError as error:
        is_table = is_copy and str(data) in str(error)
        raise InputError(f"{error}. {_NOT_FOR_A_MODEL}" if is_table else str(error)) from None
    if is_copy and verdict.reason.startswith(f"on {data} "):
        return replace(verdict, status="undecided", reason=f"{verdict.reason} {_NOT_FOR_A_MODEL}.")
    return verdict
