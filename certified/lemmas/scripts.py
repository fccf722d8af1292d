"""Finding and loading lemma scripts."""

import runpy
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from certified.errors import InputError
from certified.lemmas.lemma import Lemma
from certified.system.files import proofs_folder


def shipped_scripts() -> dict[str, Path]:
    """By name, which is the file's stem with dashes."""
    paths = sorted(proofs_folder().glob("[a-z]*.py"))
    if not paths:
        raise InputError(f"there are no lemma scripts in {proofs_folder()}; reinstall the package")
    return {path.stem.replace("_", "-"): path for path in paths}


@contextmanager
def naming_the_line(path: Path) -> Iterator[None]:
    """A fault in a script is its author's to mend, so the error says where it is."""
    try:
        yield
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        # A twin's wrong keyword is a TypeError in the call of the proof, outside the script.
        if not lines and not isinstance(error, SyntaxError | TypeError):
            raise
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        place = f"{path}, line {lines[-1]}" if lines else str(path)
        raise InputError(f"{place}: {kind}{error}") from error


def load(path: Path) -> Lemma:
    with naming_the_line(path):
        lemma = runpy.run_path(str(path)).get("LEMMA")
    if not isinstance(lemma, Lemma):
        raise InputError(f"{path} does not define LEMMA = Lemma(…)")
    return lemma
