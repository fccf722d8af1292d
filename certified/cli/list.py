"""`certified list`."""

import json
import textwrap
from typing import Annotated

from certified.claims.rules import CATALOGUE, RULES
from certified.cli.declaring import json_flag
from certified.core.theorems.theorem import Theorem


def command(
    as_json: Annotated[bool, json_flag("Print JSON.")] = False,
) -> None:
    """List every bound, with its inputs in order, what it bounds and its source."""
    if as_json:
        print(json.dumps([_fields(theorem) for theorem in CATALOGUE.values()], indent=2))
        return
    for name in sorted(RULES, key=lambda name: name not in CATALOGUE):
        print(describe(RULES[name].theorem), end="\n\n")
    print("An input in brackets is searched when it is left out. delta defaults to 0.05.")


def describe(theorem: Theorem) -> str:
    inputs = ", ".join(
        f"[{item.name} {item.symbol}]" if item in theorem.free else f"{item.name} {item.symbol}"
        for item in theorem.inputs
    )
    rows = {
        "inputs": inputs or "a table of votes or a model: see `certified certify`",
        "value": theorem.formula,
        "bounds": theorem.bounds,
        "source": theorem.source,
    }
    wrapper = textwrap.TextWrapper(100, subsequent_indent=" " * 11, break_on_hyphens=False)
    lines = (wrapper.fill(f"  {label:9}{text}") for label, text in rows.items())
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
