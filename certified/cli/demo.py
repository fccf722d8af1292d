"""`certified demo`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from certified.api import certify_table, table_posterior
from certified.demo import CREDIT, ROUNDS, mushroom_table
from certified.demo.ladder import ladder
from certified.evidence.summarise import summarise
from certified.exact.rounding import to_percent
from certified.files import check_output
from certified.methods import Case
from certified.settings import read_settings


def command(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="CERT", help="Where to write the certificate.")
    ] = Path("mushroom-certificate.json"),
) -> None:
    """Boost a vote on the UCI mushroom data, certify it, and show how each step tightens it."""
    check_output(output)
    table = mushroom_table()
    settings = read_settings("weights", fit_weights="boost", rounds=ROUNDS)
    certificate = certify_table(table, settings)
    certificate.save(output)

    posterior = table_posterior(table, certificate.weights, None)
    summary = summarise(table, posterior.weights).overall
    print(
        f"Is a mushroom poisonous? {ROUNDS} rounds of AdaBoost on all {summary.rows:,} rows picked "
        f"{len(posterior.weights.support)} of {table.voters:,} voters,\n"
        "one for each attribute, letter and sign. No row was held out.\n\n"
        "Bounds on the vote's true error, each step tightening the one before:"
    )
    for step in ladder(Case(summary, posterior, settings.delta)):
        bound = to_percent(step.bound.upper, 4, "upper")
        print(f"  {step.name:21} {bound:>7}  {step.change}")
    print(f"\n{certificate}\n")
    print(f"Wrote {output}. Check it with: certified verify {shlex.quote(str(output))}")
    print(CREDIT)
