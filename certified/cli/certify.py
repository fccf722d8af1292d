"""`certified certify`."""

import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from certified.claims.options import Options, read_study
from certified.claims.study import Study
from certified.claims.wording import reweighting_sentence, voters_sentence
from certified.cli.declaring import argument, flag, json_flag, output_flag
from certified.cli.flags import AllowPickle, Reading, Voting, with_groups
from certified.cli.sources import measure, measure_saved_model
from certified.data.readers.writing import write_weights
from certified.errors import InputError
from certified.pipeline.issuing import issue
from certified.pipeline.measurement import Measurement
from certified.system.files import check_output, is_stream, written_together
from certified.verifier import verify

_FILES = (
    "A table of votes (CSV, NPZ, Parquet, xlsx), the summaries of its shards, or with --model a "
    "table of features."
)
_MODEL = "XGBoost JSON, LightGBM text or skops."
_WHERE = (
    "Where to write the certificate, and beside it any new weights. Default: NAME-certificate.json "
    "in this folder."
)
_REPORT = "Also write the report, as one HTML page."
_JSON = "Print the certificate in place of its summary."


@with_groups
def command(
    paths: Annotated[list[Path], argument("FILE", _FILES)],
    options: Options,
    voting: Voting,
    reading: Reading,
    model: Annotated[Path | None, flag("FILE", _MODEL, panel="A saved model")] = None,
    allow_pickle: AllowPickle = False,
    output: Annotated[Path | None, output_flag("CERT", _WHERE, "Output")] = None,
    report: Annotated[Path | None, flag("FILE.html", _REPORT, panel="Output")] = None,
    as_json: Annotated[bool, json_flag(_JSON, "Output")] = False,
) -> None:
    """Certify the true error of a vote: print the claim and write its certificate."""
    name = paths[0].name.partition(".")[0].lstrip("-") or "table"
    output = output or Path(f"{name}-certificate.json")
    inputs = [path for path in (*paths, voting.weights, voting.prior, model) if path]
    check_output(output, *inputs)
    study, fitted = read_study(**options), None
    # A model's members have no columns to name, so its new weights stay in the certificate.
    if study.fit_weights and not model:
        beside = Path(f"{name}-certificate") if is_stream(output) else output
        fitted = beside.with_name(f"{beside.stem}-weights.csv")
        check_output(fitted, output, *inputs)
    if report:
        check_output(report, output, fitted, *inputs)

    def measured(study: Study) -> Measurement:
        if model:
            return measure_saved_model(paths, voting, reading, study, model, allow_pickle)
        return measure(paths, voting, reading, study)

    certificate = issue(measurement := measured(study), study)
    names, weights = measurement.names, certificate.weights or []
    remarks = [voters_sentence(names, weights)] if names else []
    # Only a comparison: a pipe cannot be read again, and the prior may rule out equal weights.
    if study.fit_weights and all(path.is_file() for path in inputs):
        with suppress(InputError):
            given = replace(study, fit_weights=None)
            remarks.append(reweighting_sentence(issue(measured(given), given), certificate))

    with written_together():
        if fitted:
            write_weights(fitted, names, weights)
        certificate.save(output)
        if report:
            from certified.exports.report import write_report

            write_report(certificate, verify(certificate), report, output)
    print(certificate.to_json() if as_json else f"{certificate}\n\n", end="", flush=True)
    prose = sys.stderr if as_json else sys.stdout
    for remark in remarks:
        print(remark, end="\n\n", file=prose)
    written = {"the certificate": output, "the weights to deploy": fitted, "the report": report}
    for what, path in written.items():
        if path:
            print(f"Wrote {what} to {path}", file=prose)
