"""The manual's recipe for a new theorem works, with no edit that it leaves out."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.manual.pages import DOCS, ROOT, blocks


def test_one_file_a_registry_line_and_a_twin(tmp_path):
    shutil.copytree(ROOT / "certified", tmp_path / "certified")
    recipe = blocks(DOCS / "how-to" / "developing.md")
    (rule,) = [block.text for block in recipe if block.kind == "python"]
    (tmp_path / "certified/claims/rules/chebyshev.py").write_text(rule)
    for diff in (block.text for block in recipe if block.kind == "diff"):
        path = tmp_path / diff.split()[1]
        for added, before in re.findall(r"((?:^\+.*\n)+) (.*\n)", diff, re.MULTILINE):
            lines = re.sub(r"^\+", "", added, flags=re.MULTILINE)
            path.write_text(path.read_text().replace(before, lines + before, 1))
    (tmp_path / "t.csv").write_text("label,a\n" + "0,0\n1,1\n" * 225 + "0,1\n" * 50)

    def command(line):
        arguments = [sys.executable, "-m", "certified", *line.split()]
        here = os.environ | {"PYTHONPATH": str(tmp_path)}
        return subprocess.check_output(arguments, cwd=tmp_path, env=here, text=True)

    made = command("certify t.csv --seen-by nobody --method chebyshev -o c.json --json")
    assert float(json.loads(made)["claim"]["upper"]) == pytest.approx(0.1 + 0.1)
    assert "The verdict is valid" in command("report c.json --evidence t.csv")
    assert re.search(r"chebyshev +20(\.01)?% +yes", command("compare c.json"))
    assert "Chebyshev 1867" in command("list")
