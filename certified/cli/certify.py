"""`certified certify`."""

import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated, cast

import typer

from certified.claims.options import Everything, read_study
from certified.claims.study import Study
from certified.claims.wording import baseline, reweighting_sentence, voters_sentence
from certified.cli.bundle import announcement
from certified.cli.declaring import argument, flag, json_flag, output_flag
from certified.cli.flags import AllowPickle, Attach, Labels, Reading, Routes, Voting, with_groups
from certified.cli.sources import (
    is_foreign_model,
    measure,
    measure_saved_model,
    study_for,
    study_saved_model,
    tallies_of,
)
from certified.data.readers.messages import note
from certified.data.readers.writing import write_weights
from certified.data.sheets import Sheets
from certified.errors import InputError
from certified.pipeline.certificate import Certificate
from certified.pipeline.issuing import bundled, issue
from certified.pipeline.measurement import Measurement
from certified.system.files import check_output, is_stream, written_together
from certified.verifier import verify

_FILES = (
    "Predictions and labels for a study (CSV, Parquet, xlsx, JSON Lines, .npy or a folder of "
    "parts), a table of votes (CSV, NPZ, Parquet, xlsx), the summaries of shards, or with --model "
    "a table of features. - is standard input."
)
_MODEL = (
    "XGBoost JSON, LightGBM text or skops, which is run. Of any other file, such as ONNX or "
    "safetensors, a study holds the digest, and the table must have its predictions."
)
_BUNDLE = "Also write one folder for an auditor, which checks itself on a bare Python."
_NO_ROWS = "Leave the rows, the model and attached files out of the bundle, for privacy."
_WHERE = (
    "Where to write the certificate, and beside it any new weights. Default: NAME-certificate.json "
    "in this folder."
)
_REPORT = "Also write the report, as one HTML page."
_JSON = "Print the certificate in place of its summary."


@with_groups
def command(
    paths: Annotated[list[Path], argument("FILE", _FILES)],
    options: Everything,
    voting: Voting,
    routes: Routes,
    reading: Reading,
    labels: Labels = None,
    attach: Attach = None,
    model: Annotated[Path | None, flag("FILE", _MODEL, panel="A saved model")] = None,
    allow_pickle: AllowPickle = False,
    output: Annotated[Path | None, output_flag("CERT", _WHERE, "Output")] = None,
    report: Annotated[Path | None, flag("FILE.html", _REPORT, panel="Output")] = None,
    bundle: Annotated[Path | None, flag("DIR", _BUNDLE, "--bundle", panel="Output")] = None,
    no_rows: Annotated[bool, flag("", _NO_ROWS, "--no-rows", panel="Output")] = False,
    as_json: Annotated[bool, json_flag(_JSON, "Output")] = False,
) -> None:
    """Certify a study's claims, or the true error of a vote: print them and write the certificate.

    The exit status is 1 if a goal is not met. The certificate is written either way.
    """
    name = paths[0].name.partition(".")[0].lstrip("-") or "table"
    output = output or Path(f"{name}-certificate.json")
    given = *paths, voting.weights, voting.prior, model, labels, options.get("study")
    routed = routes.unlabelled, routes.compressed, routes.carry_over
    inputs = [Path(str(path)) for path in (*given, *routed, *(attach or ())) if path]
    check_output(output, *inputs)
    selects = options.get("seen_by") == "selection" and "study" not in options
    is_workflow, fitted = selects or routes != Routes(), None
    asked = None if is_workflow else study_for(paths, options, voting, bool(labels or attach))
    study = None if is_workflow else asked or read_study(**options)
    # A model's members have no columns to name, so its new weights stay in the certificate.
    if study and study.fit_weights and not model:
        beside = Path(f"{name}-certificate") if is_stream(output) else output
        fitted = beside.with_name(f"{beside.stem}-weights.csv")
        check_output(fitted, output, *inputs)
    if report:
        check_output(report, output, fitted, *inputs)
    if bundle:
        from certified.exports.bundle.place import check_place

        check_place(bundle, output, report, fitted, *inputs)
    elif no_rows:
        raise InputError("--no-rows goes with --bundle")

    def measured(study: Study) -> Measurement:
        if model:
            return measure_saved_model(paths, voting, reading, study, model, allow_pickle)
        return measure(paths, voting, reading, study)

    pinned = model if (asked or is_workflow) and is_foreign_model(model) else None
    if pinned:
        note(f"{model} is of no kind that is run here, so only its digest is recorded")
    names, remarks, attach, sheets = None, list[str](), attach or [], cast(Sheets, tuple)
    if study is None:
        from certified.cli.workflows import measure_workflow
        from certified.pipeline.workflows.proving import issue_workflow

        run = None if pinned else model
        flags = {**options, "labels": labels}
        worked = measure_workflow(paths, flags, routes, voting, reading, run, allow_pickle)
        certificate, sheets = issue_workflow(worked, attach, model=pinned), worked.sheets
        attach = worked.attached(attach)
    elif asked:
        from certified.pipeline.studies.api import attachments, issue_study
        from certified.pipeline.studies.proving import prove_study

        if model and labels and not pinned:
            raise InputError("with --model, the labels must be in the file of features")
        attached = attachments(attach, pinned)
        if model and not pinned:
            contents, sheets = study_saved_model(paths, voting, reading, study, model, allow_pickle)
        else:
            tallies, sheets = tallies_of(paths, labels, voting, reading, study, bool(bundle))
            contents = prove_study(study, tallies)
        certificate = issue_study(contents, attached)
    else:
        certificate, measurement, remarks = _certify_vote(measured, study, inputs)
        names, sheets = measurement.names, measurement.sheets

    with written_together():
        if fitted:
            write_weights(fitted, names, certificate.weights or [])
        certificate.save(output)
        if report:
            from certified.exports.report import write_report

            write_report(certificate, verify(certificate), report, output)
        if bundle:
            held = (tuple, None, []) if no_rows else (sheets, model, attach)
            announced = announcement(bundle, bundled(certificate, bundle, *held))
    print(certificate.to_json() if as_json else f"{certificate}\n\n", end="", flush=True)
    prose = sys.stderr if as_json else sys.stdout
    if as_json and not asked and (warning := baseline(certificate)):
        remarks.append(f"Note that {warning}.")
    for remark in remarks:
        print(remark, end="\n\n", file=prose)
    written = {"the certificate": output, "the weights to deploy": fitted, "the report": report}
    for what, path in written.items():
        if path:
            print(f"Wrote {what} to {path}", file=prose)
    if bundle:
        print(announced, file=prose)
    if not certificate.met:
        raise typer.Exit(1)


def _certify_vote(
    measured: Callable[[Study], Measurement], study: Study, inputs: list[Path]
) -> tuple[Certificate, Measurement, list[str]]:
    """Also remarks to print."""
    certificate = issue(measurement := measured(study), study)
    names = measurement.names
    remarks = [voters_sentence(names, certificate.weights or [])] if names else []
    # Only a comparison: a pipe cannot be read again, and the prior may rule out equal weights.
    if study.fit_weights and all(path.is_file() for path in inputs):
        with suppress(InputError):
            given = replace(study, fit_weights=None)
            remarks.append(reweighting_sentence(issue(measured(given), given), certificate))
    return certificate, measurement, remarks
