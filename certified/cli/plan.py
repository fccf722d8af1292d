"""`certified plan`."""

import json
from typing import Annotated

import typer

from certified.claims.planning import plan
from certified.cli.declaring import flag, json_flag
from certified.cli.percentages import without_percent
from certified.core.exact.numbers import to_integer
from certified.core.theorems.inputs import DEFAULT_DELTA
from certified.system.signals import killed_by_ctrl_c


@killed_by_ctrl_c()
def command(
    target: Annotated[str, flag("B", "The true error to certify, such as 0.05 or 5%.")],
    expected: Annotated[
        str | None, flag("q", "The error that you expect: finds the rows needed.")
    ] = None,
    power: Annotated[
        str | None, flag("P", "The chance to pass that you want, if the true error is as expected.")
    ] = None,
    samples: Annotated[
        str | None,
        flag("m", "The rows that you have: finds the most errors allowed.", "--samples", "--rows"),
    ] = None,
    delta: Annotated[str, flag("δ", "The probability that the claim fails.")] = DEFAULT_DELTA,
    as_json: Annotated[bool, json_flag("Print JSON.")] = False,
) -> None:
    """Find how many hold-out rows certify a target error, or how many errors they allow.

    Exits with 1 if the rows given are too few even with no error.
    """
    rows = None if samples is None else to_integer(samples, "samples")
    found = plan(
        without_percent(target, "target"),
        expected=without_percent(expected, "expected"),
        samples=rows,
        power=without_percent(power, "power"),
        delta=without_percent(delta, "delta"),
    )
    print(json.dumps(found.to_dict(), indent=2) if as_json else found)
    if found.errors is None:
        raise typer.Exit(1)
