"""`certified summarize`."""

from pathlib import Path
from typing import Annotated

from certified.claims.options import Summarising
from certified.cli.declaring import argument, output_flag
from certified.cli.flags import Labels, Reading, Voting, with_groups
from certified.cli.sources import are_summaries, study_for, table_vote, tallies_of
from certified.data.readers.source import is_standard_input
from certified.errors import InputError
from certified.pipeline.shards.api import shard_of
from certified.system.caller import option
from certified.system.files import check_output


@with_groups
def command(
    path: Annotated[
        Path, argument("FILE", "Some rows of a table of votes, or of a study; - is standard input.")
    ],
    options: Summarising,
    voting: Voting,
    reading: Reading,
    labels: Labels = None,
    output: Annotated[
        Path | None,
        output_flag(
            "PART", "Where to write the summary. Default: FILE.summary.json in this folder."
        ),
    ] = None,
) -> None:
    """Summarise one shard of a table. `certified certify PART...` merges any number of them."""
    output = output or Path(f"{'table' if is_standard_input(path) else path.name}.summary.json")
    inputs = path, voting.weights, voting.prior, labels, options.get("study")
    check_output(output, *(str(p) for p in inputs if p and not is_standard_input(str(p))))
    if are_summaries([path]):
        raise InputError(f"{path} is JSON, not a table; a summary goes to `certified certify`")
    if study := study_for([path], options, voting, bool(labels)):
        from certified.pipeline.studies.shards import StudyShard

        part = StudyShard(study, tallies_of([path], labels, voting, reading, study)[0])
        part.save(output)
        print(f"Wrote {output} (rows: {part.rows:,}, study: {study.digest}).")
        return
    for name in options.keys() - {"label"}:
        raise InputError(f"{option(name)} is for `certified certify`, unless a --claim is given")
    vote = table_vote(path, voting, reading)
    shard = shard_of(vote)
    shard.save(output)
    print(f"Wrote {output} (rows: {shard.rows:,}, voters: {vote.table.voters:,}).")
