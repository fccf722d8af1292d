"""`certified bound NAME`."""

import inspect
import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from certified.claims.evaluation import complete, effort_of, evaluate_complete
from certified.claims.rules import CATALOGUE, find
from certified.cli.declaring import argument, flag, json_flag
from certified.core.exact.bound import DEFAULT_DIGITS, MAX_DIGITS, Bound, read_digits
from certified.core.exact.numbers import entries_of
from certified.core.exact.percentages import without_percent
from certified.core.exact.rounding import exact_text
from certified.core.theorems.theorem import Theorem, Values
from certified.system.signals import killed_by_ctrl_c

_DIGITS = f"Significant digits: at most {MAX_DIGITS:,}, and fewer where counts are large."
_MARGINS = "A file of every row's margin, in place of --margin-risk and --samples."
_OPINION = "Evaluate it again in mpmath, by another method. Exits with 1 if they disagree."


@killed_by_ctrl_c()
def command(
    name: Annotated[str, argument("NAME", "A name from `certified list`.")],
    digits: Annotated[int, flag("N", _DIGITS)] = DEFAULT_DIGITS,
    as_json: Annotated[bool, json_flag("Print the inputs and both ends as JSON.")] = False,
    margins: Annotated[Path | None, flag("FILE", _MARGINS)] = None,
    second_opinion: Annotated[bool, flag("", _OPINION, "--second-opinion")] = False,
    **inputs: Any,
) -> None:
    """Evaluate one bound from a few numbers, rounded toward its safe side.

    Numbers are exact: 0.05 is 1/20, and 3/80, 1e-400 and 5% are accepted.
    --delta defaults to 0.05.
    """
    theorem = find(name)
    for item in theorem.inputs:
        text = inputs[item.keyword]
        if item.many and text is not None:
            inputs[item.keyword] = [without_percent(x, item.name) for x in entries_of(text)]
        else:
            inputs[item.keyword] = without_percent(text, item.name)
    if margins is not None:
        from certified.data.readers.vectors import read_vector

        inputs["margins"] = read_vector(margins, "margins", None)
    values, witness = complete(theorem, inputs)
    if second_opinion:
        _check_second_opinion(theorem, values, digits)
    bound = evaluate_complete(theorem, values, witness, digits)
    fields = {"bound": theorem.name, "inputs": _as_text(theorem, values), **bound.to_dict()}
    if second_opinion:
        fields["second_opinion"] = _confirm(theorem, values, bound, digits)
    if as_json:
        print(json.dumps(fields, indent=2))
        return
    print(bound)
    if bound.witness:
        found = " ".join(f"--{key.rstrip('_')} {exact_text(x)}" for key, x in bound.witness.items())
        print(f"searched: {found}", file=sys.stderr)
    if (delta := values.get("delta")) is not None and 2 * delta > 1:
        print("note: --delta is the chance of failing; 95% confidence is 0.05", file=sys.stderr)
    if bound.side == "upper" and bound.lower == 1:
        print("note: a bound of 1 is vacuous: it holds for every classifier", file=sys.stderr)


def _as_text(theorem: Theorem, values: Values) -> dict[str, str | list[str]]:
    """The exact inputs under the names of their flags, with those that were filled in."""
    return {
        item.name: list(map(exact_text, value)) if item.many else exact_text(value)
        for item in theorem.inputs
        if (value := values.get(item.keyword)) is not None
    }


def _check_second_opinion(theorem: Theorem, values: Values, digits: int) -> None:
    """Refuse a second opinion that would take too long."""
    from certified.core.exact.precision import check_effort
    from certified.crosschecking.oracle.opinion import check_digits

    check_digits(read_digits(digits))
    effort = effort_of(theorem, values)
    # mpmath takes about four times as long again as Arb.
    check_effort(lambda bits: 5 * effort(bits), digits)


def _confirm(theorem: Theorem, values: Values, bound: Bound, digits: int) -> str:
    """The second opinion's value. If it is not enclosed, the command ends with no result."""
    from certified.crosschecking.oracle.opinion import second_opinion

    opinion = second_opinion(theorem.name, values, bound.lower, bound.upper, digits)
    if not opinion.inside:
        print(
            f"error: mpmath gives {opinion.value}, outside [{bound.lower}, {bound.upper}]. "
            "One of the two is wrong: use neither, and please report this command.",
            file=sys.stderr,
        )
        raise typer.Exit(1)
    print(f"second opinion: mpmath gives {opinion.value}, inside the enclosure", file=sys.stderr)
    return opinion.value


def _with_input_options() -> inspect.Signature:
    """Give the command one option for each input in the catalogue."""
    inputs = {item.keyword: item for theorem in CATALOGUE.values() for item in theorem.inputs}
    options = [
        inspect.Parameter(
            keyword,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[
                str | None,
                flag(
                    f"{item.symbol},{item.symbol},…" if item.many else item.symbol,
                    f"{item.meaning}; {'each ' * item.many}{item.domain}",
                    f"--{item.name}",
                    panel="Inputs",
                ),
            ],
        )
        for keyword, item in inputs.items()
    ]
    *fixed, _ = inspect.signature(command).parameters.values()
    return inspect.Signature([*fixed, *options])


command.__signature__ = _with_input_options()  # type: ignore[attr-defined]
