"""`certified prove`: check the lemma scripts."""

import difflib
import json
from typing import Annotated

import typer

from certified.cli.declaring import argument, flag, json_flag
from certified.errors import InputError
from certified.lemmas.lemma import Report
from certified.lemmas.scripts import load, shipped_scripts

_NAMES = "Lemmas to check, with every step shown. Without a name, all are checked."
_LIST_ONLY = "Show each lemma's name and source, and check nothing."


def command(
    names: Annotated[list[str] | None, argument("NAME", _NAMES)] = None,
    list_only: Annotated[bool, flag("", _LIST_ONLY, "--list")] = False,
    as_json: Annotated[bool, json_flag("Print a JSON list.")] = False,
) -> None:
    """Check the lemmas symbolically, and say how far each is checked and what it assumes.

    Exits 1 if a step is refuted or undecided, or if a lemma's false twin is not refuted.
    """
    scripts = shipped_scripts()
    chosen = list(dict.fromkeys(_known(name, list(scripts)) for name in names or scripts))
    if list_only:
        sources = {name: load(scripts[name]).source for name in chosen}
        if as_json:
            print(json.dumps([{"name": n, "source": s} for n, s in sources.items()], indent=2))
        else:
            width = max(map(len, sources))
            print("\n".join(f"{name:<{width}}  {source}" for name, source in sources.items()))
        return
    reports = {}
    for name in chosen:
        reports[name] = load(scripts[name]).check()
        if not as_json:
            print(f"{name}\n{reports[name].text(every_step=bool(names))}\n", flush=True)
    failed = [name for name, report in reports.items() if not report]
    if as_json:
        print(json.dumps([_record(name, report) for name, report in reports.items()], indent=2))
    elif failed:
        print(f"{len(failed)} of {len(reports)} failed: {', '.join(failed)}")
    else:
        print(f"{len(reports)} of {len(reports)} passed: every step proved, every twin refuted.")
    if failed:
        raise typer.Exit(1)


def _known(given: str, names: list[str]) -> str:
    name = given.replace("_", "-").lower()
    if name in names:
        return name
    close = difflib.get_close_matches(name, names)
    hint = f"Did you mean {' or '.join(close)}? " if close else ""
    raise InputError(f"there is no lemma named {given!r}. {hint}See certified prove --list.")


def _record(name: str, report: Report) -> dict[str, object]:
    lemma = report.lemma
    return {
        "name": name,
        "statement": " ".join(lemma.statement.split()),
        "source": lemma.source,
        "status": report.status,
        "reach": report.reach,
        "uses": list(lemma.uses),
        "assumes": list(lemma.assumes),
        "steps": [
            {"step": words, "status": verdict.status, "reach": verdict.reach}
            for words, verdict in report.steps
        ],
        "twin": {"change": lemma.twin.change, "refuted": report.twin_refutation is not None},
    }
