"""The table of what covers each rule agrees with the registry, the verifier and the proofs."""

import re
from pathlib import Path

from certified.claims.rules import RULES
from certified.exports.coq import studies
from certified.exports.coq.claims import claim_of
from certified.exports.coq.rules import PROVERS
from certified.system.files import proofs_folder
from certified.verifier import form, rules
from tests.exports.coq.kinds import ROUTES, workflow

DOCS = Path(__file__).parents[3] / "docs"
PAGE = (DOCS / "background" / "trusted-base.md").read_text(encoding="utf-8")
SECTION = PAGE.split("## What covers each rule")[1].split("\n## ")[0]
ROWS = [line.strip("| ").split(" | ") for line in SECTION.splitlines() if line.startswith("| `")]
COLUMNS = ("rule", "arb", "verifier", "sympy", "coq", "export")
TABLE = {row[0].strip("`"): dict(zip(COLUMNS, row, strict=True)) for row in ROWS}
# In a certificate this is the lower side of `binomial`.
LOWER = {"binomial-lower"}


def covered_by(column):
    return {rule for rule, cells in TABLE.items() if cells[column] != "no"}


def test_every_rule_has_one_row():
    assert len(ROWS) == len(RULES)
    assert covered_by("arb") == set(TABLE) == set(RULES)


def test_the_verifier_s_column():
    shapes = form.study_shape(), form.workflow_shape({"route": "gibbs"})
    of_version_2 = set().union(*(shape["ledger"][0]["theorem"] for shape in shapes))
    assert covered_by("verifier") == set(rules.RULES) | of_version_2 | LOWER


def test_the_column_for_sympy():
    assert covered_by("sympy") == {name for name, rule in RULES.items() if rule.theorem.lemmas}


def test_the_columns_for_coq():
    sources = (path.read_text(encoding="utf-8") for path in proofs_folder().glob("coq/Theorems*.v"))
    proved = set(re.findall(r"Theorem (\w+)", "".join(sources)))
    for rule in covered_by("coq"):
        assert set() < set(re.findall(r"`(\w+)`", TABLE[rule]["coq"])) <= proved, rule
    exported = {*PROVERS, *studies.COVERED, *LOWER}
    for certificate in map(workflow, ROUTES):
        assert not claim_of(certificate).left_out
        exported |= {line["theorem"] for line in certificate["ledger"]}
    assert covered_by("export") == exported <= covered_by("coq")
