"""`certified crosscheck MODULE:FUNCTION --against NAME`."""

import json
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from certified.cli.declaring import argument, flag, json_flag
from certified.cli.flags import Decoding, Text, Where, read_pairs, read_where, with_groups
from certified.crosschecking import check
from certified.crosschecking.judge import Tolerance
from certified.crosschecking.recorded import judge_records
from certified.data.readers.options import ReadOptions
from certified.errors import InputError
from certified.system.files import check_output

_run = partial(flag, panel="Calling a function")
_table = partial(flag, panel="Judging recorded values")

_AGAINST = (
    "A bound from `certified list`, or binary-kl, kl-divergence, gaussian-kl, entropy, "
    "distribution-cross-entropy, binomial-tail or binomial-upper-tail. Or coverage: how often "
    "f(losses, delta) misses the mean of losses in [0, 1]."
)
_FORMULA = "In place of --against, your own: `risk + sqrt(log(1/delta)/(2*n))`, with --where."
_SOLVE = "The unknown, if the formula is a monotone equation such as `kl(q, p) = c`."
_UNSAFE = "For a formula or for coverage: the side on which a value is unsafe. Default: below."
_BUDGET = (
    f"The most inputs to try. Default: {check.BUDGET}, or {check.COVERAGE_BUDGET} for coverage."
)
_FUNCTION = "The function. FILE.py:FUNCTION works too."
_TOLERANCE = "Unsafe error that may pass: `1e-9` (absolute), `1e-9rel`, `4ulp`, `rounding`."
_REPORT = "Write a page with a map of the error."
_CALL = (
    "How to call it, in Python: `f(delta, errors + 1, samples - errors)`. "
    "By default it gets the inputs in the order of `certified list`."
)
_SECONDS = "The most time for the run."
_TIMEOUT = "The time after which a call has hung."
_VALUES = "In place of a function: a table with a column for each input, and `value`."
_COLUMN = "A column with another name: `samples=n`, `value=Bound`. May be repeated."
_ROUNDED = "An input that the table shows rounded, not as it was used. May be repeated."


@dataclass(frozen=True)
class Calling:
    """The options of `check.crosscheck` that recorded values have no use for."""

    call: Annotated[Text, _run("EXPRESSION", _CALL)] = None
    seed: Annotated[int, _run("N", "Picks the inputs.")] = 0
    budget: Annotated[int | None, _run("COUNT", _BUDGET)] = None
    seconds: Annotated[float, _run("SECONDS", _SECONDS)] = check.SECONDS
    timeout: Annotated[float, _run("SECONDS", _TIMEOUT)] = check.TIMEOUT


@with_groups
def command(
    function: Annotated[Text, argument("[MODULE:FUNCTION]", _FUNCTION)] = None,
    against: Annotated[Text, flag("NAME", _AGAINST)] = None,
    formula: Annotated[Text, flag("EXPRESSION", _FORMULA)] = None,
    solve: Annotated[Text, flag("VARIABLE", _SOLVE)] = None,
    unsafe: Annotated[Text, flag("below|above", _UNSAFE)] = None,
    where: Where = None,
    tolerance: Annotated[str, flag("ERROR", _TOLERANCE)] = "0",
    report: Annotated[Path | None, flag("FILE.html", _REPORT)] = None,
    as_json: Annotated[bool, json_flag("Print JSON.")] = False,
    *,
    calling: Calling,
    values: Annotated[Path | None, _table("FILE", _VALUES)] = None,
    column: Annotated[list[str] | None, _table("INPUT=COLUMN", _COLUMN)] = None,
    rounded: Annotated[list[str] | None, _table("INPUT", _ROUNDED)] = None,
    decoding: Decoding,
) -> None:
    """Find where a float implementation of a bound is on the unsafe side, and by how much.

    Exits with 1 if it is ever unsafe, or gives no value. This imports and runs the module.
    """
    ranges = where if formula is not None else read_where(where)
    if report is not None:
        check_output(report, values, function and function.rpartition(":")[0])
    if function is not None and values is None:
        if column or rounded or decoding != Decoding():
            raise InputError("--column, --rounded, --sheet, --encoding and --decimal need --values")
        if not sys.stderr.isatty():
            print(f"trying inputs for up to {calling.seconds:g} seconds", file=sys.stderr)
        truth: dict[str, Any] = {
            "formula": formula,
            "solve": solve,
            "unsafe": unsafe,
            "where": ranges,
        }
        result = check.crosscheck(function, against, tolerance=tolerance, **truth, **vars(calling))
    elif values is not None and function is None and calling.call is None:
        if str(against).lower() == check.COVERAGE:
            raise InputError("coverage needs a function to call, and not --values")
        target, limits = check.choose_target(against, formula, solve, unsafe, ranges)
        if formula is not None:
            limits = {name: end for name, end in limits.items() if not isinstance(end, tuple)}
        result = judge_records(
            values,
            target,
            columns=read_pairs(column, "--column", "samples=n"),
            where=limits,
            rounded=rounded or [],
            tolerance=Tolerance.read(tolerance),
            options=ReadOptions(**vars(decoding)),
        )
    else:
        raise InputError("give either MODULE:FUNCTION, with --call if needed, or --values FILE")
    print(json.dumps(result.to_dict(), indent=2) if as_json else result)
    if report is not None:
        result.save_report(report)
        print(f"wrote {report}", file=sys.stderr)
    if not result.passed:
        raise typer.Exit(1)
