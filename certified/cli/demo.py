"""`certified demo`."""

import shlex
from pathlib import Path
from typing import Annotated

from certified.claims.options import read_study
from certified.cli.declaring import output_flag
from certified.cli.mushroom import CREDIT, ROUNDS, mushroom_table
from certified.cli.mushroom.ladder import ladder
from certified.core.exact.rounding import to_percent
from certified.pipeline.issuing import issue
from certified.pipeline.tables import TableVote, measure_table
from certified.system.files import check_output


def command(
    output: Annotated[Path, output_flag("CERT", "Where to write the certificate.")] = Path(
        "mushroom-certificate.json"
    ),
) -> None:
    """Boost a vote on the UCI mushroom data, certify it, and show how each step tightens it."""
    check_output(output)
    table = mushroom_table()
    study = read_study(seen_by="weights", fit_weights="boost", rounds=ROUNDS)
    measured = measure_table(TableVote(table), study)
    certificate = issue(measured, study)
    certificate.save(output)

    print(
        f"Is a mushroom poisonous? {ROUNDS} rounds of AdaBoost on all {measured.sample.rows:,} "
        f"rows picked {len(certificate.model.support)} of {table.voters:,} voters,\n"
        "one for each attribute, letter and sign. No row was held out.\n\n"
        "Bounds on the vote's true error, each step tightening the one before:"
    )
    for step in ladder(measured.case(study)):
        bound = to_percent(step.bound.upper, 4, "upper")
        print(f"  {step.name:21} {bound:>7}  {step.change}")
    print(f"\n{certificate}\n")
    print(f"Wrote {output}. Check it with: certified verify {shlex.quote(str(output))}")
    print(CREDIT)
