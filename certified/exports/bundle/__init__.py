"""One folder that checks itself: the certificate, its evidence, its report and a verifier."""

import logging
import os
import re
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import tomli_w

from certified.claims.contents import Contents
from certified.core.exact.defaults import own_arithmetic
from certified.data.evidence.table import Array
from certified.data.readers.messages import listed
from certified.data.readers.source import read_errors
from certified.data.readers.writing import unescaped
from certified.data.sheets import ROWS, Sheet, Sheets, write_sheet
from certified.errors import InputError
from certified.exports.bundle.note import note
from certified.exports.bundle.place import replacing
from certified.exports.report.rendering import render
from certified.system.files import PathLike
from certified.verifier import read_certificate
from certified.verifier.basics import Unreadable
from certified.verifier.files import bytes_digest
from certified.verifier.folder import CERTIFICATE, LISTING, STUDY, files_in, verify_contents
from certified.verifier.single_file import single_file
from certified.verifier.verdict import Given


@own_arithmetic
def write_bundle(
    certificate: Contents,
    text: str,
    folder: PathLike,
    sheets: Sheets,
    model: Path | None,
    attachments: Sequence[Path],
) -> str:
    """The bundle's digest. `text` is the certificate's. Nothing is written unless it checks."""
    with replacing(Path(folder)) as draft:

        def write(name: str, content: str) -> None:
            (draft / name).write_bytes(content.encode())

        write(CERTIFICATE, text)
        if certificate.study.questions:
            write(STUDY, tomli_w.dumps(certificate.study.to_dict()))
        labels = Counter[str]()
        with _warnings_held():
            # Version 1 does not store the labels' counts, and the page's baseline needs them.
            has_labels = certificate.study.questions or certificate.workflow
            _write_sheets(sheets() if has_labels else _counting(sheets(), labels), draft)
        if not any(draft.glob("rows*.csv")):
            _warn_of_values(certificate)
        elif labels:
            known = {name: labels[name] for name in certificate.sample.classes if labels[name]}
            certificate = replace(certificate, sample=replace(certificate.sample, labels=known))
        _copy([model] if model else [], draft / "model")
        _copy(attachments, draft / "attachments")
        try:
            verdict = verify_contents(draft, Given())
            cause = None if verdict.valid else f"it would be {verdict.status}: {verdict.reason}"
        except Unreadable as error:
            cause = str(error)
        if cause:
            raise _refusal(cause, certificate, draft)
        write("report.html", render("page.html", certificate, verdict, CERTIFICATE, bundled=True))
        write("verify.py", verifier := single_file(read_certificate(text.encode())))
        write("README.txt", note(certificate, files_in(draft), verifier.count("\n")))
        lines = (f"{bytes_digest(draft / name)}  {name}\n" for name in files_in(draft))
        write(LISTING, "".join(lines))
        return bytes_digest(draft / LISTING)


@contextmanager
def _warnings_held() -> Iterator[None]:
    """The rows are read a second time, and would raise the same doubts again."""
    logger = logging.getLogger("certified")
    logger.addFilter(refuse := lambda record: False)
    try:
        yield
    finally:
        logger.removeFilter(refuse)


def _counting(sheets: Iterable[Sheet], labels: Counter[str]) -> Iterator[Sheet]:
    """The same sheets. As their rows are read, each one's label is added to `labels`."""

    def counted(blocks: Iterable[Array]) -> Iterator[Array]:
        for block in blocks:
            for cell, rows in Counter(block[:, 0].tolist()).items():
                labels[unescaped(str(cell))] += rows
            yield block

    for sheet in sheets:
        yield sheet._replace(blocks=counted(sheet.blocks)) if sheet.kind == ROWS else sheet


def _write_sheets(sheets: Iterable[Sheet], folder: Path) -> None:
    written = defaultdict[str, list[Path]](list)
    for number, sheet in enumerate(sheets):
        if write_sheet(sheet, file := folder / str(number)):
            written[sheet.kind].append(file)
        else:
            file.unlink()
    for kind, files in written.items():
        if len(files) == 1:
            files[0].rename(folder / f"{kind}.csv")
            continue
        # The order in which parts were given is not in the certificate.
        for number, file in enumerate(sorted(files, key=bytes_digest), 1):
            file.rename(folder / f"{kind}-{number}.csv")


def _refusal(cause: str, certificate: Contents, draft: Path) -> InputError:
    """The user never saw the names of the draft's files."""
    cause = re.sub(r"\brows(-[0-9]+)?\.csv", "a given table", cause.replace(f"{draft}{os.sep}", ""))
    parts, given = len(certificate.sample.digests), len(list(draft.glob("rows*.csv")))
    hint = f" The certificate has {parts:,} parts; give each its own table" * (0 < given != parts)
    return InputError(f"no bundle was written, as {cause.rstrip('.')}.{hint}".rstrip("."))


def _warn_of_values(certificate: Contents) -> None:
    measured = (q for q in certificate.study.questions if q.metric in ("mean", "brier"))
    if names := [question.name for question in measured]:
        logging.getLogger("certified").warning(
            "the bundle has no rows, but its certificate shows every value behind %s to about four "
            "digits, though not whose it is",
            listed(names),
        )


def _copy(files: Sequence[Path], folder: Path) -> None:
    """Under names that every file system keeps as they are."""
    taken = set[str]()
    for file in files:
        name = re.sub(r"[^\w.+-]|^\.|\.$", "_", file.name[-100:], flags=re.ASCII)
        while name.lower() in taken:
            name = f"_{name}"
        taken.add(name.lower())
        folder.mkdir(exist_ok=True)
        with read_errors(str(file)):
            if file.exists() and not file.is_file():
                raise InputError(f"{file} must be a plain file, to be copied into the bundle")
            source = file.open("rb")
        with source, (folder / name).open("wb") as copy:
            shutil.copyfileobj(source, copy)
