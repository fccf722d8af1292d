"""`certified list`."""

import json
import textwrap
from typing import Annotated

from certified.cli.console import json_flag
from certified.theorems.catalogue import CATALOGUE
from certified.theorems.theorem import Theorem

_SHARP = """\
sharp
  inputs   a table of votes: see `certified certify`
  bounds   the true error of the weighted vote, for every posterior at once
  source   Langford and Seeger 2001, Theorem 5, with its loose steps removed

An input in brackets is searched when it is left out. delta defaults to 0.05."""


def command(
    as_json: Annotated[bool, json_flag("Print JSON.")] = False,
) -> None:
    """List every bound, with its inputs in order, what it bounds and its source."""
    if as_json:
        print(json.dumps([_fields(theorem) for theorem in CATALOGUE.values()], indent=2))
        return
    for theorem in CATALOGUE.values():
        print(describe(theorem), end="\n\n")
    print(_SHARP)


def describe(theorem: Theorem) -> str:
    inputs = ", ".join(
        f"[{item.name} {item.symbol}]" if item in theorem.free else f"{item.name} {item.symbol}"
        for item in theorem.inputs
    )
    rows = {
        "inputs": inputs,
        "value": theorem.formula,
        "bounds": theorem.bounds,
        "source": theorem.source,
    }
    lines = (
        textwrap.fill(
            text,
            100,
            initial_indent=f"  {label:9}",
            subsequent_indent=" " * 11,
            break_on_hyphens=False,
        )
        for label, text in rows.items()
    )
    return "\n".join([theorem.name, *lines])


def _fields(theorem: Theorem) -> dict[str, object]:
    return {
        "name": theorem.name,
        "inputs": [item.name for item in theorem.inputs],
        "searched": [item.name for item in theorem.free],
        "formula": theorem.formula,
        "side": theorem.side,
        "bounds": theorem.bounds,
        "source": theorem.source,
        "lemmas": list(theorem.lemmas),
    }
