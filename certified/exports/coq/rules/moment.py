"""`first-order` and `tandem`, with any number of classes."""

from certified.exports.coq import effort, literals
from certified.exports.coq.line import Line, Proof
from certified.exports.coq.literals import define, rational

ORDERS = {"first-order": 1, "tandem": 2}
MARGINS = "Pairs (bin, count): so many rows have a margin of at least bin/16384."


def prove(line: Line) -> Proof:
    model, order = line.certificate.model, ORDERS[line.certificate.rule]
    if model.kl is None:
        kind, known, tie = "moment", "voters", "has_weights P Q voters"
        divergence = literals.voters(model.support)
    else:
        kind, known, tie = "declared_moment", "divergence", "KL Q P <= Q2R divergence"
        divergence = define(known, "rational", rational(model.kl))
    return Proof(
        module="Moments",
        fixed=["Voter", "(margin : Voter -> Row -> R)", "(P : weighted Voter)"],
        setting=["are_voters D margin", "is_prior P"],
        event=f"moment {order} margin P",
        valid="moment_valid",
        chosen=["Q"],
        model=[define("slack", "rational", rational(model.slack)), divergence],
        numbers=[
            define("rows", "Z", line.summary.rows),
            literals.histogram("histogram", line.summary.margins, MARGINS),
        ],
        observed=["is_posterior P Q", tie, "has_histogram S (vote margin Q) histogram"],
        check=f"check_{kind} {order} rows delta slack {known} histogram bound",
        sound=f"{kind}_line",
        conclusion="true_error D margin Q (Q2R slack) <= Q2R bound",
        seconds=lambda _: len(model.support) * effort.PER_LOGARITHM,
    )
