"""`certified summarize`."""

from pathlib import Path
from typing import Annotated

import typer

from certified.cli import claim_flags as claim
from certified.cli import read_flags as files
from certified.errors import InputError
from certified.files import check_output
from certified.readers import read_table
from certified.readers.source import is_standard_input
from certified.shards.api import summarize_table
from certified.shards.files import are_summaries


def command(
    path: Annotated[
        Path,
        typer.Argument(
            metavar="FILE",
            help="Some rows of a table (CSV, NPZ, Parquet, xlsx); - is standard input.",
        ),
    ],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="PART",
            help="Where to write the summary. Default: FILE.summary.json in this folder.",
        ),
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
    """Summarise one shard of a table. `certified certify PART...` merges any number of them."""
    reading = files.read_options(label, ignore, keep, sheet, encoding, decimal, real=bool(range))
    output = output or Path(f"{'table' if is_standard_input(path) else path.name}.summary.json")
    check_output(output, *(p for p in (path, weights, prior) if p and not is_standard_input(p)))
    if are_summaries([path]):
        raise InputError(f"{path} is JSON, not a table; a summary goes to `certified certify`")
    table = read_table(path, reading)
    shard = summarize_table(
        table,
        claim.read_per_voter(weights, "weights", table, reading),
        claim.read_per_voter(prior, "prior", table, reading),
        claim.split_classes(classes),
        range,
        slack,
    )
    shard.save(output)
    print(f"Wrote {output} (rows: {shard.rows:,}, voters: {table.voters:,}).")
