"""`certified report`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from certified.claims.version_1 import decode
from certified.cli import read_flags as files
from certified.cli.judging import Inspection, judge
from certified.cli.verify import AllowPickle, EvidenceFiles, ModelFile, NoLimit
from certified.files import check_output
from certified.report import write_report
from certified.verifier import read_certificate


def command(
    certificate: Annotated[Path, typer.Argument(metavar="CERT", help="The certificate.")],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE.html",
            help="Where to write the page. Default: CERT's name with .html, in this folder.",
        ),
    ] = None,
    evidence: EvidenceFiles = None,
    model: ModelFile = None,
    allow_pickle: AllowPickle = False,
    no_limit: NoLimit = False,
    label: files.Label = "label",
    ignore: files.Ignore = None,
    keep: files.Keep = None,
    sheet: files.Sheet = None,
    encoding: files.Encoding = None,
    decimal: files.DecimalMark = None,
) -> None:
    """Verify a certificate, and write it as one self-contained HTML page that prints well.

    If it is invalid or undecided, the page says so in place of the claim and the exit status is 1.
    """
    document = read_certificate(certificate)
    output = output or Path(f"{certificate.stem}.html")
    check_output(output, certificate, model, *evidence or ())
    reading = files.read_options(label, ignore, keep, sheet, encoding, decimal)
    verdict = judge(document, Inspection(evidence or [], model, reading, allow_pickle, no_limit))
    write_report(decode(document), verdict, output, certificate)
    print(f"Wrote {output}. The verdict is {verdict.status}.")
    if not verdict.valid:
        print(f"{verdict.status}: {verdict.reason}", file=sys.stderr)
        raise typer.Exit(1)
