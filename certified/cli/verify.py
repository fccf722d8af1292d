"""`certified verify`: the independent verifier, and the help that it needs with some files."""

import json
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer

from certified.cli.console import json_flag
from certified.cli.read_flags import DecimalMark, Encoding, Ignore, Keep, Label, Sheet, read_options
from certified.errors import InputError
from certified.files import check_output, write_atomically
from certified.readers import ReadOptions, tidy_copy
from certified.verifier import Verdict, read_certificate, standalone, verify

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


def command(
    certificate: Annotated[
        Path | None, typer.Argument(metavar="CERT", help="The certificate.", show_default=False)
    ] = None,
    evidence: EvidenceFiles = None,
    model: ModelFile = None,
    allow_pickle: AllowPickle = False,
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
    verdict = judge(document, evidence or [], model, reading, allow_pickle)
    print(json.dumps(verdict.to_dict(), indent=2) if as_json else verdict)
    raise typer.Exit(0 if verdict.valid else 1)


def judge(
    document: dict[str, Any],
    evidence: list[Path],
    model: Path | None,
    reading: ReadOptions,
    allow_pickle: bool,
) -> Verdict:
    """The verdict at the greatest depth that the given files allow."""
    if model is not None:
        return _with_model(document, model, evidence, reading, allow_pickle)
    return _with_tables(document, evidence, reading) if evidence else verify(document)


def _with_tables(document: dict[str, Any], files: list[Path], reading: ReadOptions) -> Verdict:
    """Let the verifier read the tables itself if it can, and plain copies of them otherwise."""
    direct = None
    if reading == ReadOptions(label=reading.label):
        try:
            direct = verify(document, files, label=reading.label)
        except InputError:
            if document["theorem"] == "out-of-bag" or all(map(_is_canonical, files)):
                raise
        # Nothing is checked if the arithmetic fails, and then no reading of the tables helps.
        if direct is not None and (direct.valid or not direct.checked):
            return direct
    try:
        copied = _with_copies(document, files, reading)
    except InputError:
        if direct is None:
            raise
        return direct
    return copied if direct is None or copied.valid else direct


def _with_copies(document: dict[str, Any], files: list[Path], reading: ReadOptions) -> Verdict:
    from certified.shards import are_summaries

    reading = replace(reading, real=document["evidence"]["kind"] in ("binary64", "rational"))
    with TemporaryDirectory() as folder:
        copies = [
            file if _is_canonical(file) else Path(folder, f"{index}.csv")
            for index, file in enumerate(files)
        ]
        originals = {copy: file for copy, file in zip(copies, files, strict=True) if copy != file}

        def with_real_names(message: str) -> str:
            for copy, file in originals.items():
                message = message.replace(str(copy), str(file))
            return message

        for copy, file in originals.items():
            if are_summaries([file]):
                raise InputError(f"{file} is a summary; --evidence needs the shard's own table")
            tidy_copy(file, reading, copy)
        try:
            verdict = verify(document, copies)
        except InputError as error:
            raise InputError(with_real_names(str(error))) from None
    notes = [
        f"The reading of {file}: certified's own readers, not the verifier, turned it into a "
        "plain CSV file."
        for file in originals.values()
    ]
    reason = with_real_names(verdict.reason)
    return replace(verdict, reason=reason, unchecked=(*notes, *verdict.unchecked))


def _is_canonical(file: Path) -> bool:
    try:
        with file.open("rb") as stream:
            return stream.read(len(standalone.HEAD)) == standalone.HEAD
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None


def _with_model(
    document: dict[str, Any], model: Path, data: list[Path], reading: ReadOptions, pickle: bool
) -> Verdict:
    """The verifier compares bytes. Anything more needs the model's library, and our adapters."""
    if len(data) > 1:
        raise InputError("with --model, --evidence takes one file of features and labels")
    verdict = verify(document, model=model)
    if verdict.status == "invalid" or not verdict.checked or (verdict.valid and not data):
        return verdict

    from certified.cli.verify_model import check_model

    mismatches = check_model(document, model, *data, reading=reading, allow_pickle=pickle)
    verdict = verdict if verdict.valid else verify(document)
    verdict = replace(verdict, depth="evidence" if data else "arithmetic")
    if mismatches:
        reason = "; ".join(mismatch.rstrip(".") for mismatch in mismatches)
        return replace(verdict, status="invalid", reason=f"{reason}.")
    shown = "has the certified content"
    unchecked = verdict.unchecked
    if data:
        shown = f"gives the certificate's evidence on {data[0]}"
        settled = (standalone.FORGERY, standalone.OWN_VOTES)
        others = (sentence for sentence in unchecked if sentence not in settled)
        unchecked = ("That this saved model is the one that is deployed.", *others)
        verdict = replace(verdict, reason=f"{standalone.FROM_EVIDENCE}.")
    note = f"The saved model {shown}. This was checked by certified's own code, not the verifier."
    return replace(verdict, checked=(*verdict.checked, note), unchecked=unchecked)
