"""`certified certify`."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from certified.claims.rules import METHODS
from certified.claims.study import DEFAULT_ROUNDS
from certified.claims.wording import reweighting_sentence, voters_sentence
from certified.cli import claim_flags as claim
from certified.cli import read_flags as files
from certified.cli.certify_source import Source, certify_source
from certified.cli.console import json_flag
from certified.errors import InputError
from certified.files import check_output, is_stream, written_together
from certified.readers import write_weights
from certified.theorems.inputs import DEFAULT_DELTA
from certified.verifier import verify


def _option(panel: str, *names: str, **details: Any) -> Any:
    return typer.Option(*names, rich_help_panel=panel, **details)


_CLAIM, _FIT, _MODEL, _OUTPUT = "The claim", "New weights", "A saved model", "Output"


def command(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE",
            help="A table of votes (CSV, NPZ, Parquet, xlsx), the summaries of its shards, or "
            "with --model a table of features.",
        ),
    ],
    seen_by: claim.SeenBy = None,
    delta: claim.Delta = DEFAULT_DELTA,
    weights: claim.WeightsFile = None,
    prior: claim.PriorFile = None,
    classes: claim.Classes = None,
    range: claim.Range = None,
    slack: claim.Slack = "0",
    method: Annotated[
        str | None,
        _option(
            _CLAIM,
            metavar="NAME",
            help=f"One of {', '.join(METHODS)}. Default: binomial for nobody, otherwise sharp.",
        ),
    ] = None,
    per_class: Annotated[
        bool, _option(_CLAIM, "--per-class", help="Also bound each class's error.")
    ] = False,
    interval: Annotated[
        bool, _option(_CLAIM, "--interval", help="Also bound from below, with δ/2 on each side.")
    ] = False,
    max_draws: Annotated[
        int | None,
        _option(_CLAIM, metavar="N", help="Search only up to this N, at the same price in δ."),
    ] = None,
    draws: Annotated[
        int | None,
        _option(_CLAIM, metavar="N", help="For averaging-fixed: the N chosen in advance."),
    ] = None,
    fit_weights: Annotated[
        str | None,
        _option(
            _FIT,
            metavar="boost|bound",
            help="Fit the weights, by AdaBoost or by minimising the bound, and save them beside "
            "the certificate.",
        ),
    ] = None,
    rounds: Annotated[
        int | None,
        _option(_FIT, metavar="T", help=f"Rounds of AdaBoost. Default: {DEFAULT_ROUNDS}."),
    ] = None,
    model: Annotated[
        Path | None,
        _option(_MODEL, metavar="FILE", help="XGBoost JSON, LightGBM text or skops."),
    ] = None,
    allow_pickle: Annotated[
        bool,
        _option(
            _MODEL, "--allow-pickle", help="Load a pickle or joblib model, which runs its code."
        ),
    ] = False,
    output: Annotated[
        Path | None,
        _option(
            _OUTPUT,
            "--output",
            "-o",
            metavar="CERT",
            help="Where to write the certificate. Default: NAME-certificate.json in this folder.",
        ),
    ] = None,
    report: Annotated[
        Path | None,
        _option(_OUTPUT, metavar="FILE.html", help="Also write the report, as one HTML page."),
    ] = None,
    as_json: Annotated[
        bool, json_flag("Print the certificate in place of its summary.", rich_help_panel=_OUTPUT)
    ] = False,
    label: files.Label = "label",
    ignore: files.Ignore = None,
    keep: files.Keep = None,
    sheet: files.Sheet = None,
    encoding: files.Encoding = None,
    decimal: files.DecimalMark = None,
) -> None:
    """Certify the true error of a vote: print the claim and write its certificate."""
    options: dict[str, Any] = {
        "delta": delta,
        "method": method,
        "per_class": per_class,
        "interval": interval,
        "max_draws": max_draws,
        "draws": draws,
        "fit_weights": fit_weights,
        "rounds": rounds,
    }
    reading = files.read_options(label, ignore, keep, sheet, encoding, decimal, real=bool(range))
    name = paths[0].name.partition(".")[0].lstrip("-") or "table"
    output = output or Path(f"{name}-certificate.json")
    inputs = [path for path in (*paths, weights, prior, model) if path]
    check_output(output, *inputs)
    fitted = None
    # A model's members have no columns to name, so its new weights stay in the certificate.
    if fit_weights and not model:
        beside = Path(f"{name}-certificate") if is_stream(output) else output
        fitted = beside.with_name(f"{beside.stem}-weights.csv")
        check_output(fitted, output, *inputs)
    if report:
        check_output(report, output, fitted, *inputs)

    source = Source(paths, reading, weights, prior, classes, range, slack, model, allow_pickle)
    certificate, names = certify_source(source, seen_by, options)
    remarks = [voters_sentence(names, certificate.weights or [])] if names else []
    # Only a comparison: a pipe cannot be read again, and the prior may rule out equal weights.
    if fit_weights and all(path.is_file() for path in inputs):
        with suppress(InputError):
            given = options | {"fit_weights": None, "rounds": None}
            before = certify_source(source, seen_by, given)[0]
            remarks.append(reweighting_sentence(before, certificate))

    with written_together():
        if fitted:
            write_weights(fitted, names, certificate.weights or [])
        certificate.save(output)
        if report:
            from certified.report import write_report

            write_report(certificate, verify(certificate), report, output)
    print(certificate.to_json() if as_json else f"{certificate}\n\n", end="", flush=True)
    prose = sys.stderr if as_json else sys.stdout
    for remark in remarks:
        print(remark, end="\n\n", file=prose)
    written = {"the certificate": output, "the weights to deploy": fitted, "the report": report}
    for what, path in written.items():
        if path:
            print(f"Wrote {what} to {path}", file=prose)
