"""One folder that checks itself: the certificate, its evidence, its report and a verifier."""

import logging
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import tomli_w

from certified.claims.contents import Contents
from certified.core.exact.defaults import own_arithmetic
from certified.data.readers.source import read_errors
from certified.data.sheets import Sheet, Sheets, write_sheet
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
        with _warnings_held():
            _write_sheets(sheets(), draft)
        _copy([model] if model else [], draft / "model")
        _copy(attachments, draft / "attachments")
        try:
            verdict = verify_contents(draft, Given())
            cause = None if verdict.valid else f"it would be {verdict.status}: {verdict.reason}"
        except Unreadable as error:
            cause = str(error)
        if cause:
            raise InputError(f"no bundle was written, as {cause.replace(f'{draft}/', '')}")
        write("report.html", render("page.html", certificate, verdict, CERTIFICATE, bundled=True))
        write("verify.py", verifier := single_file(read_certificate(text.encode())))
        write("README.txt", note(certificate, files_in(draft), verifier.count("\n")))
        listed = (f"{bytes_digest(draft / name)}  {name}\n" for name in files_in(draft))
        write(LISTING, "".join(listed))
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


def _write_sheets(sheets: Iterable[Sheet], folder: Path) -> None:
    written: dict[str, list[Path]] = {}
    for sheet in sheets:
        files = written.setdefault(sheet.kind, [])
        file = folder / f"{sheet.kind}-{len(files) + 1}.csv"
        if write_sheet(sheet, file):
            files.append(file)
        else:
            file.unlink()
    for kind, files in written.items():
        if len(files) == 1:
            files[0].rename(folder / f"{kind}.csv")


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
