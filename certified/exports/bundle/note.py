"""A bundle's README.txt."""

from collections.abc import Sequence
from fnmatch import fnmatch

from certified.claims.contents import Contents

_START = """\
This folder holds a statistical claim about a model, and what is needed to check it.

To check it, run this here, with Python 3.11 or later. It needs no package and no network:

    python -I -S verify.py

The exit status is 0 if the certificate is valid, and 1 if it is not or if any file was changed,
added or removed. Valid means that the numbers are right, and not that the model is good enough:
read the results, and the list under "Not checked".

Anyone can make a folder that agrees with itself. So compare the bundle's digest, which the check
prints, with one that its maker signed or published. Then read verify.py, or check the folder with
your own copy of the program: certified verify FOLDER
"""
_STUDY = """
To check that the study is the one that was agreed beforehand, give your own copy, or its digest:

    python -I -S verify.py --study FILE
"""
_NO_ROWS = """
The rows were left out. So the counts in the certificate are taken on trust, and a forgery of them
cannot be seen. Whoever has the rows as plain CSV can check them too, with --evidence FILE.
"""
_FILES = {
    "certificate.json": "the claim, and all the numbers behind it",
    "report.html": "the same for people to read. A page proves nothing",
    "study.toml": "what was to be claimed",
    "rows*.csv": "the evidence. An apostrophe before =, +, - or @ only marks a cell as text",
    "features.csv": "what the model was given, row by row",
    "model/*": "the model's file, which verify.py never loads",
    "attachments/*": "other files that the certificate names",
}


def note(certificate: Contents, files: Sequence[str], verifier_lines: int) -> str:
    held = {kind: what for kind, what in _FILES.items() if any(fnmatch(f, kind) for f in files)}
    held["verify.py"] = f"the verifier, in {verifier_lines:,} lines"
    held["SHA256SUMS"] = "the digest of each other file. Its own digest is the bundle's"
    table = "".join(f"{kind:18}{what}\n" for kind, what in held.items())
    study = _STUDY if certificate.study.questions else ""
    return f"{_START}{study}{'' if 'rows*.csv' in held else _NO_ROWS}\n{table}"
