"""`certified report`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from certified.claims import study_wording
from certified.claims.formats import decode
from certified.cli.declaring import CertificateFile, output_flag
from certified.cli.flags import Reading, with_groups
from certified.cli.judging import Inspection, judge
from certified.exports.report import write_report
from certified.system.files import check_output
from certified.verifier import read_certificate


@with_groups
def command(
    certificate: CertificateFile,
    given: Inspection,
    reading: Reading,
    output: Annotated[
        Path | None,
        output_flag(
            "FILE.html", "Where to write the page. Default: CERT's name with .html, in this folder."
        ),
    ] = None,
) -> None:
    """Verify a certificate, and write it as one self-contained HTML page that prints well.

    If it is invalid or undecided, the page says so in place of the claim and the exit status is 1.
    """
    document = read_certificate(certificate)
    output = output or Path(f"{certificate.stem}.html")
    check_output(output, certificate, given.model, *given.evidence or ())
    verdict = judge(document, given, reading.options())
    # A study that is not valid may be too damaged to decode.
    contents = decode(document) if verdict.valid or document["version"] == 1 else None
    write_report(contents, verdict, output, certificate)
    print(f"Wrote {output}. The verdict is {verdict.status}.")
    if contents and contents.study.questions:
        print(*study_wording.outcome(contents))
    if not verdict.valid:
        print(f"{verdict.status}: {verdict.reason}", file=sys.stderr)
        raise typer.Exit(1)
