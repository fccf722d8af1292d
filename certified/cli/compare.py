"""`certified compare`."""

import json
import sys
from pathlib import Path
from typing import Annotated

from certified.claims.options import Declaration
from certified.claims.rules.choice import rule_for
from certified.claims.version_1 import FORMAT
from certified.cli.declaring import argument, flag, json_flag
from certified.cli.flags import Reading, Voting, with_groups
from certified.cli.sources import are_summaries, measure
from certified.core.exact.percentages import without_percent
from certified.pipeline.comparison.api import (
    compare_certificate,
    comparison_study,
    refuse_fixed,
    survey,
)
from certified.pipeline.comparison.plot import plot_format
from certified.pipeline.comparison.result import caveats
from certified.system.files import check_output

_PATHS = "A table of votes, the summaries of its shards, or a certificate."
_DELTA = "The probability that each bound fails. Default: 0.05, or the certificate's."


@with_groups
def command(
    paths: Annotated[list[Path], argument("FILE", _PATHS)],
    declared: Declaration,
    voting: Voting,
    reading: Reading,
    delta: Annotated[str | None, flag("δ", _DELTA)] = None,
    plot: Annotated[Path | None, flag("FILE", "Also draw the bounds, as PNG, SVG or PDF.")] = None,
    as_json: Annotated[bool, json_flag("Print a list of theorems and their upper bounds.")] = False,
    draws: Annotated[int | None, flag("N", "For averaging-fixed: the N chosen in advance.")] = None,
) -> None:
    """Show every bound that applies to a vote, and why each of the others does not.

    Each bound spends the whole of δ, so taking the smallest afterwards is not valid.
    """
    if plot:
        plot_format(plot)
        check_output(plot, *paths, voting.weights, voting.prior)
    seen_by, delta = declared.get("seen_by"), without_percent(delta, "--delta")
    is_json = are_summaries(paths) or paths[0].suffix == ".json"
    if len(paths) == 1 and is_json and _is_certificate(paths[0]):
        refuse_fixed(voting.given() + ["--draws"] * (draws is not None))
        comparison = compare_certificate(paths[0], seen_by, delta)
    else:
        study = comparison_study(seen_by, delta, draws)
        measured = measure(paths, voting, reading, study)
        rule_for(study, posterior=measured.posterior)
        comparison = survey(measured.case(study))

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
