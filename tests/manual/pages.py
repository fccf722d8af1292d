"""The manual's pages, and a runner for their examples.

A `python` or `sh` block is run, unless the sentence before it ends with "as `NAME`:", which saves
any block as that file. A command that ends in `# exits with N` must do so. An `output` block
quotes what the example before it prints, with … for anything that is left out.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
DOCS, README = ROOT / "docs", ROOT / "README.md"
PAGES = [README, *sorted(DOCS.rglob("*.md"))]
_BLOCK = re.compile(r"(?:as\s`([\w.-]+)`:\n\n)?^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
_NEXT = "<the next example>"


class Block(NamedTuple):
    file: str
    kind: str
    text: str

    @property
    def runs(self):
        return not self.file and self.kind in ("python", "sh")


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def blocks(page):
    return [Block(*found) for found in _BLOCK.findall(page.read_text("utf-8"))]


def prose(page):
    return _BLOCK.sub("", page.read_text("utf-8"))


def run_examples(page, folder):
    """In one Python session, beside the sample data. Each `output` block is checked."""
    shutil.copytree(
        DOCS / "data", folder / "docs/data" if page == README else folder, dirs_exist_ok=True
    )
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        [sys.executable, "-u", "-c", "\n".join(map(_as_python, blocks(page)))],
        cwd=folder,
        env=os.environ | {"PATH": path, "MPLBACKEND": "agg"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stdout
    outputs, printed = iter(done.stdout.split(_NEXT)[1:]), ""
    for block in blocks(page):
        if block.runs:
            printed = next(outputs)
        elif block.kind == "output":
            quoted = ".*".join(map(re.escape, re.split(r"\s*…\s*", block.text)))
            assert re.search(quoted, printed, re.DOTALL), f"{block.text}is not in:{printed}"


def _as_python(block):
    if block.file:
        return f"__import__('pathlib').Path({block.file!r}).write_text({block.text!r}, 'utf-8')"
    if not block.runs:
        return ""
    code = block.text
    if block.kind == "sh":
        script = re.sub(
            r"# exits with (\d)$", r"&& exit 9 || [ $? = \1 ]", code, flags=re.MULTILINE
        )
        code = f"__import__('subprocess').run(['bash', '-ec', {script!r}], check=True)"
    return f"print({_NEXT!r})\n{code}"
