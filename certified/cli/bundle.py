"""`certified bundle`."""

from pathlib import Path
from typing import Annotated

from certified.cli.declaring import CertificateFile, flag, output_flag
from certified.cli.flags import AllowPickle, Attach, Labels, Reading, with_groups
from certified.pipeline.certificate import Certificate

_EVIDENCE = (
    "The rows or votes that were certified. Repeat it for each shard. For a model that was run, it "
    "holds the features and labels. Without it the rows are left out."
)
_WHERE = "The folder to write. Default: CERT's name with -bundle, in this folder."


@with_groups
def command(
    certificate: CertificateFile,
    reading: Reading,
    evidence: Annotated[list[Path] | None, flag("FILE", _EVIDENCE)] = None,
    model: Annotated[Path | None, flag("FILE", "The model's file.")] = None,
    labels: Labels = None,
    attach: Attach = None,
    allow_pickle: AllowPickle = False,
    output: Annotated[Path | None, output_flag("DIR", _WHERE)] = None,
) -> None:
    """Write one folder for an auditor, which checks itself on a bare Python.

    It holds the certificate, its study and report, a verifier, and the files that are given here.
    """
    from certified.exports.bundle.place import check_place
    from certified.models.bundling import bundle_again

    folder = output or Path(f"{certificate.stem}-bundle")
    check_place(folder, certificate)
    given = evidence, labels, model, None, attach or [], reading.options(), allow_pickle
    digest = bundle_again(Certificate.load(certificate), folder, *given)
    print(announcement(folder, digest))


def announcement(folder: Path, digest: str) -> str:
    lines = [f"Wrote the bundle to {folder}. Check it there with: python -I -S verify.py"]
    if not any(folder.glob("rows*.csv")):
        lines.append("It holds no rows, so an auditor must take the counts on trust.")
    return "\n".join([*lines, f"Its digest, to sign or publish: {digest}"])
