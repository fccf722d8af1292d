"""What an auditor does with a bundle, and what a careless or dishonest hand might."""

import subprocess
import sys
from hashlib import sha256


def bare(folder, *flags):
    command = [sys.executable, "-I", "-S", "verify.py", *map(str, flags)]
    return subprocess.run(command, cwd=folder, env={}, capture_output=True, text=True, check=False)


def contents(folder):
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def relisted(folder):
    """The list agrees with the files again, so only the certificate can show a change."""
    files = {name: data for name, data in contents(folder).items() if name != "SHA256SUMS"}
    lines = (f"{sha256(data).hexdigest()}  {name}\n" for name, data in files.items())
    (folder / "SHA256SUMS").write_text("".join(lines))
    return folder


def change_lines(file, change):
    header, *lines = file.read_text("utf-8").splitlines(keepends=True)
    changed = change(list(lines))
    assert changed != lines
    file.write_text("".join([header, *changed]), "utf-8")


def _edited(lines):
    """One row becomes a copy of another, with another label if there is one."""
    other = max(lines, key=lambda line: (line.split(",")[0] != lines[0].split(",")[0], line))
    return [other, *lines[1:]]


CHANGES = {"edit": _edited, "drop": lambda lines: lines[1:], "reorder": lambda lines: lines[::-1]}
