"""`certified export`."""

import json
import sys
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from certified.claims.formats import decode
from certified.cli.console import print_for_programs
from certified.cli.declaring import CertificateFile, flag, output_flag
from certified.errors import InputError
from certified.exports.metadata import DEFAULT_TASK, in_toto_statement, model_index, require_valid
from certified.system.files import check_output, write_atomically
from certified.verifier import read_certificate, verify


class Format(StrEnum):
    IN_TOTO = "in-toto"
    MODEL_INDEX = "model-index"


_card = partial(flag, panel="For model-index")


def command(
    certificate: CertificateFile,
    format: Annotated[Format, flag("in-toto|model-index", "What to write.", "--format")],
    output: Annotated[Path | None, output_flag("FILE", "Default: standard output.")] = None,
    subject: Annotated[
        list[Path] | None,
        flag(
            "FILE",
            "Another file that you vouch the claim is about, such as the deployed model. "
            "Repeat it for several.",
            panel="For in-toto",
        ),
    ] = None,
    name: Annotated[str | None, _card("MODEL", "Required: the model's name.")] = None,
    dataset: Annotated[str | None, _card("ID", "Required: the data set's id on the Hub.")] = None,
    split: Annotated[str | None, _card("NAME", "The split that the rows came from.")] = None,
    task: Annotated[str | None, _card("ID", f"Default: {DEFAULT_TASK}.")] = None,
) -> None:
    """Write a certificate as an in-toto Statement to sign, or as a Hugging Face model-index entry.

    The certificate is verified first. Unless it is valid, nothing is written and the exit status
    is 1.
    """
    if output is not None:
        check_output(output, certificate, *subject or ())
    if format is Format.IN_TOTO:
        if any(flag is not None for flag in (name, dataset, split, task)):
            raise InputError("--name, --dataset, --split and --task are only for model-index")
    elif subject:
        raise InputError("--subject is only for in-toto")
    elif name is None or dataset is None:
        raise InputError("model-index needs --name, of the model, and --dataset, of its rows")
    verdict = verify(document := read_certificate(certificate))
    try:
        require_valid(verdict)
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        raise typer.Exit(1) from None
    if name is None or dataset is None:
        text = json.dumps(in_toto_statement(document, verdict, subject or (), certificate)) + "\n"
    else:
        card = {"name": name, "dataset": dataset, "task": DEFAULT_TASK if task is None else task}
        text = model_index(decode(document), verdict, **card, split=split)
    if output is None:
        print_for_programs()
        print(text, end="")
    else:
        write_atomically(output, text)
        print(f"Wrote {output}.")
    if not verdict.met:
        print("warning: the study does not meet every goal, as the export says.", file=sys.stderr)
