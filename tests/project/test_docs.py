"""Every example in the README and the docs runs, and every link leads somewhere."""

import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from certified.claims.rules import CATALOGUE

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def examples(page):
    return [block for block in BLOCK.findall(page.read_text()) if block[0] in ("python", "sh")]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.examples
@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples(page)], ids=lambda page: page.name
)
def test_the_examples_run_in_order_in_an_empty_folder(page, tmp_path):
    if "import torch" in page.read_text() and not (find_spec("torch") or os.environ.get("CI")):
        pytest.skip("PyTorch is no dependency, and is not installed")
    script = [
        code
        if kind == "python"
        else f"__import__('subprocess').run(['bash', '-ec', {code!r}], check=True)"
        for kind, code in examples(page)
    ]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        [sys.executable, "-c", "\n".join(script)],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text()))
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_every_bound_is_documented():
    text = "".join(
        (ROOT / "docs" / name).read_text() for name in ("bounds.md", "published-bounds.md")
    )
    assert [name for name in CATALOGUE if f"`{name}`" not in text] == []


def test_the_readme_quotes_the_demo(run):
    (quoted,) = [code for _, code in BLOCK.findall(PAGES[0].read_text()) if "schapire" in code]
    assert set(quoted.splitlines()) <= set(run("demo").out.splitlines())


def test_ci_runs_the_readmes_test_commands():
    commands = [line for line in PAGES[0].read_text().splitlines() if " pytest" in line]
    assert len(commands) == 2 and set(commands) <= set(
        (ROOT / ".ci" / "run").read_text().splitlines()
    )
