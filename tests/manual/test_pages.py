"""The manual's examples run, its links lead somewhere, and what is generated is up to date."""

import json
import os
import re
from collections import Counter
from importlib.util import find_spec

import pytest

from certified import verify
from certified.claims.rules import CATALOGUE
from tests.manual import reference
from tests.manual.pages import DOCS, PAGES, README, ROOT, blocks, name_of, prose, run_examples

FORMATS = DOCS / "reference" / "formats"
MOST_WORDS_IN_A_CELL = 25
each_page = pytest.mark.parametrize("page", PAGES, ids=name_of)


def anchors(page):
    seen = Counter()
    for heading in re.findall(r"^#+ (.*)", prose(page), re.MULTILINE):
        anchor = re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
        yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
        seen[anchor] += 1


def links(page):
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    for file, anchor in re.findall(r'(?:\]\(|src=")(?!https?:)([^)#\s"]*)#?([^)\s"]*)[)"]', text):
        yield (page.parent / file).resolve() if file else page, anchor


@pytest.mark.examples
@pytest.mark.parametrize("page", [p for p in PAGES if any(b.runs for b in blocks(p))], ids=name_of)
def test_the_examples_run_and_print_what_is_quoted(page, tmp_path):
    needs_torch = any("import torch" in block.text for block in blocks(page))
    if needs_torch and not (find_spec("torch") or os.environ.get("CI")):
        pytest.skip("PyTorch is no dependency, and is not installed")
    run_examples(page, tmp_path)


@pytest.mark.parametrize(
    "example",
    [
        "```sh\necho 12\n```\n\n```output\n13\n```",
        "```sh\necho 1; echo 2\n```\n\n```output\n2\n…\n1\n```",
        "```sh\necho 1\n```\n\n```sh\necho 2\n```\n\n```output\n1\n```",
        "```sh\ntrue  # exits with 1\n```",
        "```sh\nbash -c 'exit 2'  # exits with 1\ntrue\n```",
    ],
)
def test_a_wrong_example_is_caught(example, tmp_path):
    (page := tmp_path / "page.md").write_text(example, "utf-8")
    with pytest.raises(AssertionError):
        run_examples(page, tmp_path)


@each_page
def test_links(page):
    for target, anchor in links(page):
        assert target.exists(), target
        assert not anchor or anchor in anchors(target), f"{name_of(target)}#{anchor}"


def test_the_index_lists_every_page():
    index = DOCS / "README.md"
    assert set(PAGES) - {target for target, _ in links(index)} == {README, index}


def test_the_source_cites_pages_that_exist():
    files = (f for part in ("certified", "proofs", "tests") for f in (ROOT / part).rglob("*"))
    texts = (f.read_text("utf-8") for f in files if f.suffix in (".py", ".v", ".md", ".json"))
    cited = {name for text in texts for name in re.findall(r"\bdocs/[\w/-]+\.md", text)}
    assert cited and [name for name in cited if not (ROOT / name).exists()] == []


@each_page
def test_no_table_cell_is_a_paragraph(page):
    rows = re.findall(r"^\|.*", re.sub(r"`[^`\n]*`", "code", prose(page)), re.MULTILINE)
    cells = (cell for row in rows for cell in re.split(r"(?<!\\)\|", row))
    words = {cell: len(re.findall(r"\S*[a-z]{2}\S*", cell)) for cell in cells}
    assert [x for x in words if words[x] > MOST_WORDS_IN_A_CELL or x.count(". ") > 1] == []


def test_the_reference_is_what_the_source_gives():
    for path, text in reference.pages().items():
        assert path.read_text("utf-8") == text, "run python -m tests.manual.reference"


def test_every_bound_is_documented():
    text = "".join(prose(DOCS / "reference" / x) for x in ("bounds.md", "published-bounds.md"))
    assert [name for name in CATALOGUE if f"`{name}`" not in text] == []


@pytest.mark.parametrize("name", ["vote", "model", "study", "workflow"])
def test_each_specification_has_a_valid_certificate(name):
    (text,) = [b.text for b in blocks(FORMATS / f"{name}.md") if b.file == "example.json"]
    assert verify(json.loads(text))


def test_ci_runs_the_readmes_test_commands():
    commands = [line for line in README.read_text("utf-8").splitlines() if " pytest" in line]
    assert len(commands) == 2
    assert set(commands) <= set((ROOT / ".ci" / "run").read_text().splitlines())
