"""`certified verify`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from certified.cli.declaring import argument, flag, json_flag
from certified.cli.flags import Reading, with_groups
from certified.cli.judging import Inspection, judge, judge_bundle
from certified.errors import InputError
from certified.system.files import check_output, write_atomically
from certified.verifier import read_certificate

_COPY = "Write the verifier as one file that runs on a bare Python, and check nothing."


@with_groups
def command(
    given: Inspection,
    reading: Reading,
    certificate: Annotated[
        Path | None, argument("CERT", "The certificate, or a bundle's folder.")
    ] = None,
    as_json: Annotated[bool, json_flag("Print the verdict as JSON.")] = False,
    copy: Annotated[Path | None, flag("FILE.py", _COPY, "--standalone")] = None,
) -> None:
    """Check a certificate with the independent verifier.

    The exit status is 0 if it is valid, 1 if it is invalid or undecided, and 2 if it is not a
    certificate or a file cannot be read.
    """
    if copy is not None:
        if certificate or given.evidence or given.model:
            raise InputError(
                "--standalone only writes the verifier; then run that file on the certificate"
            )
        from certified.verifier.single_file import single_file

        check_output(copy)
        write_atomically(copy, single_file())
        print(f"Wrote {copy}. Run it with: python -I -S {copy} CERT [--evidence FILE]")
        return
    if certificate is None:
        raise InputError("name the certificate to check, as in: certified verify cert.json")
    if certificate.is_dir():
        verdict = judge_bundle(certificate, given, reading.options())
    else:
        verdict = judge(read_certificate(certificate), given, reading.options())
    print(json.dumps(verdict.to_dict(), indent=2) if as_json else verdict)
    raise typer.Exit(0 if verdict.valid else 1)
