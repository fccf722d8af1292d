"""`certified prove`: check lemma scripts, or decide one claim."""

import difflib
import json
import math
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from certified.cli.declaring import argument, flag, json_flag
from certified.errors import InputError
from certified.lemmas.goal import domain_in_words
from certified.lemmas.lemma import Report
from certified.lemmas.parsing import parse_claim, parse_domain
from certified.lemmas.rules import SECONDS
from certified.lemmas.scripts import load, naming_the_line, shipped_scripts
from certified.lemmas.typed_claims import decide
from certified.lemmas.verdict import Verdict

_SCRIPT_SECONDS = 300
_NAMES = """Lemmas to check, with every step shown: shipped ones by name, or your own as FILE.py,
which is run as code. Without a name, all the shipped ones are checked."""
_LIST_ONLY = "Show each lemma's name and source, and check nothing."
_CLAIM = 'Prove or refute this, such as "log(1+x) <= x". It is never run as code.'
_WHERE = """The ranges of the claim's variables, such as "x > -1" or "n integer, n >= 1". It may be
repeated. A variable without one is any real number."""
_SECONDS = f"Processor time for the claim ({SECONDS}), or for each script ({_SCRIPT_SECONDS})."


def command(
    names: Annotated[list[str] | None, argument("NAME", _NAMES)] = None,
    list_only: Annotated[bool, flag("", _LIST_ONLY, "--list")] = False,
    as_json: Annotated[bool, json_flag("Print JSON.")] = False,
    claim: Annotated[str | None, flag("TEXT", _CLAIM, "--claim")] = None,
    where: Annotated[list[str] | None, flag("TEXT", _WHERE, "--where")] = None,
    seconds: Annotated[float | None, flag("S", _SECONDS, "--seconds")] = None,
) -> None:
    """Check the lemmas symbolically, or prove a claim of your own.

    Exits 1 if a claim or a step is refuted or undecided, or a lemma's false twin is not refuted.
    """
    if seconds is not None and not 0 < seconds < math.inf:
        raise InputError(f"--seconds must be a positive number, not {seconds}")
    if claim is None and where:
        raise InputError("--where gives the ranges for --claim, which is missing")
    if claim is not None and (names or list_only):
        raise InputError("--claim stands alone; check lemmas by name in a call of their own")
    if claim is not None:
        passed = _claim(claim, where or [], seconds or SECONDS, as_json)
    elif list_only:
        passed = _list(_chosen(names), as_json)
    else:
        passed = _check(_chosen(names), bool(names), seconds or _SCRIPT_SECONDS, as_json)
    if not passed:
        raise typer.Exit(1)


def _claim(text: str, where: list[str], seconds: float, as_json: bool) -> bool:
    verdict, ranges = Verdict("undecided", reason="the time ran out"), ""
    # The kit watches the clock itself, but sympy does not.
    with _stopped_after(1.5 * seconds + 2):
        claim = parse_claim(text)
        domain = parse_domain(where, claim.variables)
        ranges = domain_in_words(domain)
        verdict = decide(claim, domain, seconds)
    if as_json:
        record = {"claim": text, "where": where, "domain": ranges}
        record |= {"status": verdict.status, "reason": verdict.reason}
        witness = {str(x): str(value) for x, value in verdict.witness.items()}
        print(json.dumps(record | {"witness": witness, "steps": verdict.steps}, indent=2))
    else:
        read = (
            f"The claim was read for {ranges}. A variable is real unless it is declared an integer."
        )
        print(*verdict.steps, *[read] * bool(ranges and not verdict), verdict, sep="\n")
    return bool(verdict)


def _list(scripts: dict[str, Path], as_json: bool) -> bool:
    sources = {name: load(path).source for name, path in scripts.items()}
    if as_json:
        print(json.dumps([{"name": n, "source": s} for n, s in sources.items()], indent=2))
    else:
        width = max(map(len, sources))
        print("\n".join(f"{name:<{width}}  {source}" for name, source in sources.items()))
    return True


def _check(scripts: dict[str, Path], every_step: bool, seconds: float, as_json: bool) -> bool:
    records, failed = [], []
    for name, path in scripts.items():
        report = None
        with _stopped_after(seconds):
            lemma = load(path)
            with naming_the_line(path):
                report = lemma.check()
        failed += [] if report else [name]
        if report is None:
            late = Verdict("undecided", reason="the time ran out; allow more with --seconds")
            records.append({"name": name, "status": late.status, "reason": late.reason})
            text = f"  result     {late}"
        else:
            records.append(_record(name, report))
            text = report.text(every_step) + (_found_proofs(report) if every_step else "")
        if not as_json:
            print(f"{name}\n{text}\n", flush=True)
    if as_json:
        print(json.dumps(records, indent=2))
    elif failed:
        print(f"{len(failed)} of {len(scripts)} failed: {', '.join(failed)}")
    else:
        print(f"{len(scripts)} of {len(scripts)} passed: every step proved, every twin refuted.")
    return not failed


def _found_proofs(report: Report) -> str:
    found = [(words, verdict.steps) for words, verdict in report.steps if len(verdict.lines) > 1]
    return "".join(
        f"\n\n  The proof found for: {' '.join(words.split())}\n    " + "\n    ".join(steps)
        for words, steps in found
    )


class _Late(BaseException):
    """No handler of ordinary errors may swallow it."""


@contextmanager
def _stopped_after(seconds: float) -> Iterator[None]:
    """Leave the block after so much processor time, where the system has a timer for that."""
    if not hasattr(signal, "setitimer") or threading.current_thread() != threading.main_thread():
        yield
        return

    def stop(*_: object) -> None:
        raise _Late

    before = signal.signal(signal.SIGPROF, stop)
    try:
        signal.setitimer(signal.ITIMER_PROF, min(seconds, 10**8))
        yield
    except _Late:
        pass
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)


def _chosen(names: list[str] | None) -> dict[str, Path]:
    shipped, chosen = shipped_scripts(), {}
    for given in names or shipped:
        if not given.endswith(".py"):
            name = _known(given, list(shipped))
            chosen[name] = shipped[name]
        elif Path(given).is_file():
            chosen[given] = Path(given)
        else:
            raise InputError(f"there is no file {given}")
    return chosen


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
            | ({"proof": verdict.steps} if len(verdict.lines) > 1 else {})
            for words, verdict in report.steps
        ],
        "twin": {"change": lemma.twin.change, "refuted": report.twin_refutation is not None},
    }
