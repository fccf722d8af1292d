"""`certified summarize`."""

from pathlib import Path
from typing import Annotated

from certified.cli.declaring import argument, output_flag
from certified.cli.flags import Reading, Voting, with_groups
from certified.cli.sources import are_summaries, table_vote
from certified.data.readers.source import is_standard_input
from certified.errors import InputError
from certified.pipeline.shards.api import shard_of
from certified.system.files import check_output


@with_groups
def command(
    path: Annotated[
        Path,
        argument("FILE", "Some rows of a table (CSV, NPZ, Parquet, xlsx); - is standard input."),
    ],
    voting: Voting,
    reading: Reading,
    output: Annotated[
        Path | None,
        output_flag(
            "PART", "Where to write the summary. Default: FILE.summary.json in this folder."
        ),
    ] = None,
) -> None:
    """Summarise one shard of a table. `certified certify PART...` merges any number of them."""
    output = output or Path(f"{'table' if is_standard_input(path) else path.name}.summary.json")
    check_output(
        output, *(p for p in (path, voting.weights, voting.prior) if p and not is_standard_input(p))
    )
    if are_summaries([path]):
        raise InputError(f"{path} is JSON, not a table; a summary goes to `certified certify`")
    vote = table_vote(path, voting, reading)
    shard = shard_of(vote)
    shard.save(output)
    print(f"Wrote {output} (rows: {shard.rows:,}, voters: {vote.table.voters:,}).")
