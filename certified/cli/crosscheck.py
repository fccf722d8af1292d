"""`certified crosscheck MODULE:FUNCTION --against NAME`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from certified.cli.console import json_flag
from certified.cli.flags import DecimalMark, Encoding, Sheet
from certified.cli.input_flags import Where, read_pairs, read_where
from certified.crosschecking import check
from certified.crosschecking.judge import Tolerance
from certified.crosschecking.recorded import judge_records
from certified.crosschecking.targets import find_target
from certified.data.readers import ReadOptions
from certified.errors import InputError
from certified.system.files import check_output

_RUN, _TABLE = "Calling a function", "Judging recorded values"


def command(
    against: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="A bound from `certified list`, or binary-kl, kl-divergence, gaussian-kl, "
            "entropy, distribution-cross-entropy, binomial-tail or binomial-upper-tail.",
        ),
    ],
    function: Annotated[
        str | None,
        typer.Argument(
            metavar="[MODULE:FUNCTION]", help="The function. FILE.py:FUNCTION works too."
        ),
    ] = None,
    where: Where = None,
    tolerance: Annotated[
        str,
        typer.Option(
            metavar="ERROR",
            help="Unsafe error that may pass: `1e-9` (absolute), `1e-9rel`, `4ulp`, `rounding`.",
        ),
    ] = "0",
    report: Annotated[
        Path | None,
        typer.Option(metavar="FILE.html", help="Write a page with a map of the error."),
    ] = None,
    as_json: Annotated[bool, json_flag("Print JSON.")] = False,
    call: Annotated[
        str | None,
        typer.Option(
            metavar="EXPRESSION",
            help="How to call it, in Python: `f(delta, errors + 1, samples - errors)`. "
            "By default it gets the inputs in the order of `certified list`.",
            rich_help_panel=_RUN,
        ),
    ] = None,
    seed: Annotated[
        int, typer.Option(metavar="N", help="Picks the inputs.", rich_help_panel=_RUN)
    ] = 0,
    budget: Annotated[
        int, typer.Option(metavar="COUNT", help="The most inputs to try.", rich_help_panel=_RUN)
    ] = check.BUDGET,
    seconds: Annotated[
        float,
        typer.Option(metavar="SECONDS", help="The most time for the run.", rich_help_panel=_RUN),
    ] = check.SECONDS,
    timeout: Annotated[
        float,
        typer.Option(
            metavar="SECONDS", help="The time after which a call has hung.", rich_help_panel=_RUN
        ),
    ] = check.TIMEOUT,
    values: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="In place of a function: a table with a column for each input, and `value`.",
            rich_help_panel=_TABLE,
        ),
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="INPUT=COLUMN",
            help="A column with another name: `samples=n`, `value=Bound`. May be repeated.",
            rich_help_panel=_TABLE,
        ),
    ] = None,
    rounded: Annotated[
        list[str] | None,
        typer.Option(
            metavar="INPUT",
            help="An input that the table shows rounded, not as it was used. May be repeated.",
            rich_help_panel=_TABLE,
        ),
    ] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    decimal: DecimalMark = None,
) -> None:
    """Find where a float implementation of a bound is on the unsafe side, and by how much.

    Exits with 1 if it is ever unsafe, or gives no value. This imports and runs the module.
    """
    target, ranges = find_target(against), read_where(where)
    if report is not None:
        check_output(report, values, function and function.rpartition(":")[0])
    if function is not None and values is None:
        if column or rounded or sheet or encoding or decimal:
            raise InputError("--column, --rounded, --sheet, --encoding and --decimal need --values")
        if not sys.stderr.isatty():
            print(f"trying up to {budget:,} inputs of {target.name}", file=sys.stderr)
        result = check.crosscheck(
            function,
            against,
            call=call,
            where=ranges,
            tolerance=tolerance,
            seed=seed,
            budget=budget,
            seconds=seconds,
            timeout=timeout,
        )
    elif values is not None and function is None and call is None:
        result = judge_records(
            values,
            target,
            columns=read_pairs(column, "--column", "samples=n"),
            where=ranges,
            rounded=rounded or [],
            tolerance=Tolerance.read(tolerance),
            options=ReadOptions(sheet=sheet, encoding=encoding, decimal=decimal),
        )
    else:
        raise InputError("give either MODULE:FUNCTION, with --call if needed, or --values FILE")
    print(json.dumps(result.to_dict(), indent=2) if as_json else result)
    if report is not None:
        result.save_report(report)
        print(f"wrote {report}", file=sys.stderr)
    if not result.passed:
        raise typer.Exit(1)
