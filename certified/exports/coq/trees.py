"""The code prior: a proof about any prior becomes one about the trees that a certificate lists."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import replace

from certified.claims.contents import Contents
from certified.core.trees import Split, Tree
from certified.exports.coq import effort
from certified.exports.coq.line import Proof
from certified.exports.coq.literals import define, integers
from certified.exports.coq.rules import weighted
from certified.exports.coq.source import arithmetic

READINGS = {"float32": "Float32", "float64": "Float64", "float64-flush": "Float64Flush"}
CODE = "features class_count"
DESCRIBED = (
    "(** This fails if a tree is listed twice, or with more mass than the code gives it. *)\n"
    + arithmetic("described", f"check_code {CODE} trees voters")
    + "\n#[local] Hint Extern 1 => by_the_code described : core."
)


def with_trees(proof: Proof, certificate: Contents) -> Proof:
    """The masses are then no hypothesis: Coq computes them from the trees."""
    model = certificate.model
    if model.prior != "code" or weighted.IS_PRIOR not in proof.setting:
        return proof
    trees = {f"tree{voter.column}": voter.tree for voter in model.support if voter.tree}
    nodes = sum(len(tree.nodes) for tree in trees.values())
    return replace(
        proof,
        module=f"{proof.module} CodeChecker",
        fixed=[re.sub(r"\bVoter\b", "tree", b) for b in proof.fixed if b != weighted.VOTER],
        setting=[f"is_code_prior {CODE} P" if s == weighted.IS_PRIOR else s for s in proof.setting],
        model=[
            *proof.model,
            define("features", "Z", model.features),
            define("class_count", "Z", len(certificate.sample.classes)),
            "\n".join(define(called, "tree", tree_literal(tree)) for called, tree in trees.items()),
            define("trees", "list tree", integers(trees)),
            DESCRIBED,
        ],
        observed=[
            "has_trees Q trees voters",
            *(text for text in proof.observed if text not in weighted.WEIGHTS),
        ],
        seconds=lambda most: proof.seconds(most) + nodes * effort.PER_NODE,
    )


def tree_literal(tree: Tree) -> str:
    kind = (
        "Votes" if tree.scored_class is None else f"(Scores {tree.scored_class} {tree.precision})"
    )
    text = f"Tree {READINGS[tree.reading]} {kind} {' '.join(_nodes(tree))}"
    lines = textwrap.wrap(text, 96, break_long_words=False, break_on_hyphens=False)
    return "\n" + textwrap.indent("\n".join(lines), "  ")


def _nodes(tree: Tree) -> Iterator[str]:
    """Without recursion, since a tree may be deep. A leaf closes the splits that it completes."""
    missing: list[int] = []
    for node in tree.nodes:
        if isinstance(node, Split):
            missing.append(2)
            yield f"(Split {node.feature} {'Left' if node.missing_left else 'Right'} {_test(node)}"
            continue
        closed = 0
        while missing and missing[-1] == 1:
            missing.pop()
            closed += 1
        if missing:
            missing[-1] = 1
        yield f"(Leaf {_integer(node)})" + ")" * closed


def _test(split: Split) -> str:
    if split.test == "in":
        return f"(OneOf ({integers(map(str, split.operands)).strip()}))"
    return f"({split.test.capitalize()} {' '.join(map(_integer, split.operands))})"


def _integer(number: int) -> str:
    return f"({number})" if number < 0 else str(number)
