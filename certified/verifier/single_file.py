"""The verifier as one file: whole for `certified verify --standalone`, or cut down for a bundle.

A statement whose first line ends in `# only for: a, b` does nothing unless a certificate has one of
these needs. It is cut otherwise, and so is every definition that is then out of reach. No
certificate needs `strangers`: that code only refuses odd files sooner, or more helpfully.
"""

import ast
import re
import symtable
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from certified.verifier.basics import Json
from certified.verifier.scope import needs_of

# Each part imports only from those before it.
PARTS = ["basics", "intervals", "tails", "gaffke", "prior", "summary", "rules", "metrics", "scope"]
PARTS += ["form", "cost", "files", "cells", "links", "ledger"]
PARTS += ["tables", "rows", "trees", "features", "tally", "bags", "evidence", "vote_words", "votes"]
PARTS += ["study", "samples", "events", "records", "counting", "recount", "commitment"]
PARTS += ["wording", "assumptions", "workflows", "workflow_tables", "workflow_words"]
PARTS += ["verdict", "folder", "command"]

_MARK = re.compile(r"  # only for: (.*)")
_OLD_PYTHON = """
import sys

if sys.version_info < (3, 11):
    print("error: this needs Python 3.11 or later", file=sys.stderr)
    sys.exit(2)

"""
_IMPORTS = ast.Import | ast.ImportFrom


class _Block(NamedTuple):
    """A statement at the top level, with the comments and blank lines above it."""

    part: str
    text: str
    defines: set[str]
    uses: set[str]


def single_file(certificate: Json | None = None) -> str:
    """Each part must be a docstring, then all of its imports, then its code."""
    needs = marked_needs() & needs_of(certificate) if certificate else marked_needs()
    return _single_file(frozenset(needs))


@cache
def marked_needs() -> frozenset[str]:
    marks = (mark for part in PARTS for mark in _MARK.findall(_source(part)))
    return frozenset(need for mark in marks for need in mark.split(", "))


@cache
def _source(part: str) -> str:
    return Path(__file__).with_name(f"{part}.py").read_text("utf-8")


@cache
def _single_file(needs: frozenset[str]) -> str:
    trees = {part: ast.parse(_source(part)) for part in PARTS}
    blocks = [block for part in PARTS for block in _blocks(part, _cut(part, trees[part], needs))]
    if left_out := marked_needs() - needs:
        blocks = _in_reach(blocks)
    sections = []
    for number, part in enumerate(dict.fromkeys(block.part for block in blocks), 1):
        title = f"# {number}. {part.capitalize()} ".ljust(100, "-")
        code = "".join(block.text for block in blocks if block.part == part).strip("\n")
        sections.append(
            f"{title}\n# {str(ast.get_docstring(trees[part])).splitlines()[0]}\n\n{code}\n"
        )
    used = {name for block in blocks for name in block.uses}
    # The last part is the command, whose docstring says how to run the file.
    head = f'"""{ast.get_docstring(trees[PARTS[-1]])}\n"""\n\n{_imports(trees.values(), used)}'
    lines = textwrap.wrap(" ".join(sorted(left_out)), 96, break_on_hyphens=False)
    gate = '"""\n' + "\n".join(lines) + '\n"""' if left_out else '""'
    return "\n\n".join([head, *sections]).replace('LEFT_OUT = ""', f"LEFT_OUT = {gate}", 1)


def _cut(part: str, tree: ast.Module, needs: frozenset[str]) -> str:
    lines = dict(enumerate(_source(part).split("\n"), 1))
    for node in ast.walk(tree):
        if isinstance(node, ast.stmt) and (mark := _MARK.search(lines.get(node.lineno, ""))):
            is_cut = needs.isdisjoint(mark[1].split(", "))
            for number in range(node.lineno, (node.end_lineno or 0) + 1) if is_cut else ():
                del lines[number]
    return _MARK.sub("", "\n".join(lines.values()))


def _blocks(part: str, source: str) -> Iterator[_Block]:
    lines, start = source.splitlines(keepends=True), 0
    for node in ast.parse(source).body:
        text = "".join(lines[start : node.end_lineno])
        if start and not isinstance(node, _IMPORTS):
            table = symtable.symtable(text, part, "exec")
            defines = {symbol.get_name() for symbol in table.get_symbols() if symbol.is_assigned()}
            yield _Block(part, text, defines, set(_globals(table)))
        start = node.end_lineno or 0


def _globals(table: symtable.SymbolTable) -> Iterator[str]:
    yield from (s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced())
    for child in table.get_children():
        yield from _globals(child)


def _in_reach(blocks: list[_Block]) -> list[_Block]:
    """From the last one, which runs the command."""
    names, before = set(blocks[-1].uses), set[str]()
    while names != before:
        before = set(names)
        names.update(*(block.uses for block in blocks if block.defines & before))
    return [block for block in blocks if block.defines & names or not block.defines]


def _imports(trees: Iterable[ast.Module], used: set[str]) -> str:
    modules, names = set[str](), defaultdict[str, set[str]](set)
    for node in (node for tree in trees for node in tree.body):
        if isinstance(node, ast.Import):
            modules |= {f"import {alias.name}\n" for alias in node.names if alias.name in used}
        elif isinstance(node, ast.ImportFrom) and node.level == 0:
            for alias in (alias for alias in node.names if alias.name in {*used, "annotations"}):
                names[str(node.module)].add(alias.name)
    future, *others = (f"from {m} import {', '.join(sorted(names[m]))}\n" for m in sorted(names))
    return "".join([future, _OLD_PYTHON, *sorted(modules - {"import sys\n"}), *others])
