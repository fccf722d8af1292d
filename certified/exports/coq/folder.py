"""Writing the folder: the development, and one certificate's file."""

from pathlib import Path

from certified.errors import InputError
from certified.exports.coq.claims import Claim
from certified.exports.coq.source import AUDIT, certificate_source
from certified.system.files import proofs_folder, write_atomically, write_errors, written_together

BUILD_FILES = ("axioms.txt", "_CoqProject", "Makefile")


def folder_files(claim: Claim) -> dict[str, bytes]:
    """The Makefile comes last, so that `make` cannot run in a folder that is half written."""
    development = proofs_folder() / "coq"
    return {
        **{path.name: path.read_bytes() for path in sorted(development.glob("*.v"))},
        "Certificate.v": certificate_source(claim).encode(),
        "Audit.v": AUDIT.encode(),
        **{name: (development / name).read_bytes() for name in BUILD_FILES},
    }


def write_folder(claim: Claim, folder: Path) -> None:
    """Fill a new or empty folder, or leave it as it was."""
    files = folder_files(claim)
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
