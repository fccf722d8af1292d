"""What the proofs about a weighted vote have in common."""

from certified.claims.contents import Model
from certified.exports.coq import literals
from certified.exports.coq.line import Line
from certified.exports.coq.source import Uncovered

VOTER, PRIOR, IS_PRIOR = "Voter", "(P : weighted Voter)", "is_prior P"
FIXED = (VOTER, "(margin : Voter -> Row -> R)", PRIOR)
SETTING = ("are_voters D margin", IS_PRIOR)
WEIGHTS = ("is_posterior P Q", "has_weights P Q voters")
HAS_MARGINS = "has_histogram S (vote margin Q) histogram"
MARGINS = "Pairs (bin, count): so many rows have a margin in [bin/16384, (bin + 1)/16384)."


def vote_of(line: Line) -> Model:
    if line.certificate.model.kl is not None:
        raise Uncovered("a posterior that is known only by its margins and its divergence")
    return line.certificate.model


def slack_and_voters(model: Model) -> list[str]:
    slack = literals.define("slack", "rational", literals.rational(model.slack))
    return [slack, literals.voters(model.support)]


def rows(line: Line) -> str:
    return literals.define("rows", "Z", line.summary.rows)


def margins(line: Line) -> str:
    return literals.histogram("histogram", line.summary.margins, MARGINS)
