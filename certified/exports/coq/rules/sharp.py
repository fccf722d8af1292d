"""The sharp bound on a two-class vote."""

from certified.exports.coq import effort, literals
from certified.exports.coq.line import Line, Proof
from certified.exports.coq.literals import define
from certified.exports.coq.source import Uncovered

MARGINS = "Pairs (bin, count): so many rows have a margin of at least bin/16384."
WITNESS = "The draws N, the threshold j and the prior on tuples. The theorem does not mention them."


def prove(line: Line) -> Proof:
    model, classes = line.certificate.model, len(line.certificate.sample.classes)
    if classes > 2:
        raise Uncovered(f"the sharp bound with many classes (this certificate has {classes})")
    if model.kl:
        raise Uncovered("a posterior that is known only by its margins and its divergence")
    if line.side == "lower":
        raise Uncovered("the lower side of the sharp bound")
    draws, prior, strength = (line.witness[key] for key in ("draws", "prior", "strength"))
    kind = prior.capitalize() if strength is None else f"{prior.capitalize()} {strength}"
    witness = f"({draws}, {line.witness['threshold']}, {kind})%Z"
    return Proof(
        module="Lines",
        fixed=["Voter", "(margin : Voter -> Row -> R)", "(P : weighted Voter)"],
        setting=["are_voters D margin", "is_prior P"],
        event="fun D => whole_menu_holds D margin P",
        valid="sharp_valid",
        chosen=["Q"],
        model=[
            define("slack", "rational", literals.rational(model.slack)),
            literals.voters(model.support),
        ],
        numbers=[
            define("rows", "Z", line.summary.rows),
            literals.histogram("histogram", line.summary.margins, MARGINS),
            define("witness", "Z * Z * prior_kind", witness, WITNESS),
        ],
        observed=[
            "is_posterior P Q",
            "has_weights P Q voters",
            "has_histogram S (vote margin Q) histogram",
        ],
        check="check_vote rows delta slack voters histogram bound witness",
        sound="sharp_line",
        conclusion="true_error D margin Q (Q2R slack) <= Q2R bound",
        seconds=lambda most: effort.sharp_seconds(
            model.support, len(line.summary.margins), min(draws, most), prior
        ),
    )
