"""`certified vectors NAME`."""

import json
import sys
from pathlib import Path
from typing import Annotated

from certified.cli.console import print_for_programs
from certified.cli.declaring import argument, flag, json_flag, output_flag
from certified.cli.flags import Where, read_where
from certified.crosschecking.targets import find_target
from certified.crosschecking.vectors import vectors
from certified.data.readers.writing import csv_text
from certified.system.files import check_output, write_atomically


def command(
    name: Annotated[str, argument("NAME", "Any name that `crosscheck --against` takes.")],
    output: Annotated[Path | None, output_flag("FILE", "Write to a .csv or .json file.")] = None,
    as_json: Annotated[bool, json_flag("JSON in place of CSV.")] = False,
    count: Annotated[int, flag("N", "The number of inputs.")] = 1000,
    digits: Annotated[int, flag("N", "Significant digits of the enclosures.")] = 30,
    seed: Annotated[int, flag("N", "Picks the inputs.")] = 0,
    where: Where = None,
) -> None:
    """Export test inputs, each with `lower` and `upper` around its exact value."""
    target = find_target(name)
    if output is not None:
        check_output(output)
    rows = vectors(target, count, digits, seed, read_where(where))
    if as_json or (output is not None and output.suffix.lower() == ".json"):
        about = {"name": target.name, "formula": target.formula, "side": target.side}
        text = json.dumps({**about, "vectors": rows}, indent=2) + "\n"
    else:
        cells = (
            [" ".join(map(str, x)) if isinstance(x, list) else x for x in row.values()]
            for row in rows
        )
        text = csv_text(list(rows[0]), cells)
    if output is None:
        print_for_programs()
        sys.stdout.write(text)
    else:
        write_atomically(output, text)
        print(f"wrote {len(rows):,} vectors to {output}", file=sys.stderr)
