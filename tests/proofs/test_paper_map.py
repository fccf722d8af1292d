"""docs/reference/paper-map.md is complete."""

import re
from pathlib import Path

from certified.lemmas.scripts import shipped_scripts

PAGE = Path(__file__).parents[2] / "docs" / "reference" / "paper-map.md"
TEXT = PAGE.read_text("utf-8")
LINKS = re.findall(r"\[([^\]]+)\]\(([^)]+)\)", TEXT)


def test_every_lemma_is_linked_under_its_name():
    linked = {
        name: Path(target).name for name, target in LINKS if target.startswith("../../proofs/")
    }
    assert linked == {name: path.name for name, path in shipped_scripts().items()}


def test_every_result_and_numbered_step_has_a_row():
    cells = re.findall(r"^\| ([^|]+) \|", TEXT, re.MULTILINE)
    places = {place.strip("`") for cell in cells for place in cell.split(", ")}
    assert places >= {
        *(f"({number})" for number in range(1, 31)),
        *(f"Theorem {number}" for number in range(1, 6)),
        *("Lemma 1", "Lemma 2", "Corollary 1", "4.1", "4.2", "4.3", "4.4"),
        *("pac_bayes_per_hypothesis", "pac_bayes_all_hypotheses", "pac_bayes_finite", "TODO"),
    }
