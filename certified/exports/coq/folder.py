"""Writing the folder: one certificate's file, and the part of the development that it needs."""

import re
from pathlib import Path

from certified.errors import InputError
from certified.exports.coq.source import Export, certificate_source
from certified.system.files import proofs_folder, write_atomically, write_errors, written_together

BUILD_FILES = ("axioms.txt", "_CoqProject", "Makefile")
REQUIRED = re.compile(r"From Certified Require (?:Import |Export )?([\w\s]+)\.")


def folder_files(export: Export) -> dict[str, bytes]:
    """The Makefile comes last, so that `make` cannot run in a folder that is half written."""
    development = proofs_folder() / "coq"
    files, wanted = {"Certificate.v": certificate_source(export).encode()}, list(export.modules)
    while wanted:
        if (name := f"{wanted.pop()}.v") not in files:
            files[name] = (development / name).read_bytes()
            wanted += " ".join(REQUIRED.findall(files[name].decode())).split()
    return files | {name: (development / name).read_bytes() for name in BUILD_FILES}


def write_folder(export: Export, folder: Path) -> None:
    """Fill a new or empty folder, or leave it as it was."""
    files = folder_files(export)
    with write_errors(folder):
        existed = folder.exists()
        if existed and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError(f"will not write {folder}: it exists, and is not an empty folder")
        folder.mkdir(exist_ok=True)
    try:
        with written_together():
            for name, content in files.items():
                write_atomically(folder / name, content)
    except BaseException:
        if not existed:
            folder.rmdir()
        raise
