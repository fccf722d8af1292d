"""Finding and loading lemma scripts."""

import runpy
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


def load(path: Path) -> Lemma:
    lemma = runpy.run_path(str(path)).get("LEMMA")
    if not isinstance(lemma, Lemma):
        raise InputError(f"{path} does not define LEMMA = Lemma(…)")
    return lemma
