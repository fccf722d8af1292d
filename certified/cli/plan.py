"""`certified plan`."""

import json
from functools import partial
from typing import Annotated, Any

import typer

from certified.claims.options import Summarising, read_questions
from certified.claims.plans.overall import Plan, plan
from certified.cli.declaring import flag, json_flag
from certified.cli.flags import with_groups
from certified.core.exact.numbers import shown, to_integer
from certified.core.exact.percentages import without_percent
from certified.core.theorems.inputs import DEFAULT_DELTA
from certified.errors import InputError
from certified.system.signals import killed_by_ctrl_c

_TARGET = "Without a study: the true error to certify, such as 0.05 or 5%."
_EXPECTED = (
    "The true value that you expect. In a study, one for each goal, where NAME is a claim's name, "
    "metric or number."
)
_POWER = "The chance that every goal passes, if all is as expected. Default for a study: 80%."
_SAMPLES = "With --target, the rows that you have: finds the most errors allowed."
_PREVALENCE = "The share of rows that are positive, or of units that have a positive row."
_FRACTION = "The share of all rows or units that count for a claim, in its smallest group or class."
_GROUPS = "How many groups a claim has, if it does not list them. NAME may be its by column."
_SD = "The standard deviation of a row's or a unit's value. Default: the worst case."
_DISAGREEMENT = "With versus: how often the two models differ. Default: the worst case."

_rows = partial(flag, panel="What a study's rows are like")
_Pairs = list[str] | None


@killed_by_ctrl_c()
@with_groups
def command(
    options: Summarising,
    target: Annotated[str | None, flag("B", _TARGET)] = None,
    expected: Annotated[_Pairs, flag("[NAME=]RATE", _EXPECTED)] = None,
    power: Annotated[str | None, flag("P", _POWER)] = None,
    samples: Annotated[str | None, flag("m", _SAMPLES, "--samples", "--rows")] = None,
    prevalence: Annotated[str | None, _rows("SHARE", _PREVALENCE)] = None,
    fraction: Annotated[_Pairs, _rows("NAME=SHARE", _FRACTION)] = None,
    groups: Annotated[_Pairs, _rows("NAME=COUNT", _GROUPS)] = None,
    classes: Annotated[str | None, _rows("COUNT", "How many classes.")] = None,
    sd: Annotated[_Pairs, _rows("NAME=SD", _SD)] = None,
    disagreement: Annotated[_Pairs, _rows("NAME=RATE", _DISAGREEMENT)] = None,
    as_json: Annotated[bool, json_flag("Print JSON.")] = False,
) -> None:
    """Find how many hold-out rows a study's goals need, or one claim on overall error.

    Give --study or --claim for the first, and --target for the second. Exits with 1 if the rows
    given are too few even with no error.
    """
    tables = {"fraction": fraction, "groups": groups, "sd": sd, "disagreement": disagreement}
    given: dict[str, Any] = {name: _table(name, pairs) for name, pairs in tables.items()}
    given |= {"prevalence": prevalence, "classes": classes}
    given = {name: value for name, value in given.items() if value is not None}
    if "study" in options or "claims" in options:
        from certified.claims.plans.api import DEFAULT_POWER, plan_study

        if target is not None or samples is not None:
            raise InputError(
                f"--{'samples' if target is None else 'target'} is for one claim on overall error, "
                "and does not go with --study or --claim"
            )
        # Rows that are still to be collected have been seen by nobody.
        study = read_questions(options if "study" in options else {"seen_by": "nobody", **options})
        chance = DEFAULT_POWER if power is None else power
        whole = plan_study(study, _table("expected", expected), power=chance, **given)
        print(json.dumps(whole.to_dict(), indent=2) if as_json else whole)
        return
    if target is None:
        raise InputError("give --target, the overall error to certify; or --study or --claim")
    for name in sorted({*given, *options} - {"delta"}):
        raise InputError(f"--{name.replace('_', '-')} needs --study or --claim, and not --target")
    rate = expected[-1] if expected else None
    found = _overall(target, rate, power, samples, options)
    print(json.dumps(found.to_dict(), indent=2) if as_json else found)
    if found.errors is None:
        raise typer.Exit(1)


def _overall(
    target: str, expected: str | None, power: str | None, samples: str | None, options: Summarising
) -> Plan:
    return plan(
        without_percent(target, "target"),
        expected=without_percent(expected, "expected"),
        samples=None if samples is None else to_integer(samples, "samples"),
        power=without_percent(power, "power"),
        delta=options.get("delta", DEFAULT_DELTA),
    )


def _table(flag: str, pairs: _Pairs) -> dict[str, str] | None:
    """A claim's name may hold any character, so the value is what follows the last `=`."""
    table: dict[str, str] = {}
    for pair in pairs or ():
        name, _, value = (part.strip() for part in pair.rpartition("="))
        if name in table:
            twice = f"names {shown(name)} twice" if name else "has two values without a NAME="
            raise InputError(f"--{flag} {twice}")
        table[name] = value
    return table or None
