"""`certified verify`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from certified.cli.console import json_flag
from certified.cli.judging import Inspection, judge
from certified.cli.read_flags import DecimalMark, Encoding, Ignore, Keep, Label, Sheet, read_options
from certified.errors import InputError
from certified.files import check_output, write_atomically
from certified.verifier import read_certificate, standalone

EvidenceFiles = Annotated[
    list[Path] | None,
    typer.Option(
        "--evidence",
        metavar="FILE",
        help="Recompute the digest and the summary from this table of votes. Repeat it for each "
        "shard. With --model, it holds the features and labels instead.",
    ),
]
ModelFile = Annotated[
    Path | None,
    typer.Option("--model", metavar="FILE", help="Check that this is the certified saved model."),
]
AllowPickle = Annotated[
    bool,
    typer.Option("--allow-pickle", help="Load a pickle or joblib model, which runs its code."),
]
NoLimit = Annotated[
    bool, typer.Option("--no-limit", help="Check the certificate, however long that takes.")
]


def command(
    certificate: Annotated[
        Path | None, typer.Argument(metavar="CERT", help="The certificate.", show_default=False)
    ] = None,
    evidence: EvidenceFiles = None,
    model: ModelFile = None,
    allow_pickle: AllowPickle = False,
    no_limit: NoLimit = False,
    as_json: Annotated[bool, json_flag("Print the verdict as JSON.")] = False,
    copy: Annotated[
        Path | None,
        typer.Option(
            "--standalone",
            metavar="FILE.py",
            help="Write the verifier as one file that runs on a bare Python, and check nothing.",
        ),
    ] = None,
    label: Label = "label",
    ignore: Ignore = None,
    keep: Keep = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    decimal: DecimalMark = None,
) -> None:
    """Check a certificate with the independent verifier.

    The exit status is 0 if it is valid, 1 if it is invalid or undecided, and 2 if it is not a
    certificate or a file cannot be read.
    """
    if copy is not None:
        if certificate or evidence or model:
            raise InputError(
                "--standalone only writes the verifier; then run that file on the certificate"
            )
        check_output(copy)
        write_atomically(copy, Path(standalone.__file__).read_bytes())
        print(f"Wrote {copy}. Run it with: python -I -S {copy} CERT [--evidence FILE]")
        return
    if certificate is None:
        raise InputError("name the certificate to check, as in: certified verify cert.json")
    document = read_certificate(certificate)
    reading = read_options(label, ignore, keep, sheet, encoding, decimal)
    verdict = judge(document, Inspection(evidence or [], model, reading, allow_pickle, no_limit))
    print(json.dumps(verdict.to_dict(), indent=2) if as_json else verdict)
    raise typer.Exit(0 if verdict.valid else 1)
