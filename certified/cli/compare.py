"""`certified compare`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from certified.claims.version_1 import FORMAT
from certified.cli import claim_flags as claim
from certified.cli import read_flags as files
from certified.cli.console import json_flag
from certified.comparison.api import (
    compare_certificate,
    compare_table,
    comparison_settings,
    refuse_fixed,
)
from certified.comparison.plot import plot_format
from certified.comparison.result import caveats
from certified.files import check_output
from certified.readers import read_table
from certified.shards import are_summaries, certify_summary_files


def command(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE",
            help="A table of votes, the summaries of its shards, or a certificate.",
        ),
    ],
    seen_by: claim.SeenBy = None,
    delta: Annotated[
        str | None,
        typer.Option(
            metavar="δ",
            help="The probability that each bound fails. Default: 0.05, or the certificate's.",
        ),
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also draw the bounds, as PNG, SVG or PDF.")
    ] = None,
    as_json: Annotated[bool, json_flag("Print a list of theorems and their upper bounds.")] = False,
    draws: Annotated[
        int | None, typer.Option(metavar="N", help="For averaging-fixed: the N chosen in advance.")
    ] = None,
    weights: claim.WeightsFile = None,
    prior: claim.PriorFile = None,
    classes: claim.Classes = None,
    range: claim.Range = None,
    slack: claim.Slack = "0",
    label: files.Label = "label",
    ignore: files.Ignore = None,
    keep: files.Keep = None,
    sheet: files.Sheet = None,
    encoding: files.Encoding = None,
    decimal: files.DecimalMark = None,
) -> None:
    """Show every bound that applies to a vote, and why each of the others does not.

    Each bound spends the whole of δ, so taking the smallest afterwards is not valid.
    """
    if plot:
        plot_format(plot)
        check_output(plot, *paths, weights, prior)
    reading = files.read_options(label, ignore, keep, sheet, encoding, decimal, real=bool(range))
    named = claim.split_classes(classes)
    summaries = are_summaries(paths)
    if len(paths) == 1 and (summaries or paths[0].suffix == ".json") and _is_certificate(paths[0]):
        fixed = {"--weights": weights, "--prior": prior, "--classes": classes, "--range": range}
        refuse_fixed(fixed | {"--slack": None if slack == "0" else slack, "--draws": draws})
        comparison = compare_certificate(paths[0], seen_by, delta)
    elif not summaries:
        settings = comparison_settings(seen_by, delta, draws)
        table = read_table(paths[0], reading)
        comparison = compare_table(
            table,
            settings,
            claim.read_per_voter(weights, "weights", table, reading),
            claim.read_per_voter(prior, "prior", table, reading),
            named,
            range,
            slack,
        )
    else:
        merged, _ = certify_summary_files(
            paths,
            comparison_settings(seen_by, delta, draws),
            reading,
            weights=weights,
            prior=prior,
            classes=named,
            range=range,
            slack=slack,
        )
        comparison = compare_certificate(merged)

    if plot:
        comparison.plot(plot)
    if as_json:
        print(json.dumps(comparison.to_list(), indent=2))
        print(caveats(comparison), file=sys.stderr)
    else:
        print(comparison)
    if plot:
        print(f"Wrote {plot}.", file=sys.stderr)


def _is_certificate(path: Path) -> bool:
    """Only which reader to use: each refuses what is not its own. UTF-16 has zero bytes."""
    return path.is_file() and f'"{FORMAT}"'.encode() in path.read_bytes().replace(b"\0", b"")
