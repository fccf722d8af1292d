"""A bundle: whether its files are those on its list, and are the certificate's."""

import csv
import os
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from .basics import Invalid, TooCostly, Unreadable, matches, require
from .cells import DAMAGE, unmarked
from .commitment import check_commitment
from .files import bytes_digest, pinned_models
from .form import read_certificate
from .verdict import Given, Verdict, verify
from .wording import listing

CERTIFICATE, LISTING, STUDY = "certificate.json", "SHA256SUMS", "study.toml"
# What systems leave in a folder, and signatures of the list.
STRAYS = rf"(?s)(.*/)?(\..*|Thumbs\.db|desktop\.ini|__pycache__/.*)|{LISTING}(\..*)?"


def files_in(folder: Path) -> list[str]:
    found = (path for path in folder.rglob("*") if not path.is_dir() or path.is_symlink())
    names = (path.relative_to(folder).as_posix() for path in found)
    return sorted(name for name in names if not matches(STRAYS, name))


def check_listing(folder: Path) -> list[str]:
    """The names of the files. Each line is a digest, two spaces and a name, as sha256sum has it."""
    require((folder / LISTING).is_file(), f"{LISTING} was removed")
    lines = (folder / LISTING).read_text("ascii", "replace").splitlines()
    listed, found = {line[66:]: line[:66] for line in lines}, files_in(folder)
    require(len(listed) == len(lines), f"{LISTING} names a file twice")
    for name in sorted({*listed, *found}):
        require(name in found, f"{name!r} was removed")
        require(name in listed, f"{name!r} was added, and is not in {LISTING}")
        same = (folder / name).is_file() and listed[name] == f"{bytes_digest(folder / name)}  "
        require(same, f"{name!r} was changed: it does not have its digest in {LISTING}")
    return found


def first_column(file: Path) -> str:
    try:
        with file.open(encoding="utf-8-sig", newline="") as text:
            return unmarked(next(csv.reader(text))[0])
    except (*DAMAGE, StopIteration):
        raise Unreadable(f"{file} has no header") from None


def verify_contents(folder: Path, given: Given) -> Verdict:
    """The verdict on the certificate, with the folder's files and any that are `given` besides."""
    certificate, names = read_certificate(folder / CERTIFICATE), files_in(folder)

    def held(pattern: str) -> list[Path]:
        return [folder / name for name in names if fnmatchcase(name, pattern)]

    if rows := held("rows*.csv"):
        if given.evidence:
            raise Unreadable(f"the bundle has its own rows. To check others, name {CERTIFICATE}")
        given = replace(given, evidence=rows, label=first_column(rows[0]))
    models = held("model/*") if pinned_models(certificate) else []
    features = held("features.csv") if "features" in certificate["evidence"] else []
    studies, attached = held(STUDY) if "study" in certificate else [], held("attachments/*")
    for study in studies:  # only for: study
        check_commitment(certificate, study)
    given = replace(given, models=[*models, *given.models], features=features)
    verdict = verify(certificate, replace(given, attachments=[*attached, *given.attachments]))
    pinned = [folder / CERTIFICATE, *rows, *models, *features, *studies, *attached]
    loose = [name for name in names if folder / name not in pinned]
    doubt = [f"That these agree with the certificate, which does not pin them: {listing(loose)}."]
    reason = verdict.reason.replace(f"{folder}{os.sep}", "")
    return replace(verdict, reason=reason, unchecked=(*verdict.unchecked, *doubt * bool(loose)))


def verify_folder(folder: Path, given: Given) -> Verdict:
    """A file of the bundle that cannot be read has been changed, so that is a verdict too."""
    if not ((folder / CERTIFICATE).exists() or (folder / LISTING).exists()):
        raise Unreadable(f"{folder} is no bundle, as it has no {CERTIFICATE}. Name a certificate")
    try:
        check_listing(folder)
        verdict = verify_contents(folder, given)
    except (Invalid, Unreadable) as error:
        has_more = given.evidence or given.models or given.attachments or given.studies
        if isinstance(error, TooCostly) or (has_more and isinstance(error, Unreadable)):
            raise
        reason = str(error).replace(f"{folder}{os.sep}", "")
        return Verdict("invalid", f"{reason}.", "None stands.", "arithmetic", (), (), "")
    listed = f"The bundle's files are exactly those that {LISTING} lists."
    checked = (*verdict.checked, f"{listed} Its certificate has the digest {verdict.digest}.")
    signed = (
        "That this is the bundle that its maker signed or published. Compare its digest: "
        f"{bytes_digest(folder / LISTING)}."
    )
    return replace(verdict, checked=checked, unchecked=(*verdict.unchecked, signed))
