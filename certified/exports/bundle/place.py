"""Putting a bundle in its place, whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from filecmp import cmp
from pathlib import Path
from tempfile import TemporaryDirectory

from certified.data.readers.messages import note
from certified.errors import InputError
from certified.system.files import PathLike, write_errors
from certified.system.signals import unwinding
from certified.verifier.basics import Invalid, Unreadable
from certified.verifier.folder import CERTIFICATE, LISTING, check_listing


def check_place(folder: PathLike, *others: PathLike | None) -> None:
    """Refuse, before any long work, a folder that a bundle may not replace."""
    target = Path(os.path.realpath(folder))
    for other in filter(None, [".", *others]):
        if Path(os.path.realpath(other)).is_relative_to(target):
            what = "the current folder" if other == "." else other
            raise InputError(f"cannot write a bundle to {folder}: {what} is inside it")
    with write_errors(Path(folder)):
        if not target.parent.is_dir():
            raise InputError(f"cannot write {folder}: there is no folder {Path(folder).parent}")
        if target.exists() and not (target.is_dir() and _holds_nothing_else(target)):
            raise InputError(
                f"will not replace {folder}: it is neither an empty folder, nor a bundle just as "
                "it was written"
            )


def _holds_nothing_else(folder: Path) -> bool:
    found = {file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file()}
    try:
        return not any(folder.iterdir()) or found == {LISTING, *check_listing(folder)}
    except (Invalid, Unreadable):
        return False


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """An empty folder, which takes the place of `folder` if the block succeeds."""
    check_place(folder)
    target = Path(os.path.realpath(folder))
    with (
        unwinding(),
        write_errors(folder),
        TemporaryDirectory(".tmp", ".certified-", target.parent) as scratch,
    ):
        draft, former = Path(scratch, "new"), Path(scratch, "old")
        draft.mkdir()
        yield draft
        check_place(folder)
        try:
            if target.exists():
                target.rename(former)
            draft.rename(target)
            old, new = former / CERTIFICATE, target / CERTIFICATE
            if old.is_file() and not cmp(old, new, shallow=False):
                note(f"{folder} held the bundle of another certificate, which is now replaced")
        finally:
            if former.exists() and not target.exists():
                former.rename(target)
