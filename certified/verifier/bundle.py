"""The verifier as one file, which `certified verify --standalone` writes."""

import ast
from collections import defaultdict
from pathlib import Path

# Each part imports only from those before it.
PARTS = ["basics", "intervals", "tails", "gaffke", "prior", "summary", "rules", "metrics", "form"]
PARTS += ["cost", "files", "cells", "links", "ledger"]
PARTS += ["tables", "evidence", "votes", "vote_words"]
PARTS += ["study", "samples", "events", "recount", "wording", "assumptions", "verdict", "command"]


def bundle() -> str:
    """Each part must be a docstring, then all of its imports, then its code."""
    modules, names, sections = set[str](), defaultdict[str, set[str]](set), []
    for number, part in enumerate(PARTS, 1):
        source = Path(__file__).with_name(f"{part}.py").read_text("utf-8")
        tree = ast.parse(source)
        imports = [node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom)]
        for node in imports:
            if isinstance(node, ast.Import):
                modules.add(f"{ast.unparse(node)}\n")
            elif node.level == 0:
                names[str(node.module)].update(map(ast.unparse, node.names))
        about, code = str(ast.get_docstring(tree)), source.split("\n")[imports[-1].end_lineno :]
        title = f"# {number}. {part.capitalize()} ".ljust(100, "-")
        sections.append("\n".join([title, f"# {about.splitlines()[0]}", *code]))
    future, *others = (f"from {m} import {', '.join(sorted(names[m]))}\n" for m in sorted(names))
    # The last part is the command, whose docstring says how to run the file.
    head = "".join([f'"""{about}\n"""\n\n{future}\n', *sorted(modules), *others])
    return "\n\n".join([head, *sections])
